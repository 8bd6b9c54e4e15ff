// The keyboard and the mouse. Nothing here waits for pointer lock, which a browser may refuse.

import { BUTTONS, KEYS } from "./keys.js";

/** @import { Uplink } from "./uplink.js" */

/** What one notch of a wheel scrolls, by `WheelEvent.deltaMode`: pixels, lines, pages. */
const NOTCH = [100, 3, 1];

async function lockPointer() {
  if (document.pointerLockElement) return;
  // Raw motion is not on offer on every system.
  await document.body
    .requestPointerLock({ unadjustedMovement: true })
    ?.catch(() => document.body.requestPointerLock())
    .catch((error) => console.info("The pointer stays free:", error));
}

export async function toggleFullScreen() {
  if (document.fullscreenElement) return document.exitFullscreen();
  await document.documentElement.requestFullscreen();
  // Where this exists, Escape and Ctrl-W then reach the game.
  await /** @type {{ keyboard?: { lock(): Promise<void> } }} */ (navigator).keyboard?.lock();
}

/**
 * @param {() => Uplink | undefined} uplink The present connection's.
 * @param {(code: string) => boolean} isReserved Whether the page keeps a key for itself.
 */
export function followControls(uplink, isReserved) {
  /** @param {Event} event @param {number | undefined} code @param {boolean} down */
  const edge = (event, code, down) => {
    const connected = uplink();
    if (code === undefined || !connected) return;
    connected.setKey(code, down);
    event.preventDefault();
  };
  /** @param {KeyboardEvent} event */
  const key = (event) => (isReserved(event.code) ? undefined : KEYS.get(event.code));
  addEventListener("keydown", (event) => edge(event, key(event), true));
  addEventListener("keyup", (event) => edge(event, key(event), false));
  addEventListener("mousedown", (event) => {
    edge(event, BUTTONS[event.button], true);
    if (uplink()) void lockPointer();
  });
  addEventListener("mouseup", (event) => edge(event, BUTTONS[event.button], false));
  addEventListener("contextmenu", (event) => event.preventDefault());

  // `pointermove` is held back until the next repaint.
  addEventListener("onpointerrawupdate" in window ? "pointerrawupdate" : "pointermove", (event) => {
    if (event instanceof PointerEvent) uplink()?.move(event.movementX, event.movementY, 0);
  });
  /** @param {WheelEvent} event */
  const scroll = (event) => {
    event.preventDefault();
    // A touchpad's small steps add up to notches, and no single event is more than one.
    uplink()?.move(0, 0, -Math.max(-1, Math.min(1, event.deltaY / (NOTCH[event.deltaMode] ?? 1))));
  };
  addEventListener("wheel", scroll, { passive: false });

  // The releases will go to another window.
  addEventListener("blur", () => uplink()?.releaseAll());
  document.addEventListener("visibilitychange", () => uplink()?.releaseAll());
}
