// The foot of a study's widget: where it is saved, undo and redo, and what goes in and out.

import { button, dialog, fill, h, table, uploadButton } from "./dom.js";

/** `history.undo()` and `history.redo()` are for a widget's keys. */
export function journalBar(kernel) {
  const act = async (name, args) => kernel.note(await kernel.act(name, args));
  const quiet = (label, onclick, more) => button(label, onclick, { "data-quiet": true, ...more });
  const history = {
    undo: () => steps.undo.ariaDisabled === "true" || act("undo"),
    redo: () => steps.redo.ariaDisabled === "true" || act("redo"),
  };
  const steps = {
    undo: quiet("Undo", history.undo, { "data-repeats": true }),
    redo: quiet("Redo", history.redo, { "data-repeats": true }),
  };
  const where = h("span.pw-muted.pw-grow.pw-saved");
  const fullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : kernel.root.requestFullscreen());
  const rest = [
    quiet("Download to share", () => preview(kernel, "A copy to share", "download_journal", { shareable: true })),
    quiet("Export…", () => exportDialog(kernel)),
    quiet("Journal…", () => journalDialog(kernel, act)),
    document.fullscreenEnabled && quiet("Full screen", fullScreen),
  ].filter(Boolean);
  const element = h("div.pw-row.pw-journal", { hidden: true }, where, steps.undo, steps.redo, rest);

  let offer = null; // resolves to a function that takes the offer away
  async function offerEarlier() {
    const [[name, holds] = []] = (await kernel.call("earlier", {}, null)) ?? [];
    const choices = [["Go on with it", () => act("resume", { name })], ["Start anew"]];
    return name && kernel.say(`${name} is an earlier journal of these options: ${holds}.`, choices);
  }

  /** A respondent's foot is `brief`: it has only undo and redo. */
  function show({ path, empty, ...next }, { brief = false } = {}) {
    element.hidden = false;
    for (const [step, control] of Object.entries(steps)) {
      control.ariaDisabled = !next[step]; // a `disabled` button would drop the focus
      control.title = next[step] ? `${control.textContent} ${next[step]}` : "";
    }
    for (const control of rest) control.hidden = brief;
    if (brief) return;
    const name = path && h("code", { title: path }, path.split(/[\\/]/).at(-1));
    fill(where, path ? ["Saved in ", name] : "Your first change starts a journal file.");
    if (empty) offer ??= offerEarlier();
    else (offer ??= Promise.resolve()).then((withdraw) => withdraw?.());
  }
  return { element, history, show };
}

/** Show what a download would hold, and let the person add to it. */
export async function preview(kernel, title, name, args = {}) {
  const columns = await kernel.call("disclosure");
  if (!columns) return;
  const ticks = columns.map(({ column, leaves }) =>
    h("input", { type: "checkbox", checked: leaves, disabled: leaves, "aria-label": `Include ${column}` }),
  );
  const download = () => {
    sheet.close();
    kernel.download(name, { ...args, include: ticks.flatMap((tick, k) => (tick.checked && !tick.disabled ? k : [])) });
  };
  const rows = columns.map(({ column, why, example }, k) => [h("label", {}, ticks[k], " ", column), why, example]);
  const sheet = dialog(
    kernel.root,
    title,
    h("p", {}, "It holds the study as it is now, with the ticked columns. Nothing that was undone or withdrawn is in it."),
    table("What will leave", ["Column", "Why", "Example"], rows),
    h("div", {}, button("Download", download, { "data-primary": true, autofocus: true })),
  );
}

/** A row of a dialog, whose controls close it. */
function entry(text, ...controls) {
  const onclick = ({ target }) => target.matches("button:not([data-stays])") && target.closest("dialog").close();
  return h("div.pw-row", { onclick }, h("span.pw-grow", {}, text), controls);
}

async function exportDialog(kernel) {
  const tables = (await kernel.call("tables")) ?? [];
  const download = (name) => button(name, () => kernel.download("export", { name }));
  dialog(
    kernel.root,
    "Export",
    entry("One page with all the findings, to pass on.", button("Report (HTML)", () => preview(kernel, "A report", "report"))),
    h("p.pw-fold.pw-muted", {}, "Tables for your own use. They hold every column."),
    tables.map((name) => entry(name[0].toUpperCase() + name.slice(1), download(`${name}.xlsx`), download(`${name}.csv`))),
  );
}

async function journalDialog(kernel, act) {
  const earlier = (await kernel.call("earlier")) ?? [];
  const upload = (file) => (sheet.close(), act("upload_journal", { file }));
  const resume = ([name, holds]) =>
    entry([h("code", {}, name), `: ${holds}`], button("Go on with it", () => act("resume", { name })));
  const sheet = dialog(
    kernel.root,
    "The journal",
    entry("Keep a whole copy, with every column and every step.", button("Download journal", () => kernel.download("download_journal", { shareable: false }))),
    entry("Go on from a copy that you kept.", uploadButton("Upload journal", ".jsonl", upload, { "data-stays": true })),
    entry("Begin again. What was recorded moves to a file of its own.", button("Start afresh", () => act("start_afresh"))),
    earlier.length > 0 && [h("p.pw-fold.pw-muted", {}, "Earlier journals of these options"), earlier.map(resume)],
  );
}
