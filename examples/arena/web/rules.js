// What the page shares with the server: the numbers in ../components.h, ../walk.c, and the gun.

export const ARENA_SIDE = 200;
export const FULL_HEALTH = 100;
export const ENEMY_HEALTH = 50;
export const MAX_CELLS = 10;
export const BEAMS_PER_SECOND = 2;
export const BEAM_RANGE = 40;
export const BODY_RADIUS = 0.75;
const PLAYER_SPEED = 10;
const BULLET_SPEED = 30;
const SHOTS_PER_SECOND = 10;

// The server computes in floats, and a prediction is right only if every bit is the same. So each
// operation is rounded to a float, in the order in which the C code does it.
const f = Math.fround;

/** @param {number} coordinate */
const clampToArena = (coordinate) => Math.min(Math.max(coordinate, 0), ARENA_SIDE);

/**
 * One tick of a living player's movement.
 * @param {import("./arena").Position} position
 * @param {import("./arena").Heading} heading
 * @param {import("./arena").Controls} controls
 * @param {number} dt
 */
export function walk(position, heading, { move_x, move_y, aim }, dt) {
  const length = f(Math.sqrt(f(f(move_x * move_x) + f(move_y * move_y))));
  const distance = f(f(PLAYER_SPEED * dt) / Math.max(1, length));
  position.x = clampToArena(f(position.x + f(move_x * distance)));
  position.y = clampToArena(f(position.y + f(move_y * distance)));
  heading.angle = aim;
}

/**
 * Whether the player's gun fires in this step. If so, it counts the shot.
 * @param {import("./arena").Shots} shots
 * @param {import("./arena").Step} step
 */
export function fire(shots, { input, tick, dt }) {
  if (!input.fire || tick < shots.ready_tick) return false;
  shots.count++;
  shots.ready_tick = tick + Math.round(1 / dt / SHOTS_PER_SECOND);
  return true;
}

/**
 * One tick of a predicted bullet. It need not be exact, since the server's takes its place.
 * @param {import("./arena").Position} position
 * @param {import("./arena").Heading} heading
 * @param {number} dt
 */
export function fly(position, { angle }, dt) {
  position.x += BULLET_SPEED * Math.cos(angle) * dt;
  position.y += BULLET_SPEED * Math.sin(angle) * dt;
}
