// The question: two cards and the buttons under them.

import { button, HEADING } from "../shared/controls.js";
import { fill, focusIn, h, isNew } from "../shared/dom.js";
import { picture } from "./options.js";
import "./cards.css";

const KEYS = { ArrowLeft: "left", ArrowRight: "right", ArrowDown: "tie", "=": "tie", s: "skip", u: "undo", r: "redo" };
const TYPED_IN = "dialog, select, input:not([type=checkbox])";
const [MOST_ROWS, MOST_LETTERS] = [13, 120]; // that a card beside the tree has room for

/** `answer(pair, choice)` is called once for each pair that is shown. `steps` has the buttons for undo and redo. */
export function askingView(kernel, answer, steps, below) {
  let pair = null; // the one on screen, until it is answered
  let mostRows = 0;
  const title = h("div.pw-title.pw-grow", HEADING);
  const count = h("span.pw-muted.pw-count");
  const spoken = h("div.pw-unseen", { role: "status" });
  const shared = h("p.pw-muted.pw-shared");
  const reason = h("p.pw-muted.pw-reason");
  const done = h("p.pw-panel", { hidden: true });

  function act(choice) {
    if (choice in steps) return steps[choice].click();
    const answered = pair;
    pair = null;
    deck.ariaBusy = "true";
    if (answered) answer(answered, choice);
  }
  const keyed = (label, key, choice) => button([label, " ", h("kbd", { "aria-hidden": true }, key)], () => act(choice), { "aria-keyshortcuts": key });
  // As with any button, the second click of a double click is ignored: it would land on a pair that is unread.
  const card = (side, key) => button("", () => act(side), { class: "pw-bordered pw-card", "data-side": side, "aria-keyshortcuts": key });
  const cards = [card("left", "ArrowLeft"), card("right", "ArrowRight")];
  const deck = h("div.pw-cards", { hidden: true }, cards);
  const others = [keyed("About the same", "=", "tie"), keyed("Skip", "S", "skip")];
  const parts = [
    h("div.pw-row.pw-heading", title, count),
    deck,
    done,
    spoken,
    h("div.pw-row", others),
    kernel.place(),
    h("div.pw-asides", shared, reason),
    below,
  ];
  const element = h("div.pw-stack.pw-asking", { role: "group", "aria-label": "The question", hidden: true }, parts);

  // The keys answer wherever in the widget the person last clicked. Someone who has moved on by
  // keyboard to the tabs or the tree needs the arrows there, and a list needs ↓ to scroll.
  let clicked = false;
  kernel.root.addEventListener("pointerdown", () => (clicked = true));
  function onkeydown(event) {
    const { key, target } = event;
    const choice = KEYS[key] ?? KEYS[key?.toLowerCase()];
    if (key === "Tab") clicked = false;
    else if (event.repeat && element.contains(target)) return event.preventDefault(); // a held key, Enter too
    if (!choice || event.ctrlKey || event.metaKey || event.altKey || target.closest(TYPED_IN)) return;
    if (key.startsWith("Arrow") && target.closest(".pw-found") && (!clicked || key === "ArrowDown")) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) act(choice);
  }
  kernel.root.addEventListener("keydown", onkeydown, true);

  /** Show a pair or, where `next.done` says why, that none is left. */
  function showPair(next) {
    pair = next.done ? null : next;
    deck.ariaBusy = "false";
    if (!isNew(deck, next)) return;
    if (!pair && focusIn(element)) kernel.root.focus({ preventScroll: true }); // so that U goes on working
    [deck.hidden, done.hidden] = [!pair, !!pair];
    for (const other of others) other.disabled = !pair;
    fill(done, next.done);
    fill(reason, pair?.reason);
    fill(shared, pair?.shared.length > 0 && ["The same in both: ", pair.shared.map((fact) => fact.join(" ")).join(" · ")]);
    if (!pair) return;
    // Once full, always full, so that the layout does not swing to and fro.
    if (pair.cards.some(({ rows, texts }) => rows.length > MOST_ROWS || texts.join().length > MOST_LETTERS)) deck.dataset.full = "";
    mostRows = Math.max(mostRows, pair.cards[0].rows.length); // for the same reason, the cards only grow
    deck.style.setProperty("--rows", String(mostRows));
    const roomy = pair.cards.every((each) => each.rows.length + each.texts.length <= 4 && !each.picture);
    deck.toggleAttribute("data-roomy", roomy);
    for (const [k, each] of pair.cards.entries()) {
      const pick = k ? ["Choose ", h("kbd", "→")] : [h("kbd", "←"), " Choose"];
      fill(cards[k], face(kernel, each, pair.cards[1 - k]), h("span.pw-pick", { "aria-hidden": true }, pick));
      cards[k].ariaLabel = `Choose ${describe(each)}`;
    }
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
function face(kernel, { title, picture: drawn, note, texts, rows }, other) {
  const bar = (fraction, k) => (fraction ?? other.rows[k][2]) !== null && h("span.pw-bar", { style: `--filled: ${100 * fraction}%` });
  const fact = ([name, text, fraction], k) => h("span.pw-fact", { "data-value": text }, h("span.pw-muted", name), h("b", text), bar(fraction, k));
  return [
    h("span.pw-face", drawn && picture(kernel, drawn), h("span.pw-title", title), note && h("span.pw-muted", note)),
    h("span.pw-prose", texts.join("\n\n")),
    h("span.pw-facts", rows.map(fact)),
  ];
}

function describe({ title, texts, rows }) {
  return [title, ...texts, ...rows.map(([name, text]) => `${name} ${text}`)].join(", ");
}
