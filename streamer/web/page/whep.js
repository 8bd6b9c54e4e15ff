// Signalling: one offer and one answer over HTTP, by the WebRTC-HTTP Egress Protocol.

/** Milliseconds for the host to answer. */
const PATIENCE = 10_000;

/** The host has said no, and would say so again. */
export class Refusal extends Error {}

export class Signalling {
  #authorization;
  /** The address of the latest session. @type {string | null} */
  #session = null;

  /** @param {string} secret */
  constructor(secret) {
    this.#authorization = `Bearer ${encodeURIComponent(secret)}`;
  }

  /** The host's one candidate is enough, so none of ours is waited for. @param {RTCPeerConnection} connection */
  async join(connection) {
    await connection.setLocalDescription();
    const headers = new Headers({ Authorization: this.#authorization, "Content-Type": "application/sdp" });
    // A page that comes back from an outage must not displace a client that joined meanwhile.
    if (this.#session) headers.set("Farshot-Resumes", this.#session);
    const body = connection.localDescription?.sdp ?? "";
    const response = await fetch("/whep", { method: "POST", headers, body, signal: AbortSignal.timeout(PATIENCE) });
    const text = await response.text();
    if (!response.ok) throw new Refusal(text);
    this.#session = response.headers.get("Location");
    await connection.setRemoteDescription({ type: "answer", sdp: text });
  }

  leave() {
    if (!this.#session) return;
    void fetch(this.#session, { method: "DELETE", headers: { Authorization: this.#authorization }, keepalive: true });
  }
}
