// How a table would be read, with a menu for each column's role, before anything is recorded.

import { button, CLOSES, formDialog, select, table } from "./controls.js";
import { fill, h, refill } from "./dom.js";

/** Act. If that brings a table to review, resolve to what accepting it gave, or to undefined. */
export async function actOnTable(kernel, name, args, doing = "Reading…") {
  const first = await kernel.act(name, args, doing);
  if (!first?.review) return first;
  const [holder, says] = [h("div.pw-reading"), h("p.pw-panel", { role: "status" })];
  let [review, accepted] = [first.review, undefined];

  async function change(column, role) {
    review = (await kernel.call("review", { column, role }, doing))?.review ?? review;
    show();
  }
  function show() {
    const menu = ({ name, roles, role }, k) => select(`Role of ${name}`, roles, role, (chosen) => change(k, chosen));
    const rows = review.columns.map((column, k) => [h("b", column.name), column.examples, menu(column, k)]);
    refill(holder, table("The reading", ["Column", "First values", "Holds"], rows));
    fill(says, h("b", review.says), h("br"), review.layout);
    says.classList.toggle("pw-refusal", !review.layout);
  }
  async function accept() {
    accepted = await kernel.call("accept", {}, doing);
    return accepted;
  }
  show();
  const sheet = formDialog(kernel, `Add ${review.title}?`, [holder, says], "Add", accept, button("Cancel", null, CLOSES));
  /** @type {HTMLElement} */ (sheet.querySelector("[type=submit]")).focus();
  await new Promise((resolve) => sheet.addEventListener("close", resolve));
  if (typeof accepted === "string") kernel.note(accepted);
  return accepted;
}
