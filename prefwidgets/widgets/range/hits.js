// The hits: those that differ most, how they came in, and the way on to choosing among them.

import { render } from "../choice/widget.js";
import { asOptions, button, menu, quiet } from "../shared/controls.js";
import { h, isNew, refill } from "../shared/dom.js";
import { Plot } from "./plot.js";

const KINDS = Object.entries({ portfolio: "most different", progress: "count over time" });
const SIZES = asOptions([2, 3, 4, 5, 6, 7, 10, 15, 20]);

export function hitsView(page) {
  const { kernel, target } = page;
  const picked = { kind: "portfolio", k: 5, cost: null };
  const options = () => ({ k: picked.k, cost: picked.cost, target: page.state.has_targets ? target.name : null });
  const plot = new Plot(kernel, () => ({ kind: picked.kind, options: picked.kind === "portfolio" ? options() : {} }));
  const menus = h("div.pw-range-menus");
  const choose = async () => (await kernel.act("choose", options())) && showChoice(kernel);

  function show(change = {}) {
    const { kind, k, cost } = Object.assign(picked, change);
    const costs = page.state.cost ? [] : page.state.costs.filter((name) => !page.state.inputs.some((input) => input.name === name));
    if (!costs.includes(cost)) picked.cost = null;
    plot.draw();
    if (!isNew(menus, [kind, costs])) return;
    const portfolio = [
      menu("Hits", SIZES, k, (k) => show({ k })),
      costs.length > 0 && menu("Cost", [[null, "(none)"], ...asOptions(costs)], picked.cost, (cost) => show({ cost })),
      quiet("Download portfolio", () => kernel.download("portfolio", options())),
      button("Choose among these hits", choose),
    ];
    const shown = menu("Show", KINDS, kind, (kind) => show({ kind }));
    refill(menus, shown, kind === "portfolio" && portfolio);
  }
  return { title: "Hits", element: h("div", plot.element, menus), show };
}

/** Put a choice widget in this one's place. Its messages travel inside this one's. */
function showChoice({ root, model, signal }) {
  const listeners = new Map();
  const inner = {
    send: (message, ...rest) => model.send({ choice: message }, ...rest),
    on(event, hear) {
      const unwrap = (message, buffers) => message.choice && hear(message.choice, buffers);
      listeners.set(hear, event === "msg:custom" ? unwrap : hear);
      model.on(event, listeners.get(hear));
    },
    off: (event, hear) => model.off(event, listeners.get(hear)),
  };
  const el = h("div.pw-range-choice");
  const close = render({ model: inner, el });
  function leave() {
    close();
    el.remove();
    root.hidden = false;
    root.focus({ preventScroll: true });
  }
  el.querySelector(".pw-journal").prepend(quiet("← Back to the hits", leave));
  root.after(el);
  root.hidden = true;
  el.querySelector("div").focus({ preventScroll: true });
  signal.addEventListener("abort", close);
}
