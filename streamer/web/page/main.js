// The browser's thin client. The link's fragment, which a browser never sends, is `play=SECRET` or `watch=SECRET`.

import { followControls, toggleFullScreen } from "./controls.js";
import { Overlay } from "./overlay.js";
import { Uplink } from "./uplink.js";
import { Refusal, Signalling } from "./whep.js";

/** Milliseconds between looks at the statistics, which also show whether packets still come. */
const LOOK = 1000;
/** Silent looks before a new session is tried. A shorter outage resumes the old one. */
const SILENT_LOOKS = 5;
/** Handshakes take several round trips, and a second more for each packet that they lose. */
const HANDSHAKE_LOOKS = 15;
const LOST = "Connection lost. Reconnecting…";
const BLOCKED = "No video comes. Check that this machine is on a network that lets UDP through. Trying again…";

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag */
function element(tag) {
  const found = document.querySelector(tag);
  if (!found) throw new Error(`The page has no ${tag}`);
  return found;
}

const [video, audio, notice, hint] = [element("video"), element("audio"), element("p"), element("footer")];
const overlay = new Overlay(element("table"));
const link = new URLSearchParams(location.hash.slice(1));
const plays = link.has("play");
const signalling = new Signalling(link.get("play") ?? link.get("watch") ?? "");
/** @type {Uplink | undefined} */
let uplink;
/** Why the stream is over for good. @type {string | undefined} */
let ended;

const pause = () => new Promise((resolve) => setTimeout(resolve, LOOK));

/** @param {RTCPeerConnection} connection */
function receiveMedia(connection) {
  for (const [kind, player] of Object.entries({ video, audio })) {
    const { receiver } = connection.addTransceiver(kind, { direction: "recvonly" });
    receiver.jitterBufferTarget = 0;
    // In one stream, the picture would be held back for the sound.
    player.srcObject = new MediaStream([receiver.track]);
  }
}

/** @param {RTCPeerConnection} connection */
function sendInput(connection) {
  const options = { negotiated: true, id: 0, ordered: false, maxRetransmits: 0 };
  const channel = connection.createDataChannel("messages", options);
  const own = new Uplink(channel);
  channel.binaryType = "arraybuffer";
  channel.addEventListener("message", (event) => {
    /** @type {import("./uplink.js").Status | { ended: string }} */
    const message = JSON.parse(new TextDecoder().decode(event.data));
    if ("ended" in message) {
      ended = notice.textContent = message.ended;
      return;
    }
    own.hear(message);
    overlay.hear(message);
    audio.volume = message.volume / 100;
  });
  return own;
}

/**
 * Returns when the host has fallen silent or has ended the stream, with what to tell the player.
 * @param {RTCPeerConnection} connection
 */
async function follow(connection) {
  let [packets, silentLooks] = [0, 0];
  while (silentLooks < (packets > 0 ? SILENT_LOOKS : HANDSHAKE_LOOKS)) {
    await pause();
    if (ended) return ended;
    /** @type {RTCInboundRtpStreamStats | undefined} */
    let stats;
    (await connection.getStats()).forEach((report) => {
      if (report.type === "inbound-rtp" && report.kind === "video") stats = report;
    });
    overlay.refresh(stats);
    const total = stats?.packetsReceived ?? 0;
    [packets, silentLooks] = [total, total > packets ? 0 : silentLooks + 1];
    if (packets > 0 && silentLooks > 0) notice.textContent = ended ?? LOST;
  }
  return packets > 0 ? LOST : BLOCKED;
}

async function stream() {
  notice.textContent = "Connecting…";
  while (!ended) {
    const connection = new RTCPeerConnection({ bundlePolicy: "max-bundle" });
    receiveMedia(connection);
    if (plays) uplink = sendInput(connection);
    let trouble = LOST;
    try {
      await signalling.join(connection);
      trouble = await follow(connection);
    } catch (error) {
      if (error instanceof Refusal) ended = error.message;
      else await pause();
    }
    notice.textContent = ended ?? trouble;
    uplink = undefined;
    connection.close();
  }
  hint.textContent = "";
  document.title = `Farshot: ${ended}`;
  document.exitPointerLock();
}

/** @type {VideoFrameRequestCallback} */
function presented(_now, frame) {
  video.requestVideoFrameCallback(presented);
  if (frame.rtpTimestamp !== undefined) uplink?.presented(frame.rtpTimestamp, frame.presentationTime);
  overlay.countFrames(frame.presentedFrames);
  if (notice.textContent && !ended) notice.textContent = "";
}

function showHint() {
  const click = plays ? "Click to play" : "Watching. Click for sound";
  hint.textContent = document.pointerLockElement || ended ? "" : `${click} · F1 statistics · F11 full screen`;
}

/** @type {Record<string, () => unknown>} */
const PAGE_KEYS = { F1: () => overlay.toggle(), F11: toggleFullScreen };

addEventListener("keydown", (event) => {
  const action = PAGE_KEYS[event.code];
  if (action) event.preventDefault();
  if (!event.repeat) action?.();
});
// A browser plays no sound before the first click.
addEventListener("mousedown", () => {
  if (audio.paused) audio.play().catch((error) => console.info("No sound:", error));
  hint.textContent = "";
});
document.addEventListener("pointerlockchange", showHint);
addEventListener("pagehide", () => signalling.leave());
addEventListener("hashchange", () => location.reload());

if (plays) followControls(() => uplink, (code) => code in PAGE_KEYS);
video.requestVideoFrameCallback(presented);
showHint();
void stream();
