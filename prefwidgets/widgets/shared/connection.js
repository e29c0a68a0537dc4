// A view's connection to the kernel (`Served` in base.py is the other end). Requests are numbered, and the
// kernel serves each once and in order, so whatever a dropped connection lost can be sent again.

import { onRestart, replaceLostKernel } from "./host.js";
import { randomHex } from "./storage.js";

const PING_MS = 2000;
const LINGER_MS = 10_000; // a cell that is moved, or cut and pasted, comes back as a new view

/**
 * Connect until `signal` aborts. `onmessage` gets all that the kernel sends. `onhealth` gets each change
 * of health: to "stalled" while requests wait and nothing is heard, "ended" once the kernel is gone, or "ok".
 * @param {import("@anywidget/types").AnyModel} model
 */
export function connect(model, signal, onmessage, onhealth) {
  const view = randomHex();
  const waiting = new Map(); // the requests that have no reply yet, by number
  let [requests, pings, silentBeats] = [0, 0, 0];
  let health = "ok";

  function become(now) {
    if (now !== health) onhealth(now);
    health = now;
  }

  function send(message, buffers = []) {
    try {
      model.send({ view, ...message }, undefined, buffers);
    } catch {
      become("ended"); // Jupyter throws once the kernel that had this widget is gone
    }
  }

  /** The kernel answers a ping after all that came before it, so its answer shows what was lost. */
  const ping = () => send({ ping: pings++ });

  function submit(request) {
    request.nextPing = pings;
    const [oldest] = waiting.keys();
    send({ ...request.message, oldest }, request.buffers);
  }

  /** Resolves to `[reply, buffers]`, however long that takes. */
  function request(name, args, buffers) {
    const number = requests++;
    return new Promise((resolve) => {
      waiting.set(number, { message: { number, name, arguments: args }, buffers, resolve });
      submit(waiting.get(number));
    });
  }

  function receive(message, buffers) {
    silentBeats = 0;
    if (message.view === view) {
      waiting.get(message.number)?.resolve([message, buffers]);
      waiting.delete(message.number);
      for (const each of waiting.values()) if (each.nextPing <= message.ping) submit(each);
    }
    become("ok");
    onmessage(message);
  }

  const beating = setInterval(() => {
    if (health !== "ok") replaceLostKernel(health === "ended");
    silentBeats = waiting.size ? silentBeats + 1 : 0;
    if (silentBeats > 1) ping();
    if (silentBeats > 2 && health === "ok") become("stalled");
  }, PING_MS);

  model.on("msg:custom", receive);
  onRestart(model, () => {
    become("ended");
    ping(); // should the kernel be there after all, this will show it
  });
  addEventListener("online", () => replaceLostKernel(health === "ended"), { signal });
  signal.addEventListener("abort", () => {
    clearInterval(beating);
    model.off("msg:custom", receive);
    setTimeout(send, LINGER_MS, { left: true });
  });
  return { request, ping };
}
