// All that lies over the world: trips, the leaderboard, the party, the bag and the chat.
import { byId, element, inputById, show } from "./dom.js";
import { colourOf, sprite } from "./sprites.js";

/** @typedef {import("./dungeon").Client} Client */
/** @typedef {import("./dungeon").Item} Item */

const BAG_SIZE = 8;
const CHAT_LINES = 6;
const CODE_LENGTH = 6;

/** @type {Record<string, (power: number) => string>} */
const USES = {
  sword: (power) => `Your best sword adds its power to each blow: ${power}`,
  shield: (power) => `Your best shield stops some of each bite: ${Math.ceil(power / 2)}`,
};

let noticeTimer = 0;

/** @param {string} text */
export function showNotice(text, seconds = 4) {
  clearTimeout(noticeTimer);
  byId("notice").textContent = text;
  if (text && isFinite(seconds)) noticeTimer = setTimeout(showNotice, 1000 * seconds, "");
}

/** @param {Client} client */
export const placeOf = (client) => (client.status.session === "default" ? "town" : "crypt");

/** @param {string} name */
function nameTag(name) {
  const tag = element("bdi", name);
  tag.style.color = colourOf(name);
  return tag;
}

/**
 * Then gives the keys back to the game.
 * @param {(event: Event) => unknown} action
 */
const handler = (action) => (/** @type {Event} */ event) => {
  event.preventDefault();
  action(event);
  /** @type {HTMLElement} */ (document.activeElement).blur();
};

/** @param {string} id */
function takeText(id) {
  const text = inputById(id).value.trim();
  inputById(id).value = "";
  return text;
}

/** @param {Client} client */
export function startPanels(client) {
  byId("match").onclick = handler(() => client.send("Match"));
  byId("create").onclick = handler(() => client.send("Create"));
  byId("leave").onclick = handler(() => client.send("Leave"));
  byId("join").onsubmit = handler(() => client.send("Join", { code: takeText("code") }));
  byId("bag").onclick = handler(({ target }) =>
    sell(client, Number(/** @type {Element} */ (target).closest("button")?.value)),
  );
  byId("chat").onsubmit = handler(() => {
    const text = takeText("draft");
    if (text) client.send("Say", { text });
  });

  client.on("state", (state) => showNotice(state === "resuming" ? "Reconnecting…" : "", Infinity));
  client.onEvent("Notice", ({ text }) => showNotice(text));
  client.onEvent("Chat", ({ name, text }) => {
    const lines = byId("lines");
    lines.append(element("li", nameTag(name), " ", element("bdi", text)));
    if (lines.children.length > CHAT_LINES) lines.children[0].remove();
  });
}

/** @param {Item | undefined} item */
function bagSlot(item) {
  const slot = /** @type {HTMLButtonElement} */ (element("button"));
  slot.disabled = !item;
  if (!item) return slot;
  const picture = new Image();
  Object.assign(picture, { src: sprite(item.kind).toDataURL(), alt: item.kind });
  slot.append(picture, element("b", String(item.power)));
  slot.title = `Sells for ${item.price} gold. ${USES[item.kind]?.(item.power) ?? ""}`;
  slot.value = String(item.number);
  return slot;
}

/**
 * An item's entity is new after each transfer, so this looks for its number.
 * @param {Client} client
 * @param {number} number
 */
function sell(client, number) {
  client.each("Item", (entity, item) => {
    if (item.number === number)
      client.request("Sell", { item: entity }).catch((problem) => showNotice(problem.message));
  });
}

/** @param {Client} client */
function updateHero(client) {
  /** @type {Item[]} */
  const items = [];
  client.each("Item", (_, item) => items.push({ ...item }));
  items.sort((a, b) => a.number - b.number);
  const slots = Array.from({ length: BAG_SIZE }, (_, i) => items[i]);
  show("bag", slots, bagSlot);
  const canSell = placeOf(client) === "town" && items.length > 0;
  const hint = items.length === BAG_SIZE ? "Your bag is full" : "";
  show("bag-hint", [canSell ? "Click an item to sell it" : hint]);
  show("gold", [client.player.get("Hero")?.gold ?? 0]);
}

/** @param {Client} client */
function updateTown(client) {
  const isTravelling = client.player.has("Travelling");
  inputById("trips").disabled = isTravelling;
  byId("searching").hidden = !isTravelling;
  show("leaders", client.single("Board")?.newest("Board")?.leaders ?? [], ({ name, gold }) =>
    element("li", nameTag(name), element("b", String(gold))),
  );
  const rank = client.player.get("Rank");
  show("rank", [rank ? `You are number ${rank.place}.` : "Sell an item to get a rank."]);
}

/** @param {Client} client */
function updateCrypt(client) {
  // A private crypt's name is its code. That of a quick match is longer, and is no code.
  const code = client.status.session.length === CODE_LENGTH ? client.status.session : "";
  show("crypt-code", [code]);
  const goal = client.single("Boss")
    ? "Slay the ogre."
    : "The ogre is dead. The stairs take your party home.";
  show("goal", [goal, code && " Friends can join you with this code."]);

  /** @type {[string, number][]} */
  const party = [];
  client.each("tw_profile", (entity, { name }) =>
    party.push([name, entity.get("Health")?.points ?? 0]),
  );
  show("party", party.sort(), ([name, health]) => element("li", nameTag(name), `${health} ♥`));
}

/** @param {Client} client */
export function updatePanels(client) {
  if (!client.player.has("Hero")) return; // the first snapshot is on its way
  const place = placeOf(client);
  if (document.body.dataset.place !== place) document.body.dataset.place = place;
  updateHero(client);
  (place === "town" ? updateTown : updateCrypt)(client);
}
