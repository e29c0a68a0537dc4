// What the study has found: the ranking, the answers, and the reasons.

import { button, fill, fold, h, menu } from "../shared/dom.js";
import "./widget.css";

const signed = (number) => (Math.abs(number) < 0.005 ? "0.00" : `${number > 0 ? "+" : "−"}${Math.abs(number).toFixed(2)}`);
const percent = (share) => `${Math.round(100 * share)}%`;

/** The key to the leaves' colours, and to the scale that they share with the ranking. */
export function legend({ reach, colours, odds }) {
  return [
    signed(-reach),
    h("span.pw-ramp", { style: `background: linear-gradient(90deg, ${colours})` }),
    signed(reach),
    h("span.pw-grow", {}, `Utility, in leaves and ranking alike: a lead of 1 wins ${percent(odds)} of the time. Leaves stay nearer 0, as the tree is more cautious.`),
    h("span.pw-note", {}, "✦ new and ▲▼ moved since the last change. Stable: how often resampled answers pick the same feature."),
  ];
}

export function rankingRows({ rows, total }) {
  if (!rows.length) return h("li.pw-muted", {}, "Your answers will rank the options here.");
  const low = Math.min(...rows.map((row) => row.mean - row.sd));
  const span = Math.max(...rows.map((row) => row.mean + row.sd)) - low || 1;
  const at = (value) => (100 * (value - low)) / span;
  const items = rows.map(({ label, mean, sd, leaf, colour }, place) =>
    h(
      "li.pw-ranked",
      {},
      h("span.pw-muted", {}, place + 1),
      h("span.pw-words", {}, label),
      h("span.pw-chip", { style: `background: ${colour}` }, `leaf ${leaf}`),
      h(
        "span.pw-interval",
        { "aria-hidden": "true" },
        h("span", { style: `left: ${at(mean - sd)}%; width: ${at(mean + sd) - at(mean - sd)}%` }),
        h("i", { style: `left: ${at(mean)}%` }),
      ),
      h("span.pw-muted", {}, `${signed(mean)} ± ${sd.toFixed(2)}`),
    ),
  );
  return [items, total > rows.length && h("li.pw-muted", {}, `and ${total - rows.length} more`)];
}

/** An answer in words, with a menu that changes or withdraws it. */
export function answerRow(kernel, { number, left, right, choice, rater }, contradicted = false) {
  const words = {
    left: [h("b", {}, left), " over ", right],
    right: [h("b", {}, right), " over ", left],
    tie: [left, " same as ", right],
    skip: ["Skipped: ", left, " or ", right],
  };
  const choices = [
    ["left", `Prefer ${left}`], ["right", `Prefer ${right}`], ["tie", "About the same"], ["skip", "Skip"],
  ].filter(([value]) => value !== choice);
  const change = menu(`Change answer ${number}`, [[choice, "Change"], ...choices, [null, "Withdraw"]], choice, (chosen) =>
    kernel.act("change", { number, choice: chosen }),
  );
  return h(
    "li.pw-answer",
    {},
    h("span.pw-muted", {}, number),
    h("span.pw-words", {}, words[choice], rater !== null && ` (${rater})`,
      contradicted && h("span.pw-doubt", {}, "Your other answers go against this")),
    change.querySelector("select"),
  );
}

export function circleNotes(kernel, circles) {
  const note = (circle) =>
    h("ol.pw-list", { "aria-label": "A circle" }, circle.map((answer) => answerRow(kernel, answer)));
  return circles.length > 0 && [
    h("p", {}, h("b", {}, "These answers go round in a circle."), " That is common; change one if it was a slip."),
    note(circles[0]),
  ];
}

/** The tree as rules, why it parts two options, and how well it predicts. */
export function reasonsView(kernel) {
  const rules = h("ul.pw-rules");
  const pickers = h("div.pw-row");
  const reply = h("div.pw-stack", { role: "status" });
  const places = { first: 0, second: 1 };

  async function explain() {
    const result = await kernel.act("explain", places);
    if (!result) return;
    fill(reply, h("p", {}, result.text), h("ol.pw-list", {}, result.answers.map((row) => answerRow(kernel, row))));
  }
  async function test() {
    const result = await kernel.act("accuracy", {}, "Holding out answers…");
    if (!result) return;
    const [tree, ranking] = [result.tree, result.ranking].map(percent);
    fill(reply, h("p", {}, `Of answers held out, the tree predicts ${tree} and the ranking ${ranking}. Guessing gives 50%.`));
  }

  let found = null;
  function draw() {
    if (!element.open || !found) return;
    fill(rules, found.rules.map((rule) => h("li", {}, rule)));
    const options = found.ranking.rows.map((row, place) => [place, row.label]);
    const picker = (label, key) => menu(label, options, places[key], (place) => (places[key] = place));
    fill(pickers, options.length > 1 && [
      picker("Compare", "first"), picker("with", "second"), button("Explain", explain), button("Test on held-out answers", test),
    ]);
  }
  const element = fold("Rules and reasons", rules, pickers, reply);
  element.ontoggle = draw;
  return { element, show: (latest) => ((found = latest), fill(reply), draw()) };
}
