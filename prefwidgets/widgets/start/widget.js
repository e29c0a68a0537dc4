// From a file to a study, and back to an earlier one. Each step gives a title and a body.

import { button, dialog, formDialog, input, primary, quiet, select, table, uploadButton } from "../shared/controls.js";
import { fill, focusIn, h, refill } from "../shared/dom.js";
import { Kernel } from "../shared/kernel.js";
import { actOnTable } from "../shared/review.js";
import { visitorToken } from "../shared/storage.js";
import { formView } from "./form.js";
import "./widget.css";

const KINDS = { choose: "Preferences", space: "Designs", pool: "Rows to try" };
const FILES = "A table is a CSV, Excel, LibreOffice or Parquet file of options, experiments or answers. A study's journal can be uploaded too.";
const codeView = (code) => h("pre.pw-panel.pw-code", { tabindex: 0 }, code);

export function render({ model, el }) {
  const kernel = new Kernel(model, el);
  const title = h("div.pw-title.pw-grow");
  const tools = h("div.pw-row");
  const body = h("div.pw-stack.pw-start");
  // Outside the body, so that a redraw cannot take it from under a click.
  const open = primary("Open the study", () => change("open", {}, "Opening…"), { hidden: true });
  kernel.body.append(h("div.pw-row", title, tools, open), body, kernel.place());

  addEventListener("pw-change", () => kernel.withdraw("note"), { signal: kernel.signal });

  async function change(name, args, doing = "Reading…") {
    const result = await actOnTable(kernel, name, args, doing);
    await draw();
    return result;
  }
  const action = (label, name, args) => quiet(label, () => change(name, args));

  function rename(name) {
    const box = input("text", "Name", { value: name });
    formDialog(kernel, `Rename ${name}`, box, "Rename", () => change("rename", { name, new: box.value }));
  }

  /** `actions(study)` gives its buttons, which screen readers then hear with its name. */
  function studyTable(studies, actions) {
    const rows = studies.map((each) => {
      const buttons = each.damaged ? [] : actions(each).filter(Boolean);
      for (const control of buttons) control.ariaLabel = `${control.textContent}: ${each.name}`;
      return [h("b", each.name), KINDS[each.goal], each.holds, each.changed, h("div.pw-row", buttons)];
    });
    return table("Studies", ["Study", "About", "Holds", "Last changed", h("span.pw-unseen", "Actions")], rows);
  }

  const listed = ({ name, roles }) => [
    button("Open", () => change("pick", { name })),
    quiet("Rename", () => rename(name)),
    roles && action("Change roles", "roles", { name }),
    action("Start afresh", "afresh", { name }),
  ];

  function editedRow({ name, now, offered }, doubt) {
    const options = [...offered.map(([k, label]) => [k, `${label}: keep what I entered`]), [null, "Removed: withdraw what I entered"]];
    return [h("b", name), select(`${name} is now`, options, now, (position) => change("row", { doubt, position }))];
  }
  const use = (label, name) => button(label, () => change("use", { name }));

  const steps = {
    home: ({ studies, suffixes }) => ({
      title: studies.length ? "Your studies" : "Start from your own table",
      tools: uploadButton("Upload a table", { accept: `${suffixes},.jsonl` }, (file) => change("upload", { file }), { "data-primary": true }),
      body: [studies.length > 0 && studyTable(studies, listed), h("p.pw-muted", FILES)],
    }),

    pick: ({ file, studies }) => ({
      title: `Which study is ${file} for?`,
      tools: action("Back", "home"),
      body: [studyTable(studies, ({ name }) => [use("Go on with it", name)]), h("div", use("Start a new study", null))],
    }),

    form: (state) => ({ ...formView(state, change), tools: action("Back", "home"), opens: true }),

    edits: ({ rows }) => ({
      title: "What became of these rows?",
      tools: [action("Start a new study instead", "apart"), action("Back", "back")],
      body: [
        h("p", "You have entered something about them, and they are no longer in the table as they were. Undo takes this step back."),
        table("Edited rows", ["Row", "Is now"], rows.map(editedRow)),
      ],
      opens: true,
    }),

    study: ({ name, code, roles, nests, undo }) => ({
      title: name,
      tools: [
        undo && action("Undo", "undo"),
        quiet("Python", () => dialog(kernel.root, "This opens the same study again", codeView(code))),
        roles && action("Change roles", "roles", { name }),
        action("All studies", "home"),
      ],
      body: nests ? [] : [h("p", "Run this in a new cell to open the study:"), codeView(code)],
    }),
  };

  // Only the kernel's state is ever drawn, so a late reply cannot paint over a later step.
  function show(state) {
    const [view, focused] = [steps[state.step](state), focusIn(kernel.root)];
    const moved = kernel.root.dataset.step !== state.step;
    kernel.root.dataset.step = state.step;
    fill(title, view.title);
    (moved ? fill : refill)(tools, view.tools);
    (moved ? fill : refill)(body, view.body);
    open.hidden = !view.opens;
    if (moved && focused) kernel.root.focus({ preventScroll: true });
  }
  const draw = kernel.redrawer("state", () => ({}), show);
  kernel.call("visit", { token: visitorToken() }).then(draw);
  return kernel.close;
}
