// The survey: an introduction, a progress line and the cards, for a visitor whom the browser remembers.

import { askingView } from "../choice/cards.js";
import { quiet } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { journalBar } from "../shared/journal.js";
import { Kernel } from "../shared/kernel.js";
import { recall, remember, visitorToken } from "../shared/storage.js";
import "./widget.css";

export function render({ model, el }) {
  const kernel = new Kernel(model, el);
  const journal = journalBar(kernel);
  const asking = askingView(kernel, answer, journal.steps);
  const introduction = h("p.pw-panel.pw-introduction", { hidden: true });
  const progress = h("progress.pw-grow", { "aria-label": "Progress" });
  const place = h("span.pw-muted");
  const another = quiet("Start as another person", () => visit(true), { hidden: true });
  kernel.body.classList.add("pw-survey");
  kernel.body.append(introduction, h("div.pw-row", progress, place, another), asking.element, journal.element);

  let redraw = null;
  const unsent = () => `unsent ${visitorToken()}`;

  /** The browser keeps an answer until it is saved, since the page may have to load again first. */
  async function answer(pair, choice) {
    remember(unsent(), { pair: pair.id, choice });
    const saving = kernel.act("answer", { pair: pair.id, choice });
    redraw(); // now, so that the next cards come in the same round trip
    await saving;
    remember(unsent(), null);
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
    journal.show(state.journal, true);
  }

  async function visit(anew) {
    if (anew) kernel.root.focus();
    if (!(await kernel.call("visit", { token: visitorToken(anew) }))) return;
    if (recall(unsent())) await kernel.act("answer", recall(unsent())); // which is ignored if it did get through
    remember(unsent(), null);
    if (redraw) redraw();
    else redraw = kernel.follow(show);
  }

  visit(false);
  return kernel.close;
}
