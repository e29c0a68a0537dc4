// The choice widget: the question first, then what has been found, and the rest folded away.

import { button, fill, fold, h, menu, uploadButton } from "../shared/dom.js";
import { journalBar } from "../shared/journal.js";
import { Kernel } from "../shared/kernel.js";
import { treeView } from "../shared/treeview.js";
import { askingView } from "./cards.js";
import { answerRow, circleNotes, legend, rankingRows, reasonsView } from "./findings.js";
import "./widget.css";

export function render({ model, el }) {
  const kernel = new Kernel(model, el);
  const asking = askingView(kernel, () => redraw());
  const tree = treeView();
  const reasons = reasonsView(kernel);
  const journal = journalBar(kernel);
  const verdict = h("p.pw-verdict");
  const circles = h("div.pw-stack.pw-circles");
  const share = h("span.pw-muted.pw-grow");
  const key = h("div.pw-row.pw-muted.pw-key");
  const list = (label) => h("ol.pw-list", { tabindex: 0, "aria-label": label });
  const [ranking, answers] = [list("Ranking"), list("Answers so far")];
  const settings = h("span.pw-row");
  const upload = (label, accept, name) => uploadButton(label, accept, (file) => kernel.act(name, { file }));
  const heading = (...text) => h("b", { role: "heading", "aria-level": 3 }, text);

  const findings = h(
    "div.pw-stack",
    { hidden: true },
    verdict,
    circles,
    h(
      "div.pw-findings",
      {},
      h("div.pw-stack", {}, h("div.pw-row", {}, heading("Why"), share, tree.tools), tree.canvas, key),
      h("div.pw-stack", {}, heading("Ranking ", h("span.pw-muted", {}, "(mean ± sd)")), ranking, heading("Answers"), answers),
    ),
    reasons.element,
    fold("How questions are chosen", settings, h(
      "div.pw-row",
      {},
      upload("Add a table of winners and losers", ".csv,.tsv,.xlsx,.parquet", "add_comparisons"),
      upload("Start from other people's journal", ".jsonl", "warm_start"),
    )),
    journal.element,
  );
  kernel.body.append(asking.element, findings);

  let listed = 0; // more than usual, once the person has asked for older answers
  async function showAnswers(state) {
    const rows = listed ? await kernel.call("answers", { count: listed }) : state.answers;
    const older = () => ((listed = 5 * rows.length), showAnswers(state));
    fill(
      answers,
      rows.map((row) => answerRow(kernel, row, state.found?.contradicted.includes(row.number))),
      !rows.length && h("li.pw-muted", {}, "None yet."),
      rows.length < state.count && h("li", {}, button("Show older answers", older)),
    );
  }

  let shownSettings = "";
  function showSettings(menus) {
    if (shownSettings === (shownSettings = JSON.stringify(menus))) return; // keep the focus
    fill(settings, menus.map(({ label, name, options, chosen }) =>
      menu(label, options, chosen, (value) => kernel.act("settings", { [name]: value })),
    ));
  }

  function showFound(found) {
    const { favourite, sure, settled } = found.verdict ?? {};
    fill(verdict, found.verdict
      ? ["★ Favourite so far: ", h("b", {}, favourite), ". ", sure, settled && h("b.pw-settled", {}, " You can stop: more answers are unlikely to find a better one.")]
      : "No favourite yet.");
    fill(share, found.verdict?.share);
    fill(circles, circleNotes(kernel, found.circles));
    fill(key, legend(found.ranking));
    tree.show(found.svg, found.rules.join(" "));
    reasons.show(found);
  }

  const redraw = kernel.follow(async (state) => {
    asking.show(state);
    findings.hidden = state.cardsOnly;
    if (state.cardsOnly) return;
    if (state.found) showFound(state.found);
    // The cards and the tree are painted first, and the long lists just after.
    await new Promise((painted) => (document.hidden ? painted() : requestAnimationFrame(() => setTimeout(painted))));
    if (state.found) fill(ranking, rankingRows(state.found.ranking));
    showSettings(state.settings);
    journal.show(state.journal);
    await showAnswers(state);
  }, "Fitting…");

  const views = model.get("_rendered").map((reference, k) => embed(model, reference, asking.frames[k]));
  return () => views.forEach((view) => view.then(discard));
}

/** Show an ipywidgets Output in `frame`, so that Jupyter's own renderers draw what it holds. */
async function embed(model, reference, frame) {
  const manager = model.widget_manager;
  const view = await manager.create_view(await manager.get_model(reference.replace("IPY_MODEL_", "")));
  for (let tries = 0; !frame.isConnected && tries < 600; tries++) await new Promise(requestAnimationFrame);
  const widget = view.luminoWidget;
  frame.isConnected ? widget.constructor.attach(widget, frame) : frame.append(view.el);
  return view;
}

function discard(view) {
  document.body.append(view.el); // Lumino refuses to detach what has already left the page
  view.remove();
  view.el.remove();
}
