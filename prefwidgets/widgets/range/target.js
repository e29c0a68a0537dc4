// The panel that sets the targets. A drag changes a draft; its release saves the draft.

import { button, fill, h, menu } from "../shared/dom.js";
import { latestOnly } from "../shared/kernel.js";
import { slider, tidy } from "../shared/slider.js";

export class TargetPanel {
  element = h("section.pw-panel.pw-stack.pw-target", { "aria-label": "Target" });
  #undo = button("Undo", () => this.kernel.act("undo"), {
    title: "Take back the last change of a target or of the results",
  });
  #remove = button("Remove", () => this.kernel.act("remove_target", { name: this.draft.name }));
  #unsaved = h("p.pw-muted", {}, "The study has no target yet. Moving a slider saves this one.");
  #saving = 0;
  #savedAs; // the draft's name in the study; `this.chosen` names the target to show next
  #built;

  /** `onmove()` is called whenever `this.draft` changes. `redraw()` fetches the next state. */
  constructor(kernel, onmove, redraw) {
    Object.assign(this, { kernel, onmove, redraw });
  }

  show(state) {
    this.state = state;
    this.#undo.disabled = !state.can_undo;
    this.#remove.disabled = !state.has_targets;
    this.#unsaved.hidden = state.has_targets;
    if (this.#saving) return; // this state is older than what the sliders show
    const target = state.targets.find(({ name }) => name === this.chosen) ?? state.targets[0];
    // Rebuilding would take a slider from under the hand, so wait for a change made elsewhere.
    if (this.#built === this.#signature(target)) return;
    this.draft = structuredClone(target);
    this.chosen = this.#savedAs = target.name;
    this.#built = this.#signature(target);
    this.#build();
  }

  #signature(target) {
    const { targets, outputs, result_count } = this.state;
    return JSON.stringify([target, targets.map(({ name }) => name), outputs, result_count]);
  }

  async #save() {
    this.#saving++;
    await this.#send();
    this.#saving--;
    if (!this.#built || this.chosen !== this.#savedAs) this.redraw(); // refused, or left meanwhile
  }

  #send = latestOnly(async () => {
    const target = structuredClone(this.draft);
    this.#built = this.#signature(target);
    if (await this.kernel.act("save_target", { target, replaces: this.#savedAs })) {
      if (this.chosen === this.#savedAs) this.chosen = target.name;
      this.#savedAs = target.name;
    } else {
      this.#built = null;
    }
  });

  #choose(name) {
    this.chosen = name;
    this.show(this.state);
    this.onmove();
  }

  #build() {
    const { kernel, draft, state } = this;
    const focused = this.element.contains(document.activeElement) && this.#controls().indexOf(document.activeElement);
    const add = (shape) => async () => {
      this.chosen = (await kernel.act("add_target", { shape })) ?? this.chosen;
    };
    const rename = ({ target }) => {
      draft.name = target.value.trim();
      this.#save();
    };
    const names = state.targets.map(({ name }) => [name, name]);
    const notes = new Map(state.outputs.map(({ name }) => [name, h("span.pw-muted")]));
    this.annotate = () => {
      for (const name of Object.keys(draft.centre ?? {})) {
        const tolerance = draft.epsilon * (draft.scale?.[name] ?? 1);
        fill(notes.get(name), `± ${tidy(tolerance, tolerance / 100)}`);
      }
    };
    this.annotate();
    fill(
      this.element,
      h(
        "div.pw-row",
        {},
        h("div.pw-grow", {}, menu("Target", names, draft.name, (name) => this.#choose(name))),
        this.#undo,
      ),
      this.#unsaved,
      state.outputs.filter(({ single }) => single).map((each) => this.#output(each, notes.get(each.name))),
      this.#curve(),
      draft.centre && this.#tolerance(),
      h(
        "details.pw-fold",
        { open: this.element.querySelector("details")?.open },
        h("summary", {}, "Add, rename or remove"),
        h(
          "div.pw-row",
          {},
          button("Add a ball", add("ball"), { title: "A centre and a tolerance" }),
          button("Add a window", add("window"), { title: "A lowest and a highest value" }),
          h("label.pw-field", {}, h("span", {}, "Name"), h("input", { type: "text", size: 12, value: draft.name, onchange: rename })),
          this.#remove,
        ),
      ),
    );
    if (focused !== false) this.#controls()[focused]?.focus();
  }

  #controls() {
    return [...this.element.querySelectorAll("input, select, button")];
  }

  #slider(options, write) {
    const onmove = (values) => {
      write(values);
      this.annotate();
      this.onmove();
    };
    const onset = (values) => {
      onmove(values);
      this.#save();
    };
    return slider({ ...options, onmove, onset });
  }

  #output({ name, ends }, note) {
    const { draft } = this;
    const used = Object.hasOwn(draft.centre ?? draft.bounds, name);
    const toggle = (event) => {
      event.preventDefault(); // the tick follows the study
      this.kernel.act("use_output", { target: draft.name, output: name, used: !used });
    };
    const tick = h("input", { type: "checkbox", checked: used, onclick: toggle });
    const heading = h("div.pw-row", {}, h("label.pw-grow.pw-name", {}, tick, name), note);
    if (!used) return heading;
    const values = draft.centre ? [draft.centre[name]] : draft.bounds[name];
    const [low, high] = ends ?? around(values);
    const labels = draft.centre ? [`${name} target`] : [`${name} at least`, `${name} at most`];
    const write = (moved) => (draft.centre ? (draft.centre[name] = moved[0]) : (draft.bounds[name] = moved));
    return h("div", {}, heading, this.#slider({ labels, values, low, high }, write));
  }

  #tolerance() {
    const { draft } = this;
    // At its far end, the ball holds about every result.
    const spans = this.state.outputs
      .filter(({ name, ends }) => ends && Object.hasOwn(draft.centre, name))
      .map(({ name, ends }) => (ends[1] - ends[0]) / (draft.scale?.[name] ?? 1));
    const high = Math.min(Math.hypot(...spans) / 2 || Infinity, 20 * draft.epsilon);
    const options = { labels: ["tolerance ε"], values: [draft.epsilon], low: high / 100, high, log: true };
    const write = ([epsilon]) => (draft.epsilon = epsilon);
    return h("div", {}, h("div.pw-name", {}, "Tolerance ε"), this.#slider(options, write));
  }

  #curve() {
    const { draft, state } = this;
    const points = state.outputs.filter(({ name, single }) => !single && Object.hasOwn(draft.centre ?? draft.bounds, name));
    if (!points.length) return null;
    const results = Array.from({ length: state.result_count }, (_, i) => [i, `result ${i}`]);
    const copy = (position) => this.kernel.act("centre_on", { target: draft.name, position });
    return [
      h("p", {}, `A curve of ${points.length} points, drawn under Outputs.`),
      draft.centre && menu("Aim at the curve of", [[null, "…"], ...results], null, (i) => i !== null && copy(i)),
    ];
  }
}

/** Ends for a slider while there is no result to go by. */
function around(values) {
  const known = values.filter((value) => value !== null);
  const size = Math.max(...known.map(Math.abs)) || 1;
  return [Math.min(...known) - size, Math.max(...known) + size];
}
