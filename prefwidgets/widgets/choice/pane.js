// What the study has found: the verdict, and the tree or another tab.

import { quiet, row, tabs } from "../shared/controls.js";
import { fill, focusIn, h, isNew, refill } from "../shared/dom.js";
import { treeView } from "../shared/treeview.js";
import { answersView, circleView, compareView, rankingView, reasonsView, testView } from "./findings.js";
import { option } from "./options.js";
import { settingsView } from "./settings.js";

const TABS = { tree: "Tree", reasons: "Reasons", ranking: "Ranking", answers: "Answers", settings: "Settings" };
const UNRESTRICTED = "The DT-PBO paper's tree for the same answers, which may split on any feature";

export function findingsView(kernel) {
  const tree = treeView(showNode);
  const verdict = h("div.pw-verdict");
  const trust = h("span.pw-muted.pw-grow.pw-trust");
  const detail = h("div.pw-bordered.pw-stack.pw-detail", { hidden: true, role: "region", "aria-label": "Details", tabindex: -1 });
  const paper = h("input", { type: "checkbox", onchange: refresh });
  const under = h("div.pw-row.pw-under", trust, h("label.pw-field.pw-muted", { title: UNRESTRICTED }, paper, "Unrestricted"));
  const onkeydown = ({ key }) => key === "Escape" && closeDetail();
  const treePane = h("div.pw-stack.pw-pane", { role: "tabpanel", onkeydown }, tree.canvas, detail, under);
  const otherPane = h("div.pw-stack.pw-pane", { role: "tabpanel", tabindex: 0, hidden: true });
  const bar = tabs("Findings", TABS, () => {
    otherPane.hidden = bar.chosen === "tree";
    tree.tools.hidden = treePane.hidden = !otherPane.hidden;
    asked = {};
    fill(otherPane);
    showTab();
  });
  const tabLine = h("div.pw-row.pw-tabline", bar.element, tree.tools);
  const element = h("div.pw-stack.pw-found", { hidden: true }, tabLine, kernel.place(), treePane, otherPane);

  let asked = {}; // of the open tab: the `count` of its rows, once "Show more" has doubled them
  function more(count) {
    asked = { count };
    showTab();
  }
  const views = {
    reasons: (reasons) => [reasonsView(reasons), testView(kernel)],
    ranking: (ranking) => [rankingView(kernel, ranking, more), compareView(kernel, ranking)],
    answers: (answers) => [circleView(kernel, answers.circle), answersView(kernel, answers, "Answers so far", more)],
    settings: (settings) => settingsView(kernel, settings, showTab),
  };

  /** Only the open tab is worked out. */
  async function showTab() {
    const key = bar.chosen;
    const content = views[key] && (await kernel.call(key, asked));
    if (content && key === bar.chosen) refill(otherPane, views[key](content));
  }

  async function showNode(number, below) {
    const node = await kernel.call("node", { number, unrestricted: paper.checked });
    if (!node) return;
    const list = node.answers ? answersView(kernel, node.answers, "The answers behind this split") : rankingView(kernel, node.options);
    fill(detail, row(node.says, quiet("Close", closeDetail)), list);
    detail.toggleAttribute("data-above", below);
    detail.hidden = false;
    detail.focus({ preventScroll: true });
  }

  function closeDetail() {
    const focused = Boolean(focusIn(detail));
    detail.hidden = true;
    tree.unpick(focused);
  }

  function show(found) {
    if (!isNew(verdict, found)) return;
    closeDetail();
    verdict.toggleAttribute("data-settled", Boolean(found.settled));
    const circle = found.circle && quiet("Some answers go round in a circle", () => bar.open("answers"), { "data-circle": true });
    const favourite = found.favourite && [`★ ${found.title}: `, h("b", option(kernel, found.favourite))];
    refill(verdict, favourite && [h("p", favourite), h("p.pw-muted.pw-sure", found.sure)], h("p", found.why), circle);
    fill(trust, found.trust);
    tree.show(found.svg, found.rules);
  }

  async function refresh() {
    element.hidden = false;
    const found = await kernel.call("findings", { unrestricted: paper.checked }, "Fitting…");
    if (found) show(found);
    await showTab();
  }
  const showAhead = (found) => paper.checked || show(found); // only the usual tree is worked out ahead
  return { element, verdict, showAhead, refresh };
}
