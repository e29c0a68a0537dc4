// An option as it appears on a card or in a list: its picture, if it has one, and its name.

import { h } from "../shared/dom.js";

/** From pictures.py: an address, what the study's `render` drew, or an Output widget that holds it. */
export function picture(kernel, { src, html, output }) {
  if (src) return h("img.pw-picture", { src, alt: "", referrerpolicy: "no-referrer" });
  const frame = h("div.pw-picture", { inert: true });
  if (output && kernel.manager?.create_view) embed(kernel, output, frame);
  else frame.innerHTML = html; // made by the notebook's own code, and so trusted like a cell's output
  return frame;
}

export function option(kernel, { label, picture: drawn }) {
  return h("span.pw-option", {}, drawn && h("span.pw-thumbnail", {}, picture(kernel, drawn)), label);
}

const embedded = new Map(); // each frame's view

/** Let Jupyter's own renderers draw an Output widget in `frame`. */
async function embed({ manager, signal }, id, frame) {
  const view = await manager.create_view(await manager.get_model(id));
  for (let tries = 0; !frame.isConnected && tries < 60; tries++) await new Promise(requestAnimationFrame);
  const widget = view.luminoWidget ?? view.pWidget; // its name in ipywidgets 8 and 7
  frame.isConnected ? widget.constructor.attach(widget, frame) : frame.append(view.el);
  embedded.set(frame, view);
  signal.addEventListener("abort", discardRemovedSoon);
  discardRemovedSoon();
}

function discardRemovedSoon() {
  setTimeout(() => {
    for (const [frame, view] of embedded) {
      if (frame.isConnected) continue;
      embedded.delete(frame);
      document.body.append(view.el); // Lumino refuses to detach what has already left the page
      view.remove();
      view.el.remove();
    }
  });
}
