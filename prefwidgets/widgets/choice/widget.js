// The choice widget: the question beside what has been found.

import { h } from "../shared/dom.js";
import { takeFocusFromStart } from "../shared/host.js";
import { journalBar } from "../shared/journal.js";
import { Kernel } from "../shared/kernel.js";
import { askingView } from "./cards.js";
import { findingsView } from "./pane.js";
import "./widget.css";

export function render({ model, el }) {
  const kernel = new Kernel(model, el);
  const journal = journalBar(kernel);
  const findings = findingsView(kernel);
  const asking = askingView(kernel, answer, journal.steps, findings.verdict);
  kernel.body.append(h("div.pw-choice", asking.element, findings.element), journal.element);

  let ahead = {}; // by choice, what follows that answer to the pair on screen
  let unconfirmed = 0; // answers on their way
  let behind = false; // a state was passed over, as it was older than the cards on screen

  /** The kernel is idle while the person reads, so ask it what each answer would lead to. */
  async function workAhead(pair) {
    const outcomes = ahead;
    for (const choice of ["left", "right", "tie", "skip"]) {
      if (ahead !== outcomes || kernel.signal.aborted) return;
      outcomes[choice] = await kernel.call("ahead", { pair: pair.id, choice }, null);
    }
    asking.element.dataset.ready = String(ahead === outcomes);
  }

  /** The next cards and tree show at once. The count follows when the answer is on disk. */
  async function answer(pair, choice) {
    const next = kernel.health === "ok" && ahead[choice];
    ahead = {};
    asking.element.dataset.ready = "false";
    unconfirmed++;
    const saving = kernel.act("answer", { pair: pair.id, choice });
    if (next) {
      asking.showPair(next.pair);
      // The cards get a frame to themselves, and the tree is built in the pause after it.
      await Promise.race([saving, new Promise((go) => requestAnimationFrame(() => setTimeout(go, 2)))]);
      if (next.found) findings.showAhead(next.found);
    } else redraw(); // now, so that the kernel need not wait for us in between
    const saved = await saving;
    unconfirmed--;
    if (!saved || behind) redraw();
  }

  const redraw = kernel.follow(async (state) => {
    behind = unconfirmed > 0;
    if (behind) return;
    if (asking.element.hidden) takeFocusFromStart(kernel.root);
    asking.show(state);
    journal.show(state.journal, state.cardsOnly);
    ahead = {};
    const before = ahead;
    if (!state.cardsOnly) await findings.refresh();
    if (ahead === before && !state.pair.done) workAhead(state.pair);
  }, "Fitting…");
  return kernel.close;
}
