// Draws the world around the player. Lengths are in tiles.
import { byId } from "./dom.js";
import { placeOf } from "./panels.js";
import { colourOf, sprite } from "./sprites.js";
import { mapPicture, TILE_PIXELS } from "./tiles.js";

/** @typedef {import("./dungeon").Entity} Entity */
/** @typedef {import("./dungeon").Position} Position */

const TILES_IN_VIEW = 15;
const SWING_REACH = 1.5;

const canvas = /** @type {HTMLCanvasElement} */ (byId("world"));
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @type {{ start: number, seconds: number, draw: (progress: number) => void }[]} */
let effects = [];

/** @param {number} seconds @param {(progress: number) => void} draw */
function addEffect(seconds, draw) {
  // A hidden page draws no frames, so nothing would remove it.
  if (!document.hidden) effects.push({ start: performance.now() / 1000, seconds, draw });
}

/** @param {string} text @param {string} colour @param {number} x @param {number} y */
function drawText(text, colour, x, y) {
  context.save();
  context.translate(x, y);
  context.scale(1 / 50, 1 / 50);
  Object.assign(context, { font: "bold 14px system-ui", textAlign: "center", lineJoin: "round" });
  Object.assign(context, { fillStyle: colour, strokeStyle: "#0d0b14", lineWidth: 3 });
  context.strokeText(text, 0, 0);
  context.fillText(text, 0, 0);
  context.restore();
}

/** @param {Position} at @param {number} progress */
function drawSwing(at, progress) {
  const angle = 2 * Math.PI * progress;
  Object.assign(context, { strokeStyle: "#fff8", lineWidth: 0.25, lineCap: "round" });
  context.beginPath();
  context.arc(at.x, at.y - 0.1, SWING_REACH - 0.5, angle - 2, angle);
  context.stroke();
}

/** @param {import("./dungeon").Client} client */
export function watchEffects(client) {
  client.onEvent("Swing", ({ by }) =>
    addEffect(0.25, (progress) => {
      const at = by?.get("Position");
      if (at) drawSwing(at, progress);
    }),
  );
  client.onEvent("Hit", ({ x, y, damage, on_hero }) =>
    addEffect(0.7, (progress) =>
      drawText(`-${damage}`, on_hero ? "#ff7b72" : "#fff", x + 0.4, y - 0.5 - progress),
    ),
  );
  client.on("transferred", () => (effects = []));
}

/** @param {Entity} entity @param {number} x @param {number} y */
function drawHealth(entity, x, y) {
  const health = entity.get("Health");
  if (!health?.points || health.points === health.most) return;
  context.fillStyle = "#0d0b14";
  context.fillRect(x - 0.42, y - 0.02, 0.84, 0.12);
  context.fillStyle = entity.has("Monster") ? "#e5534b" : "#7cc95a";
  context.fillRect(x - 0.4, y, (0.8 * health.points) / health.most, 0.08);
}

/** @param {{ entity: Entity } & Position} body @param {number} seconds */
function drawBody({ entity, x, y }, seconds) {
  const profile = entity.get("tw_profile");
  const loot = entity.get("Loot");
  const kind = (entity.get("Monster") ?? loot)?.kind ?? (entity.has("Fallen") ? "fallen" : "hero");
  const size = loot ? 0.6 : entity.has("Boss") ? 1.6 : 0.9;
  const isStill = kind === "chest" || kind === "fallen";
  const top = y + 0.3 - size - (isStill ? 0 : 0.04 * Math.sin(4 * seconds + 5 * (x + y)));

  context.globalAlpha = profile?.away ? 0.4 : 1;
  context.fillStyle = "#0005";
  context.beginPath();
  context.ellipse(x, y + 0.3, 0.4 * size, 0.12 * size, 0, 0, 2 * Math.PI);
  context.fill();
  const colour = profile ? colourOf(profile.name) : "";
  context.drawImage(sprite(kind, colour), x - size / 2, top, size, size);
  drawHealth(entity, x, y + 0.45);
  if (profile) drawText(profile.name, colour, x, y - 0.75);
  context.globalAlpha = 1;
}

/** @param {Position} torch */
function drawDarkness({ x, y }) {
  const light = context.createRadialGradient(x, y, 2, x, y, 13);
  light.addColorStop(0, "#ffb45a1c");
  light.addColorStop(0.5, "#0d0b1440");
  light.addColorStop(1, "#0d0b14e0");
  context.fillStyle = light;
  context.fillRect(x - 50, y - 50, 100, 100);
}

/** @param {Position} centre */
function aimCamera(centre) {
  const width = Math.round(innerWidth * devicePixelRatio);
  const height = Math.round(innerHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const scale = TILE_PIXELS * Math.ceil(Math.min(width, height) / TILES_IN_VIEW / TILE_PIXELS);
  context.resetTransform();
  context.clearRect(0, 0, width, height);
  context.imageSmoothingEnabled = false;
  const [left, top] = [width / 2 - scale * centre.x, height / 2 - scale * centre.y];
  context.translate(Math.round(left), Math.round(top));
  context.scale(scale, scale);
}

/** @param {import("./dungeon").Client} client @param {number} seconds */
export function drawWorld(client, seconds) {
  const centre = client.player.get("Position");
  if (!centre) return; // the first snapshot is on its way
  aimCamera(centre);
  const map = mapPicture(placeOf(client));
  context.drawImage(map, 0, 0, map.width / TILE_PIXELS, map.height / TILE_PIXELS);

  /** @type {({ entity: Entity } & Position)[]} */
  const bodies = [];
  client.each("Position", (entity, at) => bodies.push({ entity, ...at }));
  for (const body of bodies.sort((a, b) => a.y - b.y)) drawBody(body, seconds);

  effects = effects.filter((effect) => seconds < effect.start + effect.seconds);
  for (const effect of effects) effect.draw((seconds - effect.start) / effect.seconds);
  if (placeOf(client) === "crypt") drawDarkness(centre);
}
