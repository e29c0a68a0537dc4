// What comes back when results are told or corrected: a question, the changes, and doubted values.

import { button, h, table } from "../shared/dom.js";

/** Act, and then say what changed. Where the kernel has a doubt, ask, and act again. */
export async function tell(kernel, name, args, ontaken) {
  const told = await kernel.act(name, args);
  if (!told) return;
  ontaken?.();
  if (told.question) {
    const answer = ([label, given]) => [label, () => tell(kernel, name, { ...args, answers: { ...args.answers, ...given } })];
    kernel.say(`${told.question} Nothing is changed yet.`, [...told.options.map(answer), ["Cancel"]]);
  } else if (told.changes.length || told.kept.length || told.remarks.length) {
    const changes = told.changes.length > 0 && table("Changes", ["changed", "column", "old", "new"], told.changes);
    const kept = told.kept.length > 0 && table("Not taken", ["not taken", "column", "the study's", "the sheet's"], told.kept);
    kernel.say(h("div.pw-range-told", {}, [told.says, ...told.remarks].join(" "), changes, kept));
  } else kernel.note(told.says);
}

/** Each odd value, in a box of its own, until it is corrected, removed or vouched for. */
export function doubtList(kernel, doubts) {
  return doubts.map(({ id, name, output, value, says }) => {
    const box = h("input", { type: "text", inputmode: "decimal", value, "aria-label": `Corrected ${output} of ${name}` });
    const onsubmit = (event) => {
      event.preventDefault();
      if (box.value === value) box.select();
      else tell(kernel, "correct", { result: id, cells: { [output]: box.value.trim() || null } });
    };
    return h(
      "form.pw-message.pw-notice.pw-doubt",
      { onsubmit },
      h("span.pw-grow", { role: "status" }, says),
      box,
      h("button.pw-button", {}, "Correct"),
      button("It is right", () => kernel.act("confirm", { result: id, output })),
    );
  });
}

/** A table whose last `pinned` columns stay in view. On a phone, each row is a card. */
export function sheet(label, header, pinned) {
  const dress = (tag) => (content, column) => {
    const fromRight = header.length - 1 - column;
    const pin = fromRight < pinned && pinned <= 7 && { "data-pinned": true, style: `--place:${fromRight}` };
    return h(tag, { "data-label": header[column], ...pin }, content);
  };
  const body = h("tbody");
  const head = h("thead", {}, h("tr", {}, header.map(dress("th"))));
  const element = h("div.pw-scroll.pw-sheet", { tabindex: 0, role: "region", "aria-label": label }, h("table.pw-table", {}, head, body));
  return { element, body, row: (cells) => h("tr", {}, cells.map(dress("td"))) };
}
