// A slider with a number box for each of its one or two handles.

import { h } from "./dom.js";
import "./slider.css";

const NOTCHES = 200;

/** `value` to the digits that matter when things differ by about `size`. */
export function tidy(value, size) {
  const step = 10 ** Math.floor(Math.log10(size));
  return Number((Math.round(value / step) * step).toPrecision(14));
}

/**
 * `labels` and `values` have an entry per handle. `onmove(values)` follows a drag, and
 * `onset(values)` its release or a typed number. With two handles, one at its end of the track or
 * with an empty box is null: that side is open.
 */
export function slider({ labels, values, low, high, log, step, onmove, onset }) {
  const pair = values.length === 2;
  const warp = log ? Math.log : (value) => value;
  const notches = step && !log ? Math.min(NOTCHES, Math.round((high - low) / step)) : NOTCHES;

  function valueAt(notch) {
    const share = notch / notches;
    const value = log ? low * (high / low) ** share : low + share * (high - low);
    if (step) return Number((low + Math.round((value - low) / step) * step).toPrecision(14));
    return tidy(value, (log ? value : high - low) / NOTCHES);
  }

  function show(moved) {
    const known = values.filter((value) => value !== null && (!log || value > 0));
    if (!moved) {
      // A typed value may lie beyond the track, which then grows to hold it.
      const room = pair ? (high - low) / 20 : 0;
      low = Math.min(low, ...known.map((value) => value - room));
      high = Math.max(high, ...known.map((value) => value + room));
    }
    const shares = values.map((value, i) =>
      value === null ? i : (warp(value) - warp(low)) / (warp(high) - warp(low)),
    );
    values.forEach((value, i) => {
      handles[i].value = Math.round(shares[i] * notches);
      handles[i].setAttribute("aria-valuetext", value ?? "open");
      boxes[i].value = value ?? "";
    });
    track.style.setProperty("--from", pair ? shares[0] : 0);
    track.style.setProperty("--to", shares.at(-1));
  }

  function drag(i) {
    const notch = Number(handles[i].value);
    const moved = values.with(i, pair && notch === i * notches ? null : valueAt(notch));
    const [from, to] = moved;
    if (!pair || (from ?? -Infinity) < (to ?? Infinity)) values = moved; // handles cannot cross
    show(true);
    onmove(values);
  }

  function type(i) {
    const blank = boxes[i].value === "";
    if (boxes[i].validity.badInput || (blank && !pair)) return show(true);
    values = values.with(i, blank ? null : Number(boxes[i].value));
    show(false);
    onset(values);
  }

  const handles = labels.map((label, i) =>
    h("input", {
      type: "range",
      max: notches,
      "aria-label": label,
      oninput: () => drag(i),
      onchange: () => onset(values),
    }),
  );
  const boxes = labels.map((label, i) =>
    h("input", {
      type: "number",
      step: "any",
      placeholder: pair && "any",
      "aria-label": label,
      onchange: () => type(i),
    }),
  );
  const track = h("div.pw-track", {}, handles);
  show(false);
  return h("div.pw-slider", {}, pair && boxes[0], track, boxes.at(-1));
}
