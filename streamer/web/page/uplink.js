// The player's input as messages, any one of which repairs the loss of all before it. `streamer/src/page.rs`
// reads them. Times are in microseconds.

/**
 * The clock, the mouse's total counts, and the presented frame's RTP timestamp with when it was presented.
 * @typedef {[clock: number, x: number, y: number, shown: [number, number] | null]} Moment
 */

/**
 * @typedef {object} Status
 * @property {number} sent On the host's clock.
 * @property {number} ack How many edges the host has taken.
 * @property {number | null} rtt
 * @property {number | null} serverRtt
 * @property {number | null} clickToPhoton
 * @property {string | null} cloudRtt
 * @property {boolean} overlay
 * @property {number} volume Percent.
 */

/** Milliseconds between messages: when idle, while something may be unheard or held, and for motion alone. */
const HEARTBEAT = 50;
const REPEAT = 8;
const MOUSE_INTERVAL = 2;
/** Motion is repeated for this many milliseconds. Heartbeats repair any longer run of losses. */
const RECENT = 100;
/** The edges that a message repeats, so that it fits one packet. */
const MOST_EDGES = 16;
/** Bytes that the browser has not sent yet, past which a new message would only grow stale behind them. */
const MOST_BACKLOG = 4096;

/** @param {number} milliseconds */
const micros = (milliseconds) => Math.round(milliseconds * 1000);

export class Uplink {
  #channel;
  #x = 0;
  #y = 0;
  #wheel = 0;
  /** @type {Set<number>} */
  #held = new Set();
  /** Presses and releases that the host has not acknowledged. @type {[number, boolean, Moment][]} */
  #edges = [];
  /** The number of the first of those. */
  #first = 0;
  /** @type {Moment[3]} */
  #shown = null;
  /** The host's clock less ours, as of its last message. @type {number | null} */
  #hostOffset = null;
  #sentAt = -Infinity;
  #movedAt = -Infinity;
  #timer = 0;

  /** @param {RTCDataChannel} channel */
  constructor(channel) {
    this.#channel = channel;
    channel.addEventListener("open", () => this.#send());
  }

  /** @param {number} code @param {boolean} down */
  setKey(code, down) {
    if (this.#held.has(code) === down) return;
    if (down) this.#held.add(code);
    else this.#held.delete(code);
    this.#edges.push([code, down, this.#moment()]);
    this.#forget(this.#edges.length - MOST_EDGES);
    this.#send();
  }

  releaseAll() {
    for (const code of [...this.#held]) this.setKey(code, false);
  }

  /** @param {number} x @param {number} y @param {number} wheel */
  move(x, y, wheel) {
    this.#x += x;
    this.#y += y;
    this.#wheel += wheel;
    this.#movedAt = performance.now();
    const wait = this.#sentAt + MOUSE_INTERVAL - this.#movedAt;
    if (wait > 0) this.#sendIn(wait);
    else this.#send();
  }

  /** Later shots are judged on this frame. @param {number} rtpTimestamp @param {number} at Milliseconds. */
  presented(rtpTimestamp, at) {
    this.#shown = [rtpTimestamp, micros(at)];
    if (this.#held.size > 0) this.#send();
  }

  /** @param {Status} status */
  hear(status) {
    this.#hostOffset = status.sent - micros(performance.now());
    this.#forget(status.ack - this.#first);
  }

  /** @param {number} count */
  #forget(count) {
    this.#first += this.#edges.splice(0, Math.max(count, 0)).length;
  }

  /** `| 0` wraps as the host's counts do. @returns {Moment} */
  #moment() {
    return [micros(performance.now()), this.#x | 0, this.#y | 0, this.#shown];
  }

  #send() {
    if (this.#channel.readyState !== "open") return;
    this.#sentAt = performance.now();
    const now = this.#moment();
    const echo = this.#hostOffset === null ? null : now[0] + this.#hostOffset;
    const keys = { first: this.#first, edges: this.#edges, held: [...this.#held], wheel: this.#wheel | 0 };
    if (this.#channel.bufferedAmount < MOST_BACKLOG) this.#channel.send(JSON.stringify({ now, echo, ...keys }));
    const busy = this.#edges.length > 0 || this.#held.size > 0 || this.#sentAt - this.#movedAt < RECENT;
    this.#sendIn(busy ? REPEAT : HEARTBEAT);
  }

  /** @param {number} milliseconds */
  #sendIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#send(), milliseconds);
  }
}
