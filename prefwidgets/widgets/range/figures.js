// The two views that follow the sliders: the map, and the outputs.

import { h, menu, refill } from "../shared/dom.js";
import { slider } from "../shared/slider.js";
import { Plot } from "./plot.js";

const METHODS = [["exact", "exact"], ["tb", "paper's TB"]];

/** Menus for two different axes, of which the second may be left out. */
function axisMenus(choices, [x, y], onchange, upChoices = choices) {
  const across = (name) => onchange(y === undefined ? [name] : [name, name === y ? x : y]);
  const up = (name) => onchange(name === null ? [x] : [x, name]);
  const others = upChoices.filter(([name]) => name !== x);
  return [
    choices.length > 1 && menu("Across", choices, x, across),
    others.length > 0 && menu("Up", [...others, [null, "(none)"]], y ?? null, up),
  ];
}

/** Refill `element` only for a new `signature`, so that an open menu stays open. */
export function onlyIfNew(element, signature, build) {
  const text = JSON.stringify(signature);
  if (element.signature !== text) refill(element, build());
  element.signature = text;
}

export function mapView(page) {
  const { kernel, target } = page;
  let [picked, held, method, regions] = [null, null, "exact", null];
  const free = () => page.state.inputs.filter(({ name }) => !Object.hasOwn(page.state.fixed, name));
  const axes = () => (picked?.every((name) => free().some((input) => input.name === name)) ? picked : page.state.axes);
  // Regions and the last digits of the chances take time, so they wait for the sliders to rest.
  const plot = new Plot(kernel, () => ({
    kind: "map",
    options: { target: target.draft, axes: axes(), held, method, regions: page.resting ? regions : [], rough: !page.resting },
  }));
  const menus = h("div.pw-range-menus");
  const holding = h("div.pw-range-held.pw-scroll");

  function holder({ name, label, choices, scale }) {
    const move = ([value]) => ((held[name] = value), plot.draw());
    if (choices) return menu(label, choices, held[name], (value) => move([value]));
    const control = slider({ ...scale, labels: [`hold ${name}`], values: [held[name]], onmove: move, onset: move });
    return h("div.pw-aim", {}, h("div.pw-name", {}, label), control);
  }

  async function hold(on) {
    held = (on && (await kernel.call("nearest_design", { target: target.draft }))) || null;
    show();
  }

  function show() {
    const others = page.state.pool ? [] : free().filter(({ name }) => !axes().includes(name));
    const choices = free().map(({ name, label }) => [name, label]);
    onlyIfNew(menus, [choices, axes(), Boolean(held)], () => [
      axisMenus(choices, axes(), (names) => ((picked = names), show())),
      others.length > 0 && menu("Other inputs", [[false, "at their best"], [true, "held"]], Boolean(held), hold),
      menu("Formula", METHODS, method, (chosen) => ((method = chosen), plot.draw())),
    ]);
    holding.hidden = !held || !others.length;
    onlyIfNew(holding, [others, Boolean(held)], () => held && others.map(holder));
    plot.draw();
  }

  /** Until the target moves, draw this region alone, over the first inputs that it limits. */
  function showRegion(number, names) {
    picked = [...new Set([...names.filter((name) => free().some((input) => input.name === name)), ...axes()])].slice(0, 2);
    [held, regions] = [null, [number]];
  }

  const element = h("div", {}, h("div.pw-range-map", {}, plot.element, holding), menus);
  return { element, show, move: () => ((regions = null), plot.follow()), rest: plot.draw, showRegion };
}

export function outputsView(page) {
  const singles = () => page.state.outputs.filter(({ single }) => single).map(({ name }) => name);
  let picked = null;
  /** What was picked, or else the target's first two outputs, or else a curve. */
  function axes() {
    const { centre, bounds } = page.target.draft;
    const own = singles().filter((name) => Object.hasOwn(centre ?? bounds, name));
    return picked ?? (own.length ? own.slice(0, 2) : page.state.curves.slice(0, 1));
  }
  const plot = new Plot(page.kernel, () => ({ kind: "outputs", options: { target: page.target.draft, axes: axes() } }));
  const menus = h("div.pw-range-menus");

  function show() {
    const pairs = (names) => names.map((name) => [name, name]);
    const { curves } = page.state;
    const pick = (names) => ((picked = curves.includes(names[0]) ? names.slice(0, 1) : names), show());
    const up = curves.includes(axes()[0]) ? [] : singles();
    onlyIfNew(menus, axes(), () => axisMenus(pairs([...singles(), ...curves]), axes(), pick, pairs(up)));
    plot.draw();
  }
  return { element: h("div", {}, plot.element, menus), show, move: plot.follow };
}
