// A slider with a number box for each of its one or two handles.

import { input } from "./controls.js";
import { fill, h } from "./dom.js";
import "./slider.css";

const NOTCHES = 200;
const OVERLAP = 0.08; // of the track: handles this near cover each other

/** `value` to the digits that matter when things differ by about `size`. */
export function tidy(value, size) {
  const step = 10 ** Math.floor(Math.log10(size));
  return Number((Math.round(value / step) * step).toPrecision(14));
}

/**
 * `labels` and `values` have an entry per handle. `onmove(values)` follows a drag, and
 * `onset(values)` its release or a typed number. With two handles, one at its end of the track or
 * with an empty box is null: that side is open. A typed number may lie beyond the track, unless it
 * is `bounded`. The element's `update({ values, low, high })` leaves alone what is under the hand.
 */
export function slider({ labels, values, low, high, log, step, bounded, onmove, onset }) {
  const pair = values.length === 2;
  const warp = log ? Math.log : (value) => value;
  const notches = step && !log ? Math.min(NOTCHES, Math.round((high - low) / step)) : NOTCHES;
  const share = (value, i) => (value === null ? i : (warp(value) - warp(low)) / (warp(high) - warp(low)));
  const typing = new Set(); // boxes whose text has not been accepted yet
  let pressed = false;
  let moving = null; // which value a drag is changing

  function valueAt(notch) {
    const value = log ? low * (high / low) ** (notch / notches) : low + (notch / notches) * (high - low);
    const round = step ? Number((low + Math.round((value - low) / step) * step).toPrecision(14)) : tidy(value, (log ? value : high - low) / NOTCHES);
    return bounded ? Math.min(Math.max(round, low), high) : round;
  }

  function stretch() {
    const known = values.filter((value) => value !== null);
    const room = pair ? (warp(high) - warp(low)) / 20 : 0; // a handle at the very end means "open"
    const beyond = (value, by) => (log ? value * Math.exp(by) : value + by);
    low = Math.min(low, ...known.map((value) => beyond(value, -room)));
    high = Math.max(high, ...known.map((value) => beyond(value, room)));
  }

  function show() {
    const shares = values.map(share);
    values.forEach((value, i) => {
      handles[i].value = Math.round(shares[i] * notches);
      handles[i].setAttribute("aria-valuetext", value ?? "open");
      const text = String(value ?? "");
      if (!typing.has(boxes[i]) && boxes[i].value !== text) boxes[i].value = text;
    });
    track.style.setProperty("--from", pair ? shares[0] : 0);
    track.style.setProperty("--to", shares.at(-1));
  }

  function drag(i) {
    const notch = Number(handles[i].value);
    const [from, to] = values.map(share);
    // Of two handles that cover each other, the way that the hand goes says which was meant.
    moving ??= pair && pressed && to - from < OVERLAP ? Number(notch / notches > share(values[i], i)) : i;
    const open = pair && notch === moving * notches && values[1 - moving] !== null;
    const at = (notch) => values.with(moving, open ? null : valueAt(notch));
    // A handle that is dragged past the other stops just short of it.
    for (let near = notch; 0 <= near && near <= notches; near += moving ? 1 : -1) {
      if (faultOf(at(near))) continue;
      values = at(near);
      break;
    }
    forgetTyping();
    onmove(values);
  }

  function release() {
    const moved = moving !== null;
    [pressed, moving] = [false, null];
    if (moved) onset(values);
  }

  /** Why these values cannot stand, if so. */
  function faultOf([first, second]) {
    if (!pair && first === null) return "Type a number.";
    if (first === null && second === null) return "Type at least one end.";
    if (pair && (first ?? -Infinity) >= (second ?? Infinity)) return `${first} is not below ${second}. Change one of them.`;
    if (bounded && !(low <= first && first <= high)) return `Type a number from ${low} to ${high}.`;
    return log && (first ?? second) <= 0 ? "Type a number above 0." : "";
  }

  /** Both boxes are read together, so that a window can be typed past its old end. */
  function type() {
    const typed = boxes.map(({ value }) => (value === "" ? null : Number(value)));
    const fault = boxes.some(({ validity }) => validity.badInput) ? "Type a number." : faultOf(typed);
    if (fault) return complain(fault);
    values = typed;
    stretch();
    forgetTyping();
    onset(values);
  }

  function complain(fault) {
    if (fault || hint.textContent) fill(hint, fault);
    for (const box of boxes) box.ariaInvalid = Boolean(fault) && typing.has(box);
  }

  function forgetTyping() {
    typing.clear();
    complain("");
    show();
  }

  function update(newer) {
    if (pressed) return;
    ({ values = values, low = low, high = high } = newer);
    stretch();
    show();
  }

  const handles = labels.map((label, i) =>
    input("range", label, {
      max: notches,
      oninput: () => drag(i),
      onchange: release,
      onpointerdown: () => (pressed = true),
      onpointerup: () => setTimeout(release), // no change event comes if the other handle moved
      onpointercancel: release,
    }),
  );
  const boxes = labels.map((label) =>
    input("number", label, {
      step: "any",
      placeholder: pair && "any",
      oninput: ({ target }) => typing.add(target),
      onchange: type,
      onkeydown: ({ key }) => key === "Escape" && forgetTyping(),
    }),
  );
  const track = h("div.pw-track", handles);
  const hint = h("p.pw-hint", { "aria-live": "assertive" });
  update({});
  return Object.assign(h("div.pw-slider", pair ? [boxes, track] : [track, boxes], hint), { update });
}
