// The hits: those that differ most, how they came in, and the way on to choosing among them.

import { render } from "../choice/widget.js";
import { button, h, menu } from "../shared/dom.js";
import { onlyIfNew } from "./figures.js";
import { Plot } from "./plot.js";

const KINDS = [["portfolio", "most different"], ["progress", "count over time"]];
const SIZES = [2, 3, 4, 5, 6, 7, 10, 15, 20].map((size) => [size, size]);

export function hitsView(page) {
  const { kernel, target } = page;
  let [kind, k, cost] = ["portfolio", 5, null];
  const options = () => ({ k, cost, target: page.state.has_targets ? target.name : null });
  const plot = new Plot(kernel, () => ({ kind, options: kind === "portfolio" ? options() : {} }));
  const menus = h("div.pw-range-menus");
  const choose = async () => (await kernel.act("choose", { target: options().target, k })) && showChoice(page);

  function show() {
    const costs = page.state.cost ? [] : page.state.costs.filter((name) => !page.state.inputs.some((input) => input.name === name));
    if (!costs.includes(cost)) cost = null;
    onlyIfNew(menus, [kind, costs], () => [
      menu("Show", KINDS, kind, (chosen) => ((kind = chosen), show())),
      kind === "portfolio" && [
        menu("Hits", SIZES, k, (size) => ((k = size), plot.draw())),
        costs.length > 0 && menu("Cost", [[null, "(none)"], ...costs.map((name) => [name, name])], cost, (name) => ((cost = name), plot.draw())),
        button("Download portfolio", () => kernel.download("portfolio", options()), { "data-quiet": true }),
        button("Choose among these hits", choose),
      ],
    ]);
    plot.draw();
  }
  return { element: h("div", {}, plot.element, menus), show };
}

/** Put a choice widget in this one's place. Its messages travel inside this one's. */
function showChoice({ kernel, model }) {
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
  const back = button("← Back to the hits", () => leave(), { "data-quiet": true });
  const el = h("div.pw-range-choice");
  const close = render({ model: inner, el });
  const leave = () => (close(), el.remove(), (kernel.root.hidden = false));
  el.querySelector(".pw-journal").prepend(back);
  kernel.root.after(el);
  kernel.root.hidden = true;
  kernel.signal.addEventListener("abort", close);
}
