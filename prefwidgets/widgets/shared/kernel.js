// The kernel as a view sees it: requests, with their progress, errors and questions shown in the frame.

import { connect } from "./connection.js";
import { fill, saveAs, watchInput } from "./dom.js";
import { Frame } from "./frame.js";
import { endKernelOnLeaving, isPage, keepKeys } from "./host.js";

const MAX_UPLOAD_MB = 9; // Jupyter's server drops the connection at a message of 10 MiB
const ADVICE = {
  stalled: "The kernel is busy or out of reach, and this goes on by itself once it answers. If it was restarted, run the cells again.",
  ended: "The kernel was restarted or shut down. Run the cells again to go on from what was saved.",
  visitor: "There is no connection. Unless the survey has ended, keep this page open, and it goes on by itself.",
};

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

export class Kernel extends Frame {
  #closing = new AbortController();
  /** Aborts when the view is removed. */
  signal = this.#closing.signal;
  /** What a widget's `render` returns, so that the kernel can free a widget that has no view left. */
  close = () => this.#closing.abort();
  health = "ok";
  /** Whether a change was made since the study was last drawn. */
  changed = false;
  #connection;
  #tasks = [];
  #unsaved = 0;
  #onversion;

  /**
   * Takes over the view's element `el`.
   * @param {import("@anywidget/types").AnyModel} model
   * @param {HTMLElement} el
   */
  constructor(model, el) {
    super();
    this.model = model;
    el.append(this.root);
    keepKeys(this.root, this.signal);
    watchInput(this.root, this.signal);
    endKernelOnLeaving();
    const hear = ({ progress, version }) => {
      if (progress && this.#tasks.length) fill(this.progress, progress);
      this.#onversion?.(version);
    };
    this.#connection = connect(model, this.signal, hear, (health) => this.#showHealth(health));
    this.root.addEventListener("pointerenter", this.#connection.ping); // in case word of a change was lost
  }

  /**
   * Run the widget's `on_<name>(**args)`; `args.file` may be a File. Resolves to its result (a File
   * for a file), or to undefined if it raised. The error then shows until this next succeeds. If
   * the error is a question, it resolves once that is answered or has lapsed.
   * `doing` labels a progress bar, which appears if the reply is slow; null works unseen.
   */
  async call(name, args = {}, doing = "Working…", key = name) {
    const { file } = args;
    const refuse = (text) => void this.say(text, ["Dismiss"], key, "alert");
    if (file?.size > MAX_UPLOAD_MB * 1e6) return refuse(`${file.name} is over ${MAX_UPLOAD_MB} MB, which is too large to upload.`);
    const buffers = file ? [await file.arrayBuffer()] : [];
    const task = { doing };
    if (doing) this.#showTasks([...this.#tasks, task]);
    const [reply, attached] = await this.#connection.request(name, { ...args, file: file?.name }, buffers);
    if (doing) this.#showTasks(this.#tasks.filter((other) => other !== task));
    if (reply.warnings.length) this.say([...new Set(reply.warnings)].join("\n"), ["Dismiss"], `${key} warnings`);
    if (reply.options) {
      const option = await this.say(`${reply.error} Nothing is changed yet.`, [...reply.options, "Cancel"], key);
      return option < reply.options.length ? this.call("settle", { question: reply.question, option }, doing, key) : undefined;
    }
    if ("error" in reply) return refuse(reply.error);
    this.withdraw(key);
    return attached.length ? new File(attached, reply.result) : reply.result;
  }

  /**
   * `call`, for a change that the person made, which is unsaved until the kernel replies. What was
   * said of earlier changes makes way, except errors. A result in words is shown, until the next change.
   */
  async act(name, args, doing) {
    this.withdrawAll(":not(.pw-alert)");
    dispatchEvent(new Event("pw-change")); // for `pw.start()`, whose note on opening a study is then old
    this.#unsaved++;
    this.changed = true;
    this.#showHealth(this.health);
    const result = await this.call(name, args, doing);
    this.#unsaved--;
    if (typeof result === "string") this.note(result);
    return result;
  }

  /** `call`, saving the file that comes back. */
  async download(name, args) {
    const file = await this.call(name, args);
    if (file) saveAs(file, file.name);
    return file;
  }

  /** A function that calls `name` with `args()`, and draws the result unless it failed. It builds no backlog. */
  redrawer(name, args, draw, doing) {
    return latestOnly(async () => {
      const result = await this.call(name, args(), doing);
      if (result) draw(result);
    });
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
      this.changed = this.#unsaved > 0;
      if (state) await draw(state);
      this.rescueMessages();
    });
    this.#onversion = (version) => {
      latest = version;
      if (latest !== drawn && !asking) redraw();
    };
    redraw();
    return redraw;
  }

  #showTasks(tasks) {
    this.#tasks = tasks;
    fill(this.progress, tasks.at(0)?.doing);
  }

  #showHealth(health) {
    this.health = this.root.dataset.health = health;
    if (health === "ok") return this.withdraw("health");
    const final = health === "ended" && !isPage;
    const changes = this.#unsaved > 1 ? `Your last ${this.#unsaved} changes are` : "Your last change is";
    const lost = this.#unsaved ? `${changes} not saved${final ? "" : " yet"}. ` : "";
    this.say(lost + ADVICE[isPage ? "visitor" : health], [], "health", final ? "alert" : "notice");
  }
}
