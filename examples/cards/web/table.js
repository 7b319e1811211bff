// The table, for players and spectators. It knows no rules: the server refuses a wrong card.
import { byId, element, notify, report } from "./dom.js";

/** @typedef {import("./cards").Client} Client */
/** @typedef {import("./cards").Match} Match */

const SUITS = "♣♦♠♥";
const SUIT_NAMES = ["Clubs", "Diamonds", "Spades", "Hearts"];
const RANKS = ["8", "9", "10", "J", "Q", "K", "A"];
/** @type {Record<string, string>} */
const ENDINGS = { tricks: "with four tricks", time: "on time", left: "by forfeit" };

const back = () => element("div", { className: "card back" });

/**
 * @param {number} card 16 * suit + rank, or 0 for an empty place
 * @param {() => void} [onclick]
 */
function face(card, onclick) {
  if (!card) return element("div", { className: "card gap" });
  const suit = card >> 4;
  const properties = { className: suit % 2 ? "card red" : "card", onclick };
  const text = `${RANKS[(card % 16) - 8]}\n${SUITS[suit]}`;
  return element(onclick ? "button" : "div", properties, text);
}

/**
 * @param {Client} client
 * @param {Match} match
 * @param {number} own The player's seat, or 0 for a spectator
 */
function describe(client, match, own) {
  if (match.phase === "waiting" && match.ranked) return "Waiting for your opponent";
  if (match.phase === "waiting") return `Tell a friend the code ${client.status.session}`;
  if (!match.turn) return "The match was called off";
  const [who, s] = match.turn === own ? ["You", ""] : [match.seats[match.turn - 1].name, "s"];
  if (match.phase === "turn") return s ? `${who} is thinking` : "Your turn";
  if (match.phase === "trick") return `${who} take${s} the trick`;
  return `${who} win${s} ${ENDINGS[match.ending]}${match.points ? ` (+${match.points})` : ""}`;
}

/**
 * Draws a seat with its cards face down, and returns the card that it has played.
 * @param {string} side
 * @param {Match} match
 * @param {number} number
 */
function drawSeat(side, match, number) {
  const seat = match.seats[number - 1];
  const label = byId(`${side}-seat`);
  const stars = "★".repeat(seat?.tricks ?? 0).padEnd(4, "☆") + (seat?.away ? " away" : "");
  label.textContent = seat ? `${seat.name} (${seat.rating}) ${stars}` : "";
  label.classList.toggle("active", match.turn === number);
  byId(`${side}-hand`).replaceChildren(...Array.from({ length: seat?.cards ?? 0 }, back));
  return face(seat?.played ?? 0);
}

/**
 * @param {Client} client
 * @param {Match} match
 */
export function drawTable(client, match) {
  const hand = client.single("Hand")?.get("Hand");
  const own = hand?.seat ?? 0;
  const near = own || 1;
  byId("trick").replaceChildren(drawSeat("far", match, 3 - near), drawSeat("near", match, near));
  const playable = (/** @type {number} */ card) =>
    face(card, () => report(client.request("Play", { card })));
  if (hand) byId("near-hand").replaceChildren(...hand.cards.map(playable));

  const running = match.phase === "turn" || match.phase === "trick";
  const stake = match.left ? "Play for the open card" : "Tricks count now";
  byId("stock").replaceChildren(...(match.left ? [back(), face(match.prize)] : [face(0)]));
  byId("stake").textContent = running ? `${SUIT_NAMES[match.trump]} are trumps · ${stake}` : "";
  byId("status").textContent = describe(client, match, own);
  byId("leave").textContent = own && running ? "Give up" : "To the lobby";
  byId("leave").onclick = () => report(client.request("Leave", {}));
  document.body.dataset.screen = "table";
  notify(""); // a refusal was about the table as it was before
}

/**
 * @param {Client} client
 * @param {Match} match
 */
export function drawClock(client, match) {
  const { drawnTick, tickRate } = client.status;
  const left = match.phase === "turn" ? (match.deadline - drawnTick) / tickRate : 0;
  byId("clock").setAttribute("value", `${Math.max(left / match.seconds, 0)}`);
}
