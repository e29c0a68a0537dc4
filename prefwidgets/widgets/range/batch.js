// The lab's loop: propose a batch, send it out as a sheet, and take its results.

import { button, fill, focusIn, h, uploadButton } from "../shared/dom.js";
import { latestOnly } from "../shared/kernel.js";
import { onlyIfNew } from "./figures.js";
import { doubtList, sheet, tell } from "./telling.js";

export function proposer({ kernel, open }) {
  const size = h("input", { type: "number", min: 1, step: 1, value: 5, "aria-label": "Batch size", title: "Batch size" });
  let asking = false;
  const propose = button("Propose a batch", async () => {
    if (asking || !size.reportValidity()) return;
    asking = true;
    const said = await kernel.act("ask", { count: Number(size.value) }, "Choosing experiments…");
    asking = false;
    if (said !== undefined) open("experiments");
    kernel.note(said);
  });
  const element = h("div.pw-range-propose", {}, propose, h("span.pw-muted", {}, "of"), size);
  const show = ({ hidden, primary }) => ((element.hidden = hidden), propose.toggleAttribute("data-primary", primary));
  return { element, show };
}

export function experimentsView(page) {
  const { kernel } = page;
  const doubts = h("div.pw-doubts.pw-scroll");
  const notes = h("p.pw-muted");
  const holder = h("div.pw-range-table");
  const empty = h("p", {}, "No experiment is waiting. Propose a batch, or upload results that you already have.");
  // Rows come and go one by one, and are never rebuilt: the boxes themselves keep what is typed.
  const rows = new Map();
  let table = null;

  function save() {
    const typed = [...rows.values()].map((row) => row.typed()).filter(Boolean);
    if (typed.length) tell(kernel, "tell", { rows: typed, answers: {} });
    else kernel.note("Type a result first, or tick what failed.");
  }
  const saveButton = button("Save typed results", save, { "data-primary": true });
  const download = (label, name) => button(label, () => kernel.download("export", { name }), { "data-quiet": true });
  const upload = (file) => tell(kernel, "upload_results", { file, answers: {} });
  const downloads = [download("Download sheet (xlsx)", "batch.xlsx"), download("Download sheet (CSV)", "batch.csv")];
  const actions = h("div.pw-row", {}, saveButton, uploadButton("Upload results", null, upload), downloads);

  // Enter goes on to the next result, as in a spreadsheet: saving at once would close a half-typed row.
  holder.onkeydown = (event) => {
    if (event.key !== "Enter" || event.target.type !== "text") return;
    event.preventDefault();
    const after = (box) => event.target.compareDocumentPosition(box) & Node.DOCUMENT_POSITION_FOLLOWING;
    ([...holder.querySelectorAll(".pw-entry")].find(after) ?? saveButton).focus();
  };

  function newRow({ proposal, design }, { inputs, outputs }) {
    const boxes = new Map();
    const box = (kind, name, start) => {
      const input = h(`input.${kind}`, { type: "text", inputmode: "decimal", "aria-label": `${name} of proposal ${proposal}` });
      return boxes.set(name, Object.assign(input, { defaultValue: start })).get(name);
    };
    const chance = h("span");
    const entries = outputs.map(({ name }) => box("pw-entry", name, ""));
    const failed = h("input", { type: "checkbox", "aria-label": `proposal ${proposal} failed` });
    const withdraw = { "aria-label": `Withdraw proposal ${proposal}`, title: "Withdraw", "data-quiet": true };
    const element = table.row([
      proposal,
      // A number can be changed to what was really run.
      ...design.map((text, i) => (inputs[i].typed ? box("pw-as-run", inputs[i].name, text) : text)),
      chance,
      ...entries,
      h("span.pw-range-last", {}, failed, button("×", () => kernel.act("cancel", { proposal }), withdraw)),
    ]);
    return {
      element,
      expect(now) {
        fill(chance, now.chance);
        entries.forEach((entry, i) => (entry.placeholder = now.predicted[i]));
      },
      typed() {
        const changed = [...boxes].filter(([, { value, defaultValue }]) => value.trim() !== defaultValue);
        const cells = Object.fromEntries(changed.map(([name, { value }]) => [name, value.trim() || null]));
        const done = failed.checked || entries.some(({ value }) => value.trim());
        return done && { ...cells, proposal, failed: failed.checked };
      },
    };
  }

  const show = latestOnly(async () => {
    const pending = await kernel.call("pending", { target: page.target.name });
    if (!pending) return;
    const labels = (columns) => columns.map(({ label }) => label);
    const header = ["proposal", ...labels(pending.inputs), "chance", ...labels(pending.outputs), "failed"];
    if (!table || table.header.length !== header.length) {
      rows.clear();
      table = { ...sheet("Pending experiments", header, pending.outputs.length + 1), header };
      fill(holder, table.element);
    }
    table.element.querySelectorAll("th").forEach((cell, i) => fill(cell, header[i])); // a unit may be new
    const waiting = new Map(pending.rows.map((row) => [JSON.stringify([row.proposal, row.design]), row]));
    for (const [key, { element }] of rows) {
      if (waiting.has(key)) continue;
      if (focusIn(element)) table.element.focus();
      element.remove();
      rows.delete(key);
    }
    [...waiting].forEach(([key, row], position) => {
      if (!rows.has(key)) table.body.insertBefore(rows.set(key, newRow(row, pending)).get(key).element, table.body.children[position] ?? null);
      rows.get(key).expect(row);
    });
    for (const part of [holder, ...downloads]) part.hidden = !rows.size;
    [empty.hidden, saveButton.hidden] = [rows.size > 0, !rows.size || !pending.outputs.length];
    const more = page.state.pending > rows.size && rows.size > 0 && `The sheet has all ${page.state.pending} proposals.`;
    fill(notes, [more, ...pending.notes].filter(Boolean).join(" "));
    onlyIfNew(doubts, pending.doubts, () => doubtList(kernel, pending.doubts));
  });
  return { element: h("div", {}, doubts, empty, holder, actions, kernel.place(), notes), show, wide: true };
}
