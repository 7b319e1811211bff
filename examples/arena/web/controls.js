// Turns the keyboard, the mouse and two thumbs into arena's Controls.
import { byId } from "./dom.js";

const STICK_RADIUS = 48; // pixels
const FIRING_TILT = 0.3;

/** A stick whose centre is wherever the thumb comes down. */
class Stick {
  x = 0;
  y = 0;
  /** @type {PointerEvent | null} */
  start = null;

  /** @param {string} id */
  constructor(id) {
    this.style = byId(id).style;
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (this.start) return;
    this.start = event;
    this.style.setProperty("--x", `${event.clientX}px`);
    this.style.setProperty("--y", `${event.clientY}px`);
  }

  /** @param {PointerEvent} event */
  drag(event) {
    if (event.pointerId !== this.start?.pointerId) return;
    const x = event.clientX - this.start.clientX;
    const y = event.clientY - this.start.clientY;
    const reach = Math.max(Math.hypot(x, y), STICK_RADIUS);
    this.style.setProperty("--dx", String((this.x = x / reach)));
    this.style.setProperty("--dy", String((this.y = y / reach)));
  }

  /** @param {PointerEvent} event */
  release(event) {
    if (event.pointerId !== this.start?.pointerId) return;
    this.start = null;
    this.x = this.y = 0;
    this.style.cssText = "";
  }
}

const moveStick = new Stick("move-stick");
const aimStick = new Stick("aim-stick");

/**
 * Keys by their place on the keyboard, and "Fire" and "Beam" for buttons.
 * @type {Set<string>}
 */
const held = new Set();
let aim = 0;

/** @param {string} name @param {boolean} isDown */
const hold = (name, isDown) => (isDown ? held.add(name) : held.delete(name));

/** @param {string} key @param {string} other */
const either = (key, other) => Number(held.has(key) || held.has(other));

/** @returns {import("./arena").Controls} */
export function readControls() {
  return {
    move_x: moveStick.x + either("KeyD", "ArrowRight") - either("KeyA", "ArrowLeft"),
    move_y: moveStick.y + either("KeyS", "ArrowDown") - either("KeyW", "ArrowUp"),
    aim,
    fire: held.has("Fire") || Math.hypot(aimStick.x, aimStick.y) > FIRING_TILT,
    beam: held.has("Beam") || held.has("Space"),
  };
}

/**
 * The player is in the middle of the window.
 * @param {PointerEvent} event
 */
function useMouse(event) {
  aim = Math.atan2(event.clientY - innerHeight / 2, event.clientX - innerWidth / 2);
  hold("Fire", (event.buttons & 1) !== 0);
  hold("Beam", (event.buttons & 2) !== 0);
}

/** @param {PointerEvent} event */
function useTouch(event) {
  if (event.type === "pointerdown")
    (event.clientX < innerWidth / 2 ? moveStick : aimStick).press(event);
  for (const stick of [moveStick, aimStick]) {
    if (event.buttons) stick.drag(event);
    else stick.release(event);
  }
  if (aimStick.x || aimStick.y) aim = Math.atan2(aimStick.y, aimStick.x);
}

/** @param {() => void} changed */
export function watchControls(changed) {
  /** @type {(target: EventTarget, types: string, listener: (event: any) => void) => void} */
  const on = (target, types, listener) => {
    for (const type of types.split(" ")) {
      target.addEventListener(type, (event) => {
        listener(event);
        changed();
      });
    }
  };
  const world = byId("world");
  on(world, "pointerdown", (event) => world.setPointerCapture(event.pointerId));
  on(world, "pointerdown pointermove pointerup pointercancel", (event) =>
    event.pointerType === "mouse" ? useMouse(event) : useTouch(event),
  );
  on(byId("beam"), "pointerdown pointerup pointercancel", (event) =>
    hold("Beam", event.buttons > 0),
  );
  on(window, "contextmenu", (event) => event.preventDefault());
  on(window, "keydown", (event) => hold(event.code, !(event.target instanceof HTMLInputElement)));
  on(window, "keyup", (event) => hold(event.code, false));
  // A key that is released in another window sends no event to this one.
  on(window, "blur", () => held.clear());
}
