// A diagram that can be fitted, zoomed, panned and saved.

import { quiet, REPEATS } from "./controls.js";
import { drawing, fill, focusIn, h, saveAs } from "./dom.js";
import "./treeview.css";

// Pixels per unit at a font of 13 px. Below the first, the small print is lost; a phone has
// finer pixels, and is held closer.
const [READABLE, LARGEST] = [matchMedia("(pointer: coarse)").matches ? 0.7 : 1, 1.2];
const GLIDE = { duration: 450, easing: "ease-in-out" };

/**
 * `show(svg)` takes the markup of a diagram from `diagram.py`. With `onpick`, a split or a leaf can
 * be clicked: it gets the node's number, and whether that lies in the lower half of the frame.
 */
export function treeView(onpick = null) {
  let source = "";
  let svg = null;
  /** @type {"auto" | "fit" | number} */
  let mode = "auto"; // or "fit", or a scale that the person chose
  let scale = 1;
  const canvas = h("div.pw-canvas", { tabindex: 0, role: "region", "aria-label": "The tree; arrow keys pan it" });

  function layOut(wanted = mode) {
    mode = wanted;
    if (!svg || !canvas.clientWidth) return;
    const { width, height } = svg.viewBox.baseVal;
    const em = parseFloat(getComputedStyle(canvas).fontSize) / 13;
    const across = Math.min(canvas.offsetWidth / width, LARGEST * em);
    const whole = Math.min(across, canvas.offsetHeight / height);
    scale = { auto: Math.max(whole, READABLE * em), fit: whole }[mode] ?? mode;
    svg.style.width = `${Math.floor(width * scale)}px`;
    svg.style.height = `${Math.floor(height * scale)}px`;
  }

  function zoom(factor) {
    const before = scale;
    const middle = [canvas.scrollLeft + canvas.clientWidth / 2, canvas.scrollTop + canvas.clientHeight / 2];
    layOut(Math.min(Math.max(scale * factor, 0.1), 4));
    const [x, y] = middle.map((each) => (each * scale) / before);
    canvas.scrollTo(x - canvas.clientWidth / 2, y - canvas.clientHeight / 2);
  }

  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return; // a plain wheel scrolls; a pinch arrives with ctrlKey
    event.preventDefault();
    zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150));
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse" && event.buttons === 1) canvas.scrollBy(-event.movementX, -event.movementY);
  });
  new ResizeObserver(() => requestAnimationFrame(() => layOut())).observe(canvas);

  const asFile = () => new Blob([source], { type: "image/svg+xml" });
  async function savePng() {
    const image = h("img", { src: URL.createObjectURL(asFile()) });
    await image.decode();
    const size = Math.min(2, 16_000 / image.width); // a canvas has a largest width
    const sheet = h("canvas", { width: Math.ceil(image.width * size), height: Math.ceil(image.height * size) });
    const pen = sheet.getContext("2d");
    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, sheet.width, sheet.height);
    pen.drawImage(image, 0, 0, sheet.width, sheet.height);
    URL.revokeObjectURL(image.src);
    sheet.toBlob((png) => saveAs(png, "tree.png"));
  }

  const tools = h("span.pw-row.pw-tools", [
    quiet("−", () => zoom(1 / 1.3), { "aria-label": "Zoom out", ...REPEATS }),
    quiet("+", () => zoom(1.3), { "aria-label": "Zoom in", ...REPEATS }),
    quiet("Fit", () => layOut("fit"), { "aria-label": "Fit the whole tree" }),
    quiet("SVG", () => saveAs(asFile(), "tree.svg"), { "aria-label": "Save as SVG" }),
    quiet("PNG", savePng, { "aria-label": "Save as PNG" }),
  ]);

  function pick(node, number) {
    unpick();
    node.ariaExpanded = true;
    const [box, frame] = [node, canvas].map((each) => each.getBoundingClientRect());
    onpick(number, box.y + box.height / 2 > frame.y + frame.height / 2);
  }

  function unpick(focus = false) {
    const node = svg?.querySelector("[aria-expanded]");
    node?.removeAttribute("aria-expanded");
    if (focus) (node ?? canvas).focus({ preventScroll: true });
  }

  /** Where each part is in the frame. A part keeps its id for as long as it means the same. */
  function positions() {
    const frame = canvas.getBoundingClientRect();
    const place = (part, { x, y } = part.getBoundingClientRect()) => ({ part, x: x - frame.x, y: y - frame.y });
    return new Map([...canvas.querySelectorAll("[id^=at-]")].map((part) => [part.id, place(part)]));
  }

  /** What stays glides to its new place, and what is new fades in, so that the eye can follow. */
  function animate(before) {
    if (!before.size || matchMedia("(prefers-reduced-motion)").matches) return;
    for (const [id, { part, x, y }] of positions()) {
      const { x: fromX, y: fromY } = before.get(id) ?? {};
      if (fromX === undefined) part.animate({ opacity: [0.3, 1] }, GLIDE);
      else if (Math.hypot(fromX - x, fromY - y) > 1) {
        part.animate({ transform: [`translate(${(fromX - x) / scale}px, ${(fromY - y) / scale}px)`, "none"] }, GLIDE);
      }
    }
  }

  function show(markup, description) {
    if (markup === source) return;
    const before = positions();
    source = markup;
    svg = drawing(markup);
    svg.setAttribute("role", onpick ? "group" : "img");
    svg.setAttribute("aria-label", description);
    for (const node of onpick ? svg.querySelectorAll(".split, .leaf") : []) {
      const number = Number(node.getAttribute("class").match(/number-(\d+)/)[1]);
      Object.assign(node, { role: "button", tabIndex: 0, onclick: () => pick(node, number) });
      node.addEventListener("keydown", (event) => {
        if (!["Enter", " "].includes(event.key)) return;
        event.preventDefault();
        pick(node, number);
      });
    }
    layOut();
    if (focusIn(canvas)) canvas.focus({ preventScroll: true }); // a node that has it is about to go
    fill(canvas, svg);
    const [root, frame] = [svg.querySelector(".start") ?? canvas, canvas].map((each) => each.getBoundingClientRect());
    if (root.bottom > frame.bottom || root.top < frame.top) canvas.scrollBy(0, root.top - frame.top - frame.height / 2);
    animate(before);
  }
  return { canvas, tools, show, unpick };
}
