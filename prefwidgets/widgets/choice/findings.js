// What findings.py gives, drawn: the reasons, the ranking and the answers.

import { button, fold, menu, quiet, REPEATS } from "../shared/controls.js";
import { drawing, fill, h } from "../shared/dom.js";
import { option } from "./options.js";
import "./findings.css";

const SCALE = "On the tree's scale. A tick marks the leaf's mean.";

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

/** From `findings.ranking`. `more(count)` fetches so many rows. */
export function rankingView(kernel, { rows, rest, axis }, more) {
  if (!rows.length) return h("p.pw-muted", "There is nothing to rank here yet.");
  const row = (each) =>
    h("li.pw-ranked", [
      h("span.pw-muted", each.place),
      h("span.pw-words", option(kernel, each)),
      h("span.pw-chip", { style: `background: ${each.colour}` }, `leaf ${each.leaf}`),
      drawing(each.interval),
      h("span.pw-muted.pw-utility", each.utility),
    ]);
  const head = h("div.pw-ranked.pw-muted", h("span.pw-scale", SCALE), drawing(axis), h("span.pw-utility", "mean ± sd"));
  return [head, h("ol.pw-list", { "aria-label": "Ranking" }, rows.map(row)), remainder(rows, rest, more)];
}

/** From `findings.answers`. */
export function answersView(kernel, { rows, rest }, label, more) {
  if (!rows.length) return h("p.pw-muted", "No answers yet.");
  const items = rows.map((row) => answerRow(kernel, row));
  return [h("ol.pw-list", { "aria-label": label }, items), remainder(rows, rest, more)];
}

export function circleView(kernel, circle) {
  const says = h("p", h("b", "These answers go round in a circle."), " That is common. Change one if it was a slip.");
  return circle && h("div.pw-stack.pw-circles", says, answersView(kernel, circle, "A circle"));
}

/** Why the ranking puts one option above another. */
export function compareView(kernel, { rows }) {
  const places = { first: 0, second: 1 };
  const reply = h("div.pw-stack", { role: "status" });
  const options = rows.map((row, place) => [place, row.label]);
  const picker = (label, key) => menu(label, options, places[key], (place) => (places[key] = place));
  async function explain() {
    const result = await kernel.call("explain", places);
    if (!result) return;
    fill(reply, h("p", result.text), result.answers.rows.length > 0 && answersView(kernel, result.answers, "The answers behind it"));
    reply.scrollIntoView({ block: "nearest" });
  }
  const pickers = h("div.pw-row", picker("Compare", "first"), picker("with", "second"), button("Explain", explain));
  return rows.length > 1 && fold("Compare two options", pickers, reply);
}

function remainder(rows, rest, more) {
  const double = more && button("Show more", () => more(2 * rows.length), REPEATS);
  return rest > 0 && h("p.pw-muted", `And ${rest.toLocaleString("en")} more. `, double);
}

/** An answer in words. Buttons change it, since an arrow key on a menu would do so unasked. */
function answerRow(kernel, { number, left, right, choice, ranking, aside, doubt }) {
  const [a, b] = (choice === "right" ? [right, left] : [left, right]).map((each) => option(kernel, each));
  const unchosen = { tie: [a, " same as ", b], skip: ["Skipped: ", a, " or ", b], none: ["Neither ", a, " nor ", b] };
  const words = ranking || (unchosen[choice] ?? [h("b", a), " over ", b]);
  const choices = Object.entries({ left: `Choose ${left.label}`, right: `Choose ${right.label}`, tie: "About the same", skip: "Skip" });
  const others = [...choices.filter(([value]) => !ranking && value !== choice), [null, "Withdraw"]];
  const change = (value, text) => button(text, () => kernel.act("change", { number, choice: value }));
  const editor = h("span.pw-row.pw-editor", { hidden: true });
  function toggle() {
    if (!editor.hasChildNodes()) for (const [value, text] of others) editor.append(change(value, text));
    opener.ariaExpanded = String(!editor.toggleAttribute("hidden"));
  }
  const opener = quiet("Change", toggle, { "aria-label": `Change answer ${number}`, "aria-expanded": "false" });
  const said = h("span.pw-words", words, aside.length > 0 && ` (${aside})`, doubt && h("span.pw-against", doubt));
  return h("li.pw-answer", h("span.pw-muted", number), said, opener, editor);
}
