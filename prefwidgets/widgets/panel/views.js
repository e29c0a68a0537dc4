// The panel widget's own tabs.

import { quiet, table } from "../shared/controls.js";
import { h } from "../shared/dom.js";

/** From `overview.segments`, with nobody's name. `open(name, tab)` shows a segment's details. */
export function segmentsView({ verdict, each, size, weights, tradeOffs }, open) {
  function card({ name, share, says, tradeOffs }) {
    const detail = (tab, label) => quiet(label, () => open(name, tab), { "aria-label": `${label} of segment ${name}` });
    return h("section.pw-panel", { "aria-label": `Segment ${name}` }, [
      h("div.pw-row", h("b", `Segment ${name}: ${Math.round(100 * share)}%`), detail("tree", "Tree"), detail("reasons", "Reasons")),
      h("div.pw-share", { style: `--share: ${100 * share}%` }),
      says.map((point) => h("p", point)),
      tradeOffs.map((tradeOff) => h("p.pw-trade-off", tradeOff)),
    ]);
  }
  const decided = weights.length > 0 && h("p", h("b", "What decided the choices: "), `${weights.join(", ")}.`);
  const everyone = tradeOffs.map((tradeOff) => h("p.pw-everyone", tradeOff));
  return [decided, everyone, h("p.pw-tastes", { title: `From ${size}` }, verdict), h("div.pw-segments", each.map(card))];
}

export function peopleView({ careless, members, divisive, agreement }) {
  const part = (title, content) => h("div.pw-stack", h("b", title), content);
  const tally = ([a, b, forA, forB]) => [a, h("span.pw-count", `${forA} : ${forB}`), b];
  const votes = Array.isArray(divisive) ? table("Divisive pairs", ["This", "Votes", "That"], divisive.map(tally)) : h("p.pw-muted", divisive);
  const agreeing = table("Agreement", ["Rater", "Rank correlation"], agreement);
  return [
    [careless, ...members].map((sentence) => h("p", sentence)),
    h("div.pw-segments", part("The pairs that divide people", votes), part("Agreement with the others", agreeing)),
  ];
}

export function journalsView(journals, removeButton) {
  const rows = journals.map(({ name, holds, odd }) => [name, odd ? "left out" : holds, removeButton(name)]);
  return table("Journals", ["Journal", "Holds", "Action"], rows);
}
