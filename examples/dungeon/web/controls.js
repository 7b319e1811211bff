// The keyboard. A mouse or a finger that is held down walks towards itself, and attacks.
import { byId } from "./dom.js";

const DEAD_ZONE_PIXELS = 24;

/** @type {Set<string>} */
const held = new Set();
/** @type {PointerEvent | null} */
let pointer = null;
let hasAttacked = false; // since the last frame, so that no short press is lost

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target instanceof HTMLElement) event.target.blur();
  if (event.target !== document.body) return;
  held.add(event.code);
  hasAttacked ||= event.code === "Space";
  if (event.key !== "Enter") return;
  event.preventDefault();
  byId("draft").focus();
});
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());

byId("world").onpointerdown = (event) => (pointer = event);
addEventListener("pointermove", (event) => (pointer &&= event));
addEventListener("pointerup", () => (pointer = null));
addEventListener("pointercancel", () => (pointer = null));

/** @param {string[]} codes */
const isHeld = (...codes) => Number(codes.some((code) => held.has(code)));

/** @param {number} pixels */
const direction = (pixels) => (Math.abs(pixels) > DEAD_ZONE_PIXELS ? Math.sign(pixels) : 0);

/** @returns {import("./dungeon").Controls} */
export function readControls() {
  if (pointer) {
    const x = direction(pointer.clientX - innerWidth / 2);
    return { x, y: direction(pointer.clientY - innerHeight / 2), attack: true };
  }
  const attack = hasAttacked || held.has("Space");
  hasAttacked = false;
  return {
    x: isHeld("KeyD", "ArrowRight") - isHeld("KeyA", "ArrowLeft"),
    y: isHeld("KeyS", "ArrowDown") - isHeld("KeyW", "ArrowUp"),
    attack,
  };
}
