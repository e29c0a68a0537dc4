// All that relies on the page around a widget, beyond what anywidget documents. Where a host lacks
// one of these things, the widget only goes without that comfort.

import { randomHex } from "./storage.js";

const config = JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");

/** Whether this is a page for visitors, with no cells to run: Voilà's, or the survey's own. */
export const isPage = Boolean(config.kernelId || document.querySelector("meta[name=prefwidgets]"));

/**
 * Keep the notebook from taking keys that are pressed in `root`, except the one that saves it.
 * JupyterLab hears a key after the widget. Notebook 7 hears it first, and spares only an element
 * that has both the focus and Lumino's attribute.
 */
export function keepKeys(root, signal) {
  const saves = (event) => (event.ctrlKey || event.metaKey) && event.key === "s";
  function mark(event) {
    const path = event.composedPath();
    if (path.includes(root)) path[0].toggleAttribute("data-lm-suppress-shortcuts", !saves(event));
  }
  addEventListener("keydown", mark, { capture: true, signal });
  root.addEventListener("keydown", (event) => saves(event) || event.stopPropagation());
}

/** A study that was just opened in `pw.start()` takes over the focus, so that its keys work at once. */
export function takeFocusFromStart(root) {
  const box = document.activeElement?.closest(".pw[data-step]")?.closest(".widget-box");
  if (box?.contains(root)) root.focus({ preventScroll: true });
}

/** Jupyter says when the kernel restarts. Without this, the next request finds it out. */
export const onRestart = (model, handle) => model.on("comm_live_update", handle);

/**
 * Voilà's page asks for its kernel to end on "beforeunload", and proves that it is the page by
 * repeating the _xsrf cookie. But Voilà 0.5 never sets that cookie, and phones skip that event.
 */
export function endKernelOnLeaving() {
  if (!config.kernelId) return;
  // biome-ignore lint/suspicious/noDocumentCookie: cookieStore is missing on a plain http page
  if (!/\b_xsrf=/.test(document.cookie)) document.cookie = `_xsrf=${randomHex()}; path=/; SameSite=Strict`;
  const asked = new AbortController();
  addEventListener("beforeunload", () => asked.abort());
  addEventListener("pagehide", () => dispatchEvent(new Event("beforeunload")), { signal: asked.signal });
}

/** On Voilà's page, a reload brings a new kernel. That is done once the server is in reach and the old one is lost. */
export async function replaceLostKernel(ended) {
  if (!config.kernelId) return;
  try {
    const reply = await fetch(`${config.baseUrl}api/kernels/${config.kernelId}`, { cache: "no-store" });
    if (reply.status === 404 || (reply.ok && (ended || !(await reply.json()).connections))) location.reload();
  } catch {} // still offline
}

const embedded = new Map(); // each frame's view

/** Let Jupyter's own renderers draw an Output widget in `frame`. Resolves to whether they could. */
export async function embed({ model, signal }, id, frame) {
  try {
    const view = await model.widget_manager.create_view(await model.widget_manager.get_model(id));
    for (let tries = 0; !frame.isConnected && tries < 60; tries++) await new Promise(requestAnimationFrame);
    const widget = view.luminoWidget ?? view.pWidget; // its name in ipywidgets 8 and 7
    if (frame.isConnected) widget.constructor.attach(widget, frame);
    else frame.append(view.el);
    embedded.set(frame, view);
  } catch {
    return false;
  }
  signal.addEventListener("abort", discardRemovedSoon);
  discardRemovedSoon();
  return true;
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
