// The box around a widget, with what it has to tell. A message shows beside the control last used.

import { button, message } from "./controls.js";
import { focusIn, h } from "./dom.js";

export class Frame {
  /** The widget puts its own markup here. */
  body = h("div.pw-stack");
  progress = h("div.pw-progress", { role: "status" });
  /** A click anywhere in it gives it the focus, so that keys stay with the widget. */
  root = h("div.pw", { tabindex: -1 }, this.progress, this.place(), this.body);
  #shown = new Map(); // by key, so that a message that comes again replaces itself
  #lastUsed = null; // how far down the widget, in pixels

  constructor() {
    this.root.addEventListener("close", () => this.withdrawAll("dialog *"), true);
    for (const type of ["pointerdown", "keydown"]) {
      this.root.addEventListener(type, ({ target }) => (this.#lastUsed = this.#depth(target)), true);
    }
  }

  /** An element for the widget to put where messages may appear. */
  place() {
    return h("div.pw-messages");
  }

  /**
   * Resolves when the message goes: to the position of the choice that was taken, if one was.
   * @param {"alert" | "notice" | "note"} kind
   */
  say(text, choices = ["Dismiss"], key = "notice", kind = "notice") {
    this.withdraw(key);
    return new Promise((resolve) => {
      const buttons = choices.map((label, k) => button(label, () => this.withdraw(key, k)));
      const element = message(kind, text, buttons);
      this.#shown.set(key, { element, resolve });
      this.#nearestPlace().append(element);
      // Someone who has scrolled away to another cell is not pulled back.
      const { top, bottom } = this.root.getBoundingClientRect();
      if (this.#lastUsed !== null && bottom > 0 && top < innerHeight) element.scrollIntoView({ block: "nearest" });
    });
  }

  note(text) {
    if (text) this.say(text, [], "note", "note");
  }

  /** Take away the message with this key, which no longer holds. */
  withdraw(key, choice) {
    if (!this.#shown.has(key)) return;
    const { element, resolve } = this.#shown.get(key);
    if (focusIn(element)) element.closest("[tabindex]")?.focus({ preventScroll: true });
    element.remove();
    resolve(choice);
    this.#shown.delete(key);
  }

  withdrawAll(selector) {
    for (const [key, { element }] of this.#shown) if (element.matches(selector)) this.withdraw(key);
  }

  /** Move any message whose place was redrawn or hidden. */
  rescueMessages() {
    for (const { element } of this.#shown.values()) if (!element.offsetParent) this.#nearestPlace().append(element);
  }

  #nearestPlace() {
    const scope = this.root.querySelector("dialog[open]:has(.pw-messages)") ?? this.root;
    const places = [.../** @type {NodeListOf<HTMLElement>} */ (scope.querySelectorAll(".pw-messages"))];
    const distance = (place) => Math.abs(this.#depth(place) - this.#lastUsed);
    return places.filter((place) => place.offsetParent).sort((a, b) => distance(a) - distance(b))[0] ?? places[0];
  }

  #depth(element) {
    const { top, height } = element.getBoundingClientRect();
    return top + height / 2 - this.root.getBoundingClientRect().top;
  }
}
