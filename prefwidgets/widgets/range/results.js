// Every result, newest first. Each can be corrected or removed.

import { button, dialog, h, refill } from "../shared/dom.js";
import { latestOnly } from "../shared/kernel.js";
import { onlyIfNew } from "./figures.js";
import { doubtList, sheet, tell } from "./telling.js";

export function resultsView({ kernel }) {
  const doubts = h("div.pw-doubts.pw-scroll");
  const holder = h("div.pw-range-table");
  const paging = h("span.pw-row.pw-grow");
  const download = (what) => button(`Download ${what}`, () => kernel.download("export", { name: `${what}.xlsx` }), { "data-quiet": true });
  let page = 0;

  const show = latestOnly(async () => {
    const results = await kernel.call("results", { page });
    if (!results) return;
    page = results.page;
    const labels = (columns) => columns.map(({ label }) => label);
    const header = ["result", ...labels(results.inputs), ...results.notes, "meets", ...labels(results.outputs), ""];
    const table = sheet("Results, newest first", header, results.outputs.length + 1);
    const doubted = (id, { name }) => results.doubts.some((doubt) => doubt.id === id && doubt.output === name);
    for (const row of results.rows) {
      const values = row.values.map((text, i) => (doubted(row.id, results.outputs[i]) ? h("mark", {}, text) : text));
      const meets = row.failed ? "failed" : row.meets.length > 0 && h("span.pw-range-hit", {}, row.meets.join(", "));
      const change = button("Change…", () => changeDialog(kernel, row, results), { "aria-label": `Change ${row.name}`, "data-quiet": true });
      table.body.append(table.row([row.name, ...row.design, ...row.notes, meets, ...values, change]));
    }
    refill(holder, results.rows.length ? table.element : h("p", {}, "There is no result yet."));
    const turn = (label, to) => to >= 0 && to < results.pages && button(label, () => ((page = to), show()), { "data-repeats": true });
    refill(paging, results.pages > 1 && [h("span.pw-muted", {}, `Page ${page + 1} of ${results.pages}`), turn("Older", page + 1), turn("Newer", page - 1)]);
    onlyIfNew(doubts, results.doubts, () => doubtList(kernel, results.doubts));
  });
  const foot = h("div.pw-row", {}, paging, download("results"), download("hits"));
  return { element: h("div", {}, doubts, holder, kernel.place(), foot), show, wide: true };
}

/** Only the boxes that were changed are sent, so the others keep all their digits. */
function changeDialog(kernel, { id, name, design, values, failed }, { inputs, outputs }) {
  const columns = [...outputs.map((each, i) => [each, values[i]]), ...inputs.map((each, i) => [each, design[i]]).filter(([{ typed }]) => typed)];
  const boxes = columns.map(([, text]) => Object.assign(h("input", { type: "text", inputmode: "decimal" }), { defaultValue: text }));
  const tick = h("input", { type: "checkbox", checked: failed });
  const onsubmit = (event) => {
    event.preventDefault();
    const changed = boxes.flatMap(({ value, defaultValue }, i) => (value === defaultValue ? [] : [[columns[i][0].name, value.trim() || null]]));
    if (tick.checked !== failed) changed.push(["failed", tick.checked]);
    if (!changed.length) return form.close();
    tell(kernel, "correct", { result: id, cells: Object.fromEntries(changed) }, () => form.close());
  };
  const remove = async () => (form.close(), kernel.note(await kernel.act("remove", { result: id })));
  const fields = columns.map(([{ label }], i) => h("label.pw-field", {}, h("span", {}, label), boxes[i]));
  const form = dialog(
    kernel.root,
    `Change ${name}`,
    h(
      "form.pw-stack",
      { onsubmit },
      h("div.pw-range-fields", {}, fields, h("label.pw-field", {}, h("span", {}, "failed"), tick)),
      kernel.place(),
      h("div.pw-row", {}, h("button.pw-button", { "data-primary": true }, "Save"), button("Remove this result", remove)),
    ),
  );
}
