// Every result, newest first. Each can be corrected or removed.

import { button, CLOSES, field, formDialog, input, quiet, REPEATS, table } from "../shared/controls.js";
import { h, refill } from "../shared/dom.js";
import { cellEditor, exporter, headings, showDoubts, tell, withDrawing } from "./changes.js";
import { columnDialog } from "./settings.js";

export function resultsView(page) {
  const { kernel } = page;
  const doubts = h("div.pw-doubts.pw-scroll");
  const holder = h("div.pw-range-table");
  const paging = h("span.pw-row.pw-grow");
  let wanted = 0; // the page of results
  const show = kernel.redrawer("results", () => ({ page: wanted }), draw);

  function turn(to) {
    wanted = to;
    show();
  }

  function draw(results) {
    const header = ["result", ...headings(results.inputs), ...results.notes, "meets", ...headings(results.outputs), ""];
    const doubted = (id, { name }) => results.doubts.some((doubt) => doubt.id === id && doubt.output === name);
    const rows = results.rows.map((row) => {
      const values = row.values.map((text, i) => (doubted(row.id, results.outputs[i]) ? h("mark", text) : text));
      const meets = row.failed ? "failed" : row.meets.length > 0 && h("span.pw-range-hit", row.meets.join(", "));
      const change = quiet("Change…", () => changeDialog(kernel, row), { "aria-label": `Change ${row.name}` });
      return [row.name, ...row.design.map((text, i) => withDrawing(results.inputs[i], text)), ...row.notes, meets, ...values, change];
    });
    refill(holder, rows.length ? table("Results, newest first", header, rows, results.outputs.length + 1) : h("p", "There is no result yet."));
    const turner = (label, to) => to >= 0 && to < results.pages && button(label, () => turn(to), REPEATS);
    const where = h("span.pw-muted", `Page ${results.page + 1} of ${results.pages}`);
    refill(paging, results.pages > 1 && [where, turner("Older", results.page + 1), turner("Newer", results.page - 1)]);
    showDoubts(kernel, doubts, results.doubts);
  }
  const add = quiet("Add an output or input…", () => columnDialog(kernel, page.state.pool));
  const foot = h("div.pw-row", paging, add, exporter(kernel, "Download results", "results.xlsx"), exporter(kernel, "Download hits", "hits.xlsx"));
  return { title: "Results", element: h("div", doubts, holder, kernel.place(), foot), show, wide: true };
}

/** Only the boxes that were changed are sent, so the others keep all their digits. */
async function changeDialog(kernel, row) {
  const cells = await kernel.call("cells", { result: row.id });
  if (!cells) return;
  const boxes = cells.map((cell) => cellEditor(cell, cell.label, cell.text));
  const failed = input("checkbox", "failed", { checked: row.failed });
  for (const box of boxes.filter((_, k) => cells[k].output)) box.addEventListener("input", () => (failed.checked &&= !box.value.trim()));
  function save() {
    const changed = [...boxes.flatMap((box) => box.change()), ...(failed.checked === row.failed ? [] : [["failed", failed.checked]])];
    return changed.length > 0 && tell(kernel, "correct", { result: row.id, cells: Object.fromEntries(changed) });
  }
  const remove = button("Remove this result", () => kernel.act("remove", { result: row.id }), CLOSES);
  formDialog(kernel, `Change ${row.name}`, h("div.pw-range-fields", [...boxes, failed].map(field)), "Save", save, remove);
}
