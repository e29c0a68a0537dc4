// The panel widget: many journals in; the segments, and the tree and reasons of each, out.

import { rankingView, reasonsView } from "../choice/findings.js";
import { asOptions, button, HEADING, menu, notice, quiet, tabs, uploadButton } from "../shared/controls.js";
import { fill, h, isNew, refill } from "../shared/dom.js";
import { exportDialog, fullScreenButton, preview } from "../shared/journal.js";
import { Kernel, latestOnly } from "../shared/kernel.js";
import { actOnTable } from "../shared/review.js";
import { treeView } from "../shared/treeview.js";
import { sharesView } from "./shares.js";
import { journalsView, peopleView, segmentsView } from "./views.js";
import "./widget.css";

const TABS = { overview: "Overview", tree: "Tree", reasons: "Reasons", ranking: "Ranking", shares: "Shares", people: "People", journals: "Journals" };
const [WORKING_MS, FOLLOWING_MS] = [100, 300]; // between two looks

export function render({ model, el }) {
  const kernel = new Kernel(model, el);
  const tree = treeView();
  const summary = h("div.pw-title.pw-grow", HEADING);
  const upload = uploadButton("Upload journals", { multiple: true }, addFiles, { "data-primary": true });
  const outputs = h("span.pw-row", [
    quiet("Export…", () => exportDialog(kernel)),
    quiet("Download merged journal", () => preview(kernel, "The merged journal", "download_journal", { shareable: true })),
  ]);
  const odd = h("div.pw-stack.pw-odd", { role: "status" });
  const stop = quiet("Stop the survey", () => change("stop"));
  const invitation = h("div.pw-stack.pw-invitation");
  const picker = h("span");
  const rest = h("div.pw-stack.pw-scroll", { tabindex: 0 });
  const pane = h("div.pw-crowd-pane", { role: "tabpanel" }, tree.canvas, rest);
  const bar = tabs("Findings", TABS, () => {
    fill(rest);
    showTab();
  });
  const found = h("div.pw-stack.pw-crowd", h("div.pw-row", bar.element, picker, tree.tools), pane);
  const head = h("div.pw-row", summary, outputs, fullScreenButton(kernel), upload);
  fill(kernel.body, head, odd, h("div.pw-class", invitation, found));
  kernel.body.hidden = true;

  let state = null;
  let k = null; // how many segments were asked for
  let whose = {}; // everyone, or { segment }, or { rater }

  function recount(chosen) {
    [k, whose] = [chosen, {}];
    look();
  }
  function choose(each) {
    whose = each;
    showTab();
  }
  function open(segment, tab) {
    whose = { segment };
    bar.open(tab);
  }
  const removeButton = (name) => button("Remove", () => change("remove", { name }), { "aria-label": `Remove ${name}` });
  const views = {
    overview: () => (state.segments ? segmentsView(state.segments, open) : "Finding segments…"),
    reasons: reasonsView,
    ranking: (ranking) => rankingView(kernel, ranking),
    shares: sharesView(kernel),
    people: peopleView,
    journals: () => journalsView(state.journals, removeButton),
  };

  /** It is rebuilt only if it has to be, since new answers keep coming while it is open. */
  function showMenu(key, personal) {
    const segments = (state.segments?.each ?? []).map(({ name }) => [{ segment: name }, `Segment ${name}`]);
    const people = [[{}, "Everyone"], ...segments, ...state.raters.map((rater) => [{ rater }, rater])];
    [whose] = people.find(([each]) => JSON.stringify(each) === JSON.stringify(whose)) ?? people[0];
    const counts = asOptions([2, 3, 4, 5, 6].filter((count) => count <= state.raters.length));
    if (!isNew(picker, [key, personal ? [people, whose] : counts])) return;
    const counting = key === "overview" && counts.length > 0 && menu("Segments", [[null, "as found"], ...counts], k, recount);
    refill(picker, personal ? menu("For", people, whose, choose) : counting);
  }

  /** Only the open tab is worked out. */
  const showTab = latestOnly(async () => {
    const key = bar.chosen;
    const personal = ["tree", "reasons", "ranking"].includes(key);
    showMenu(key, personal);
    const drawn = key === "overview" || key === "tree";
    const content = key === "journals" || (await kernel.call({ overview: "tree", shares: "market" }[key] ?? key, personal ? whose : {}, "Fitting…"));
    if (!content || key !== bar.chosen) return;
    [tree.canvas.hidden, tree.tools.hidden, rest.hidden] = [!drawn, key !== "tree", key === "tree"];
    if (drawn) tree.show(content.svg, content.rules);
    const view = views[key]?.(content);
    if (view !== rest.firstChild) refill(rest, view);
  });

  function draw(news) {
    state = news;
    const { address, code } = state;
    kernel.body.hidden = false;
    [upload.hidden, invitation.hidden] = [!state.uploads, !address];
    found.hidden = outputs.hidden = !state.summary;
    const waiting = state.uploads ? "Upload each person's journal, or a table of answers" : "No answers yet";
    fill(summary, state.summary ?? (state.working ? "Merging…" : waiting));
    const leftOut = ({ name, odd }) => odd && notice(`${name} ${odd}, and is left out.`, removeButton(name));
    refill(odd, state.journals.map(leftOut));
    if (isNew(invitation, address) && address) {
      const link = h("a", { href: address, target: "_blank" }, address.replace("http://", ""));
      const picture = code ? h("img", { src: code, alt: "A QR code of the address" }) : h("p.pw-muted", "Only this computer can open it.");
      fill(invitation, picture, link, stop);
    }
    if (state.summary) showTab();
  }

  // The kernel merges and fits on a thread, and a folder changes behind its back, so the view asks.
  let timer;
  const look = latestOnly(async () => {
    clearTimeout(timer);
    const unseen = state && !state.working && (document.hidden || !kernel.root.offsetWidth);
    const news = unseen ? null : await kernel.call("state", { k, known: state?.version }, state ? null : "Merging…");
    if (news?.version) draw(news);
    if ((state?.working || state?.follows) && !kernel.signal.aborted) timer = setTimeout(look, state.working ? WORKING_MS : FOLLOWING_MS);
  });

  async function change(name, args) {
    await kernel.act(name, args);
    await look();
  }

  async function addFiles(...files) {
    const refused = [];
    for (const file of files) if ((await actOnTable(kernel, "add", { file }, `Reading ${file.name}…`)) === false) refused.push(file.name);
    if (refused.length) kernel.say(`Left out, as not a sound journal of choices: ${refused.join(", ")}.`);
    await look();
  }

  look();
  return kernel.close;
}
