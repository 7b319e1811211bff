// The scores, the map, the player's health and beam, and notices.
import { colourOf, CYAN, GOLD, GREEN, RED, WHITE } from "./colours.js";
import { byId, contextOf, textElement } from "./dom.js";
import { ARENA_SIDE, FULL_HEALTH, MAX_CELLS } from "./rules.js";

/** @typedef {import("./arena").Client} Client */
/** @typedef {import("./arena").Player} Player */

const SCORE_ROWS = 6;

/**
 * The player's own row is always among those shown.
 * @param {Client} client
 */
function updateScores(client) {
  /** @type {Player[]} */
  const players = [];
  client.each("Player", (entity) => {
    const player = entity.get("Player");
    if (player) players.push(player);
  });
  players.sort((a, b) => b.kills - a.kills || b.coins - a.coins || a.name.localeCompare(b.name));
  const own = client.player.get("Player");
  if (own && players.indexOf(own) >= SCORE_ROWS) players[SCORE_ROWS - 1] = own;

  const rows = players.slice(0, SCORE_ROWS).map((player) => {
    const row = document.createElement("tr");
    row.classList.toggle("own", player === own);
    row.append(
      textElement("td", player.name, colourOf(client, player.name)),
      textElement("td", player.kills),
      textElement("td", player.coins),
    );
    return row;
  });
  byId("scores").replaceChildren(...rows);
}

/**
 * The whole arena, which shows how little of it the server sends.
 * @param {Client} client
 */
function drawMap(client) {
  const map = contextOf("map");
  const scale = map.canvas.width / ARENA_SIDE;
  map.clearRect(0, 0, map.canvas.width, map.canvas.height);
  const dots = /** @type {const} */ ([
    ["Coin", 2, GOLD],
    ["Enemy", 4, RED],
    ["Player", 8, WHITE],
  ]);
  for (const [kind, size, colour] of dots) {
    client.each(kind, (entity) => {
      const at = entity.get("Position");
      map.fillStyle = entity.owned ? CYAN : colour;
      if (at) map.fillRect(at.x * scale - size / 2, at.y * scale - size / 2, size, size);
    });
  }
}

/** @param {string} id @param {number} fraction @param {string} colour */
function setBar(id, fraction, colour) {
  byId(id).style.setProperty("--full", `${100 * fraction}%`);
  byId(id).style.setProperty("--tint", colour);
}

/** @param {Client} client */
function updateVitals({ player, status }) {
  const health = (player.get("Health")?.points ?? 0) / FULL_HEALTH;
  setBar("health", health, health > 0.3 ? GREEN : RED);
  const inventory = player.get("Inventory");
  const isReady = inventory && status.inputTick >= inventory.beam_ready_tick;
  setBar("cells", (inventory?.cells ?? 0) / MAX_CELLS, isReady ? CYAN : `${CYAN}66`);
}

/** @param {string} message @param {string} style */
function showNotice(message, style = "") {
  byId("message").textContent = message;
  byId("notice").className = style;
}

/** @param {Client} client */
function updateNotice({ player, state, status }) {
  const dead = player.get("Dead");
  if (state === "resuming") return showNotice("Reconnecting…");
  if (!dead) return showNotice("");
  const seconds = Math.max(Number(dead.until_tick) - status.drawnTick, 0) / status.tickRate;
  showNotice(`Back in ${seconds.toFixed(1)}`, "dead");
}

/** @param {Client} client */
export function updateHud(client) {
  updateScores(client);
  drawMap(client);
  updateVitals(client);
  updateNotice(client);
}

/** @param {string} reason */
export function showClosed(reason) {
  showNotice(reason[0].toUpperCase() + reason.slice(1), "closed");
  byId("again").hidden = false;
  byId("again").onclick = () => location.reload();
}
