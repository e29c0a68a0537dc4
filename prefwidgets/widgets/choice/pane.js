// What the study has found: the favourite, and under it the tree or another tab.

import { button, fill, focusIn, h, refill, tabs } from "../shared/dom.js";
import { treeView } from "../shared/treeview.js";
import { answersView, circleView, compareView, rankingView } from "./findings.js";
import { option } from "./options.js";
import { reasonsView, testView } from "./reasons.js";
import { settingsView } from "./settings.js";

const TABS = { tree: "Tree", reasons: "Reasons", ranking: "Ranking", answers: "Answers", settings: "Settings" };

export function findingsView(kernel) {
  const tree = treeView("The tree", showNode);
  const verdict = h("div.pw-verdict");
  const trust = h("span.pw-muted.pw-grow.pw-trust");
  const detail = h("div.pw-stack.pw-detail", { hidden: true, role: "region", "aria-label": "Details", tabindex: -1 });
  const paper = h("input", { type: "checkbox", onchange: refresh });
  const paperLabel = h(
    "label.pw-field.pw-muted",
    { title: "The DT-PBO paper's tree for the same answers, which may split on any feature" },
    paper, "Unrestricted",
  );
  const treePane = h("div.pw-stack.pw-pane", { role: "tabpanel", tabindex: -1 },
    tree.canvas, h("div.pw-row.pw-under", {}, trust, paperLabel), detail);
  const otherPane = h("div.pw-stack.pw-pane", { role: "tabpanel", tabindex: 0, hidden: true });
  const bar = tabs("Findings", TABS, (key) => {
    [treePane.hidden, otherPane.hidden] = [key !== "tree", key === "tree"];
    tree.tools.hidden = treePane.hidden;
    pages = 1;
    fill(otherPane);
    showTab();
  });
  const element = h("div.pw-stack.pw-found", { hidden: true }, verdict, h("div.pw-row.pw-tabline", {}, bar.element, tree.tools), kernel.place(), treePane, otherPane);
  const circle = button("Some answers go round in a circle", () => bar.open("answers"), { "data-quiet": true, hidden: true });
  circle.classList.add("pw-circle");

  let pages = 1;
  const more = () => (pages++, showTab());
  const views = {
    reasons: (reasons) => [reasonsView(reasons), testView(kernel)],
    ranking: (ranking) => [rankingView(ranking, kernel, more), compareView(kernel, ranking)],
    answers: (answers) => [circleView(kernel, answers.circle), answersView(kernel, answers, "Answers so far", more)],
    settings: (settings) => settingsView(kernel, settings, showTab),
  };

  /** Only the open tab is worked out. */
  async function showTab() {
    const key = bar.chosen;
    const paged = key === "ranking" || key === "answers";
    const content = views[key] && (await kernel.call(key, paged ? { pages } : {}));
    if (content && key === bar.chosen) refill(otherPane, views[key](content));
  }

  async function showNode(number, below) {
    const node = await kernel.call("node", { number, unrestricted: paper.checked });
    if (!node) return;
    const close = button("Close", closeDetail, { "data-quiet": true });
    fill(
      detail,
      h("div.pw-row", {}, h("span.pw-grow", {}, node.says), close),
      node.answers ? answersView(kernel, node.answers, "The answers behind this split") : rankingView(node.options, kernel),
    );
    detail.toggleAttribute("data-above", below);
    detail.hidden = false;
    detail.focus({ preventScroll: true });
  }

  function closeDetail() {
    const focused = Boolean(focusIn(detail));
    detail.hidden = true;
    tree.unpick(focused);
  }
  treePane.onkeydown = ({ key }) => key === "Escape" && closeDetail();

  let shown = "";
  function show(found) {
    if (shown === (shown = JSON.stringify(found))) return;
    element.hidden = false;
    closeDetail();
    verdict.toggleAttribute("data-settled", found.settled);
    fill(
      verdict,
      found.favourite
        ? h("p", {}, "★ Favourite: ", h("b", {}, option(kernel, found.favourite)), " ", h("span.pw-muted.pw-sure", {}, found.sure))
        : h("p", {}, h("b", {}, "No favourite yet")),
      h("p", {}, found.why),
    );
    fill(trust, found.trust);
    circle.hidden = !found.circle;
    tree.show(found.svg, found.rules);
  }

  async function refresh() {
    element.hidden = false;
    const found = await kernel.call("findings", { unrestricted: paper.checked }, "Fitting…");
    if (found) show(found);
    await showTab();
  }
  const showAhead = (found) => paper.checked || show(found); // only the usual tree is worked out ahead
  return { element, circle, showAhead, refresh };
}
