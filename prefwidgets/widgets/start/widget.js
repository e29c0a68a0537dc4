// From a file to a study, and back to an earlier one. Each step gives a title and a body.

import { button, dialog, fill, focusIn, h, refill, table, uploadButton } from "../shared/dom.js";
import { Kernel, latestOnly } from "../shared/kernel.js";
import { visitorToken } from "../shared/visitor.js";
import { bareMenu, formView } from "./form.js";
import "./widget.css";

const KINDS = { choose: "Preferences", space: "Designs", pool: "Rows to try" };
const QUIET = { "data-quiet": true };
const codeView = (code) => h("pre.pw-panel.pw-code", { tabindex: 0 }, code);

export function render({ model, el }) {
  const kernel = new Kernel(model, el);
  const title = h("div.pw-title.pw-grow");
  const tools = h("div.pw-row");
  const body = h("div.pw-stack.pw-start");
  // Outside the body, so that a redraw cannot take it from under a click.
  const open = button("Open the study", () => change("open", {}, "Opening…"), { "data-primary": true });
  const foot = h("div", { hidden: true }, open);
  kernel.body.append(h("div.pw-row", {}, title, tools), body, kernel.place(), foot);

  async function change(name, args, doing = "Reading…") {
    kernel.note(await kernel.act(name, args, doing));
    await draw();
  }
  const action = (label, name, args, attributes) => button(label, () => change(name, args), attributes);

  function rename(name) {
    const box = h("input", { type: "text", "aria-label": "Name", value: name });
    const save = () => (sheet.close(), change("rename", { name, new: box.value }));
    box.onkeydown = (event) => event.key === "Enter" && (event.preventDefault(), save());
    const sheet = dialog(kernel.root, `Rename ${name}`, h("div.pw-row", {}, box, button("Rename", save, { "data-primary": true })));
    box.select();
  }

  function studyTable(studies, actions) {
    const rows = studies.map((each) => [h("b", {}, each.name), KINDS[each.goal], each.holds, each.changed, !each.damaged && actions(each)]);
    return table("Studies", ["Study", "About", "Holds", "Last changed", h("span.pw-unseen", {}, "Actions")], rows);
  }

  const steps = {
    home: ({ studies, accept }) => ({
      title: studies.length ? "Your studies" : "Start from your own table",
      tools: uploadButton("Upload a table", accept, (file) => change("upload", { file }), { "data-primary": true }),
      body: [
        studies.length > 0 &&
          studyTable(studies, ({ name, roles }) => {
            const of = (label) => ({ "aria-label": `${label}: ${name}` });
            return h(
              "div.pw-row",
              {},
              action("Open", "pick", { name }, of("Open")),
              button("Rename", () => rename(name), { ...QUIET, ...of("Rename") }),
              roles && action("Change roles", "roles", { name }, { ...QUIET, ...of("Change roles") }),
              action("Start afresh", "afresh", { name }, { ...QUIET, ...of("Start afresh") }),
            );
          }),
        h("p.pw-muted", {}, "A table is a CSV, Excel, LibreOffice or Parquet file of options, experiments or a survey's answers. You can also upload a study's journal."),
      ],
    }),

    question: ({ question, options }) => ({
      title: "One thing is unclear",
      tools: action("Back", "back", {}, QUIET),
      body: [h("p.pw-panel", {}, question), h("div.pw-row", {}, options.map((words, option) => action(words, "settle", { option })))],
    }),

    pick: ({ title, studies }) => ({
      title: `Which study is ${title} for?`,
      tools: action("Back", "home", {}, QUIET),
      body: [
        studyTable(studies, ({ name }) => action("Go on with it", "use", { name }, { "aria-label": `Go on with it: ${name}` })),
        h("div", {}, action("Start a new study", "use", { name: null })),
      ],
    }),

    form: (state) => ({ ...formView(state, change), tools: action("Back", "home", {}, QUIET), opens: true }),

    edits: ({ rows }) => ({
      title: "What became of these rows?",
      tools: [action("Start a new study instead", "apart", {}, QUIET), action("Back", "back", {}, QUIET)],
      body: [
        h("p", {}, "You have entered something about them, and they are no longer in the table as they were. Undo takes this step back."),
        table(
          "Edited rows",
          ["Row", "Is now"],
          rows.map(({ name, now, offered }, doubt) => {
            const options = [...offered.map(([k, label]) => [k, `${label}: keep what I entered`]), [null, "Removed: withdraw what I entered"]];
            return [h("b", {}, name), bareMenu(`${name} is now`, options, now, (position) => change("row", { doubt, position }))];
          }),
        ),
      ],
      opens: true,
    }),

    study: ({ name, code, roles, nests }) => ({
      title: name,
      tools: [
        button("Python", () => dialog(kernel.root, "This opens the same study again", codeView(code)), QUIET),
        roles && action("Change roles", "roles", { name }, QUIET),
        action("All studies", "home", {}, QUIET),
      ],
      body: nests ? [] : [h("p", {}, "Run this in a new cell to open the study:"), codeView(code)],
    }),
  };

  // Only the kernel's state is ever drawn, so a late reply cannot paint over a later step.
  const draw = latestOnly(async () => {
    const state = await kernel.call("state");
    if (!state) return;
    const [view, focused] = [steps[state.step](state), focusIn(kernel.body)];
    const moved = kernel.root.dataset.step !== state.step;
    kernel.root.dataset.step = state.step;
    fill(title, view.title);
    (moved ? fill : refill)(tools, view.tools);
    (moved ? fill : refill)(body, view.body);
    foot.hidden = !view.opens;
    if (moved && focused) (body.querySelector("select, button") ?? tools.querySelector("button")).focus({ preventScroll: true });
  });
  kernel.call("visit", { token: visitorToken() }).then(draw);
  return kernel.close;
}
