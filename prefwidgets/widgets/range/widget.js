// The range widget: a headline and the next step, over one view at a time.

import { primary, tabs } from "../shared/controls.js";
import { fill, h, refill } from "../shared/dom.js";
import { journalBar } from "../shared/journal.js";
import { Kernel } from "../shared/kernel.js";
import { experimentsView, proposer } from "./batch.js";
import { checkView, effectsView, regionsView } from "./explanations.js";
import { mapView, outputsView } from "./figures.js";
import { hitsView } from "./hits.js";
import { resultsView } from "./results.js";
import { TargetPanel } from "./target.js";
import "./widget.css";

const REST_MS = 250; // findings take time, so they wait to see if the hand goes on
const POLL_MS = 60;

export function render({ model, el }) {
  const kernel = new Kernel(model, el);
  // What the views share. Each has a `title`, an `element` and `show()`; `move()` follows a slider,
  // `rest()` comes once the page is `resting`, with its findings up to date; a `wide` one hides the sliders.
  const page = { kernel, moved, refresh, redraw: () => redraw(), open: (key) => bar.open(key), target: null, state: null, resting: false };
  const target = new TargetPanel(page);
  page.target = target;
  const map = mapView(page);
  const views = {
    map,
    outputs: outputsView(page),
    experiments: experimentsView(page),
    results: resultsView(page),
    hits: hitsView(page),
    regions: regionsView(page, map.showRegion),
    effects: effectsView(page),
    check: checkView(page),
  };
  const titles = Object.entries(views).map(([key, { title }]) => [key, title]);
  const bar = tabs("Views", Object.fromEntries(titles), showView);
  const tally = h("b");
  const finding = h("span.pw-finding");
  const proposing = proposer(page);
  const enter = primary("", () => page.open("experiments"));
  const panes = h("div.pw-range-view", { role: "tabpanel", "aria-label": "View" });
  const stage = h("div.pw-range-stage", target.element, panes);
  const head = h("div.pw-range-head", h("p", { role: "status" }, tally, " ", finding), enter, proposing.element);
  const journal = journalBar(kernel);
  const whole = h("div.pw-range", { hidden: true }, head, bar.element, stage, kernel.place());
  kernel.body.append(whole, journal.element);

  function showView() {
    const { pending } = page.state;
    const view = views[bar.chosen];
    if (panes.firstChild !== view.element) fill(panes, view.element);
    target.element.hidden = Boolean(view.wide);
    fill(enter, pending > 1 ? `Enter ${pending} results` : "Enter the result");
    enter.hidden = !pending || bar.chosen === "experiments";
    proposing.element.hidden = !enter.hidden;
    proposing.propose.toggleAttribute("data-primary", !pending);
    view.show();
  }

  let waiting; // the timer of the next look at the findings; any change starts it again
  function unsettle() {
    waiting = clearTimeout(waiting);
    page.resting = false;
    if (finding.ariaBusy !== "true") finding.ariaBusy = "true";
  }

  function moved() {
    unsettle();
    views[bar.chosen].move?.();
  }

  /** After a change of the study, or of which target is shown. */
  function refresh() {
    unsettle();
    const shown = page.state.targets.findIndex(({ name }) => name === target.name);
    if (shown >= 0) fill(tally, `${page.state.tallies[shown]}.`);
    showView();
    if (!target.unsaved) waiting = setTimeout(settle, REST_MS);
  }

  async function settle() {
    const turn = waiting;
    const found = await kernel.call("finding", { target: target.name }, null);
    if (turn !== waiting || kernel.signal.aborted) return;
    if (found?.later) {
      waiting = setTimeout(settle, POLL_MS);
      return;
    }
    function onclick(event) {
      event.preventDefault();
      page.open(found.about);
    }
    refill(finding, found && h("a", { href: "#", title: found.says, onclick }, found.says));
    [page.resting, finding.ariaBusy, finding.dataset.warns] = [true, "false", found?.warns];
    views[bar.chosen].rest?.();
  }

  const redraw = kernel.follow((state) => {
    [page.state, whole.hidden] = [state, false];
    target.show(state);
    journal.show(state.journal);
    refresh();
  }, "Waiting for the kernel…");
  return kernel.close;
}
