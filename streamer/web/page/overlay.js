// The table of statistics.

/** @import { Status } from "./uplink.js" */

/** @param {number | null | undefined} micros */
const milliseconds = (micros) => (typeof micros === "number" ? `${(micros / 1000).toFixed(1)} ms` : null);

/**
 * Rates are over the time between the browser's two reports.
 * @param {RTCInboundRtpStreamStats | undefined} before
 * @param {RTCInboundRtpStreamStats | undefined} after
 * @param {number} presented Frames in that time.
 * @returns {[string, string | null][]}
 */
function videoRows(before, after, presented) {
  if (!before || !after?.frameWidth) return [];
  /** @param {keyof RTCInboundRtpStreamStats} name */
  const grown = (name) => Math.max(0, Number(after[name] ?? 0) - Number(before[name] ?? 0));
  /** @param {keyof RTCInboundRtpStreamStats} seconds @param {keyof RTCInboundRtpStreamStats} count */
  const mean = (seconds, count) => milliseconds(grown(count) > 0 ? (1e6 * grown(seconds)) / grown(count) : null);
  const [elapsed, lost] = [Math.max(grown("timestamp"), 1), grown("packetsLost")];
  return [
    ["picture", `${after.frameWidth}×${after.frameHeight}, ${Math.round((1000 * presented) / elapsed)} fps`],
    ["video", `${Math.round((8 * grown("bytesReceived")) / elapsed)} kbit/s`],
    ["loss", `${((100 * lost) / Math.max(1, lost + grown("packetsReceived"))).toFixed(1)}%`],
    ["buffer", mean("jitterBufferDelay", "jitterBufferEmittedCount")],
    ["decode", mean("totalDecodeTime", "framesDecoded")],
  ];
}

export class Overlay {
  #table;
  /** The host's `overlay` variable when it last changed, which the player may overrule. @type {boolean | null} */
  #ordered = null;
  /** @type {Status | undefined} */
  #status;
  /** @type {RTCInboundRtpStreamStats | undefined} */
  #video;
  #presented = 0;
  #total = 0;

  /** @param {HTMLTableElement} table */
  constructor(table) {
    this.#table = table;
  }

  toggle() {
    this.#table.hidden = !this.#table.hidden;
  }

  /** A busy page is not called for every frame, so the browser's own count is used. @param {number} total */
  countFrames(total) {
    this.#presented += Math.max(1, total - this.#total);
    this.#total = total;
  }

  /** @param {Status} status */
  hear(status) {
    if (status.overlay !== this.#ordered) this.#table.hidden = !status.overlay;
    this.#ordered = status.overlay;
    this.#status = status;
  }

  /** @param {RTCInboundRtpStreamStats | undefined} video */
  refresh(video) {
    const rows = [
      ["cloudRtt", this.#status?.cloudRtt],
      ["click to photon", milliseconds(this.#status?.clickToPhoton)],
      ["tc-cs round trip", milliseconds(this.#status?.rtt)],
      ["cs-gs round trip", milliseconds(this.#status?.serverRtt)],
      ...videoRows(this.#video, video, this.#presented),
    ];
    [this.#video, this.#presented] = [video, 0];
    this.#table.replaceChildren();
    for (const cells of rows.filter(([, value]) => value)) {
      const row = this.#table.insertRow();
      for (const text of cells) row.insertCell().textContent = text ?? "";
    }
  }
}
