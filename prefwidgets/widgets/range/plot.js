// A figure on a canvas, with its key and caption. Point at it for details, and drag to zoom.

import { button, quiet } from "../shared/controls.js";
import { fill, h, isNew, refill } from "../shared/dom.js";
import { latestOnly } from "../shared/kernel.js";
import { layOut, numeral, texts } from "./axes.js";
import { edges, paint, palette, scatter } from "./paint.js";
import "./plot.css";

const FONT = 13; // pixels, at which markers have their stated size
const IN_FLIGHT = 4; // requests, since a reply can take that many of the screen's frames to come
const SAMPLES = { area: { x: [2, 14, 14, 2, 2], y: [3, 3, 13, 13, 3] }, lines: { x: [0, 16], y: [8, 8] } }; // in the key
const NEAR = 10; // pixels from the pointer to what it points at

const label = ([kind, text, style]) => h(`span.pw-${kind}`, { style }, text);

/** Undo `packed` in figures.py. */
function unpack(value) {
  if (value?.bdata !== undefined) {
    const text = atob(value.bdata);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new (value.dtype === "f4" ? Float32Array : Float64Array)(bytes.buffer);
  }
  if (value && typeof value === "object") for (const key of Object.keys(value)) value[key] = unpack(value[key]);
  return value;
}

export class Plot {
  #canvas = h("canvas", {
    role: "img",
    onpointerdown: (event) => this.#press(event),
    onpointermove: (event) => (this.#corner ? this.#stretch(event) : this.#pointAt(event)),
    onpointerup: (event) => this.#release(event),
    onpointerleave: ({ pointerType }) => pointerType === "mouse" && this.#pointAt(null),
    ondblclick: () => this.#zoomTo(null),
  });
  #pen = this.#canvas.getContext("2d", { willReadFrequently: true }); // keeps it off the GPU, like its stamps
  #texts = h("div.pw-texts");
  #key = h("div.pw-key");
  #tip = h("div.pw-tip", { hidden: true });
  #box = h("div.pw-zoom", { hidden: true });
  #reset = button("Reset zoom", () => this.#zoomTo(null), { hidden: true });
  #frame = h("div.pw-frame", this.#canvas, this.#texts, this.#box, this.#tip, this.#reset);
  #caption = h("p.pw-caption", "Working this out…");
  element = h("div.pw-plot", { "aria-busy": true }, this.#key, this.#frame, this.#caption);
  #hidden = new Set();
  #due = 0;
  #size;
  #latest;
  #figure;
  #asked;
  #colours;
  #scales;
  #zoom;
  #corner;
  #pointed;

  /** `request()` gives the arguments of the kernel's `on_figure` as they are at that moment. */
  constructor(kernel, request) {
    this.kernel = kernel;
    this.request = request;
    const resizing = new ResizeObserver(([entry]) => {
      const { width, height } = entry.contentRect;
      const { fontSize, fontFamily } = getComputedStyle(this.#texts);
      this.#size = width && height ? { width, height, em: parseFloat(fontSize), font: `${fontSize} ${fontFamily}` } : null;
      this.#paint();
    });
    resizing.observe(this.#frame);
    kernel.signal.addEventListener("abort", () => resizing.disconnect());
  }

  draw = () => this.#fetch("Drawing…");
  /** `draw`, at most once in each frame of a drag, and with no progress bar to cost the browser time. */
  follow = latestOnly(() => {
    this.#fetch(null);
    return new Promise(requestAnimationFrame);
  });

  #fetch = latestOnly(async (doing) => {
    const asked = structuredClone(this.request());
    this.#expect(+1);
    const figure = await this.kernel.call("figure", asked, doing);
    if (!figure) return this.#expect(-1);
    // The next request leaves first, so the kernel works on it while the browser paints this one.
    this.#latest = figure;
    requestAnimationFrame(() => {
      if (figure === this.#latest) this.#show(unpack(figure), asked);
      this.#expect(-1);
    });
  }, IN_FLIGHT);

  #expect(change) {
    this.#due += change;
    if (this.element.ariaBusy !== String(this.#due > 0)) this.element.ariaBusy = String(this.#due > 0);
  }

  #show(figure, asked) {
    const { coloraxis, meta, xaxis, yaxis } = figure.layout;
    const titles = [xaxis.title?.text, yaxis.title?.text].filter(Boolean);
    [this.#figure, this.#asked] = [figure, asked];
    // Only what is new is touched, so that a frame of a drag changes no markup.
    if (isNew(this.#canvas, titles)) {
      this.#canvas.ariaLabel = `A chart of ${titles.join(" and ")}`;
      [this.#zoom, this.#reset.hidden] = [null, true];
    }
    if (isNew(this.#pen, coloraxis)) this.#colours = coloraxis && palette(coloraxis);
    const named = figure.data.filter(({ name, showlegend }) => name && showlegend !== false);
    const coloured = figure.data.some((trace) => trace.coloraxis ?? trace.marker?.coloraxis) && coloraxis;
    const keys = () => [named.map((trace) => this.#keyOf(trace)), coloured && this.#colourKey(coloraxis)];
    if (isNew(this.#key, [named.map(({ name }) => name), coloured])) refill(this.#key, keys());
    if (isNew(this.#caption, meta.caption)) fill(this.#caption, meta.caption);
    this.#pointAt(null);
    this.#paint();
  }

  #paint() {
    if (!this.#figure || !this.#size) return;
    const [pen, { width, height, em, font }] = [this.#pen, this.#size];
    const pixels = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    if (isNew(this.#frame, [pixels, font])) {
      Object.assign(this.#canvas, pixels);
      pen.font = font;
    }
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.imageSmoothingQuality = this.#asked.options.rough ? "low" : "high";
    pen.clearRect(0, 0, width, height);
    this.#scales = layOut(this.#figure, { ...this.#size, zoom: this.#zoom, measure: (text) => pen.measureText(text).width });
    const shown = this.#figure.data.filter(({ name }) => !this.#hidden.has(name));
    paint(pen, shown, this.#scales, this.#colours, em / (0.9 * FONT));
    const list = texts(this.#figure, this.#scales);
    if (isNew(this.#texts, list)) fill(this.#texts, list.map(label));
  }

  /** A trace's name beside a sample of it. A click hides the trace, or shows it again. */
  #keyOf(trace) {
    const sample = h("canvas", { width: 16 * devicePixelRatio, height: 16 * devicePixelRatio });
    const pen = sample.getContext("2d");
    const shape = SAMPLES[trace.fill ? "area" : trace.mode] ?? { x: [8], y: [8] };
    pen.scale(devicePixelRatio, devicePixelRatio);
    scatter(pen, { ...trace, ...shape }, { at: Number }, { at: Number }, 1);
    const toggle = () => {
      if (!this.#hidden.delete(trace.name)) this.#hidden.add(trace.name);
      key.ariaChecked = String(!this.#hidden.has(trace.name));
      this.#paint();
    };
    const state = { role: "switch", "aria-checked": String(!this.#hidden.has(trace.name)), title: "Show or hide" };
    const key = quiet([sample, trace.name], toggle, state);
    return key;
  }

  #colourKey({ colorscale, colorbar: { title, tickvals } }) {
    const ticks = tickvals.map((value) => h("span", { style: `left:${100 * this.#colours.share(value)}%` }, numeral(value, true)));
    const style = `--shades:linear-gradient(to right,${colorscale.map(([, colour]) => colour)})`;
    return h("span.pw-colours", title.text, h("span", { style }, ticks));
  }

  // Pointing. The kernel words only what is pointed at, so a drag never pays for that.

  #pointAt(event) {
    const found = event && this.#scales && this.#under(event.offsetX, event.offsetY);
    if (String(found) === String(this.#pointed)) return;
    this.#pointed = found;
    if (found) this.#explain(found, event.offsetX, event.offsetY);
    else this.#tip.hidden = true;
  }

  #explain = latestOnly(async ([trace, point], left, top) => {
    const text = await this.kernel.call("hover", { ...this.#asked, trace, point }, null);
    if (!text || !this.#pointed || !this.#size) return;
    fill(this.#tip, text);
    this.#tip.hidden = false;
    const { offsetWidth: width, offsetHeight: height } = this.#tip;
    this.#tip.style.left = `${Math.max(0, left > this.#size.width / 2 ? left - width - NEAR : left + NEAR)}px`;
    this.#tip.style.top = `${Math.max(0, Math.min(top - height / 2, this.#size.height - height))}px`;
  });

  /** The trace and the point that are nearest a spot. What is drawn on top comes first. */
  #under(left, top) {
    const { x, panels } = this.#scales;
    for (const [k, trace] of [...this.#figure.data.entries()].reverse()) {
      if (!trace.hovertext || this.#hidden.has(trace.name)) continue;
      const y = panels[trace.yaxis ?? "y"];
      if (trace.type === "heatmap") {
        const [i, j] = [edges(trace.x, x).findIndex((at) => at > left) - 1, edges(trace.y, y).findIndex((at) => at < top) - 1];
        return i >= 0 && j >= 0 ? [k, j * trace.x.length + i] : null;
      }
      let [nearest, least] = [null, NEAR];
      trace.x.forEach((value, i) => {
        const distance = Math.hypot(x.at(value) - left, y.at(trace.y[i]) - top);
        if (distance <= least) [nearest, least] = [[k, i], distance];
      });
      if (nearest) return nearest;
    }
    return null;
  }

  // Zooming. A finger scrolls the page instead, and a tap points.

  #press(event) {
    if (event.pointerType !== "mouse") return this.#pointAt(event);
    if (event.button || !this.#scales) return;
    this.#corner = [event.offsetX, event.offsetY];
    this.#canvas.setPointerCapture(event.pointerId);
  }

  #boxTo({ offsetX, offsetY }) {
    return [offsetX, offsetY].map((at, i) => [at, this.#corner[i]].sort((a, b) => a - b));
  }

  #stretch(event) {
    const [[left, right], [top, bottom]] = this.#boxTo(event);
    this.#box.style = `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px`;
    [this.#box.hidden, this.#tip.hidden] = [false, true];
  }

  #release(event) {
    if (!this.#corner) return;
    const [[left, right], [top, bottom]] = this.#boxTo(event);
    [this.#corner, this.#box.hidden] = [null, true];
    if (right - left < NEAR || bottom - top < NEAR) return;
    const [{ x }, { y, y2 }] = [this.#scales, this.#scales.panels];
    this.#zoomTo({ x: [x.valueAt(left), x.valueAt(right)], y: y2 ? null : [y.valueAt(bottom), y.valueAt(top)] });
  }

  #zoomTo(ranges) {
    [this.#zoom, this.#reset.hidden] = [ranges, !ranges];
    this.#paint();
  }
}
