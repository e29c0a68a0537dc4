// The figures: the kernel draws each one for plotly.js, and this panel picks which and how.

import { button, fill, h, menu } from "../shared/dom.js";
import { latestOnly } from "../shared/kernel.js";
import { slider } from "../shared/slider.js";

const TABS = { map: "Map", outputs: "Outputs", progress: "Hits", trust: "Model check", portfolio: "Portfolio" };
const METHODS = [["exact", "exact"], ["tb", "paper's TB"]];
const PLOT_CONFIG = {
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]],
};

/** plotly.js, fetched from the kernel by the first widget on the page that needs it. */
async function loadPlotly(kernel) {
  const key = Symbol.for("prefwidgets.plotly");
  if (!globalThis[key]) {
    const script = await kernel.call("plotly", {}, "Loading plotly…");
    const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    await (globalThis[key] ??= import(url).then(() => globalThis.Plotly));
    URL.revokeObjectURL(url);
  }
  return globalThis[key];
}

export class FigurePanel {
  #plot = h("div.pw-plot");
  #caption = h("p.pw-caption", { role: "status" });
  #controls = h("div.pw-stack");
  #tabs = Object.entries(TABS).map(([kind, title]) => button(title, () => this.#open(kind), { value: kind }));
  #options = { map: { method: "exact" }, outputs: {}, progress: {}, trust: {}, portfolio: { k: 5 } };
  #kind = "map";
  #built;
  #painted;
  #unpainted = 0;

  element = h(
    "section.pw-stack.pw-figures",
    { "aria-label": "Figures" },
    h("div.pw-tabs", {}, this.#tabs),
    this.#plot,
    this.#caption,
    this.#controls,
  );

  /** `target()` gives the target to draw. `signal` aborts when the view is removed. */
  constructor(kernel, target, signal) {
    Object.assign(this, { kernel, target });
    this.plotly = loadPlotly(kernel);
    const resizing = new ResizeObserver(async () => {
      const plot = this.#plot;
      if (plot.data && plot.offsetWidth) (await this.plotly).relayout(plot, { width: plot.offsetWidth });
    });
    resizing.observe(this.#plot);
    signal.addEventListener("abort", async () => {
      resizing.disconnect();
      (await this.plotly).purge(this.#plot);
    });
  }

  show(state) {
    this.state = state;
    const signature = JSON.stringify([state.inputs, state.costs, this.#outputAxes()]);
    if (signature === this.#built) return this.draw();
    this.#built = signature;
    this.#open(this.#kind);
  }

  draw = latestOnly(async () => {
    const kind = this.#kind;
    const options = kind === "outputs" ? { axes: this.#outputAxes() } : this.#options[kind];
    const view = JSON.stringify([kind, options.axes, options.output]);
    this.#countUnpainted(+1);
    const json = await this.kernel.call("figure", { kind, target: this.target(), options }, "Drawing…");
    // Not awaited: the kernel works on the next position while the browser paints this one.
    if (json) this.#paint(json, view).finally(() => this.#countUnpainted(-1));
    else this.#countUnpainted(-1);
  });

  #paint = latestOnly(async (json, view) => {
    await new Promise((resolve) => setTimeout(resolve)); // the next request leaves first
    if (json === this.#painted) return;
    this.#painted = json;
    const { data, layout } = JSON.parse(json);
    layout.width = this.#plot.offsetWidth || undefined;
    layout.height = this.#plot.offsetHeight || undefined;
    layout.font = { family: getComputedStyle(this.#plot).fontFamily };
    layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: "#8a8f98", activecolor: "#2f8fdd" };
    layout.uirevision = view; // a zoom lasts until the view changes
    await (await this.plotly).react(this.#plot, data, layout, PLOT_CONFIG);
    fill(this.#caption, layout.meta.caption);
  });

  #countUnpainted(change) {
    this.#unpainted += change;
    this.#plot.setAttribute("aria-busy", this.#unpainted > 0);
  }

  #open(kind) {
    this.#kind = kind;
    for (const tab of this.#tabs) tab.setAttribute("aria-pressed", tab.value === kind);
    const focused = [...this.#controls.querySelectorAll("select")].indexOf(document.activeElement);
    const controls = {
      map: () => this.#mapControls(),
      outputs: () => this.#outputControls(),
      trust: () => this.#trustControls(),
      portfolio: () => this.#portfolioControls(),
    };
    fill(this.#controls, controls[kind]?.());
    this.#controls.querySelectorAll("select")[focused]?.focus();
    this.draw();
  }

  /** A menu's handler, which sets one of the open figure's options. */
  #set(name, convert = (value) => value) {
    return (value) => {
      this.#options[this.#kind][name] = convert(value);
      this.#open(this.#kind);
    };
  }

  /** Menus for two different axes, of which the second may be left out. */
  #axisMenus(choices, [x, y], upChoices = choices) {
    const across = this.#set("axes", (name) => (y === undefined ? [name] : [name, name === y ? x : y]));
    const up = this.#set("axes", (name) => (name === null ? [x] : [x, name]));
    const others = upChoices.filter(([name]) => name !== x);
    return [
      choices.length > 1 && menu("Across", choices, x, across),
      others.length > 0 && menu("Up", [...others, [null, "(none)"]], y ?? null, up),
    ];
  }

  #mapControls() {
    const { inputs, pool, axes } = this.state;
    const options = this.#options.map;
    const shown = options.axes ?? axes;
    const others = pool ? [] : inputs.filter(({ name }) => !shown.includes(name));
    const nearest = () => this.kernel.call("nearest_design", { target: this.target() });
    const hold = async (held) => {
      options.held = held ? await nearest() : null;
      this.#open(this.#kind);
    };
    return [
      h(
        "div.pw-row",
        {},
        this.#axisMenus(inputs.map(({ name, label }) => [name, label]), shown),
        others.length > 0 && menu("Other inputs", [[false, "at their best"], [true, "held"]], Boolean(options.held), hold),
        menu("Formula", METHODS, options.method, this.#set("method")),
      ),
      options.held && h("div.pw-held", {}, others.map((input) => this.#held(input, options.held))),
    ];
  }

  #held({ name, label, choices, ...scale }, held) {
    const move = ([value]) => {
      held[name] = value;
      this.draw();
    };
    if (choices) return menu(label, choices, held[name], (value) => move([value]));
    const control = slider({ ...scale, labels: [`hold ${name}`], values: [held[name]], onmove: move, onset: move });
    return h("div", {}, h("div.pw-name", {}, label), control);
  }

  #singles() {
    return this.state.outputs.filter(({ single }) => single).map(({ name }) => name);
  }

  /** What was picked, or else the target's first two outputs, or else a curve. */
  #outputAxes() {
    const { centre, bounds } = this.target();
    const own = this.#singles().filter((name) => Object.hasOwn(centre ?? bounds, name));
    return this.#options.outputs.axes ?? (own.length ? own.slice(0, 2) : this.state.curves.slice(0, 1));
  }

  #outputControls() {
    const pairs = (names) => names.map((name) => [name, name]);
    const axes = this.#outputAxes();
    const up = this.state.curves.includes(axes[0]) ? [] : this.#singles();
    return h("div.pw-row", {}, this.#axisMenus(pairs([...this.#singles(), ...this.state.curves]), axes, pairs(up)));
  }

  #trustControls() {
    const names = [...this.#singles(), ...this.state.curves].map((name) => [name, name]);
    return names.length > 1 && menu("Output", names, this.#options.trust.output, this.#set("output"));
  }

  #portfolioControls() {
    const options = this.#options.portfolio;
    const sizes = [2, 3, 4, 5, 6, 7, 10, 15, 20].map((size) => [size, size]);
    const costs = [[null, "(none)"], ...this.state.costs.map((name) => [name, name])];
    const download = () => {
      const target = this.state.has_targets ? this.target().name : null;
      this.kernel.download("portfolio", { ...options, target });
    };
    return h(
      "div.pw-row",
      {},
      menu("Hits", sizes, options.k, this.#set("k")),
      costs.length > 1 && menu("Cost", costs, options.cost ?? null, this.#set("cost")),
      button("Download portfolio", download),
    );
  }
}
