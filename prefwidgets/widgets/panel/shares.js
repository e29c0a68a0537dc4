// The share simulator: change the features of a few options, and watch who would choose each.

import { button, quiet, select, table } from "../shared/controls.js";
import { fill, h, isNew, refill } from "../shared/dom.js";
import { slider } from "../shared/slider.js";

const MOST_OPTIONS = 5;

/** `show(market)` builds it from `shares.market` the first time, and later only asks for new shares. */
export function sharesView(kernel) {
  const element = h("div.pw-stack.pw-market");
  const none = h("span.pw-grow");
  let [controls, options, bars] = [null, [], []];

  const update = kernel.redrawer("shares", () => ({ options }), showShares, null);
  function showShares(shares) {
    const percent = (k) => `${Math.round(100 * shares[k])}%`;
    if (shares.length < bars.length) return;
    for (const [k, bar] of bars.entries()) fill(bar, h("b", percent(k)), h("div.pw-share", { style: `--share: ${percent(k)}` }));
    fill(none, "The shares are of new people, offered just these.", shares.length > bars.length && ` None of them: ${percent(bars.length)}.`);
  }

  function cell({ label, choices, scale }, values, row, k) {
    function set([value]) {
      values[row] = value;
      update();
    }
    if (choices) return select(`${label} of option ${k + 1}`, choices, values[row], (value) => set([value]));
    return slider({ ...scale, labels: [`${label} of option ${k + 1}`], values: [values[row]], bounded: true, onmove: set, onset: set });
  }

  function build(offered) {
    options = offered;
    bars = options.map(() => h("div.pw-offered", { role: "status" }));
    const remove = (k) => options.length > 2 && quiet("×", () => build(options.toSpliced(k, 1)), { "aria-label": `Take option ${k + 1} away` });
    const header = [h("span.pw-unseen", "Feature"), ...options.map((_, k) => [`Option ${k + 1}`, remove(k)])];
    const rows = controls.map((control, row) => [control.label, ...options.map((values, k) => cell(control, values, row, k))]);
    const add = options.length < MOST_OPTIONS && button("Add an option", () => build([...options, [...options.at(-1)]]));
    refill(element, table("Shares", header, [["Share", ...bars], ...rows]), h("div.pw-row", none, add));
    update();
  }

  return (market) => {
    controls = market.controls;
    if (isNew(element, controls)) build(market.options);
    else update();
    return element;
  };
}
