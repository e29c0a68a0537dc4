// The panel widget: many journals in; the segments, and the tree and reasons of each, out.

import { rankingView } from "../choice/findings.js";
import { reasonsView } from "../choice/reasons.js";
import { button, fill, h, menu, tabs } from "../shared/dom.js";
import { preview } from "../shared/journal.js";
import { Kernel } from "../shared/kernel.js";
import { treeView } from "../shared/treeview.js";
import { journalsView, peopleView, segmentsView } from "./views.js";
import "./widget.css";

const TABS = { segments: "Segments", tree: "Tree", reasons: "Reasons", ranking: "Ranking", people: "People", journals: "Journals" };

export function render({ model, el }) {
  const kernel = new Kernel(model, el);
  const tree = treeView();
  const summary = h("div.pw-title.pw-grow", { role: "heading", "aria-level": 2 });
  const chooser = h("input", { type: "file", accept: ".jsonl", multiple: true, hidden: true, onchange: addFiles });
  const upload = button("Upload journals", () => chooser.click(), { "data-primary": true, hidden: true });
  const outputs = h(
    "span.pw-row",
    { hidden: true },
    button("Report (HTML)", () => preview(kernel, "A report", "report")),
    button("Download merged journal", () => preview(kernel, "The merged journal", "download_journal", { shareable: true })),
  );
  const odd = h("div.pw-stack", { role: "status" });
  const picker = h("span");
  const pane = h("div.pw-stack.pw-sheet", { role: "tabpanel", tabindex: 0 });
  const bar = tabs("Findings", TABS, showTab);
  const found = h("div.pw-stack.pw-crowd", { hidden: true }, h("div.pw-row", {}, bar.element, picker, tree.tools), pane);
  kernel.body.append(h("div.pw-row", {}, summary, outputs, upload, chooser), odd, found);

  let state = null;
  let k = null; // how many segments were asked for
  let names = []; // of the segments
  let whose = {}; // everyone, or { segment, k }, or { rater }

  const views = {
    segments(segments) {
      names = segments.each.map(({ name }) => name);
      const recount = (chosen) => (([k, whose] = [chosen, {}]), showTab());
      const open = (segment, tab) => ((whose = { segment, k }), bar.open(tab).focus());
      return segmentsView(segments, Math.min(state.raters.length, 6), k, recount, open);
    },
    tree: ({ svg, rules }) => (queueMicrotask(() => tree.show(svg, rules)), tree.canvas),
    reasons: reasonsView,
    ranking: (ranking) => rankingView(ranking, kernel),
    people: peopleView,
  };

  /** Only the open tab is worked out. */
  async function showTab() {
    const [key, asked] = [bar.chosen, whose];
    const personal = ["tree", "reasons", "ranking"].includes(key);
    tree.tools.hidden = key !== "tree";
    fill(picker, personal && whoseMenu());
    if (key === "journals") return fill(pane, journalsView(state.journals, state.uploads && remove));
    fill(pane);
    const content = await kernel.call(key, personal ? whose : key === "segments" ? { k } : {}, "Fitting…");
    if (content && key === bar.chosen && asked === whose) fill(pane, views[key](content));
  }

  function whoseMenu() {
    const options = [
      [{}, "Everyone"],
      ...names.map((segment) => [{ segment, k }, `Segment ${segment}`]),
      ...state.raters.map((name, rater) => [{ rater }, name]),
    ];
    const [chosen] = options.find(([each]) => each.segment === whose.segment && each.rater === whose.rater);
    return menu("For", options, chosen, async (each) => {
      whose = each;
      await showTab();
      picker.querySelector("select")?.focus();
    });
  }

  async function draw() {
    state = (await kernel.call("state", {}, "Merging…")) ?? state;
    if (!state) return;
    [k, names, whose] = [null, [], {}];
    upload.hidden = !state.uploads;
    found.hidden = outputs.hidden = !state.summary;
    fill(summary, state.summary ?? "Upload each person's journal");
    const notice = ({ name }) =>
      h("div.pw-message.pw-notice", {}, h("span.pw-grow", {}, `${name} is about other options than the rest, and is left out.`),
        button("Remove", () => remove(name), { "aria-label": `Remove ${name}` }));
    fill(odd, state.journals.filter((each) => each.odd).map(notice));
    odd.hidden = !odd.children.length;
    if (state.summary) bar.open("segments");
  }

  async function remove(name) {
    kernel.note(await kernel.act("remove", { name }));
    await draw();
  }

  async function addFiles() {
    const files = [...chooser.files];
    for (const [count, file] of files.entries()) {
      fill(summary, `Read ${count} of ${files.length}`);
      await kernel.act("add", { file }, `Reading ${file.name}…`);
    }
    chooser.value = "";
    await draw();
  }

  draw();
  return kernel.close;
}
