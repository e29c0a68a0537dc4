// The lab's loop: propose a batch, send it out as a sheet, and take its results.

import { button, fill, fold, h, table, uploadButton } from "../shared/dom.js";

export class BatchPanel {
  #typed = new Map(); // by proposal, so that what is typed survives a redraw
  #pending = h("div.pw-stack");
  #results = h("div");
  #built;

  constructor(kernel) {
    this.kernel = kernel;
    const size = h("input", { type: "number", min: 1, step: 1, value: 5 });
    const propose = button(
      "Propose a batch",
      async () => {
        propose.disabled = true; // a double click is one batch
        await this.#act("ask", { count: Number(size.value) }, "Choosing experiments…");
        propose.disabled = false;
        propose.focus();
      },
      { "data-primary": true },
    );
    const upload = (file) => this.#act("upload_results", { file }, "Reading the sheet…");
    this.history = fold(
      "All results",
      this.#results,
      h("div.pw-row", {}, this.#download("Download results", "results"), this.#download("Download hits", "hits")),
    );
    this.history.ontoggle = () => this.#showResults();
    this.element = h(
      "section.pw-stack.pw-batch",
      { "aria-label": "Experiments" },
      h(
        "div.pw-row",
        {},
        propose,
        h("label.pw-field", {}, h("span", {}, "Batch size"), size),
        uploadButton("Upload results", ".xlsx,.csv,.tsv,.txt,.parquet", upload),
      ),
      this.kernel.place(),
      this.#pending,
      this.history,
    );
  }

  show({ pending, inputs, pool }) {
    this.#showResults();
    const signature = JSON.stringify(pending);
    if (signature === this.#built) return;
    this.#built = signature;
    const waiting = new Set(pending.rows.map(({ proposal }) => proposal));
    for (const proposal of this.#typed.keys()) if (!waiting.has(proposal)) this.#typed.delete(proposal);
    if (!pending.count) return fill(this.#pending);

    const header = ["proposal", ...pending.header, "for", "chance", ...pending.outputs, "failed", "withdraw"];
    const rows = pending.rows.map((row) => this.#row(row, pending.outputs, pool ? [] : inputs));
    const save = () => {
      if (!this.#typed.size) return this.kernel.note("Type a result first.");
      this.#act("tell", { rows: [...this.#typed.values()] });
    };
    const saveButton = button("Save typed results", save);
    // Enter goes on to the next result, as in a spreadsheet: saving at once would close a half-typed row.
    this.#pending.onkeydown = (event) => {
      if (event.key !== "Enter" || event.target.type !== "text") return;
      event.preventDefault();
      const after = (box) => event.target.compareDocumentPosition(box) & Node.DOCUMENT_POSITION_FOLLOWING;
      ([...this.#pending.querySelectorAll(".pw-entry input")].find(after) ?? saveButton).focus();
    };
    fill(
      this.#pending,
      table("Pending experiments", header, rows),
      h(
        "div.pw-row",
        {},
        saveButton,
        this.#download("Download sheet (xlsx)", "batch"),
        this.#download("Download sheet (CSV)", "batch", "csv"),
        pending.count > rows.length && h("span.pw-muted", {}, `The sheet has all ${pending.count}.`),
      ),
    );
  }

  #row({ proposal, design, target, chance, predicted }, outputs, inputs) {
    const note = (name, value) => this.#typed.set(proposal, { proposal, ...this.#typed.get(proposal), [name]: value });
    const typed = this.#typed.get(proposal) ?? {};
    const box = (name, start) =>
      h("input", {
        type: "text",
        inputmode: "decimal",
        value: Object.hasOwn(typed, name) ? (typed[name] ?? "") : start,
        "aria-label": `${name} of proposal ${proposal}`,
        oninput: (event) => note(name, event.target.value.trim() || null),
      });
    return [
      proposal,
      // A number can be changed to what was really run.
      ...design.map((text, i) => (inputs[i] && !inputs[i].choices ? h("span.pw-as-run", {}, box(inputs[i].name, text)) : text)),
      target,
      chance,
      ...outputs.map((name, i) =>
        h("span.pw-entry", {}, box(name, ""), predicted[i] && h("span.pw-muted", { title: "predicted" }, `≈ ${predicted[i]}`)),
      ),
      h("input", {
        type: "checkbox",
        checked: typed.failed,
        "aria-label": `proposal ${proposal} failed`,
        onchange: (event) => note("failed", event.target.checked),
      }),
      button("×", () => this.kernel.act("cancel", { proposal }), { "aria-label": `Withdraw proposal ${proposal}` }),
    ];
  }

  async #act(name, args, doing) {
    this.kernel.note(await this.kernel.act(name, args, doing));
  }

  #download(label, what, extension = "xlsx") {
    return button(label, () => this.kernel.download("export", { name: `${what}.${extension}` }));
  }

  async #showResults() {
    const results = this.history.open && (await this.kernel.call("results"));
    if (results) fill(this.#results, table("Results, newest first", results.header, results.rows));
  }
}
