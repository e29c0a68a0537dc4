// What the person knows beforehand, and how questions are chosen.

import { h, menu, uploadButton } from "../shared/dom.js";

/** From `settings.describe`. Each control saves its change at once. */
export function settingsView(kernel, { features, menus, suffixes }, redraw) {
  async function act(name, args) {
    const done = await kernel.act(name, args);
    if (done === undefined && !args.ends) redraw(); // a refused tick goes back, but typing stays to be mended
    kernel.note(done);
  }
  const bare = (...args) => menu(...args).querySelector("select");

  function direction({ name, directions, assumed }, column) {
    const assume = (value) => act("assume", { column, direction: value });
    return directions ? bare(`Assume of ${name}`, directions, assumed, assume) : h("span");
  }

  function limits({ name, ends }, column) {
    const boxes = ["at least", "at most"].map((word, k) =>
      h("input", { type: "text", value: ends[k], placeholder: word, "aria-label": `${name} ${word}` }),
    );
    const onchange = () => act("require", { column, ends: boxes.map((box) => box.value) });
    return h("span.pw-row", { onchange }, boxes);
  }

  function levels({ name, levels: all }, column) {
    const ticks = all.map(([text, checked]) => h("input", { type: "checkbox", checked, "aria-label": `${name} may be ${text}` }));
    const onchange = () => act("require", { column, allowed: ticks.map((tick) => tick.checked) });
    return h("span.pw-row", { onchange }, all.map(([text], k) => h("label", {}, ticks[k], text)));
  }

  const row = (feature, column) => [
    h("span", {}, feature.name),
    direction(feature, column),
    feature.levels ? levels(feature, column) : limits(feature, column),
  ];
  const setting = ({ label, name, options, chosen }) => menu(label, options, chosen, (value) => act("set", { name, value }));
  const upload = (label, accept, name, args) => uploadButton(label, accept, (file) => act(name, { file, ...args }));
  return [
    h("p", {}, "Say what you already know, and fewer questions are needed."),
    h("div.pw-known", {}, ["", "Assume that", "Require"].map((text) => h("span.pw-muted", {}, text)), features.map(row)),
    h("div.pw-row.pw-fold", {}, menus.map(setting)),
    h(
      "div.pw-row",
      {},
      upload("Add a table of winners and losers", suffixes, "add_comparisons", { reading: {} }),
      upload("Start from other people's journal", ".jsonl", "warm_start"),
    ),
  ];
}
