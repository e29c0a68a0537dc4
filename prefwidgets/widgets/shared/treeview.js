// A diagram that can be fitted, zoomed, panned and saved.

import { button, drawing, fill, h, saveAs } from "./dom.js";
import "./treeview.css";

// Pixels per point at a font of 13 px. Below the first, the small print is lost; a phone has
// finer pixels, and is held closer.
const [READABLE, LARGEST] = [matchMedia("(pointer: coarse)").matches ? 0.55 : 0.72, 1.2];
const GLIDE = { duration: 450, easing: "ease-in-out" };

/**
 * `show(svg)` takes the markup of a diagram from `diagram.py`. With `onpick`, a split or a leaf can
 * be clicked: it gets the node's number, and whether that lies in the lower half of the frame.
 */
export function treeView(label = "The tree", onpick = null) {
  let source = "";
  let svg = null;
  let mode = "auto"; // or "fit", or a scale that the person chose
  let scale = 1;
  const canvas = h("div.pw-canvas", { tabindex: 0, role: "region", "aria-label": `${label}; arrow keys pan it` });

  function layOut() {
    if (!svg || !canvas.clientWidth) return;
    const { width, height } = svg.viewBox.baseVal;
    const em = parseFloat(getComputedStyle(canvas).fontSize) / 13;
    const across = Math.min((canvas.offsetWidth - 12) / width, LARGEST * em);
    const whole = Math.min(across, (canvas.offsetHeight - 2) / height);
    scale = { auto: Math.max(whole, READABLE * em), fit: whole }[mode] ?? mode;
    svg.style.width = `${width * scale}px`;
    svg.style.height = `${height * scale}px`;
  }

  function zoom(factor) {
    const before = scale;
    const middle = [canvas.scrollLeft + canvas.clientWidth / 2, canvas.scrollTop + canvas.clientHeight / 2];
    mode = Math.min(Math.max(scale * factor, 0.1), 4);
    layOut();
    const [x, y] = middle.map((each) => (each * scale) / before);
    canvas.scrollTo(x - canvas.clientWidth / 2, y - canvas.clientHeight / 2);
  }

  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return; // a plain wheel scrolls; a pinch arrives with ctrlKey
    event.preventDefault();
    zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150));
  });
  canvas.onpointermove = (event) => {
    if (event.pointerType === "mouse" && event.buttons === 1) canvas.scrollBy(-event.movementX, -event.movementY);
  };
  new ResizeObserver(() => requestAnimationFrame(layOut)).observe(canvas);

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

  const tool = (text, name, onclick, repeats) => button(text, onclick, { "aria-label": name, "data-quiet": true, "data-repeats": repeats });
  const tools = h(
    "span.pw-row.pw-tools",
    {},
    tool("−", "Zoom out", () => zoom(1 / 1.3), true),
    tool("+", "Zoom in", () => zoom(1.3), true),
    tool("Fit", "Fit the whole tree", () => ((mode = "fit"), layOut())),
    tool("SVG", "Save as SVG", () => saveAs(asFile(), "tree.svg")),
    tool("PNG", "Save as PNG", savePng),
  );

  function pick(node, number) {
    unpick();
    node.ariaExpanded = true;
    const [box, frame] = [node, canvas].map((each) => each.getBoundingClientRect());
    onpick(number, box.y + box.height / 2 > frame.y + frame.height / 2);
  }

  function unpick(focus = false) {
    const node = canvas.querySelector("[aria-expanded]");
    node?.removeAttribute("aria-expanded");
    if (focus) (node ?? canvas).focus({ preventScroll: true });
  }

  /** Where each part is in the frame. A part keeps its id for as long as it means the same. */
  function positions() {
    const frame = canvas.getBoundingClientRect();
    const place = ({ x, y }) => [x - frame.x, y - frame.y];
    return new Map([...canvas.querySelectorAll("[id^=at-]")].map((part) => [part.id, [part, place(part.getBoundingClientRect())]]));
  }

  /** What stays glides to its new place, and what is new fades in, so that the eye can follow. */
  function animate(before) {
    if (!before.size || matchMedia("(prefers-reduced-motion)").matches) return;
    for (const [id, [part, [x, y]]] of positions()) {
      const [fromX, fromY] = before.get(id)?.[1] ?? [];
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
      node.onkeydown = (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), pick(node, number));
    }
    layOut();
    fill(canvas, svg);
    animate(before);
  }
  return { canvas, tools, show, unpick };
}
