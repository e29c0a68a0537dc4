// Where a figure's values fall on the screen, and the text around its axes.

/** A number for a tick or the colour key. */
export function numeral(value, percent) {
  if (percent) return `${Number((100 * value).toPrecision(6))}%`;
  const [round, size] = [Number(value.toPrecision(12)), Math.abs(value)];
  return size && (size < 1e-4 || size >= 1e7) ? round.toExponential() : String(round);
}

/** One axis. `at(value)` and `valueAt(pixel)` work once it is placed. */
class Scale {
  /** Its ends, as warped values and as pixels. */
  low;
  high;
  from;
  to;
  /** The ticks that are drawn, and whether their texts had to be slanted. */
  marks = [];
  slanted = false;

  constructor(axis, columns, zoomed) {
    this.axis = axis;
    this.warp = axis.type === "log" ? Math.log10 : Number;
    this.unwarp = axis.type === "log" ? (power) => 10 ** power : Number;
    [this.low, this.high] = zoomed?.map(this.warp) ?? axis.range ?? this.#span(columns);
  }

  at = (value) => this.from + ((this.warp(value) - this.low) / (this.high - this.low)) * (this.to - this.from);

  valueAt(pixel) {
    return this.unwarp(this.low + ((pixel - this.from) / (this.to - this.from)) * (this.high - this.low));
  }

  /** About `count` ticks as `[value, text]`, or the axis's own. */
  ticks(count) {
    const { tickvals, ticktext, tickformat, visible } = this.axis;
    if (visible === false) return [];
    const own = tickvals?.map((value, i) => [value, ticktext[i]]);
    const all = own ?? this.#roundValues(count).map((value) => [value, numeral(value, tickformat)]);
    const inside = all.filter(([value]) => this.low <= this.warp(value) && this.warp(value) <= this.high);
    return inside.filter((_, i) => i % Math.ceil(inside.length / (count * (own ? 3 : 1.6))) === 0);
  }

  #roundValues(count) {
    const run = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
    if (this.axis.type === "log" && this.high - this.low > 1) {
      const leads = this.high - this.low > count / 2 ? [1] : [1, 2, 5];
      return run(Math.floor(this.low), Math.floor(this.high)).flatMap((power) => leads.map((lead) => lead * 10 ** power));
    }
    const [low, high] = [this.low, this.high].map(this.unwarp);
    const rough = (high - low) / count;
    const step = [1, 2, 5, 10].map((lead) => lead * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= 0.8 * rough);
    return run(Math.ceil(low / step), Math.floor(high / step)).map((i) => i * step);
  }

  #span(columns) {
    let [low, high] = [Infinity, -Infinity];
    for (const column of columns) {
      for (const value of column) {
        const at = this.warp(value);
        if (Number.isFinite(at)) [low, high] = [Math.min(low, at), Math.max(high, at)];
      }
    }
    if (low > high) return [0, 1];
    const margin = (high - low || Math.abs(high) || 1) / 25;
    return [low - margin, high + margin];
  }
}

/**
 * Lay out a figure in `width` by `height` pixels. It has the scale `x`, and by name the scale of
 * each of the `panels` that are stacked above it. `measure(text)` gives a tick's width.
 */
export function layOut({ data, layout }, { width, height, em, measure, zoom }) {
  const across = data.map((trace) => trace.x);
  const x = new Scale(layout.xaxis, across, zoom?.x);
  const panels = {};
  for (const [key, axis] of Object.entries(layout).filter(([key]) => key.startsWith("yaxis"))) {
    const name = key.replace("axis", "");
    const heights = data.filter(({ yaxis = "y" }) => yaxis === name).map((trace) => trace.y);
    panels[name] = new Scale(axis, heights, zoom?.[name]);
  }
  const widest = (ticks) => Math.max(0, ...ticks.map(([, text]) => measure(text)));
  const shares = (scale) => scale.axis.domain ?? [0, 1];
  for (const y of Object.values(panels)) y.marks = y.ticks(Math.max(2, ((shares(y)[1] - shares(y)[0]) * height) / (4.2 * em)));
  const labels = Math.min(widest(Object.values(panels).flatMap((y) => y.marks)), width / 4);
  [x.from, x.to] = [layout.yaxis.visible === false ? em : Math.ceil(labels / em + 2.2) * em, width - em];
  x.marks = x.ticks(Math.max(2, (x.to - x.from) / (6.5 * em)));
  x.slanted = widest(x.marks) > (x.to - x.from) / x.marks.length - em / 2;
  const below = (x.slanted ? Math.min(widest(x.marks), 8 * em) / 2 + 1.6 * em : 1.7 * em) + (x.axis.title?.text ? 1.4 * em : 0);
  const [top, bottom] = [0.75 * em, height - below]; // a region's badge may sit on the top edge
  for (const y of Object.values(panels)) [y.from, y.to] = shares(y).map((share) => bottom + share * (top - bottom));
  return { x, panels, top, bottom };
}

/** The text of the axes and of the annotations, as `[class, text, style]`. */
export function texts({ layout }, { x, panels, bottom }) {
  const declare = ([name, size]) => `${name}:${Math.round(size)}px`;
  const px = (sizes) => Object.entries(sizes).map(declare).join(";");
  // As in plotly, a note on a log axis is placed by its power of ten.
  const placeOf = (note) => ({ left: x.at(x.unwarp(note.x)), top: panels.y.at(panels.y.unwarp(note.y)) });
  return [
    ...x.marks.map(([value, text]) => [x.slanted ? "slanted" : "across", text, px({ left: x.at(value), top: bottom })]),
    ["xtitle", x.axis.title?.text, px({ left: x.from, width: x.to - x.from })],
    ...Object.values(panels).flatMap((y) => [
      ...y.marks.map(([value, text]) => ["up", text, px({ top: y.at(value), width: x.from })]),
      ["ytitle", y.axis.title?.text, px({ top: y.to, height: y.from - y.to })],
    ]),
    ...(layout.annotations ?? []).map((note) => [note.bgcolor ? "badge" : "annotation", note.text, px(placeOf(note))]),
  ].filter(([, text]) => text);
}
