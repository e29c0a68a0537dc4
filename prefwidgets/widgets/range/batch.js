// The lab's loop: propose a batch, send it out as a sheet, and take its results.

import { button, input, primary, quiet, table, tableRow, uploadButton } from "../shared/controls.js";
import { fill, focusIn, h, isNew } from "../shared/dom.js";
import { recall, remember } from "../shared/storage.js";
import { cellEditor, exporter, headings, showDoubts, tell, withDrawing } from "./changes.js";

export function proposer({ kernel, open }) {
  const size = input("number", "Batch size", { min: 1, step: 1, value: 5, required: true, title: "Batch size" });
  let asking = false;
  const propose = button("Propose a batch", async () => {
    if (asking || !size.reportValidity()) return;
    asking = true;
    if ((await kernel.act("ask", { count: Number(size.value) }, "Choosing experiments…")) !== undefined) open("experiments");
    asking = false;
  });
  return { element: h("div.pw-range-propose", propose, h("span.pw-muted", "of"), size), propose };
}

/** One proposal's line. What is typed in it is kept by the browser, under `key`, until it is saved. */
function pendingRow(kernel, key, { proposal, design }, { inputs, outputs }, header) {
  const editor = (column, text) => cellEditor(column, `${column.name} of proposal ${proposal}`, text);
  const asRun = design.map((text, i) => withDrawing(inputs[i], text, inputs[i].editable ? editor(inputs[i], text) : text));
  const entries = outputs.map((column) => editor(column, ""));
  const boxes = [...asRun.filter((each) => each.change), ...entries];
  for (const box of boxes) box.className = entries.includes(box) ? "pw-entry" : "pw-as-run";
  const failed = input("checkbox", `proposal ${proposal} failed`);
  const withdraw = quiet("×", () => kernel.act("cancel", { proposal }), { "aria-label": `Withdraw proposal ${proposal}`, title: "Withdraw" });
  const chance = h("span");
  const element = tableRow(header, [proposal, ...asRun, chance, ...entries, h("span.pw-range-last", failed, withdraw)], outputs.length + 1);

  const draft = recall(key);
  failed.checked = Boolean(draft?.failed);
  for (const [k, box] of boxes.entries()) box.value = draft?.texts[k] ?? box.value;
  element.addEventListener("input", () => remember(key, { failed: failed.checked, texts: boxes.map(({ value }) => value) }));

  function expect(now) {
    fill(chance, now.chance);
    for (const [i, entry] of entries.entries()) entry.placeholder = now.predicted[i];
  }
  function typed() {
    const done = failed.checked || entries.some(({ value }) => value.trim());
    return done && { ...Object.fromEntries(boxes.flatMap((box) => box.change())), proposal, failed: failed.checked };
  }
  return { element, expect, typed };
}

export function experimentsView(page) {
  const { kernel } = page;
  const doubts = h("div.pw-doubts.pw-scroll");
  const notes = h("p.pw-muted");
  const holder = h("div.pw-range-table", { onkeydown });
  const empty = h("p", "No experiment is waiting. Propose a batch, or upload results that you already have.");
  const rows = new Map(); // they come and go one by one, so that no redraw takes a box from under the hand

  function save() {
    const typed = [...rows.values()].map((row) => row.typed()).filter(Boolean);
    if (typed.length) tell(kernel, "tell", { rows: typed });
    else kernel.note("Type a result first, or tick what failed.");
  }
  const saveButton = primary("Save typed results", save);
  const upload = uploadButton("Upload results", {}, (file) => tell(kernel, "upload_results", { file }));
  const warmStart = uploadButton("Learn from an earlier campaign", {}, (file) => kernel.act("warm_start", { file }), { "data-quiet": true });
  const downloads = [exporter(kernel, "Download sheet (xlsx)", "batch.xlsx"), exporter(kernel, "Download sheet (CSV)", "batch.csv")];

  /** Enter goes on to the next result, as in a spreadsheet: saving at once would close a half-typed row. */
  function onkeydown(event) {
    if (event.key !== "Enter" || event.target.type !== "text") return;
    event.preventDefault();
    const after = (box) => event.target.compareDocumentPosition(box) & Node.DOCUMENT_POSITION_FOLLOWING;
    ([...holder.querySelectorAll("input")].find((box) => box.matches(".pw-entry") && after(box)) ?? saveButton).focus();
  }

  function draw(pending) {
    const header = ["proposal", ...headings(pending.inputs), "chance", ...headings(pending.outputs), "failed"];
    const focused = focusIn(holder.parentElement);
    if (isNew(holder, header)) {
      rows.clear();
      fill(holder, table("Pending experiments", header, [], pending.outputs.length + 1));
    }
    const waiting = new Map(pending.rows.map((row) => [JSON.stringify([page.state.journal.id, row.proposal, row.design]), row]));
    for (const [key, row] of rows) {
      if (waiting.has(key)) continue;
      row.element.remove();
      rows.delete(key);
      remember(key, null);
    }
    const body = holder.querySelector("tbody");
    for (const [position, [key, now]] of [...waiting].entries()) {
      if (!rows.has(key)) {
        rows.set(key, pendingRow(kernel, key, now, pending, header));
        body.insertBefore(rows.get(key).element, body.children[position] ?? null);
      }
      rows.get(key).expect(now);
    }
    for (const part of [holder, ...downloads]) part.hidden = !rows.size;
    [empty.hidden, saveButton.hidden] = [rows.size > 0, !rows.size || !pending.outputs.length];
    if (focused && !focused.offsetParent) upload.querySelector("button").focus();
    const more = page.state.pending > rows.size && rows.size > 0 && `The sheet has all ${page.state.pending} proposals.`;
    fill(notes, [more, ...pending.notes].filter(Boolean).join(" "));
    showDoubts(kernel, doubts, pending.doubts);
  }
  const show = kernel.redrawer("pending", () => ({ target: page.target.name }), draw);
  const actions = h("div.pw-row", saveButton, upload, downloads, warmStart);
  return { title: "Experiments", element: h("div", doubts, empty, holder, actions, kernel.place(), notes), show, wide: true };
}
