// A view's line to the kernel (base.py is the other end), and the frame that shows how it is going.

import { button, fill, h, saveAs, uploadButton } from "./dom.js";

const MAX_UPLOAD_MB = 9; // Jupyter's server drops the connection at a message of 10 MiB

/**
 * Wrap `work` so that one call runs at a time, and of the calls made meanwhile only the last.
 * However fast a slider moves, the kernel then has no backlog.
 */
export function latestOnly(work) {
  let running = false;
  let waiting = null;
  return async (...args) => {
    waiting = args;
    if (running) return;
    running = true;
    try {
      while (waiting) {
        const next = waiting;
        waiting = null;
        await work(...next);
      }
    } finally {
      running = false;
    }
  };
}

export class Kernel {
  outcome = h("p.pw-muted", { role: "status" }); // of the last action, for a widget to place and fill
  #model;
  #replies = new Map();
  #tasks = [];
  #alert = h("div.pw-alert", { role: "alert" });
  #notice = h("div.pw-notice", { role: "status" });
  #progress = h("div.pw-progress", { role: "status" });

  /** Takes over the view's element `el`. The widget puts its own markup in `this.body`. */
  constructor(model, el) {
    this.#model = model;
    this.body = h("div.pw-stack");
    this.root = h("div.pw");
    // JupyterLab would take Enter and the arrows for itself, and delete the cell on "dd". Its
    // data-lm-suppress-shortcuts covers only the focused element, and not Enter. It may still save.
    this.root.addEventListener("keydown", (event) => {
      if (!((event.ctrlKey || event.metaKey) && event.key === "s")) event.stopPropagation();
    });
    this.root.append(this.#progress, this.#alert, this.#notice, this.body);
    el.append(this.root);
    model.on("msg:custom", (message, buffers) => {
      if (message.progress && this.#tasks.length) this.#progress.textContent = message.progress;
      this.#replies.get(message.id)?.(message, buffers);
    });
  }

  /**
   * Run the widget's `on_<name>(**args)`; `args.file` may be a File. Resolves to its result (a File
   * for a file), or to undefined if it raised, in which case the error is on show.
   * `doing` labels a progress bar, which appears if the reply is slow.
   */
  async call(name, args = {}, doing = "Working…") {
    const buffers = args.file ? [await args.file.arrayBuffer()] : [];
    const id = Math.random().toString(36);
    const task = { doing };
    this.#showTasks([...this.#tasks, task]);
    const [reply, attached] = await new Promise((resolve) => {
      this.#replies.set(id, (...answer) => resolve(answer));
      this.#model.send({ id, name, arguments: { ...args, file: args.file?.name } }, undefined, buffers);
    });
    this.#replies.delete(id);
    this.#showTasks(this.#tasks.filter((other) => other !== task));
    if (reply.warnings.length) this.say(reply.warnings.join(" "));
    if ("error" in reply) return this.complain(reply.error);
    return attached.length ? new File(attached, reply.result) : reply.result;
  }

  /** `call`, for something that the person did: earlier messages make way for its own. */
  async act(name, args, doing) {
    for (const element of [this.#alert, this.#notice, this.outcome]) fill(element);
    if (args?.file?.size > MAX_UPLOAD_MB * 1e6) {
      return this.complain(
        `${args.file.name} is over ${MAX_UPLOAD_MB} MB. Put it beside the notebook and open it by its path.`,
      );
    }
    return this.call(name, args, doing);
  }

  /** `act`, saving the file that comes back. */
  async download(name, args) {
    const file = await this.act(name, args);
    if (file) saveAs(file, file.name);
  }

  /** Call `draw(state)` now and after each change of the study. Returns a function that redraws. */
  follow(draw, doing) {
    let asking = false; // messages keep their order, so a reply on its way has any change before it
    const redraw = latestOnly(async () => {
      asking = true;
      const state = await this.call("state", {}, doing);
      if (state) await draw(state);
    });
    this.#model.on("msg:custom", (message) => {
      if ("id" in message) asking = false;
      if (message.changed && !asking) redraw();
    });
    redraw();
    return redraw;
  }

  /** The error on show, if any. */
  get complaint() {
    return this.#alert.firstChild?.textContent;
  }

  complain(text) {
    fill(this.#alert, h("span", {}, text), button("Dismiss", () => fill(this.#alert)));
    this.#alert.scrollIntoView({ block: "nearest" });
  }

  say(text) {
    this.#notice.append(h("div", {}, text));
  }

  #showTasks(tasks) {
    this.#tasks = tasks;
    fill(this.#progress, tasks.at(0)?.doing);
  }
}

/** The foot of a widget: where the study is saved, with its download and upload. */
export function journalBar(kernel) {
  const where = h("span.pw-muted.pw-grow");
  const exporter = h("select", { "aria-label": "Export" });
  exporter.onchange = () => {
    kernel.download("export", { name: exporter.value });
    exporter.value = "";
  };
  const element = h(
    "div.pw-row.pw-journal",
    {},
    where,
    exporter,
    button("Download journal", () => kernel.download("download_journal", { shareable: false })),
    button("Download to share", () => kernel.download("download_journal", { shareable: true }), {
      title: "A journal without the columns that are only shown, such as notes and pictures",
    }),
    uploadButton("Upload journal", ".jsonl", (file) => kernel.act("upload_journal", { file })),
  );
  function show({ path, tables }) {
    const name = path && h("code", { title: path }, path.split(/[\\/]/).at(-1));
    fill(where, path ? ["Saved in ", name] : "Your first change starts a journal file.");
    if (exporter.length) return;
    const sheets = tables.flatMap((table) => [`${table}.xlsx`, `${table}.csv`]);
    const choices = [["", "Export…"], ["report.html", "Report (HTML)"], ...sheets.map((file) => [file, file])];
    fill(exporter, choices.map(([value, text]) => h("option", { value }, text)));
  }
  return { element, show };
}
