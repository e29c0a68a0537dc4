// Sliders over a caption, a figure and a tree.

import { primary } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { Kernel } from "../shared/kernel.js";
import { slider } from "../shared/slider.js";
import { treeView } from "../shared/treeview.js";
import "./widget.css";

const PAUSE_MS = 600;

export function render({ model, el }) {
  const kernel = new Kernel(model, el);
  const tree = treeView();
  const sliders = h("div.pw-controls", { onpointerdown: stop });
  const caption = h("p.pw-panel.pw-lesson-caption", { role: "status" });
  const figure = h("img", { hidden: true });
  const treePanel = h("div.pw-stack", { hidden: true }, tree.canvas, tree.tools);
  const play = primary("Play", () => (playing ? stop() : start()), { hidden: true });
  kernel.body.append(h("div.pw-row", play, sliders), kernel.place(), caption, h("div.pw-scene", figure, treePanel));
  let controls = [];
  let playing = null; // a token for the run in progress

  const values = () => ({ values: controls.map((control) => control.value) });
  const draw = kernel.redrawer("scene", values, (scene) => {
    fill(caption, scene.caption);
    [figure.hidden, treePanel.hidden] = [!scene.figure, !scene.tree];
    if (scene.figure) Object.assign(figure, { src: scene.figure, alt: scene.caption });
    if (scene.tree) tree.show(scene.tree, "The tree at this step");
  });

  function sliderOf(control) {
    function move([value]) {
      control.value = value;
      stop();
      draw();
    }
    control.element = slider({ ...control, labels: [control.label], values: [control.value], bounded: true, onmove: move, onset: move });
    return [h("span", control.label), control.element];
  }

  function stop() {
    playing = null;
    fill(play, "Play");
  }

  async function start() {
    const [run, first] = [{}, controls[0]];
    playing = run;
    fill(play, "Pause");
    if (first.value >= first.high) first.value = first.low - first.step;
    while (playing === run && first.value < first.high) {
      first.value = Math.min(first.value + first.step, first.high);
      first.element.update({ values: [first.value] });
      await Promise.all([draw(), new Promise((resolve) => setTimeout(resolve, PAUSE_MS))]);
    }
    if (playing === run) stop();
  }

  kernel.call("controls").then((setup) => {
    controls = setup.controls;
    play.hidden = !setup.playable;
    fill(sliders, controls.map(sliderOf));
    draw();
  });
  kernel.signal.addEventListener("abort", stop);
  return kernel.close;
}
