// A diagram that can be fitted, zoomed, panned and saved.

import { button, fill, h, saveAs } from "./dom.js";
import "./treeview.css";

const READABLE = 0.85; // pixels per point, below which the small print is lost
const LARGEST = 1.25;

/** `show(svg)` takes the markup of a diagram from `diagram.py`, in which all text is escaped. */
export function treeView(label = "The tree") {
  let source = "";
  let svg = null;
  let mode = "auto"; // or "fit", or a scale that the person chose
  let scale = 1;
  const canvas = h("div.pw-canvas", { tabindex: 0, role: "region", "aria-label": `${label}; arrow keys pan it` });

  function layOut() {
    if (!svg || !canvas.clientWidth) return;
    const { width, height } = svg.viewBox.baseVal;
    const across = Math.min((canvas.clientWidth - 8) / width, LARGEST);
    const whole = Math.min(across, (parseFloat(getComputedStyle(canvas).maxHeight) - 12) / height);
    scale = { auto: Math.max(whole, READABLE), fit: whole }[mode] ?? mode;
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

  const tools = h(
    "span.pw-row.pw-tools",
    {},
    button("−", () => zoom(1 / 1.3), { "aria-label": "Zoom out" }),
    button("+", () => zoom(1.3), { "aria-label": "Zoom in" }),
    button("Fit", () => ((mode = "fit"), layOut()), { "aria-label": "Fit the whole tree" }),
    button("SVG", () => saveAs(asFile(), "tree.svg"), { "aria-label": "Save as SVG" }),
    button("PNG", savePng, { "aria-label": "Save as PNG" }),
  );

  function show(markup, description) {
    source = markup;
    svg = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
    svg.setAttribute("role", "img");
    svg.setAttribute("aria-label", description);
    fill(canvas, svg);
    layOut();
    const favourite = [...svg.querySelectorAll(".leaf")].find((leaf) => leaf.textContent.includes("★"));
    if (favourite && mode === "auto") {
      const [leaf, frame] = [favourite.getBoundingClientRect(), canvas.getBoundingClientRect()];
      canvas.scrollBy(leaf.x + leaf.width / 2 - frame.x - frame.width / 2, 0);
    }
  }
  return { canvas, tools, show };
}
