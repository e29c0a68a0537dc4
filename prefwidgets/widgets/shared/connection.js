// A view's connection to the kernel (`Served` in base.py is the other end). Requests are numbered, and the
// kernel serves each once and in order, so whatever a dropped connection lost can be sent again.

import { onRestart, replaceLostKernel } from "./host.js";

const PING_MS = 2000;
const LINGER_MS = 10_000; // a cell that is moved, or cut and pasted, comes back as a new view

export class Connection {
  /** "ok"; "stalled" while requests wait and nothing is heard; or "ended", once the kernel is gone. */
  health = "ok";
  #model;
  #view = Math.random().toString(36).slice(2);
  #next = 0;
  #waiting = new Map(); // by number: { send, resolve, sentAt }
  #pings = 0;
  #silentBeats = 0;
  #beating;

  /**
   * `onmessage` gets all that the kernel sends, and `onhealth` is called when `health` changes.
   * @param {import("@anywidget/types").AnyModel} model
   */
  constructor(model, onmessage, onhealth) {
    this.#model = model;
    this.onhealth = onhealth;
    this.receive = (message, buffers) => {
      this.#hear(message, buffers);
      onmessage(message);
    };
    model.on("msg:custom", this.receive);
    onRestart(model, () => {
      this.#become("ended");
      this.ping(); // should the kernel be there after all, this will show it
    });
    addEventListener("online", this.#recover);
    this.#beating = setInterval(() => this.#beat(), PING_MS);
  }

  /** Resolves to `[reply, buffers]`, however long that takes. */
  request(name, args, buffers) {
    const number = this.#next++;
    return new Promise((resolve) => {
      const send = () => {
        request.sentAt = this.#pings;
        const [oldest] = this.#waiting.keys();
        this.#send({ number, oldest, name, arguments: args }, buffers);
      };
      const request = { send, resolve, sentAt: 0 };
      this.#waiting.set(number, request);
      send();
    });
  }

  /** The kernel answers a ping after all that came before it, so its answer shows what was lost. */
  ping() {
    this.#send({ ping: this.#pings++ });
  }

  close() {
    clearInterval(this.#beating);
    removeEventListener("online", this.#recover);
    this.#model.off("msg:custom", this.receive);
    setTimeout(() => this.#send({ left: true }), LINGER_MS);
  }

  #recover = () => replaceLostKernel(this.health === "ended");

  #beat() {
    if (this.health !== "ok") this.#recover();
    this.#silentBeats = this.#waiting.size ? this.#silentBeats + 1 : 0;
    if (this.#silentBeats > 1) this.ping();
    if (this.#silentBeats > 2 && this.health === "ok") this.#become("stalled");
  }

  #hear(message, buffers) {
    this.#silentBeats = 0;
    if (message.view === this.#view) {
      this.#waiting.get(message.number)?.resolve([message, buffers]);
      this.#waiting.delete(message.number);
      for (const request of this.#waiting.values()) if (request.sentAt <= message.ping) request.send();
    }
    this.#become("ok");
  }

  #send(message, buffers = []) {
    try {
      this.#model.send({ view: this.#view, ...message }, undefined, buffers);
    } catch {
      this.#become("ended"); // Jupyter throws once the kernel that had this widget is gone
    }
  }

  #become(health) {
    if (health === this.health) return;
    this.health = health;
    this.onhealth();
  }
}
