// An option as it appears on a card or in a list: its picture, if it has one, and its name.

import { h } from "../shared/dom.js";
import { embed } from "../shared/host.js";

/** An address, what the study's `render` drew, or an Output widget that holds it. */
export function picture(kernel, { src, html, output }) {
  if (src) return h("img.pw-picture", { src, alt: "", referrerpolicy: "no-referrer" });
  const frame = h("div.pw-picture", { inert: true });
  const drawPlainly = () => (frame.innerHTML = html); // made by the notebook's own code, and so trusted like a cell's output
  if (output) embed(kernel, output, frame).then((done) => done || drawPlainly());
  else drawPlainly();
  return frame;
}

export function option(kernel, { label, picture: drawn }) {
  return h("span.pw-option", drawn && h("span.pw-thumbnail", picture(kernel, drawn)), label);
}
