// Paints a figure's traces on a canvas. It knows the part of plotly's format that plotting.py writes.

const SHADES = 256;
const GRID = "#8a8f9830";

/** Corners around the origin, for a marker of radius 1. Any other symbol is a circle. */
const corners = (count, radius, turn = 0) =>
  Array.from({ length: count }, (_, k) => [Math.sin, Math.cos].map((f) => -radius(k) * f((2 * Math.PI * k) / count + turn)));
const SYMBOLS = { star: corners(10, (k) => (k % 2 ? 0.5 : 1.2)), diamond: corners(4, () => 1.2), x: corners(12, (k) => (k % 3 ? 1.15 : 0.45)) };

/** A colour scale whose stops are drawn evenly: `share(value)` is from 0 to 1 along them. */
export function palette({ colorscale }) {
  const last = colorscale.length - 1;
  const stops = colorscale.map(([, hex]) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
  const rgb = Array.from({ length: SHADES }, (_, shade) => {
    const along = (shade / (SHADES - 1)) * last;
    const k = Math.min(Math.floor(along), last - 1);
    return stops[k].map((from, channel) => Math.round(from + (along - k) * (stops[k + 1][channel] - from)));
  });
  const share = (value) => {
    let k = 0;
    while (k < last - 1 && value > colorscale[k + 1][0]) k++;
    return (k + (value - colorscale[k][0]) / (colorscale[k + 1][0] - colorscale[k][0])) / last;
  };
  const words = new Uint32Array(Uint8Array.from(rgb.flatMap((channels) => [...channels, 255])).buffer); // whole pixels
  return { share, rgb, words, shade: (value) => Math.round(share(value) * (SHADES - 1)) };
}

/** Where a heatmap's cells meet, in pixels. */
export function edges(values, scale) {
  const at = Array.from(values, scale.at);
  if (at.length === 1) return [scale.from, scale.to];
  return [1.5 * at[0] - at[1] / 2, ...at.slice(1).map((next, i) => (at[i] + next) / 2), 1.5 * at.at(-1) - at.at(-2) / 2];
}

/** `zoom` enlarges lines and markers with the font. */
export function paint(pen, traces, { x, panels }, colours, zoom) {
  pen.beginPath();
  for (const y of Object.values(panels)) {
    if (x.axis.showgrid !== false) for (const [value] of x.marks) segment(pen, x.at(value), y.from, x.at(value), y.to);
    if (y.axis.showgrid !== false) for (const [value] of y.marks) segment(pen, x.from, y.at(value), x.to, y.at(value));
  }
  Object.assign(pen, { strokeStyle: GRID, lineWidth: 1, lineJoin: "round" }).stroke();
  for (const trace of traces) {
    const y = panels[trace.yaxis ?? "y"];
    const slack = trace.cliponaxis === false ? 7 * zoom : 0;
    pen.save();
    pen.beginPath();
    pen.rect(x.from - slack, y.to - slack, x.to - x.from + 2 * slack, y.from - y.to + 2 * slack);
    pen.clip();
    if (trace.type === "heatmap") heatmap(pen, trace, x, y, colours);
    else if (trace.marker?.coloraxis) dots(pen, trace, x, y, colours, zoom);
    else scatter(pen, trace, x, y, zoom);
    pen.restore();
  }
}

/** Lines and markers. The legend draws its keys with this too. */
export function scatter(pen, trace, x, y, zoom) {
  const { mode, line, opacity = 1 } = trace;
  const points = Array.from(trace.x, (value, i) => [x.at(value), y.at(trace.y[i])]);
  const known = (point) => Number.isFinite(point[0] + point[1]);
  pen.globalAlpha = opacity;
  if (mode.includes("lines")) {
    pen.beginPath();
    for (const [i, point] of points.entries()) if (known(point)) pen[i && known(points[i - 1]) ? "lineTo" : "moveTo"](...point);
    if (trace.fill) Object.assign(pen, { fillStyle: trace.fillcolor }).fill();
    pen.setLineDash(line.dash ? [6, 4] : []);
    if (line.width) Object.assign(pen, { strokeStyle: line.color, lineWidth: line.width * zoom }).stroke();
  }
  if (!mode.includes("markers")) return;
  const { symbol, size, color, line: outline } = trace.marker ?? { size: 6, color: line.color };
  const radius = (size / 2) * zoom;
  const mark = stamp(radius * 1.2 + zoom, (tip) => {
    if (SYMBOLS[symbol]) for (const [dx, dy] of SYMBOLS[symbol]) tip.lineTo(dx * radius, dy * radius);
    else tip.arc(0, 0, radius, 0, 2 * Math.PI);
    tip.closePath();
    Object.assign(tip, { fillStyle: color, strokeStyle: outline?.color ?? color, lineWidth: 0.9 * zoom }).fill();
    tip.stroke();
  });
  for (const point of points) if (known(point)) mark(pen, ...point);
}

/** Copying a small picture is several times quicker than filling its shape again. */
function stamp(radius, draw) {
  const half = Math.ceil(radius * devicePixelRatio);
  const picture = new OffscreenCanvas(2 * half, 2 * half);
  const tip = picture.getContext("2d", { willReadFrequently: true });
  tip.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, half, half);
  draw(tip);
  const [snap, size] = [(at) => (Math.round(at * devicePixelRatio) - half) / devicePixelRatio, (2 * half) / devicePixelRatio];
  return (pen, left, top) => pen.drawImage(picture, snap(left), snap(top), size, size);
}

/** A pool's candidates, written straight into pixels, since there may be thousands. */
function dots(pen, { x: xs, y: ys, marker }, x, y, colours, zoom) {
  const { width, height } = pen.canvas;
  const image = new ImageData(width, height);
  const pixels = image.data;
  const radius = (marker.size / 2) * zoom * devicePixelRatio;
  const reach = Math.ceil(radius);
  const disc = []; // pairs of an offset in `pixels` and how much of that pixel is covered
  for (let dy = -reach; dy <= reach; dy++) {
    for (let dx = -reach; dx <= reach; dx++) {
      const cover = Math.min(radius + 0.5 - Math.hypot(dx, dy), 1);
      if (cover > 0) disc.push(4 * (dy * width + dx), cover);
    }
  }
  for (let i = 0; i < xs.length; i++) {
    const [left, top] = [Math.round(x.at(xs[i]) * devicePixelRatio), Math.round(y.at(ys[i]) * devicePixelRatio)];
    const rgb = colours.rgb[colours.shade(marker.color[i])];
    if (!(rgb && left >= reach && left < width - reach && top >= 0 && top < height)) continue;
    for (let k = 0; k < disc.length; k += 2) {
      const at = 4 * (top * width + left) + disc[k];
      const mix = pixels[at + 3] ? disc[k + 1] : 1;
      for (let channel = 0; channel < 3; channel++) pixels[at + channel] += mix * (rgb[channel] - pixels[at + channel]);
      pixels[at + 3] += disc[k + 1] * (255 - pixels[at + 3]);
    }
  }
  pen.drawImage(asPicture(image), 0, 0, width / devicePixelRatio, height / devicePixelRatio);
}

/**
 * Along one axis, the cell that each pixel of a heatmap's picture shows. Many numbers at even steps
 * get one pixel each, and so are blended when it is stretched. Anything else keeps its sharp edges.
 */
function cellsAlong(at, { axis }) {
  const [count, length] = [at.length - 1, at.at(-1) - at[0]];
  const even = at.every((edge, i) => Math.abs((edge - at[0]) / length - i / count) < 1 / count);
  if (even && count > 10 && !axis.tickvals) return [...Array(count).keys()];
  const pixels = Math.min(Math.ceil(Math.abs(length)), 1000);
  return Array.from({ length: pixels }, (_, k) => at.findLastIndex((edge) => (edge - at[0]) / length <= (k + 0.5) / pixels));
}

function heatmap(pen, { x: xs, y: ys, z }, x, y, colours) {
  const [across, up] = [edges(xs, x), edges(ys, y)];
  const [columns, rows] = [cellsAlong(across, x), cellsAlong(up, y)];
  if (z.some(Number.isNaN)) hatch(pen, x, y);
  const cells = new Uint32Array(z.length).map((_, cell) => colours.words[colours.shade(z[cell])] ?? 0); // NaN stays clear
  const image = new ImageData(columns.length, rows.length);
  const pixels = new Uint32Array(image.data.buffer);
  for (let j = 0; j < rows.length; j++) {
    for (let i = 0; i < columns.length; i++) pixels[j * columns.length + i] = cells[rows[j] * xs.length + columns[i]];
  }
  pen.scale(1, -1); // the first row is the lowest
  pen.drawImage(asPicture(image), across[0], -up[0], across.at(-1) - across[0], up[0] - up.at(-1));
}

function hatch(pen, x, y) {
  const height = y.from - y.to;
  pen.beginPath();
  for (let left = x.from - height; left < x.to; left += 9) segment(pen, left, y.from, left + height, y.to);
  pen.stroke();
}

function asPicture(image) {
  const picture = new OffscreenCanvas(image.width, image.height);
  picture.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  return picture;
}

function segment(pen, x1, y1, x2, y2) {
  pen.moveTo(x1, y1);
  pen.lineTo(x2, y2);
}
