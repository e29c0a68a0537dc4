// What a widget has to tell: shown beside the control last used, and kept until it is dealt with.

import { button, focusIn, h } from "./dom.js";

export class Messages {
  #root;
  #shown = new Map(); // by key, so that a message that comes again replaces itself
  #lastUsed = null; // how far down the widget, in pixels

  constructor(root) {
    this.#root = root;
    root.addEventListener("close", () => this.rescue(), true); // of a dialog that held some
    for (const type of ["pointerdown", "keydown"]) {
      root.addEventListener(type, ({ target }) => (this.#lastUsed = this.#depth(target)), true);
    }
  }

  /** An element in which messages may appear. */
  place() {
    return h("div.pw-messages");
  }

  /** `kind` is "alert", "notice" or "note". `choices` are `[label, onclick]`, and each closes it. */
  show(key, kind, text, choices = []) {
    const closing = (onclick) => () => (this.remove(key), onclick?.());
    const element = h(
      `div.pw-message.pw-${kind}`,
      { role: kind === "alert" ? "alert" : "status" },
      h("span.pw-grow", {}, text),
      choices.map(([label, onclick]) => button(label, closing(onclick))),
    );
    this.remove(key);
    this.#shown.set(key, element);
    this.#nearestPlace().append(element);
    if (this.#lastUsed !== null && this.#inView()) element.scrollIntoView({ block: "nearest" });
  }

  remove(key) {
    const element = this.#shown.get(key);
    if (element && focusIn(element)) element.closest("[tabindex]")?.focus();
    element?.remove();
    this.#shown.delete(key);
  }

  /** Move any message whose place was redrawn or hidden. */
  rescue() {
    for (const element of this.#shown.values()) if (!element.offsetParent) this.#nearestPlace().append(element);
  }

  #nearestPlace() {
    const scope = this.#root.querySelector("dialog[open]:has(.pw-messages)") ?? this.#root;
    const places = [...scope.querySelectorAll(".pw-messages")].filter((place) => place.closest(".pw") === this.#root);
    const distance = (place) => Math.abs(this.#depth(place) - this.#lastUsed);
    const visible = places.filter((place) => place.offsetParent);
    return visible.sort((a, b) => distance(a) - distance(b))[0] ?? places[0];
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
