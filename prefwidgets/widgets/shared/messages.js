// What a widget has to tell, shown beside the control last used.

import { button } from "./controls.js";
import { focusIn, h } from "./dom.js";

export class Messages {
  #root;
  #shown = new Map(); // by key, so that a message that comes again replaces itself
  #lastUsed = null; // how far down the widget, in pixels

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    root.addEventListener("close", () => this.#removeAll((element) => element.closest("dialog")), true);
    for (const type of ["pointerdown", "keydown"]) {
      root.addEventListener(type, ({ target }) => (this.#lastUsed = this.#depth(target)), true);
    }
  }

  /**
   * Resolves when the message goes: to the position of the choice that was taken, if one was.
   * @param {"alert" | "notice" | "note"} kind
   * @param {string[]} choices
   */
  show(key, kind, text, choices = []) {
    this.remove(key);
    return new Promise((resolve) => {
      const buttons = choices.map((label, k) => button(label, () => this.remove(key, k)));
      const element = h(`div.pw-message.pw-${kind}`, { role: kind === "alert" ? "alert" : "status" }, h("span.pw-grow", text), buttons);
      this.#shown.set(key, { element, resolve });
      this.#nearestPlace().append(element);
      if (this.#lastUsed !== null && this.#inView()) element.scrollIntoView({ block: "nearest" });
    });
  }

  remove(key, choice) {
    const { element, resolve } = this.#shown.get(key) ?? {};
    if (element && focusIn(element)) element.closest("[tabindex]")?.focus({ preventScroll: true });
    element?.remove();
    resolve?.(choice);
    this.#shown.delete(key);
  }

  /** Remove all but the errors. */
  clearNotices() {
    this.#removeAll((element) => !element.matches(".pw-alert"));
  }

  /** Move any message whose place was redrawn or hidden. */
  rescue() {
    for (const { element } of this.#shown.values()) if (!element.offsetParent) this.#nearestPlace().append(element);
  }

  #removeAll(test) {
    for (const [key, { element }] of this.#shown) if (test(element)) this.remove(key);
  }

  #nearestPlace() {
    const scope = this.#root.querySelector("dialog[open]:has(.pw-messages)") ?? this.#root;
    const places = [.../** @type {NodeListOf<HTMLElement>} */ (scope.querySelectorAll(".pw-messages"))];
    const distance = (place) => Math.abs(this.#depth(place) - this.#lastUsed);
    return places.filter((place) => place.offsetParent).sort((a, b) => distance(a) - distance(b))[0] ?? places[0];
  }

  #depth(element) {
    const { top, height } = element.getBoundingClientRect();
    return top + height / 2 - this.#root.getBoundingClientRect().top;
  }

  /** Someone who has scrolled away to another cell is not pulled back. */
  #inView() {
    const { top, bottom } = this.#root.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  }
}
