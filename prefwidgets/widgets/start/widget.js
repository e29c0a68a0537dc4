// From a file to a study: upload, check the columns, open.

import { button, fill, h, menu, table, uploadButton } from "../shared/dom.js";
import { Kernel, latestOnly } from "../shared/kernel.js";
import "./widget.css";

const SETTLING = {
  sheet: (name) => `Use the sheet ${name}`,
  header: (row) => `The column names are in row ${row}`,
  decimal: (mark) => `The decimal mark is “${mark}”`,
  separator: (mark) => `Columns are separated by ${mark === "\t" ? "tabs" : `“${mark}”`}`,
  dayfirst: (yes) => (yes ? "The day comes first" : "The month comes first"),
  text: () => "Read that column as text",
};

export function render({ model, el }) {
  const kernel = new Kernel(model, el);
  const title = h("div.pw-title.pw-grow", {}, "Start from your own table");
  const upload = uploadButton("Upload a table", ".csv,.tsv,.txt,.xlsx,.parquet", (file) => change("upload", { file }));
  const form = h("div.pw-stack");
  // Outside the form, so that a redraw cannot take it from under a click.
  const open = button("Open the study", () => change("open", {}, "Opening…"), { "data-primary": true, hidden: true });
  kernel.body.append(h("div.pw-row", {}, title, upload), form, h("div", {}, open));

  function change(name, args, doing = "Reading…") {
    kernel.act(name, args, doing).then(draw);
  }

  function codeView({ code }) {
    const note = h("span.pw-grow", {}, "This Python opens the same study again, with all that you have entered:");
    return [
      h("div.pw-row", {}, note, button("Back to the columns", () => change("back"))),
      h("pre.pw-panel.pw-code", { tabindex: 0 }, code),
    ];
  }

  function doubtView({ doubt }) {
    const word = SETTLING[doubt.argument];
    const choices = doubt.choices.map((value, choice) => button(word(value), () => change("settle", { choice })));
    return [h("p.pw-panel", {}, doubt.question), h("div.pw-row", {}, choices)];
  }

  function editedView({ edited }) {
    const question = `These rows were edited or removed since you entered something about them: ${edited}.`;
    const choices = [
      button("Go on with the study", () => change("keep", {}, "Opening…"), { "data-primary": true }),
      button("Start a new study", () => change("afresh", {}, "Opening…")),
      button("Back to the columns", () => change("back")),
    ];
    const effect = "Going on keeps what you entered about edited rows, and withdraws answers about removed ones.";
    return [h("p.pw-panel", {}, question, " ", effect), h("div.pw-row", {}, choices)];
  }

  function columnsView({ file, rows, goal, goals, columns, resumes }) {
    const cells = columns.map(({ name, examples, blanks, role, roles }) => [
      h("b", {}, name),
      [examples.join(" · "), blanks > 0 && h("span.pw-muted", {}, ` (${blanks} blank)`)],
      menu(`Use of ${name}`, roles, role, (chosen) => change("role", { column: name, role: chosen })).querySelector("select"),
    ]);
    const wish = menu("I want to", goals, goal, (chosen) => change("goal", { goal: chosen }));
    const study = resumes ? `It goes on with the study in ${resumes}.` : "It starts a new study.";
    return [
      h("div.pw-row", {}, h("span.pw-grow", {}, `${file} has ${rows} rows. ${study}`), wish),
      table("Columns", ["Column", "First values", "Understood as"], cells),
    ];
  }

  const emptyView = () => h("p.pw-muted", {}, "CSV, Excel or Parquet, with a row for each option or experiment.");

  const views = { code: codeView, edited: editedView, doubt: doubtView, columns: columnsView };

  // Only the kernel's state is ever drawn, so a late reply cannot paint over a later step.
  const draw = latestOnly(async () => {
    const state = (await kernel.call("state")) ?? {};
    const focused = kernel.body.contains(document.activeElement) && document.activeElement;
    const view = Object.entries(views).find(([part]) => state[part])?.[1] ?? emptyView;
    fill(form, view(state));
    open.hidden = view !== columnsView;
    if (!focused || focused.offsetParent) return;
    const same = [...form.querySelectorAll("select")].find((each) => each.ariaLabel === focused.ariaLabel);
    (same ?? form.querySelector("pre") ?? form.querySelector("select, button"))?.focus();
  });
  draw();
}
