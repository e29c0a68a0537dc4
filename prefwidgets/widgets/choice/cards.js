// The question: two cards and the buttons under them.

import { button, fill, h } from "../shared/dom.js";

const KEYS = { ArrowLeft: "left", ArrowRight: "right", ArrowDown: "tie", "=": "tie", s: "skip", u: "undo" };

/** `redraw` fetches the next state. A study's `render` function draws in the two `frames`. */
export function askingView(kernel, redraw) {
  let pair = null; // the one on screen, until it is answered
  const title = h("div.pw-title.pw-grow", { role: "heading", "aria-level": 2 });
  const count = h("span.pw-muted.pw-count");
  const spoken = h("div.pw-unseen", { role: "status" });
  const shared = h("p.pw-muted.pw-shared");
  const reason = h("p.pw-muted.pw-grow.pw-reason");
  const done = h("p.pw-panel", { hidden: true }, "Every pair has been asked. Thank you.");
  const frames = [h("div.pw-frame"), h("div.pw-frame")];
  const faces = [h("div.pw-face"), h("div.pw-face")];

  async function act(choice) {
    if (choice === "undo") return undo.disabled || kernel.act("undo");
    if (!pair) return;
    kernel.act("answer", { pair: pair.id, choice });
    pair = null;
    redraw(); // at once, so that the kernel need not wait for us in between
  }
  // The second click of a double click would land on a pair that the person has not read.
  const onclick = (choice) => (event) => event.detail > 1 || act(choice);
  const keyed = (label, key, choice) =>
    button([label, " ", h("kbd", { "aria-hidden": "true" }, key)], onclick(choice), { "aria-keyshortcuts": key });

  const cards = ["left", "right"].map((side, k) =>
    h(
      "button.pw-card",
      { type: "button", onclick: onclick(side), "data-side": side, "aria-keyshortcuts": ["ArrowLeft", "ArrowRight"][k] },
      frames[k],
      faces[k],
      h("span.pw-pick", { "aria-hidden": "true" }, k ? ["Choose ", h("kbd", {}, "→")] : [h("kbd", {}, "←"), " Choose"]),
    ),
  );
  const deck = h("div.pw-cards", { hidden: true }, cards);
  const others = [keyed("About the same", "=", "tie"), keyed("Skip", "S", "skip")];
  const undo = keyed("Undo", "U", "undo");
  const element = h(
    "div.pw-stack.pw-asking",
    { role: "group", "aria-label": "The question", tabindex: -1 },
    h("div.pw-row", {}, title, count),
    deck, done, shared, spoken,
    h("div.pw-row", {}, others, undo, reason),
  );
  element.onkeydown = (event) => {
    const choice = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    if (event.repeat && event.key !== "Tab") return event.preventDefault(); // a held key, Enter too
    if (!choice || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    act(choice);
  };

  function show(state) {
    pair = state.pair;
    const focused = element.contains(document.activeElement) && document.activeElement;
    fill(title, state.question);
    fill(count, `${state.count} ${state.count === 1 ? "answer" : "answers"}`);
    undo.disabled = !state.canUndo;
    deck.hidden = !pair;
    done.hidden = !!pair;
    for (const other of others) other.disabled = !pair;
    if (focused && (focused.disabled || !pair)) element.focus(); // so that the keys go on working
    fill(reason, !state.cardsOnly && pair?.reason);
    shared.hidden = !pair?.shared.length;
    if (!pair) return;
    fill(shared, "The same in both: ", pair.shared.map(([name, text]) => `${name}: ${text}`).join(" · "));
    pair.cards.forEach((card, k) => {
      fill(faces[k], face(card));
      cards[k].setAttribute("aria-label", `Choose ${describe(card)}`);
    });
    fill(spoken, `Question ${state.count + 1}. Left: ${describe(pair.cards[0])}. Right: ${describe(pair.cards[1])}.`);
  }
  return { element, frames, show };
}

function face({ title, picture, note, texts, rows }) {
  const bar = (fraction) => h("span.pw-bar", {}, h("span", { style: `width: ${100 * fraction}%` }));
  return [
    picture && h("img", { src: picture, alt: "", referrerpolicy: "no-referrer" }),
    h("span.pw-title", {}, title),
    note && h("span.pw-muted", {}, note),
    texts.map((text) => h("span.pw-prose", {}, text)),
    h(
      "span.pw-facts",
      {},
      rows.map(([name, text, fraction]) => [
        h("span.pw-muted", {}, name),
        h("span.pw-fact", { "data-value": text }, h("b", {}, text), fraction !== null && bar(fraction)),
      ]),
    ),
  ];
}

function describe({ title, texts, rows }) {
  return [title, ...texts, ...rows.map(([name, text]) => `${name} ${text}`)].join(", ");
}
