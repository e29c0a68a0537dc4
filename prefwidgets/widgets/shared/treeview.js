// A diagram that can be fitted, zoomed, panned and saved.

import { quiet, REPEATS } from "./controls.js";
import { drawing, fill, focusIn, h, saveAs } from "./dom.js";
import "./treeview.css";

const GLIDE = { duration: 450, easing: "ease-in-out" };

/**
 * `show(svg)` takes the markup of a diagram from `diagram.py`. With `onpick`, a split or a leaf can
 * be clicked: it gets the node's number, and whether that lies in the lower half of the frame.
 */
export function treeView(onpick = null) {
  let source = "";
  let svg = null;
  const canvas = h("div.pw-canvas", { tabindex: 0, role: "region", "aria-label": "The tree; arrow keys pan it" });

  /** Pixels per unit. The style sheet picks it, until the person sets `--scale` or lifts `--readable`. */
  const scale = () => svg.getBoundingClientRect().width / svg.viewBox.baseVal.width;

  function zoom(factor) {
    if (!svg) return;
    const before = scale();
    const middle = [canvas.scrollLeft + canvas.clientWidth / 2, canvas.scrollTop + canvas.clientHeight / 2];
    canvas.style = `--scale: clamp(0.1px, ${before * factor}px, 4px)`;
    const [x, y] = middle.map((each) => (each * scale()) / before);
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
    quiet("Fit", () => (canvas.style = "--readable: 0px"), { "aria-label": "Fit the whole tree" }),
    quiet("SVG", () => saveAs(asFile(), "tree.svg"), { "aria-label": "Save as SVG" }),
    quiet("PNG", savePng, { "aria-label": "Save as PNG" }),
  ]);

  function pick(node) {
    unpick();
    const [, number] = node.getAttribute("class").match(/number-(\d+)/);
    node.ariaExpanded = true;
    const [box, frame] = [node, canvas].map((each) => each.getBoundingClientRect());
    onpick(Number(number), box.y + box.height / 2 > frame.y + frame.height / 2);
  }

  canvas.addEventListener("keydown", (event) => {
    if (event.target === canvas || !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    pick(event.target);
  });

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
    const unit = scale();
    for (const [id, { part, x, y }] of positions()) {
      const was = before.get(id);
      if (!was) part.animate({ opacity: [0.3, 1] }, GLIDE);
      else if (Math.hypot(was.x - x, was.y - y) > 1) {
        part.animate({ translate: [`${(was.x - x) / unit}px ${(was.y - y) / unit}px`, "none"] }, GLIDE);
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
      Object.assign(node, { role: "button", tabIndex: 0, onclick: () => pick(node) });
    }
    svg.style = `--width: ${svg.viewBox.baseVal.width}; --height: ${svg.viewBox.baseVal.height}`;
    if (focusIn(canvas)) canvas.focus({ preventScroll: true }); // a node that has it is about to go
    fill(canvas, svg);
    const [root, frame] = [svg.querySelector(".start") ?? canvas, canvas].map((each) => each.getBoundingClientRect());
    if (root.bottom > frame.bottom || root.top < frame.top) canvas.scrollBy(0, root.top - frame.top - frame.height / 2);
    animate(before);
  }
  return { canvas, tools, show, unpick };
}
