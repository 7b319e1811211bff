// The walls, and a hero's step among them. They repeat map.lua and game.lua, to the last bit.

const WALK_SPEED = 5;
const BODY_RADIUS = 0.3;
const FLOORS = new Set(".<>");

/** @type {string[]} */
export let rows = [];

/** @param {import("./dungeon").Client} client */
export function watchMap(client) {
  client.on("added", (entity, name) => {
    if (name === "Map") rows = entity.newest("Map")?.text.trim().split("\n") ?? [];
  });
}

/** @param {number} x @param {number} y */
export const isFloor = (x, y) => FLOORS.has(rows[Math.floor(y)]?.[Math.floor(x)]);

/** @param {number} x @param {number} y */
function fits(x, y) {
  const r = BODY_RADIUS;
  return (
    isFloor(x - r, y - r) && isFloor(x + r, y - r) && isFloor(x - r, y + r) && isFloor(x + r, y + r)
  );
}

/**
 * Runs one tick of the player, ahead of the server.
 * @param {import("./dungeon").Step} step
 */
export function walk({ entity, input, dt }) {
  const at = entity.predicted("Position");
  if (!at || entity.newest("Fallen")) return;
  const step = WALK_SPEED * dt * (input.x * input.y === 0 ? 1 : 0.7);
  if (fits(at.x + input.x * step, at.y)) at.x += input.x * step;
  if (fits(at.x, at.y + input.y * step)) at.y += input.y * step;
}
