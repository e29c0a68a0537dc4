// The views that say where the hits lie, why, and how far the model can be believed.

import { asOptions, button, field, fold, form, input, menu, notice, table } from "../shared/controls.js";
import { fill, h, isNew, refill } from "../shared/dom.js";
import { Plot } from "./plot.js";

/** `showOnMap(number, inputs)` opens the map over a region's own inputs. */
export function regionsView(page, showOnMap) {
  const { kernel, target } = page;
  const list = h("div.pw-regions.pw-scroll");
  const throughout = h("input", { type: "checkbox", onchange: show });
  const stricter = h("label.pw-field", { hidden: true }, throughout, h("span"));
  const [strays, setPoint] = [form("form.pw-row", findSetPoint), h("p", { role: "status" })];
  async function findSetPoint() {
    const stray = [...strays.querySelectorAll("input")].map((box) => [box.name, box.valueAsNumber || 0]);
    fill(setPoint, await kernel.call("set_point", { target: target.name, stray }, "Finding the set point…"));
  }
  const strayBox = ([name, value]) => field(input("number", `${name} ±`, { name, value, min: 0, step: "any" }));
  const item = ({ says, test, inputs }, k) =>
    h("div.pw-region", [
      h("span.pw-badge", k + 1),
      h("div.pw-grow", h("p", `${says}.`), h("p.pw-muted", `To test it, run ${test}.`)),
      !throughout.checked && button("Map", () => showOnMap(k + 1, inputs), { "aria-label": `Show region ${k + 1} on the map` }),
    ]);
  function draw(found) {
    stricter.hidden = false;
    fill(stricter.lastElementChild, found.throughout);
    if (isNew(strays, found.stray)) refill(strays, found.stray.map(strayBox), h("button.pw-button", "Find the set point"));
    const warnings = found.warnings.map((text) => notice(text));
    refill(list, warnings, found.regions.length ? found.regions.map(item) : h("p", found.none));
  }
  const find = kernel.redrawer("regions", () => ({ target: target.name, throughout: throughout.checked }), draw);
  function show() {
    list.ariaBusy = String(!page.resting);
    if (page.resting) return find();
    fill(setPoint); // it was for the target as that was
    if (!list.hasChildNodes()) fill(list, "Finding regions…");
  }
  const recipe = fold("The design that best survives its inputs straying", strays, setPoint);
  return { title: "Regions", element: h("div", stricter, list, recipe), show, move: show, rest: show };
}

export function effectsView({ kernel }) {
  const element = h("div.pw-effects");
  const bar = ([text, share]) => h("span", { style: `--share:${100 * share}%` }, text);
  function draw(effects) {
    const rows = effects.rows.map(([name, ...cells]) => [name, ...cells.map(bar)]);
    refill(element, h("p.pw-muted", effects.says), rows.length > 0 && table("Effects", effects.header, rows));
  }
  return { title: "Effects", element, show: kernel.redrawer("effects", () => ({}), draw, "Finding effects…"), wide: true };
}

export function checkView(page) {
  let output = null;
  const plot = new Plot(page.kernel, () => ({ kind: "check", options: { output } }));
  const menus = h("div.pw-range-menus");
  const chances = h("div.pw-stack.pw-range-chances");
  function drawChances({ says, header, rows }) {
    refill(chances, h("b", "Did the chances come true?"), h("p", says), rows.length > 0 && table("Chances", header, rows));
  }
  const compare = page.kernel.redrawer("chances", () => ({}), drawChances, null);

  function show(picked = output) {
    output = picked;
    const names = [...page.state.singles, ...page.state.curves];
    if (isNew(menus, names)) refill(menus, names.length > 1 && menu("Output", asOptions(names), output, show));
    compare();
    // The check is being worked out for the findings, and asking now would do it twice.
    if (page.resting) plot.draw();
    else plot.element.ariaBusy = "true";
  }
  const element = h("div.pw-range-check", h("div.pw-range-map", plot.element, chances), menus);
  return { title: "Model check", element, show, rest: show, wide: true };
}
