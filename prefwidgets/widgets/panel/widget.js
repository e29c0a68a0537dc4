// The panel widget: many journals in, one tree out.

import { rankingView } from "../choice/findings.js";
import { button, fill, h, menu, table } from "../shared/dom.js";
import { Kernel } from "../shared/kernel.js";
import { treeView } from "../shared/treeview.js";

export function render({ model, el }) {
  const kernel = new Kernel(model, el);
  const tree = treeView();
  const summary = h("div.pw-title.pw-grow", {}, "Upload each person's journal");
  const [whose, key] = [h("span.pw-grow"), h("div.pw-row.pw-muted.pw-key")];
  const ranking = h("div.pw-scroll", { tabindex: 0 });
  const [divisive, raters] = [h("div.pw-stack"), h("div.pw-stack")];
  const save = button("Download merged journal", () => kernel.download("download"), { hidden: true });
  const chooser = h("input", { type: "file", accept: ".jsonl", multiple: true, hidden: true });
  const findings = h(
    "div.pw-findings",
    { hidden: true },
    h("div.pw-stack", {}, h("div.pw-row", {}, whose, tree.tools), tree.canvas, key),
    h("div.pw-stack", {}, h("b", {}, "Ranking"), ranking),
    divisive,
    raters,
  );
  const upload = button("Upload journals", () => chooser.click(), { "data-primary": true });
  kernel.body.append(h("div.pw-row", {}, summary, save, upload, chooser), findings);

  async function draw(rater = null) {
    const state = await kernel.call("state", { rater }, "Fitting…");
    if (!state) return fill(summary, "Upload each person's journal");
    findings.hidden = save.hidden = false;
    fill(summary, state.summary);
    const people = [[null, "Everyone"], ...state.names.map((name, k) => [k, name])];
    if (rater === null) fill(whose, menu("The tree for", people, rater, draw));
    tree.show(state.svg, state.rules.join(" "));
    fill(ranking, rankingView(state.ranking, kernel));
    const pairs = state.divisive.map(([a, b, forA, forB]) => [a, `${forA} : ${forB}`, b]);
    fill(divisive, h("b", {}, "The pairs that divide people"), pairs.length
      ? table("Divisive pairs", ["This", "Votes", "That"], pairs)
      : h("p.pw-muted", {}, "No two people have answered the same pair differently."));
    fill(raters, h("b", {}, "Agreement with the others"), table("Agreement", ["Rater", "Rank correlation"], state.raters));
  }

  chooser.onchange = async () => {
    for (const [k, file] of [...chooser.files].entries()) {
      fill(summary, `Read ${k} of ${chooser.files.length}`);
      await kernel.act("add", { file }, `Reading ${file.name}…`);
    }
    chooser.value = "";
    await draw();
  };
  draw();
}
