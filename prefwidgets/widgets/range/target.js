// The panel that sets the targets. A drag changes a draft; its release saves the draft.

import { button, dialog, fill, h, menu, refill } from "../shared/dom.js";
import { latestOnly } from "../shared/kernel.js";
import { slider, tidy } from "../shared/slider.js";
import { settingsDialog } from "./settings.js";

export class TargetPanel {
  #choice = h("div.pw-row");
  #sliders = h("div.pw-side-sliders");
  #updates = []; // each brings one control up to date, without rebuilding it under the hand
  #notes = []; // the same for each ±, which also follows a drag
  #moving = false;
  #saving = 0;
  #wanted; // the name of the target to show next
  #built;
  /** The draft's name in the study. */
  name;

  /** `onmove()` follows the draft, `onchoose()` another target, and `redraw()` fetches the state. */
  constructor(kernel, onmove, onchoose, redraw) {
    Object.assign(this, { kernel, onmove, onchoose, redraw });
    const quiet = { "data-quiet": true };
    const more = [
      button("Targets…", () => this.#manage(), quiet),
      button("Fixed inputs and cost…", () => settingsDialog(kernel, this.state), quiet),
    ];
    const parts = [this.#choice, this.#sliders, h("div.pw-side-more", {}, more)];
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
    const names = state.targets.map(({ name }) => [name, name]);
    this.#wanted ??= this.name;
    const choose = (name) => ((this.#wanted = name), this.show(this.state), this.onchoose());
    refill(
      this.#choice,
      names.length > 1 ? menu("Target", names, this.name, choose) : h("span.pw-muted", {}, this.#heading()),
    );
    const shape = [this.name, Object.keys(this.#aims), "centre" in this.draft, state.result_names];
    const signature = JSON.stringify([shape, state.outputs.map((output) => [output.name, output.unit, this.#scale(output).log])]);
    if (signature !== this.#built) this.#build();
    this.#built = signature;
    for (const update of [...this.#updates, ...this.#notes]) update();
  }

  #heading() {
    return this.state.has_targets ? this.name : "Move a slider to set a target.";
  }

  /** By output, the draft's centre or its bounds. */
  get #aims() {
    return this.draft.centre ?? this.draft.bounds;
  }

  async #save() {
    this.#moving = false;
    this.#saving++;
    await this.#send();
    if (--this.#saving === 0) this.redraw(); // the study may have refused, or had this already
  }

  #send = latestOnly(async () => {
    const target = structuredClone(this.draft);
    if (!(await this.kernel.act("save_target", { target, replaces: this.name }))) return;
    if (this.#wanted === this.name) this.#wanted = target.name;
    this.name = target.name;
  });

  #build() {
    [this.#updates, this.#notes] = [[], []];
    const singles = this.state.outputs.filter(({ single }) => single);
    const tolerance = this.draft.centre && this.#tolerance();
    // The tolerance stays in view, however many outputs there are.
    refill(this.#sliders, h("div.pw-scroll", {}, singles.map(({ name }) => this.#output(name)), this.#curve()), tolerance);
  }

  /** `read()` gives a slider's values and scale, and `write(values)` puts them in the draft. */
  #slider(labels, read, write) {
    const onmove = (values) => {
      this.#moving = true;
      write(values);
      for (const annotate of this.#notes) annotate();
      this.onmove();
    };
    const element = slider({ labels, ...read(), onmove, onset: (values) => (onmove(values), this.#save()) });
    this.#updates.push(() => element.update(read()));
    return element;
  }

  #output(name) {
    const output = () => this.state.outputs.find((each) => each.name === name);
    const used = Object.hasOwn(this.#aims, name);
    const toggle = (event) => {
      event.preventDefault(); // the tick follows the study
      this.kernel.act("use_output", { target: this.name, output: name, used: !used });
    };
    const tick = h("input", { type: "checkbox", checked: used, "aria-label": name, onclick: toggle });
    const note = h("span.pw-muted");
    const heading = h("label.pw-name", {}, tick, name, output().unit && ` (${output().unit})`);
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
    return h("div.pw-aim", {}, heading, this.#slider(labels, read, (values) => (this.#aims[name] = ball ? values[0] : values)), ball && note);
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
    return h("div.pw-aim", {}, h("div.pw-name", {}, "Tolerance ε"), control);
  }

  #curve() {
    const points = this.state.outputs.filter(({ name, single }) => !single && Object.hasOwn(this.#aims, name));
    if (!points.length) return null;
    const results = [[null, "…"], ...this.state.result_names.entries()];
    const copy = (position) => position !== null && this.kernel.act("centre_on", { target: this.name, position });
    return [
      h("p", {}, `A curve of ${points.length} points, drawn under Outputs.`),
      this.draft.centre && menu("Aim at the curve of", results, null, copy),
    ];
  }

  #manage() {
    const closing = (act) => () => (sheet.close(), act());
    const add = (shape) => async () => {
      this.#wanted = (await this.kernel.act("add_target", { shape })) ?? this.#wanted;
      this.redraw();
    };
    const name = h("input", { type: "text", value: this.name, "aria-label": "Name" });
    const rename = () => {
      this.draft.name = name.value.trim();
      this.#save();
    };
    const remove = () => this.kernel.act("remove_target", { name: this.name });
    const row = (text, ...controls) => h("div.pw-row", {}, h("span.pw-grow", {}, text), controls);
    const sheet = dialog(
      this.kernel.root,
      "Targets",
      h(
        "form",
        { method: "dialog", onsubmit: rename },
        row(name, h("button.pw-button", {}, "Rename"), this.state.has_targets && button("Remove", closing(remove))),
      ),
      row("A lowest and a highest value for each output.", button("Add a window", closing(add("window")))),
      row("A centre, and one tolerance for all outputs together.", button("Add a ball", closing(add("ball")))),
    );
  }
}
