// The range widget: the target beside its figures, and the experiments below them.

import { fill, h } from "../shared/dom.js";
import { journalBar } from "../shared/journal.js";
import { Kernel } from "../shared/kernel.js";
import { BatchPanel } from "./batch.js";
import { FigurePanel } from "./figures.js";
import { TargetPanel } from "./target.js";
import "./widget.css";

export function render({ model, el }) {
  const kernel = new Kernel(model, el);
  const summary = h("div.pw-title", { role: "status" });
  const target = new TargetPanel(kernel, () => figures.draw(), () => redraw());
  const figures = new FigurePanel(kernel, () => target.draft, kernel.signal);
  const batch = new BatchPanel(kernel);
  const journal = journalBar(kernel);

  const redraw = kernel.follow((state) => {
    if (!kernel.body.childElementCount) {
      const side = h("div.pw-stack", {}, summary, target.element);
      fill(kernel.body, h("div.pw-range", {}, side, figures.element), batch.element, journal.element);
    }
    fill(summary, state.summary);
    target.show(state);
    figures.show(state);
    batch.show(state);
    journal.show(state.journal);
  }, "Waiting for the kernel…");
  return kernel.close;
}
