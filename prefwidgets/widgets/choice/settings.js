// What the person knows beforehand, and how questions are chosen.

import { field, input, menu, select, uploadButton } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { actOnTable } from "../shared/review.js";

const STRATEGIES = { blend: "Default", tree: "Tree (the DT-PBO paper's)", gp: "Gaussian process (BoTorch)", random: "Random" };

/** From `settings.describe`. Each control saves its change at once. */
export function settingsView(kernel, { features, strategies, chosen, favourite, wins, suffixes }, redraw) {
  async function act(name, args) {
    const done = await kernel.act(name, args);
    if (done === undefined && !args.ends) redraw(); // a refused tick goes back, but typing stays to be mended
  }

  function direction({ name, directions, assumed }, column) {
    const assume = (value) => act("assume", { column, direction: value });
    return directions ? select(`Assume of ${name}`, [[null, "not sure"], ...directions], assumed, assume) : h("span");
  }

  function limits({ name, ends }, column) {
    const boxes = ["at least", "at most"].map((word, k) => input("text", `${name} ${word}`, { value: ends[k], placeholder: word }));
    return h("span.pw-row", { onchange: () => act("require", { column, ends: boxes.map((box) => box.value) }) }, boxes);
  }

  function levels({ name, levels: all }, column) {
    const ticks = all.map(([text, checked]) => input("checkbox", `${name} may be ${text}`, { checked }));
    const labelled = all.map(([text], k) => h("label", ticks[k], text));
    return h("span.pw-row", { onchange: () => act("require", { column, allowed: ticks.map((tick) => tick.checked) }) }, labelled);
  }

  const heads = ["", "Assume that", "Require"].map((text) => h("span.pw-muted", text));
  const row = (feature, k) => [h("span", feature.name), direction(feature, k), (feature.levels ? levels : limits)(feature, k)];
  const setting = (label, name, options) => menu(label, options, chosen[name], (value) => act("set", { name, value }));
  const named = strategies.map((each) => [each, STRATEGIES[each] ?? each]);
  const goals = Object.entries({ best: `Find the ${favourite}`, rank: "Rank everything" });
  const onchange = ({ target }) => act("set", { name: "winner_is", value: target.value.trim() || null });
  const winner = input("text", "The winner is", { value: chosen.winner_is, placeholder: wins, onchange });
  const upload = (label, accept, name) => uploadButton(label, { accept }, (file) => actOnTable(kernel, name, { file }));
  return [
    h("p", "Say what you already know, and fewer questions are needed."),
    h("div.pw-known", heads, features.map(row)),
    h("div.pw-row.pw-fold", setting("Strategy", "strategy", named), setting("Goal", "goal", goals), field(winner)),
    h("div.pw-row", [
      upload("Add a table of answers", suffixes, "add_comparisons"),
      upload("Start from other people's journal", ".jsonl", "warm_start"),
    ]),
  ];
}
