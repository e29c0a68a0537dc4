// The survey on a page of its own. A stand-in for anywidget's model posts its messages to server.py.

import { latestOnly } from "../shared/kernel.js";
import { visitorToken } from "../shared/storage.js";
import { render } from "./widget.js";

const TIMEOUT_MS = 10_000;
const outbox = [];
const listeners = {};

/** One request at a time keeps the messages in order. What is lost, the connection sends again. */
const post = latestOnly(async () => {
  if (!outbox.length) return;
  const body = JSON.stringify({ token: visitorToken(), messages: outbox.splice(0) });
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body, signal: AbortSignal.timeout(TIMEOUT_MS) };
  try {
    for (const reply of await (await fetch("/", request)).json()) listeners["msg:custom"](reply, []);
  } catch {}
});

const model = {
  on: (event, listener) => (listeners[event] = listener),
  send(message) {
    outbox.push(message);
    queueMicrotask(post);
  },
};
render({ model, el: document.querySelector("main") });
document.querySelector("div").focus();
