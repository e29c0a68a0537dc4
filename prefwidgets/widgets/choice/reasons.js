// What matters and how much, as pictures and sentences.

import { button, fold } from "../shared/controls.js";
import { drawing, fill, h } from "../shared/dom.js";
import "./reasons.css";

/** From `findings.reasons`. */
export function reasonsView({ effects, others, tradeOffs, doubts, rules }) {
  const effect = ({ name, says, evidence, picture }) =>
    h("figure.pw-effect", h("figcaption", h("b", name), h("div", says)), drawing(picture), h("div.pw-muted", evidence));
  const listed = rules.map((rule) => h("li", rule));
  return [
    h("div.pw-reasons", effects.map(effect)),
    h("p.pw-muted", others),
    tradeOffs.map(({ says, picture }) => h("div.pw-trade", h("span.pw-grow", says), drawing(picture))),
    doubts.map((doubt) => h("p.pw-against", doubt)),
    fold("The tree as rules", h("ul.pw-rules", listed)),
  ];
}

/** How well the tree and the ranking predict answers that they were not given. */
export function testView(kernel) {
  const result = h("span.pw-grow", { role: "status" });
  const test = async () => fill(result, await kernel.call("accuracy", {}, "Holding out answers…"));
  return h("div.pw-row", button("Test on held-out answers", test), result);
}
