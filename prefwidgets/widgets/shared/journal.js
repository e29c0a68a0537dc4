// The foot of a study's widget: where it is saved, undo and redo, and what goes in and out.

import { button, CLOSES, dialog, formDialog, input, quiet, REPEATS, row, table, uploadButton } from "./controls.js";
import { fill, h } from "./dom.js";

/** `steps` has the buttons that undo and redo, for a widget's keys to press. */
export function journalBar(kernel) {
  const possible = (name) => kernel.changed || steps[name].ariaDisabled !== "true"; // a key may come before the redraw
  const step = (name, label) => quiet(label, () => possible(name) && kernel.act(name), REPEATS);
  const steps = { undo: step("undo", "Undo"), redo: step("redo", "Redo") };
  const where = h("span.pw-muted.pw-grow.pw-saved");
  const rest = [
    quiet("Download to share", () => preview(kernel, "A copy to share", "download_journal", { shareable: true })),
    quiet("Export…", () => exportDialog(kernel)),
    quiet("Journal…", () => journalDialog(kernel)),
    fullScreenButton(kernel),
  ].filter(Boolean);
  const element = h("div.pw-row.pw-journal", { hidden: true }, where, steps.undo, steps.redo, rest);

  let [offered, empty] = [false, true];
  async function offerEarlier() {
    const [[name, holds] = []] = (await kernel.call("earlier", {}, null)) ?? [];
    if (!name || !empty) return;
    const choice = await kernel.say(`${name} is an earlier journal of these options: ${holds}.`, ["Go on with it", "Start anew"], "offer");
    if (choice === 0) kernel.act("resume", { name });
  }

  /** A respondent's foot is `brief`: it has only undo and redo. */
  function show(journal, brief = false) {
    element.hidden = false;
    for (const [name, control] of Object.entries(steps)) {
      control.ariaDisabled = String(!journal[name]); // a `disabled` button would drop the focus
      control.title = journal[name] ? `${control.textContent} ${journal[name]}` : "";
    }
    for (const control of rest) control.hidden = brief;
    if (brief) return;
    const { path } = journal;
    fill(where, path ? ["Saved in ", h("code", { title: path }, path.split(/[\\/]/).at(-1))] : "Your first change starts a journal file.");
    empty = journal.empty;
    if (!empty) kernel.withdraw("offer");
    else if (!offered) offerEarlier();
    offered = true;
  }
  return { element, steps, show };
}

export function fullScreenButton({ root }) {
  const toggle = () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen());
  return document.fullscreenEnabled && quiet("Full screen", toggle);
}

/** Show what a download would hold, and let the person add to it. */
export async function preview(kernel, title, name, args = {}) {
  const columns = await kernel.call("disclosure");
  if (!columns) return;
  const ticks = columns.map(({ column, leaves }) => input("checkbox", `Include ${column}`, { checked: leaves, disabled: leaves }));
  const rows = columns.map(({ column, why, example }, k) => [h("label", ticks[k], " ", column), why, example]);
  const parts = [
    h("p", "It holds the study as it is now, with the ticked columns. Nothing that was undone or withdrawn is in it."),
    table("What will leave", ["Column", "Why", "Example"], rows),
  ];
  const include = () => ticks.flatMap((tick, k) => (tick.checked && !tick.disabled ? k : []));
  formDialog(kernel, title, parts, "Download", () => kernel.download(name, { ...args, include: include() }));
}

export async function exportDialog(kernel) {
  const tables = (await kernel.call("tables")) ?? [];
  const download = (name) => button(name, () => kernel.download("export", { name }), CLOSES);
  const report = button("Report (HTML)", () => preview(kernel, "A report", "report"), CLOSES);
  dialog(kernel.root, "Export", [
    row("One page with all the findings, to pass on.", report),
    h("p.pw-fold.pw-muted", "Tables for your own use. They hold every column."),
    tables.map((name) => row(name[0].toUpperCase() + name.slice(1), download(`${name}.xlsx`), download(`${name}.csv`))),
  ]);
}

async function journalDialog(kernel) {
  const earlier = (await kernel.call("earlier")) ?? [];
  const action = (label, name, args) => button(label, () => kernel.act(name, args), CLOSES);
  const download = button("Download journal", () => kernel.download("download_journal", { shareable: false }), CLOSES);
  const upload = uploadButton("Upload journal", { accept: ".jsonl" }, (file) => {
    sheet.close();
    kernel.act("upload_journal", { file });
  });
  const sheet = dialog(kernel.root, "The journal", [
    row("Keep a whole copy, with every column and every step.", download),
    row("Go on from a copy that you kept.", upload),
    row("Begin again. What was recorded moves to a file of its own.", action("Start afresh", "start_afresh")),
    earlier.length > 0 && h("p.pw-fold.pw-muted", "Earlier journals of these options"),
    earlier.map(([name, holds]) => row([h("code", name), `: ${holds}`], action("Go on with it", "resume", { name }))),
  ]);
}
