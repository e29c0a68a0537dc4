// The panel widget's own tabs.

import { button, h, menu, table } from "../shared/dom.js";

/** From `overview.segments`. `recount(k)` asks for another number, and `open(name, tab)` for details. */
export function segmentsView({ verdict, each }, most, k, recount, open) {
  const counts = [[null, "As the answers show"], ...Array.from({ length: most - 1 }, (_, at) => [at + 2, String(at + 2)])];
  const card = ({ name, share, says, who, tradeOffs }) => {
    const detail = (tab, label) => button(label, () => open(name, tab), { "aria-label": `${label} of segment ${name}` });
    return h(
      "section.pw-stack.pw-panel",
      { "aria-label": `Segment ${name}` },
      h("div.pw-title", {}, `Segment ${name}: ${Math.round(100 * share)}%`),
      h("div.pw-share", { style: `--share: ${100 * share}%` }),
      h("div", {}, says.map((point) => h("p", {}, point))),
      tradeOffs.map((tradeOff) => h("p.pw-worth", {}, tradeOff)),
      h("p.pw-muted", {}, who && `Likely members: ${who}`),
      h("div.pw-row", {}, detail("tree", "Tree"), detail("reasons", "Reasons")),
    );
  };
  return [
    h("div.pw-row", {}, h("p.pw-grow", {}, verdict), most > 1 && menu("How many segments", counts, k, recount)),
    h("div.pw-segments", {}, each.map(card)),
  ];
}

export function peopleView({ careless, divisive, agreement }) {
  const votes = Array.isArray(divisive)
    ? table("Divisive pairs", ["This", "Votes", "That"], divisive.map(([a, b, forA, forB]) => [a, `${forA} : ${forB}`, b]))
    : h("p.pw-muted", {}, divisive);
  return [
    h("p", {}, careless),
    h(
      "div.pw-segments",
      {},
      h("div.pw-stack", {}, h("b", {}, "The pairs that divide people"), votes),
      h("div.pw-stack", {}, h("b", {}, "Agreement with the others"), table("Agreement", ["Rater", "Rank correlation"], agreement)),
    ),
  ];
}

export function journalsView(journals, remove) {
  const row = ({ name, holds, odd }) => [
    name,
    odd ? "left out" : holds,
    remove && button("Remove", () => remove(name), { "aria-label": `Remove ${name}`, "data-quiet": true }),
  ];
  return table("Journals", ["Journal", "Holds", "Action"], journals.map(row));
}
