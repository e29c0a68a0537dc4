// The controls that the widgets share.

import { h } from "./dom.js";

export const HEADING = { role: "heading", "aria-level": 2 };
export const REPEATS = { "data-repeats": true };
export const CLOSES = { "data-closes": true };

/** A double click counts once, unless the button `REPEATS`. One that `CLOSES` its dialog does that first. */
export function button(label, onclick, attributes = {}) {
  function once(event) {
    if (event.detail > 1 && !attributes["data-repeats"]) return event.preventDefault();
    if (attributes["data-closes"]) event.currentTarget.closest("dialog").close();
    onclick?.();
  }
  return h("button.pw-button", { type: "button", onclick: once, ...attributes }, label);
}

export const quiet = (label, onclick, attributes = {}) => button(label, onclick, { "data-quiet": true, ...attributes });
export const primary = (label, onclick, attributes = {}) => button(label, onclick, { "data-primary": true, ...attributes });

/** A button that opens the file chooser and hands over each chosen `File` as an argument. */
export function uploadButton(label, chooser, onfiles, attributes = {}) {
  const input = h("input", { type: "file", hidden: true, ...chooser });
  input.addEventListener("change", () => {
    if (input.files.length) onfiles(...input.files);
    input.value = ""; // so that the same file, corrected, can be chosen again
  });
  const opener = button(label, () => input.click(), attributes);
  return h("span", opener, input);
}

/** An `<input>` of this type, which screen readers call by `label`. */
export const input = (type, label, attributes = {}) => h("input", { type, "aria-label": label, ...attributes });

/** A list of `[value, text]` pairs to pick from. `onchange` gets the value, of whatever type. */
export function select(label, options, chosen, onchange) {
  const rows = options.map(([value, text]) => h("option", { selected: value === chosen }, text));
  return h("select", { "aria-label": label, onchange: ({ target }) => onchange?.(options[target.selectedIndex][0]) }, rows);
}

/** A control with its label beside it. */
export const field = (control) => h("label.pw-field", h("span", control.getAttribute("aria-label")), control);

export const menu = (label, options, chosen, onchange) => field(select(label, options, chosen, onchange));

/** Options for a menu that shows the values themselves. */
export const asOptions = (values) => values.map((value) => [value, String(value)]);

/** Some text, with controls at the end of its line. */
export const row = (text, ...controls) => h("div.pw-row", h("span.pw-grow", text), controls);

/** A `row` on a tinted ground, of the kind "alert", "notice" or "note". Screen readers announce it. */
export function message(kind, text, ...controls) {
  return h(`div.pw-message.pw-${kind}`, { role: kind === "alert" ? "alert" : "status" }, h("span.pw-grow", text), controls);
}

export const notice = (text, ...controls) => message("notice", text, controls);

/** A section that stays folded away until it is wanted. */
export const fold = (title, ...children) => h("details.pw-fold", h("summary", title), h("div.pw-stack", children));

/** A row of tabs for `{ key: title }`. The first is `chosen` until another is opened. */
export function tabs(label, titles, onopen) {
  const keys = Object.keys(titles);
  const buttons = keys.map((key) => button(titles[key], () => open(key), { role: "tab" }));
  function onkeydown({ key }) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) open(keys.at((keys.indexOf(bar.chosen) + step) % keys.length));
  }
  function mark(key) {
    bar.chosen = key;
    for (const [k, tab] of buttons.entries()) Object.assign(tab, { ariaSelected: keys[k] === key, tabIndex: keys[k] === key ? 0 : -1 });
  }
  function open(key) {
    mark(key);
    buttons[keys.indexOf(key)].focus({ preventScroll: true }); // what was used to get here may be about to go
    onopen();
  }
  const bar = { element: h("div.pw-tabs", { role: "tablist", "aria-label": label, onkeydown }, buttons), chosen: "", open };
  mark(keys[0]);
  return bar;
}

/** A form that calls `send` on Enter or its submit button, and stays on the page. */
export function form(selector, send, ...children) {
  function onsubmit(event) {
    event.preventDefault();
    send();
  }
  return h(selector, { onsubmit }, children);
}

/** Open a sheet over the page. It belongs to `root`, and is removed when it closes. */
export function dialog(root, title, ...children) {
  const heading = h("div.pw-row", h("div.pw-title.pw-grow", HEADING, title), quiet("Close", null, CLOSES));
  const element = h("dialog.pw-dialog", { "aria-label": title, onclose: () => element.remove() }, h("div.pw-stack", heading, children));
  root.append(element);
  element.showModal();
  return element;
}

/** A dialog that Enter or its button `label` sends. It stays open, with what was typed, if `save` is refused. */
export function formDialog(kernel, title, children, label, save, ...buttons) {
  async function onsubmit() {
    if ((await save()) !== undefined) sheet.close();
  }
  const foot = h("div.pw-row", primary(label, null, { type: "submit" }), buttons);
  const sheet = dialog(kernel.root, title, form("form.pw-stack", onsubmit, children, kernel.place(), foot));
  const first = /** @type {HTMLInputElement} */ (sheet.querySelector("form :is([type=text], [type=number], select, [type=submit])"));
  first.focus();
  first.select?.();
  return sheet;
}

/** A table that scrolls inside the widget. Cells are text or elements. The last `pinned` columns stay in view. */
export function table(label, header, rows, pinned = 0) {
  const head = h("thead", tableRow(header, header, pinned, "th"));
  const body = rows.map((cells) => tableRow(header, cells, pinned));
  const region = { tabindex: 0, role: "region", "aria-label": label };
  return h(pinned ? "div.pw-scroll.pw-sheet" : "div.pw-scroll", region, h("table.pw-table", head, h("tbody", body)));
}

/** @param {"td" | "th"} tag */
export function tableRow(header, cells, pinned, tag = "td") {
  const dressed = cells.map((content, column) => {
    const fromRight = header.length - 1 - column;
    const pin = fromRight < pinned && pinned <= 7 && { "data-pinned": true, style: `--place:${fromRight}` };
    return h(tag, { "data-label": pinned > 0 && header[column], ...pin }, content);
  });
  return h("tr", dressed);
}
