// Draws the floor and what is on it, around the player.
import {
  BACKDROP,
  colourOf,
  CYAN,
  FLOOR,
  GOLD,
  GREY,
  RED,
  SLATE,
  VIOLET,
  WHITE,
} from "./colours.js";
import { drawEffects } from "./effects.js";
import { ARENA_SIDE, BODY_RADIUS, ENEMY_HEALTH, FULL_HEALTH } from "./rules.js";
import { box, circle, context, fill, glow, polygon, ray, stroke } from "./shapes.js";

/** @typedef {import("./arena").Client} Client */
/** @typedef {import("./arena").Entity} Entity */
/** @typedef {import("./arena").Position} Position */

const METRES_ACROSS = 64; // the window's longer side
const MIN_PIXELS_PER_METRE = 14;
const LINE = 0.08;
const SPARK = "#ffe2b0";

/** The x and y of each corner. */
const SHIP = [1.5, 0, -1, 1, -0.45, 0, -1, -1];
const DRONE = [1.25, 0, 0.35, 0.85, -0.7, 0.7, -0.95, 0, -0.7, -0.7, 0.35, -0.85];
const GEM = [1, 0, 0, 1, -1, 0, 0, -1];

/** Its `width` and `height` are in metres, and its `scale` in the page's pixels a metre. */
const camera = { x: ARENA_SIDE / 2, y: ARENA_SIDE / 2, width: 0, height: 0, scale: 1 };
let now = 0;

/**
 * Where each bullet was first seen, which the mirror does not keep.
 * @type {WeakMap<Entity, Position>}
 */
const origins = new WeakMap();

/**
 * The server's bullet keeps the tail of its stand-in.
 * @param {Entity} standIn
 * @param {Entity} successor
 */
export function handOver(standIn, successor) {
  const origin = origins.get(standIn);
  if (origin) origins.set(successor, origin);
}

/** @param {Position | null} target */
function aimCamera(target) {
  const { canvas } = context;
  const width = Math.round(innerWidth * devicePixelRatio);
  const height = Math.round(innerHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });

  camera.x = target?.x ?? camera.x;
  camera.y = target?.y ?? camera.y;
  camera.scale = Math.max(Math.max(innerWidth, innerHeight) / METRES_ACROSS, MIN_PIXELS_PER_METRE);
  camera.width = innerWidth / camera.scale;
  camera.height = innerHeight / camera.scale;

  const zoom = camera.scale * devicePixelRatio;
  context.resetTransform();
  context.clearRect(0, 0, width, height);
  context.setTransform(zoom, 0, 0, zoom, width / 2 - camera.x * zoom, height / 2 - camera.y * zoom);
  context.lineJoin = context.lineCap = "round";
}

/** @param {Position} at */
const isVisible = (at) =>
  Math.abs(at.x - camera.x) < camera.width / 2 + 4 &&
  Math.abs(at.y - camera.y) < camera.height / 2 + 4;

function drawFloor() {
  box(0, 0, ARENA_SIDE, ARENA_SIDE);
  fill(FLOOR);
  const pixel = 1 / camera.scale;
  context.fillStyle = SLATE;
  for (let line = 2; line < ARENA_SIDE; line += 2) {
    context.globalAlpha = line % 10 ? 0.22 : 0.6;
    context.fillRect(line, 0, pixel, ARENA_SIDE);
    context.fillRect(0, line, ARENA_SIDE, pixel);
  }
  stroke(0.7, CYAN, 0.15);
  stroke(LINE, CYAN, 0.7);
}

/** @param {Position} at */
function drawCoin({ x, y }) {
  glow(x, y, 1.05, GOLD, 0.35 + 0.1 * Math.sin(2 * now + x));
  circle(x, y, 0.3);
  fill(GOLD);
  circle(x, y, 0.17);
  stroke(0.05, BACKDROP, 0.4);
}

/** @param {Position} at */
function drawMagnet({ x, y }) {
  glow(x, y, 1.65, VIOLET, 0.5);
  polygon(GEM, x, y, 0.55, 2 * now + x);
  fill(VIOLET, 0.4);
  stroke(LINE, VIOLET);
}

/**
 * A bullet flies straight, so its tail points to its origin.
 * @param {Position} at
 * @param {Entity} bullet
 */
function drawBullet({ x, y }, bullet) {
  const origin = origins.get(bullet) ?? { x, y };
  origins.set(bullet, origin);
  const tail = Math.min(Math.hypot(origin.x - x, origin.y - y), 2.5);
  for (let part = 1; part <= 3; part++) {
    ray(x, y, Math.atan2(origin.y - y, origin.x - x), 0, (tail * part) / 3);
    stroke(0.13, SPARK, 0.2);
  }
  glow(x, y, 0.56, SPARK, 0.5);
  circle(x, y, 0.11);
  fill(WHITE);
}

/** @type {(at: Position, entity: Entity, shape: number[], colour: string, full: number) => void} */
function drawBody({ x, y }, entity, shape, colour, fullHealth) {
  const angle = entity.get("Heading")?.angle ?? 0;
  const health = entity.get("Health");
  polygon(shape, x, y, BODY_RADIUS, angle);
  if (!health) return stroke(LINE, GREY, 0.4);

  glow(x, y, 3 * BODY_RADIUS, colour, 0.35);
  fill(colour, 0.35);
  stroke(LINE, colour);
  circle(x + 0.2 * Math.cos(angle), y + 0.2 * Math.sin(angle), 0.15);
  fill(WHITE);
  if (health.points === fullHealth) return;
  box(x - BODY_RADIUS, y + 1.3, 2 * BODY_RADIUS, 0.15);
  fill(SLATE);
  box(x - BODY_RADIUS, y + 1.3, (2 * BODY_RADIUS * health.points) / fullHealth, 0.15);
  fill(colour);
}

/** @param {Position} at @param {Entity} enemy */
const drawEnemy = (at, enemy) => drawBody(at, enemy, DRONE, RED, ENEMY_HEALTH);

/** @param {Position} at @param {Entity} player @param {Client} client */
function drawPlayer(at, player, client) {
  const name = player.get("Player")?.name ?? "";
  const colour = colourOf(client, name);
  if (player.has("Magnetic")) {
    const pulse = now % 1;
    circle(at.x, at.y, BODY_RADIUS * (6 - 4 * pulse));
    stroke(0.1, VIOLET, 0.6 * pulse);
  }
  drawBody(at, player, SHIP, colour, FULL_HEALTH);

  // Text is drawn in pixels, since browsers round a font's size.
  context.save();
  context.translate(at.x, at.y - 1.5);
  context.scale(1 / camera.scale, 1 / camera.scale);
  context.font = "12px system-ui, sans-serif";
  context.textAlign = "center";
  context.fillStyle = colour;
  context.fillText(name, 0, 0, 140);
  context.restore();
}

/** From the bottom up. */
const LAYERS = /** @type {const} */ ([
  ["Coin", drawCoin],
  ["Magnet", drawMagnet],
  ["Bullet", drawBullet],
  ["Enemy", drawEnemy],
  ["Player", drawPlayer],
]);

/** @param {Client} client @param {number} seconds */
export function drawWorld(client, seconds) {
  now = seconds;
  aimCamera(client.player.get("Position"));
  drawFloor();
  for (const [kind, draw] of LAYERS) {
    client.each(kind, (entity) => {
      const at = entity.get("Position");
      if (at && isVisible(at)) draw(at, entity, client);
    });
  }
  drawEffects(seconds);
}
