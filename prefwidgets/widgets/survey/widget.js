// The survey: an introduction, a progress line and the cards, for a visitor whom the browser remembers.

import { askingView } from "../choice/cards.js";
import { button, fill, h } from "../shared/dom.js";
import { journalBar } from "../shared/journal.js";
import { Kernel } from "../shared/kernel.js";
import { visitorToken } from "../shared/visitor.js";
import "./widget.css";

export function render({ model, el }) {
  const kernel = new Kernel(model, el);
  const journal = journalBar(kernel);
  const asking = askingView(kernel, answer, journal.history);
  const introduction = h("p.pw-panel.pw-introduction", { hidden: true });
  const progress = h("progress.pw-grow", { "aria-label": "Progress" });
  const place = h("span.pw-muted");
  const another = button("Start as another person", () => visit(true), { "data-quiet": true, hidden: true });
  kernel.body.classList.add("pw-survey");
  kernel.body.append(introduction, h("div.pw-row", {}, progress, place, another), asking.element, journal.element);

  let redraw = null;
  async function answer(pair, choice) {
    await kernel.act("answer", { pair: pair.id, choice });
    redraw();
  }

  function show(state) {
    const { given, length, pair } = state;
    fill(introduction, state.introduction);
    introduction.hidden = given > 0 || !state.introduction;
    Object.assign(progress, { max: length, value: pair.done ? length : given });
    fill(place, pair.done ? "Done" : `Question ${given + 1} of ${length}`);
    another.hidden = !pair.done;
    kernel.body.toggleAttribute("data-done", Boolean(pair.done));
    asking.show(state);
    journal.show(state.journal, { brief: true });
  }

  async function visit(anew) {
    if (!(await kernel.call("visit", { token: visitorToken(anew) }))) return;
    redraw ? redraw() : (redraw = kernel.follow(show));
  }

  visit(false);
  return kernel.close;
}
