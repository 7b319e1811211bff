// Beams and explosions. They come from events and changes, and are no part of the mirror.
import { colourOf, CYAN, GOLD, RED, VIOLET, WHITE } from "./colours.js";
import { BEAM_RANGE, BEAMS_PER_SECOND } from "./rules.js";
import { circle, glow, ray, stroke, TURN } from "./shapes.js";

/** @typedef {import("./arena").Position} Position */

const LIFE_SECONDS = 0.5;
const SPARKS = 9;

/**
 * The size and colour of the burst with which each kind of entity goes.
 * @type {Record<string, [number, string]>}
 */
const BURSTS = { Coin: [1, GOLD], Magnet: [2, VIOLET], Bullet: [0.7, WHITE], Enemy: [3, RED] };

/**
 * `draw` is given what is left of its life, from 1 to 0.
 * @type {{ start: number, draw: (life: number) => void }[]}
 */
const effects = [];

/** The tick at which the player's own beam is predicted to be ready. */
let beamReadyTick = 0;

/**
 * Old effects go here and not when drawing, since a hidden tab gets events but no frames.
 * @param {(life: number) => void} draw
 */
function add(draw) {
  const start = performance.now() / 1000;
  while (effects.length && effects[0].start < start - LIFE_SECONDS) effects.shift();
  effects.push({ start, draw });
}

/** @param {Position} at @param {number} size @param {string} colour */
function addBurst({ x, y }, size, colour) {
  const sparks = Array.from({ length: SPARKS }, () => [
    Math.random() * TURN,
    0.6 + Math.random() * 0.7,
  ]);
  add((life) => {
    const reach = size * (1 - life ** 3);
    glow(x, y, size, colour, 0.6 * life);
    circle(x, y, 0.1 + 0.7 * reach);
    stroke(0.08, colour, life * life);
    for (const [angle, speed] of sparks) {
      ray(x, y, angle, 0.7 * reach * speed, reach * speed);
      stroke(0.08, colour, life);
    }
  });
}

/** @param {Position} from @param {number} angle @param {number} length @param {string} colour */
function addBeam({ x, y }, angle, length, colour) {
  add((life) => {
    ray(x, y, angle, 0, length);
    stroke(0.5, colour, 0.45 * life);
    stroke(0.05 + 0.1 * life, WHITE, life);
  });
}

/**
 * The server's Beam event takes a round trip, so the player's own beam is drawn at once.
 * @param {import("./arena").Step} step @param {Position} from
 */
export function predictBeam({ entity, input, tick, dt }, from) {
  if (!input.beam || !entity.get("Inventory")?.cells || tick < beamReadyTick) return;
  beamReadyTick = tick + Math.round(1 / dt / BEAMS_PER_SECOND);
  addBeam(from, input.aim, BEAM_RANGE, CYAN);
}

/** @param {import("./arena").Client} client */
export function watchEffects(client) {
  /** @param {import("./arena").Entity | null} player */
  const colourOfPlayer = (player) => colourOf(client, player?.get("Player")?.name ?? "");

  client.onEvent("Beam", ({ shooter, victim, from, to }, tick) => {
    const angle = Math.atan2(to.y - from.y, to.x - from.x);
    const length = Math.hypot(to.x - from.x, to.y - from.y);
    const wasPredicted = shooter?.owned && tick < beamReadyTick;
    if (!wasPredicted) addBeam(from, angle, length, colourOfPlayer(shooter));
    if (victim) addBurst(to, 2, colourOfPlayer(shooter));
  });

  client.on("added", (entity, name) => {
    const at = name === "Dead" && entity.get("Position");
    if (at) addBurst(at, 4, colourOfPlayer(entity));
  });

  // An entity's components are removed before it is despawned, so their last values are kept here.
  /** @type {WeakMap<object, { at?: Position, burst?: [number, string] }>} */
  const remains = new WeakMap();
  client.on("removed", (entity, name, last) => {
    if (name === "Position") remains.set(entity, { ...remains.get(entity), at: last });
    if (name in BURSTS) remains.set(entity, { ...remains.get(entity), burst: BURSTS[name] });
  });
  client.on("despawned", (entity) => {
    const { at, burst } = remains.get(entity) ?? {};
    if (at && burst) addBurst(at, ...burst);
  });
}

/** @param {number} seconds */
export function drawEffects(seconds) {
  for (const { start, draw } of effects) {
    const life = Math.min(1 - (seconds - start) / LIFE_SECONDS, 1);
    if (life > 0) draw(life);
  }
}
