// The dialogs that fix inputs and set the cost, and that add an output or an input.

import { field, fold, formDialog, input, menu } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";

const PRICES = Symbol("prices");
const COLUMNS = Object.entries({ output: "an output", number: "an input: a number", text: "an input: a category" });
const VALUES = { output: [], number: ["From", "To"], text: ["Choices, with commas"] };

/** Null drops the key. */
function put(values, key, value) {
  if (value === null) delete values[key];
  else values[key] = value;
}

/** A box that keeps `values[key]` as its number, and drops the key while it is empty. */
function numberBox(label, values, key, placeholder = "") {
  const oninput = ({ target: { value } }) => put(values, key, value === "" ? null : Number(value));
  return field(input("number", label, { step: "any", placeholder, value: values[key], oninput }));
}

/** One Save changes both, as one step to undo. */
export function settingsDialog(kernel, { inputs, fixed: fixedNow, cost, costs }) {
  const fixed = { ...fixedNow };
  const prices = structuredClone(typeof cost === "object" && cost ? cost : {});
  let source = Object.keys(prices).length ? PRICES : cost;

  function fix({ name, label, choices, number }) {
    const offered = choices?.some(([value]) => value === fixed[name]) || !(name in fixed);
    if (!choices || (number && !offered)) return numberBox(label, fixed, name, "free");
    return menu(label, [[null, "free"], ...choices], fixed[name] ?? null, (value) => put(fixed, name, value));
  }
  function price({ name, label, choices, number }) {
    if (number && typeof prices[name] !== "object") return numberBox(`Price of ${label}`, prices, name);
    prices[name] ??= {};
    const boxes = choices.map(([value, text]) => numberBox(text, prices[name], value));
    return fold(`Price of each ${label}`, h("div.pw-range-fields", boxes));
  }
  const pricing = h("div.pw-range-fields");
  function choose(chosen) {
    source = chosen;
    fill(pricing, source === PRICES && inputs.map(price));
  }
  choose(source);

  function save() {
    const given = Object.entries(prices).filter(([, each]) => typeof each !== "object" || Object.keys(each).length);
    const priced = given.length ? Object.fromEntries(given) : null;
    return kernel.act("settings", { fixed, cost: source === PRICES ? priced : source });
  }
  const columns = costs.map((name) => [name, `the column ${name}`]);
  const parts = [
    h("p", "Fix what is not yours to choose. Proposals, the map, hits and regions are then for those values."),
    h("div.pw-range-fields", inputs.map(fix)),
    h("p.pw-fold", "With a cost, proposals lean towards cheaper hits. A number's price is for one unit of it."),
    menu("Cost", [[null, "none"], [PRICES, "prices of the inputs"], ...columns], source, choose),
    pricing,
  ];
  formDialog(kernel, "Fixed inputs and cost", parts, "Save", save);
}

/** A pool's inputs are the columns of its table, so it can only gain an output. */
export function columnDialog(kernel, pool) {
  const name = input("text", "Name", { required: true });
  const values = h("div.pw-range-fields");
  function choose(kind) {
    const boxes = VALUES[kind].map((label) => input(kind, label, { step: "any", required: true }));
    const soFar = boxes.length ? [input(kind, "In the runs so far", { step: "any", placeholder: "not known" })] : [];
    fill(values, [...boxes, ...soFar].map(field));
  }
  const typed = () => [...values.querySelectorAll("input")].map(({ value }) => value.trim());
  const save = () => kernel.act("add_column", { name: name.value.trim(), typed: typed() });
  const parts = [h("div.pw-row", field(name), !pool && menu("It is", COLUMNS, "output", choose)), values];
  formDialog(kernel, pool ? "Add an output" : "Add an output or input", parts, "Add", save);
}
