// The dialog that fixes inputs and sets the cost. One Save changes both, as one step to undo.

import { dialog, fill, fold, h, menu } from "../shared/dom.js";

const PRICES = Symbol("prices");

/** A box that keeps `values[key]` as its number, and drops the key while it is empty. */
function numberBox(label, values, key, placeholder) {
  const oninput = ({ target: { value } }) => (value === "" ? delete values[key] : (values[key] = Number(value)));
  const box = h("input", { type: "number", step: "any", placeholder, value: values[key] ?? "", "aria-label": label, oninput });
  return h("label.pw-field", {}, h("span", {}, label), box);
}

export function settingsDialog(kernel, { inputs, fixed: fixedNow, cost, costs }) {
  const fixed = { ...fixedNow };
  const prices = structuredClone(typeof cost === "object" && cost ? cost : {});
  let source = Object.keys(prices).length ? PRICES : cost;

  const fix = ({ name, label, choices, number }) => {
    const offered = choices?.some(([value]) => value === fixed[name]) || !(name in fixed);
    if (!choices || (number && !offered)) return numberBox(label, fixed, name, "free");
    const set = (value) => (value === null ? delete fixed[name] : (fixed[name] = value));
    return menu(label, [[null, "free"], ...choices], fixed[name] ?? null, set);
  };
  const price = ({ name, label, choices, number }) => {
    if (number && typeof prices[name] !== "object") return numberBox(`Price of ${label}`, prices, name);
    const each = (prices[name] ??= {});
    const boxes = choices.map(([value, text]) => numberBox(text, each, value));
    return fold(`Price of each ${label}`, h("div.pw-range-fields", {}, boxes));
  };
  const pricing = h("div.pw-range-fields");
  const choose = (chosen) => fill(pricing, (source = chosen) === PRICES && inputs.map(price));
  choose(source);

  const save = async (event) => {
    event.preventDefault();
    const given = Object.entries(prices).filter(([, each]) => typeof each !== "object" || Object.keys(each).length);
    const priced = given.length ? Object.fromEntries(given) : null;
    if (await kernel.act("settings", { fixed, cost: source === PRICES ? priced : source })) sheet.close();
  };
  const sources = [[null, "none"], [PRICES, "prices of the inputs"], ...costs.map((name) => [name, `the column ${name}`])];
  const sheet = dialog(
    kernel.root,
    "Fixed inputs and cost",
    h(
      "form.pw-stack",
      { onsubmit: save },
      h("p", {}, "Fix what is not yours to choose. Proposals, the map, hits and regions are then for those values, and every result is still learned from."),
      h("div.pw-range-fields", {}, inputs.map(fix)),
      h("p.pw-fold", {}, "With a cost, proposals lean towards cheaper hits. A number's price is for one unit of it."),
      menu("Cost", sources, source, choose),
      pricing,
      kernel.place(),
      h("div", {}, h("button.pw-button", { "data-primary": true }, "Save")),
    ),
  );
}
