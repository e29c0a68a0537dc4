// The question: two cards and the buttons under them.

import { button, fill, focusIn, h } from "../shared/dom.js";
import { picture } from "./options.js";
import "./cards.css";

const KEYS = { ArrowLeft: "left", ArrowRight: "right", ArrowDown: "tie", "=": "tie", s: "skip", u: "undo", r: "redo" };

/** `answer(pair, choice)` is called once for each pair that is shown. `history` has undo and redo, and `aside` goes under the buttons. */
export function askingView(kernel, answer, history, aside) {
  let pair = null; // the one on screen, until it is answered
  let drawn = "";
  const title = h("div.pw-title", { role: "heading", "aria-level": 2 });
  const count = h("span.pw-muted.pw-count");
  const spoken = h("div.pw-unseen", { role: "status" });
  const shared = h("p.pw-muted.pw-shared");
  const reason = h("p.pw-muted.pw-reason");
  const done = h("p.pw-panel", { hidden: true });

  function act(choice) {
    if (choice in history) return history[choice]();
    const answered = pair;
    pair = null;
    deck.ariaBusy = true;
    if (answered) answer(answered, choice);
  }
  const keyed = (label, key, choice) =>
    button([label, " ", h("kbd", { "aria-hidden": "true" }, key)], () => act(choice), { "aria-keyshortcuts": key });

  const cards = ["left", "right"].map((side, k) =>
    h("button.pw-card", {
      type: "button",
      // The second click of a double click would land on a pair that the person has not read.
      onclick: (event) => event.detail > 1 || act(side),
      "data-side": side,
      "aria-keyshortcuts": ["ArrowLeft", "ArrowRight"][k],
    }),
  );
  const deck = h("div.pw-cards", { hidden: true }, cards);
  const others = [keyed("About the same", "=", "tie"), keyed("Skip", "S", "skip")];
  const element = h(
    "div.pw-stack.pw-asking",
    { role: "group", "aria-label": "The question", tabindex: -1, hidden: true },
    title,
    deck, done, spoken,
    h("div.pw-row", {}, others, count),
    kernel.place(),
    h("div.pw-asides", { tabindex: 0 }, aside, shared, reason),
  );
  element.onkeydown = (event) => {
    const choice = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    if (event.repeat && event.key !== "Tab") return event.preventDefault(); // a held key, Enter too
    if (!choice || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act(choice);
  };

  /** Show a pair or, where `next.done` says why, that none is left. */
  function showPair(next) {
    pair = next.done ? null : next;
    deck.ariaBusy = false;
    if (drawn === (drawn = JSON.stringify(next))) return;
    if (!pair && focusIn(element)) element.focus(); // so that U goes on working
    [deck.hidden, done.hidden] = [!pair, !!pair];
    for (const other of others) other.disabled = !pair;
    fill(done, next.done);
    fill(reason, pair?.reason);
    fill(shared, pair?.shared.length > 0 && ["The same in both: ", pair.shared.map((fact) => fact.join(" ")).join(" · ")]);
    if (!pair) return;
    // Once full, always full, so that the layout does not swing to and fro.
    if (pair.cards.some((card) => card.rows.length > 10 || card.texts.length)) deck.dataset.full = true;
    deck.toggleAttribute("data-roomy", pair.cards.every((card) => card.rows.length <= 4 && !card.picture));
    pair.cards.forEach((card, k) => {
      const pick = k ? ["Choose ", h("kbd", {}, "→")] : [h("kbd", {}, "←"), " Choose"];
      fill(cards[k], face(kernel, card), h("span.pw-pick", { "aria-hidden": "true" }, pick));
      cards[k].setAttribute("aria-label", `Choose ${describe(card)}`);
    });
    fill(spoken, `Left: ${describe(pair.cards[0])}. Right: ${describe(pair.cards[1])}.`);
  }

  function show(state) {
    element.hidden = false;
    fill(title, state.question);
    fill(count, state.count);
    showPair(state.pair);
  }
  return { element, show, showPair };
}

/** Three rows, which line up between the cards: the heading, any texts, and the facts. */
function face(kernel, { title, picture: drawn, note, texts, rows }) {
  const fact = ([name, text, fraction]) =>
    h(
      "span.pw-fact",
      { "data-value": text },
      h("span.pw-muted", {}, name),
      h("b", {}, text),
      fraction !== null && h("span.pw-bar", { style: `--filled: ${100 * fraction}%` }),
    );
  return [
    h("span.pw-face", {}, drawn && picture(kernel, drawn), h("span.pw-title", {}, title), note && h("span.pw-muted", {}, note)),
    h("span.pw-prose", {}, texts.join("\n\n")),
    h("span.pw-facts", {}, rows.map(fact)),
  ];
}

function describe({ title, texts, rows }) {
  return [title, ...texts, ...rows.map(([name, text]) => `${name} ${text}`)].join(", ");
}
