// Entering and correcting results: the boxes, what came of it, and the values that are doubted.

import { asOptions, button, form, input, quiet, select, table } from "../shared/controls.js";
import { h, isNew, refill } from "../shared/dom.js";
import { actOnTable } from "../shared/review.js";

/** A box or a menu for one cell, which starts as `text`. `change()` is [] or, once it differs, [[column, text]]. */
export function cellEditor({ name, choices, numeric }, label, text) {
  const listed = choices?.length > 0 && asOptions([...new Set([...choices, text])]);
  const control = listed ? select(label, listed, text) : input("text", label, { value: text, inputmode: numeric && "decimal" });
  return Object.assign(control, { change: () => (control.value.trim() === text.trim() ? [] : [[name, control.value.trim() || null]]) });
}

/** An input's cell: its molecule, if it is one, or else `plain`. */
export function withDrawing({ drawings }, text, plain = text) {
  return drawings?.[text] ? h("img.pw-molecule", { src: drawings[text], alt: text, title: text }) : plain;
}

/** Act, and then say what changed. */
export async function tell(kernel, name, args) {
  const told = await actOnTable(kernel, name, args, "Working…");
  if (!told) return;
  const changes = told.changes.length > 0 && table("Changes", ["changed", "column", "old", "new"], told.changes);
  const kept = told.kept.length > 0 && table("Not taken", ["not taken", "column", "the study's", "the sheet's"], told.kept);
  const report = h("div.pw-range-told", [told.says, ...told.remarks].join(" "), changes, kept);
  // After any dialog has closed, for a message goes with the dialog that it is in.
  setTimeout(() => (changes || kept || told.remarks.length ? kernel.say(report) : kernel.note(told.says)));
  return told;
}

export const headings = (columns) => columns.map(({ label }) => label);

/** A button that downloads one of the study's tables, such as "hits.xlsx". */
export const exporter = (kernel, label, name) => quiet(label, () => kernel.download("export", { name }));

/** Fill `element` with each odd value, in a box of its own, until it is corrected, removed or vouched for. */
export function showDoubts(kernel, element, doubts) {
  function doubt({ id, name, output, value, says }) {
    const box = cellEditor({ name: output, choices: [], numeric: true }, `Corrected ${output} of ${name}`, value);
    const correct = () => (box.change().length ? tell(kernel, "correct", { result: id, cells: Object.fromEntries(box.change()) }) : box.focus());
    const confirm = button("It is right", () => kernel.act("confirm", { result: id, output }));
    const parts = [h("span.pw-grow", { role: "status" }, says), box, h("button.pw-button", "Correct"), confirm];
    return form("form.pw-message.pw-notice.pw-doubt", correct, parts);
  }
  if (isNew(element, doubts)) refill(element, doubts.map(doubt));
}
