// The panel that sets the targets. A drag changes a draft; its release saves the draft.

import { asOptions, button, CLOSES, formDialog, input, menu, quiet, row, select } from "../shared/controls.js";
import { fill, h, isNew, refill } from "../shared/dom.js";
import { latestOnly } from "../shared/kernel.js";
import { slider, tidy } from "../shared/slider.js";
import { settingsDialog } from "./settings.js";

const SHAPES = Object.entries({ ball: "near a value", "at least": "at least", "at most": "at most", window: "between limits" });

/** Which of `SHAPES` a target has. */
function shapeOf({ bounds }) {
  const open = (end) => Object.values(bounds).every((ends) => ends[end] === null);
  if (!bounds) return "ball";
  return open(1) ? "at least" : open(0) ? "at most" : "window";
}

export class TargetPanel {
  #choice = h("div.pw-row");
  #sliders = h("div.pw-side-sliders");
  #updates = []; // each brings one control up to date, without rebuilding it under the hand
  #notes = []; // the same for each ±, which also follows a drag
  #moving = false;
  #saving = 0;
  #wanted; // the name of the target to show next
  /** The draft's name in the study. */
  name;

  /** `page.moved()` follows the draft, `page.refresh()` another target, and `page.redraw()` fetches the state. */
  constructor(page) {
    const { kernel } = page;
    this.page = page;
    const more = [quiet("Targets…", () => this.#manage()), quiet("Fixed inputs and cost…", () => settingsDialog(kernel, this.state))];
    const parts = [this.#choice, this.#sliders, h("div.pw-side-more", more)];
    this.element = h("section.pw-panel.pw-side", { "aria-label": "Target" }, parts);
  }

  /** Whether the sliders are ahead of the study. */
  get unsaved() {
    return this.#moving || this.#saving > 0;
  }

  show(state) {
    this.state = state;
    if (this.unsaved) return;
    this.draft = structuredClone(state.targets.find(({ name }) => name === this.#wanted) ?? state.targets[0]);
    this.name = this.draft.name;
    this.#wanted ??= this.name;
    const names = asOptions(state.targets.map(({ name }) => name));
    const only = h("span.pw-muted", state.has_targets ? this.name : "Aim for");
    const which = names.length > 1 ? select("Target", names, this.name, (name) => this.#choose(name)) : only;
    const shape = select("Kind of target", SHAPES, shapeOf(this.draft), (shape) => this.page.kernel.act("reshape", { target: this.name, shape }));
    if (isNew(this.#choice, [names, this.name, state.has_targets, shapeOf(this.draft)])) refill(this.#choice, which, shape);
    const scales = state.outputs.map((output) => [output.label, this.#scale(output).log]);
    if (isNew(this.#sliders, [this.name, Object.keys(this.#aims), "centre" in this.draft, state.result_names, scales])) this.#build();
    for (const update of [...this.#updates, ...this.#notes]) update();
  }

  #choose(name) {
    this.#wanted = name;
    this.show(this.state);
    this.page.refresh();
  }

  /** By output, the draft's centre or its bounds. */
  get #aims() {
    return this.draft.centre ?? this.draft.bounds;
  }

  async #save() {
    this.#moving = false;
    this.#saving++;
    await this.#send();
    if (--this.#saving === 0) this.page.redraw(); // the study may have refused, or had this already
  }

  #send = latestOnly(() => this.page.kernel.act("save_target", { target: structuredClone(this.draft), replaces: this.name }));

  #build() {
    [this.#updates, this.#notes] = [[], []];
    const singles = this.state.outputs.filter(({ single }) => single);
    const tolerance = this.draft.centre && this.#tolerance();
    // The tolerance stays in view, however many outputs there are.
    const outputs = singles.map(({ name }) => this.#output(name));
    refill(this.#sliders, h("div.pw-scroll", outputs, this.#curve()), tolerance);
  }

  /** `read()` gives a slider's values and scale, and `write(values)` puts them in the draft. */
  #slider(labels, read, write) {
    const onmove = (values) => {
      this.#moving = true;
      write(values);
      for (const annotate of this.#notes) annotate();
      this.page.moved();
    };
    const onset = (values) => {
      onmove(values);
      this.#save();
    };
    const element = slider({ labels, ...read(), onmove, onset });
    this.#updates.push(() => element.update(read()));
    return element;
  }

  #output(name) {
    const output = () => this.state.outputs.find((each) => each.name === name);
    const used = Object.hasOwn(this.#aims, name);
    const toggle = (event) => {
      event.preventDefault(); // the tick follows the study
      this.page.kernel.act("use_output", { target: this.name, output: name, used: !used });
    };
    const tick = input("checkbox", name, { checked: used, onclick: toggle });
    const note = h("span.pw-muted");
    const heading = h("label.pw-name", tick, output().label);
    if (!used) return heading;
    const ball = "centre" in this.draft;
    const annotate = () => {
      const tolerance = this.draft.epsilon * (this.draft.scale?.[name] ?? 1);
      const text = `± ${tidy(tolerance, tolerance / 100)}`;
      if (note.textContent !== text) fill(note, text);
    };
    if (ball) this.#notes.push(annotate);
    const labels = ball ? [`${name} target`] : [`${name} at least`, `${name} at most`];
    const read = () => ({ values: [this.#aims[name]].flat(), ...this.#scale(output()) });
    const write = (values) => (this.#aims[name] = ball ? values[0] : values);
    return h("div.pw-aim", heading, this.#slider(labels, read, write), ball && note);
  }

  /** As far as the results reach or, with none, around the target. */
  #scale({ name, scale }) {
    const known = [this.#aims[name] ?? []].flat().filter((value) => value !== null);
    if (scale) return { ...scale, log: Boolean(scale.log) && known.every((value) => value > 0) };
    const size = Math.max(0, ...known.map(Math.abs)) || 1;
    return { low: Math.min(...known) - size, high: Math.max(...known) + size };
  }

  #tolerance() {
    const first = this.draft.epsilon;
    const read = () => {
      // At its far end, the ball holds about every result.
      const spans = this.state.outputs
        .filter(({ name, scale }) => scale && Object.hasOwn(this.#aims, name))
        .map(({ name, scale }) => (scale.high - scale.low) / (this.draft.scale?.[name] ?? 1));
      const high = Math.min(Math.hypot(...spans) / 2 || Infinity, 20 * first);
      return { values: [this.draft.epsilon], low: high / 100, high, log: true };
    };
    const control = this.#slider(["tolerance ε"], read, ([epsilon]) => (this.draft.epsilon = epsilon));
    return h("div.pw-aim", h("div.pw-name", "Tolerance ε"), control);
  }

  #curve() {
    const points = this.state.outputs.filter(({ name, single }) => !single && Object.hasOwn(this.#aims, name));
    if (!points.length) return null;
    const results = [[null, "…"], ...this.state.result_names.entries()];
    const copy = (position) => position !== null && this.page.kernel.act("centre_on", { target: this.name, position });
    return [
      h("p", `A curve of ${points.length} points, drawn under Outputs.`),
      this.draft.centre && menu("Aim at the curve of", results, null, copy),
    ];
  }

  #manage() {
    const { kernel } = this.page;
    const box = input("text", "Name", { value: this.name });
    const follow = async (name, args) => {
      const changed = await kernel.act(name, args);
      this.#wanted = changed?.name ?? this.#wanted;
      this.page.redraw();
      return changed;
    };
    const add = (shape) => button(`Add a ${shape}`, () => follow("add_target", { shape }), CLOSES);
    const parts = [
      row("A lowest value, a highest, or both, for each output.", add("window")),
      row("A centre, and one tolerance for all outputs together.", add("ball")),
      h("label.pw-field.pw-fold", h("span", "This target's name"), box),
    ];
    const rename = () => follow("save_target", { target: { ...this.draft, name: box.value.trim() }, replaces: this.name });
    const remove = this.state.has_targets && button("Remove", () => kernel.act("remove_target", { name: this.name }), CLOSES);
    formDialog(kernel, "Targets", parts, "Rename", rename, remove);
  }
}
