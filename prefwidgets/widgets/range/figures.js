// The two views that follow the sliders: the map, and the outputs.

import { asOptions, menu } from "../shared/controls.js";
import { h, isNew, refill } from "../shared/dom.js";
import { slider } from "../shared/slider.js";
import { Plot } from "./plot.js";

const METHODS = Object.entries({ exact: "exact", tb: "paper's TB" });
const OTHERS = asOptions(["at their best", "held"]);

/** Menus for two different axes, of which the second may be left out. */
function axisMenus(choices, [x, y], onchange, upChoices = choices) {
  const across = (name) => onchange(y === undefined ? [name] : [name, name === y ? x : y]);
  const up = (name) => onchange(name === null ? [x] : [x, name]);
  const others = upChoices.filter(([name]) => name !== x);
  return [choices.length > 1 && menu("Across", choices, x, across), others.length > 0 && menu("Up", [...others, [null, "(none)"]], y ?? null, up)];
}

export function mapView(page) {
  const { kernel, target } = page;
  const picked = { axes: null, held: null, method: "exact", regions: null };
  const free = () => page.state.inputs.filter(({ name }) => !Object.hasOwn(page.state.fixed, name));
  const isFree = (name) => free().some((input) => input.name === name);
  const axes = () => (picked.axes?.every(isFree) ? picked.axes : page.state.axes);
  // Regions and the map's fine detail take time, so they wait for the sliders to rest.
  const detail = () => ({ regions: page.resting ? picked.regions : [], rough: !page.resting });
  const plot = new Plot(kernel, () => ({ kind: "map", options: { ...picked, target: target.draft, axes: axes(), ...detail() } }));
  const menus = h("div.pw-range-menus");
  const holding = h("div.pw-range-held.pw-scroll");

  function holder({ name, label, choices, scale }) {
    function move([value]) {
      picked.held[name] = value;
      page.moved();
    }
    function set(values) {
      move(values);
      page.refresh();
    }
    if (choices) return menu(label, choices, picked.held[name], (value) => set([value]));
    const control = slider({ ...scale, labels: [`hold ${name}`], values: [picked.held[name]], onmove: move, onset: set });
    return h("div.pw-aim", h("div.pw-name", label), control);
  }

  const hold = async (how) => show({ held: (how === "held" && (await kernel.call("nearest_design", { target: target.draft }))) || null });

  function show(change = {}) {
    const { held, method } = Object.assign(picked, change);
    const others = page.state.pool ? [] : free().filter(({ name }) => !axes().includes(name));
    const choices = free().map(({ name, label }) => [name, label]);
    holding.hidden = !held || !others.length;
    if (isNew(holding, [others, Boolean(held)])) refill(holding, held && others.map(holder));
    plot.draw();
    if (!isNew(menus, [choices, axes(), Boolean(held)])) return;
    refill(menus, [
      axisMenus(choices, axes(), (names) => show({ axes: names })),
      others.length > 0 && menu("Other inputs", OTHERS, held && "held", hold),
      menu("Formula", METHODS, method, (chosen) => show({ method: chosen })),
    ]);
  }

  /** Until the target moves, draw this region alone, over the first inputs that it limits. */
  function showRegion(number, names) {
    Object.assign(picked, { axes: [...new Set([...names.filter(isFree), ...axes()])].slice(0, 2), held: null, regions: [number] });
    page.open("map");
  }

  function move() {
    picked.regions = null;
    plot.follow();
  }
  const element = h("div", h("div.pw-range-map", plot.element, holding), menus);
  return { title: "Map", element, show, move, rest: plot.draw, showRegion };
}

export function outputsView(page) {
  let picked = null;
  /** What was picked, or else the target's first two outputs, or else a curve. */
  function axes() {
    const { centre, bounds } = page.target.draft;
    const own = page.state.singles.filter((name) => Object.hasOwn(centre ?? bounds, name));
    return picked ?? (own.length ? own.slice(0, 2) : page.state.curves.slice(0, 1));
  }
  const plot = new Plot(page.kernel, () => ({ kind: "outputs", options: { target: page.target.draft, axes: axes() } }));
  const menus = h("div.pw-range-menus");

  function show(names = picked) {
    const { singles, curves } = page.state;
    picked = curves.includes(names?.[0]) ? names.slice(0, 1) : names;
    const up = curves.includes(axes()[0]) ? [] : singles;
    if (isNew(menus, [axes(), singles])) refill(menus, axisMenus(asOptions([...singles, ...curves]), axes(), show, asOptions(up)));
    plot.draw();
  }
  return { title: "Outputs", element: h("div", plot.element, menus), show, move: plot.follow };
}
