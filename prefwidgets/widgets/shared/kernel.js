// The kernel as a view sees it, and the frame that shows how each request is going.

import { fill, h, saveAs, watchHands } from "./dom.js";
import { Line } from "./line.js";
import { Messages } from "./messages.js";
import { endKernelOnLeaving } from "./visitor.js";

const MAX_UPLOAD_MB = 9; // Jupyter's server drops the connection at a message of 10 MiB
const DISMISS = [["Dismiss"]];

/**
 * Wrap `work` so that only so many calls run at a time, and of the calls made meanwhile only the last.
 * However fast a slider moves, the kernel then has no growing backlog.
 */
export function latestOnly(work, atOnce = 1) {
  let running = 0;
  let waiting = null;
  return async (...args) => {
    waiting = args;
    if (running === atOnce) return;
    running++;
    try {
      while (waiting) {
        const next = waiting;
        waiting = null;
        await work(...next);
      }
    } finally {
      running--;
    }
  };
}

export class Kernel {
  body = h("div.pw-stack");
  root = h("div.pw");
  #progress = h("div.pw-progress", { role: "status" });
  #messages = new Messages(this.root);
  #closing = new AbortController();
  /** Aborts when the view is removed. */
  signal = this.#closing.signal;
  #line;
  #tasks = [];
  #unsaved = 0;
  #onversion;

  /** Takes over the view's element `el`. The widget puts its own markup in `this.body`. */
  constructor(model, el) {
    // JupyterLab would take Enter and the arrows for itself, and delete the cell on "dd". Its
    // data-lm-suppress-shortcuts covers only the focused element, and not Enter. It may still save.
    this.root.addEventListener("keydown", (event) => {
      if (!((event.ctrlKey || event.metaKey) && event.key === "s")) event.stopPropagation();
    });
    this.root.append(this.#progress, this.place(), this.body);
    el.append(this.root);
    this.manager = model.widget_manager; // Jupyter's, for showing other widgets inside this one
    watchHands(this.root, this.signal);
    endKernelOnLeaving();
    const hear = ({ progress, version }) => {
      if (progress && this.#tasks.length) this.#progress.textContent = progress;
      this.#onversion?.(version);
    };
    this.#line = new Line(model, hear, () => this.#showHealth());
    this.root.onpointerenter = () => this.#line.ping(); // in case word of a change was lost
  }

  /** What a widget's `render` returns, so that the kernel can free a widget that has no view left. */
  close = () => {
    this.#closing.abort();
    this.#line.close();
  };

  get healthy() {
    return this.#line.health === "ok";
  }

  /**
   * Run the widget's `on_<name>(**args)`; `args.file` may be a File. Resolves to its result (a File
   * for a file), or to undefined if it raised. The error then shows until this next succeeds.
   * `doing` labels a progress bar, which appears if the reply is slow; null works unseen.
   */
  async call(name, args = {}, doing = "Working…") {
    const { file } = args;
    const key = `${name} ${file?.name}`;
    if (file?.size > MAX_UPLOAD_MB * 1e6) {
      return this.complain(`${file.name} is over ${MAX_UPLOAD_MB} MB. Put it beside the notebook and open it by its path.`);
    }
    const buffers = file ? [await file.arrayBuffer()] : [];
    const task = { doing };
    if (doing) this.#showTasks([...this.#tasks, task]);
    const [reply, attached] = await this.#line.request(name, { ...args, file: file?.name }, buffers);
    if (doing) this.#showTasks(this.#tasks.filter((other) => other !== task));
    for (const warning of reply.warnings) this.say(warning);
    if ("error" in reply) {
      const again = async (more) => this.note(await this.act(name, { ...args, reading: { ...args.reading, ...more } }, doing));
      const readings = (reply.readings ?? []).map(([label, more]) => [label, () => again(more)]);
      return this.#messages.show(key, "alert", reply.error, [...readings, ...DISMISS]);
    }
    this.#messages.remove(key);
    return attached.length ? new File(attached, reply.result) : reply.result;
  }

  /** `call`, for a change that the person made, which is unsaved until the kernel replies. */
  async act(name, args, doing) {
    this.#messages.remove("note");
    this.#unsaved++;
    this.#showHealth();
    const result = await this.call(name, args, doing);
    this.#unsaved--;
    return result;
  }

  /** `call`, saving the file that comes back. */
  async download(name, args) {
    const file = await this.call(name, args);
    if (file) saveAs(file, file.name);
  }

  /** Call `draw(state)` now and after each change of the study. Returns a function that redraws. */
  follow(draw, doing) {
    let asking = false; // messages keep their order, so a reply on its way has any change before it
    let [drawn, latest] = [null, null];
    const redraw = latestOnly(async () => {
      asking = true;
      const state = await this.call("state", {}, doing);
      [asking, drawn] = [false, state?.version ?? latest];
      if (latest !== drawn) redraw();
      if (state) await draw(state);
      this.#messages.rescue();
    });
    this.#onversion = (version) => {
      latest = version;
      if (latest !== drawn && !asking) redraw();
    };
    redraw();
    return redraw;
  }

  /** An element for the widget to put where messages may appear. Each goes to the nearest. */
  place() {
    return this.#messages.place();
  }

  complain(text) {
    this.#messages.show(text, "alert", text, DISMISS);
  }

  /** A notice, which stays until one of its `[label, onclick]` choices is taken. Returns its remover. */
  say(text, choices = DISMISS) {
    this.#messages.show(text, "notice", text, choices);
    return () => this.#messages.remove(text);
  }

  /** What an action did. It makes way at the next one. */
  note(text) {
    if (text) this.#messages.show("note", "note", text);
  }

  #showTasks(tasks) {
    this.#tasks = tasks;
    fill(this.#progress, tasks.at(0)?.doing);
  }

  #showHealth() {
    const { health } = this.#line;
    this.root.dataset.health = health;
    if (health === "ok") return this.#messages.remove("health");
    const changes = this.#unsaved > 1 ? `Your last ${this.#unsaved} changes are` : "Your last change is";
    const lost = this.#unsaved ? `${changes} not saved${health === "ended" ? "" : " yet"}. ` : "";
    const advice = {
      stalled: "The kernel is busy or out of reach, and this goes on by itself once it answers. If it was restarted, run the cells again.",
      ended: "The kernel was restarted or shut down. Run the cells again to go on from what was saved.",
    };
    this.#messages.show("health", health === "ended" ? "alert" : "notice", lost + advice[health]);
  }
}
