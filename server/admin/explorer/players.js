// The players, and the quality of their connections.
import { hasStatus, MAX_AWAY } from "./api.js";
import { button, el, setText } from "./dom.js";
import { age, byteRate, count, percent } from "./format.js";
import { playerLabel } from "./kinds.js";
import { navigate } from "./navigation.js";
import { showNotice, poll } from "./poll.js";
import { card, sum, tiles } from "./report.js";
import { currentSession, isStale, onStatus, patienceMs, stateOf } from "./status.js";
import { LiveTable } from "./table.js";

/**
 * `rate` is bytes per second since the last poll.
 * @typedef {Player & { rate: number, isGone?: boolean }} Row
 */

const TRANSPORTS = { enet: "ENet", websocket: "WebSocket", webtransport: "WebTransport" };

/** @param {number} value */
const milliseconds = (value) => `${count(value)} ms`;

/** @param {number} value @param {number} warning @param {number} bad */
const toneOf = (value, warning, bad) => (value >= bad ? "bad" : value >= warning ? "warning" : "");

function isTicking() {
  const session = currentSession();
  return session && stateOf(session) === "running";
}

/** @param {Row} row */
function connectionOf(row) {
  const session = currentSession();
  if (row.isGone) return "left";
  if (isStale || !session) return "unknown";
  if (row.leaving) return "kicked";
  if (!row.connected) return row.seated ? "away" : "offline";
  if (row.silent_ms > patienceMs(session)) return `silent for ${age(row.silent_ms / 1000)}`;
  if (!isTicking()) return "was connected";
  return row.bytes_sent ? "connected" : "joining";
}

/**
 * The figures of a link come from the client, so they are old once it is silent.
 * @param {Row} row
 */
const isMeasured = (row) => connectionOf(row).endsWith("connected");

/** @param {(entity: Id) => void} kick @returns {import("./table.js").Column<Row>[]} */
const columns = (kick) => [
  { title: "Name", value: (row) => row.name },
  { title: "Id", value: (row) => row.id, tone: () => "dim" },
  {
    title: "State",
    value: connectionOf,
    tone: (row) => (connectionOf(row) === "connected" ? "running" : "warning"),
  },
  { title: "Transport", value: (row) => (row.transport ? TRANSPORTS[row.transport] : "–") },
  {
    title: "Round trip",
    value: (row) => (isMeasured(row) ? row.round_trip_ms : NaN),
    format: milliseconds,
    tone: (row) => toneOf(row.round_trip_ms, 200, 400),
  },
  {
    title: "Loss",
    value: (row) => (isMeasured(row) ? row.loss_percent / 100 : NaN),
    format: percent,
    tone: (row) => toneOf(row.loss_percent, 5, 15),
  },
  { title: "Late inputs", value: (row) => row.late_inputs, format: count },
  { title: "Budget", value: (row) => row.budget_bytes_per_second, format: byteRate },
  {
    title: "Sent",
    value: (row) => row.rate,
    format: byteRate,
    share: (row) => row.rate / row.budget_bytes_per_second,
  },
  {
    title: "",
    tone: () => "actions",
    content: (row) => [
      button("View", "Show on the map what this player sees", () =>
        navigate({ view: "world", player: row.entity, entity: row.entity }),
      ),
      button("Kick", "Disconnect this player, and free the slot", () => kick(row.entity)),
    ],
  },
];

/** Returns a function that adds to each player the rate since its last call. */
function rateMeter() {
  let last = { at: 0, sent: new Map() };
  return (/** @type {Player[]} */ players) => {
    const { at, sent } = last;
    last = { at: performance.now(), sent: new Map(players.map((p) => [p.entity, p.bytes_sent])) };
    return players.map((player) => {
      // The total starts again with each connection.
      const growth = player.bytes_sent - sent.get(player.entity);
      return { ...player, rate: growth >= 0 ? (growth * 1000) / (last.at - at) : NaN };
    });
  };
}

/** @param {Row[]} rows */
function headlines(rows) {
  const present = rows.filter(isMeasured);
  const trips = present.map((row) => row.round_trip_ms).sort((a, b) => a - b);
  const losses = present.map((row) => row.loss_percent / 100);
  const rates = rows.map((row) => row.rate).filter((rate) => rate >= 0);
  return [
    isStale ? "–" : count(present.length),
    trips.length ? milliseconds(trips[trips.length >> 1]) : "–",
    trips.length ? percent(sum(losses) / losses.length) : "–",
    rates.length ? byteRate(sum(rates)) : "–",
  ];
}

/**
 * @param {import("./api.js").SessionApi} api
 * @param {Player | undefined} player
 * @returns {Promise<string>} What to tell the user.
 */
async function kick(api, player) {
  if (!player) return "That player has left already.";
  const name = playerLabel(player);
  const id = player.id || player.entity;
  if (!player.seated) return `${name} is offline and has no player slot, so cannot be kicked.`;
  if (!confirm(`Kick ${name} (id ${id})?`)) return "";
  try {
    await api.post("kick", { player: id });
  } catch (error) {
    if (hasStatus(error, 404)) return `${name} has left already.`;
    throw error;
  }
  return currentSession()?.paused
    ? `The session is paused, so ${name} will be disconnected on its next tick.`
    : `${name} was kicked.`;
}

/** @type {View} */
export function playersView(api, signal) {
  /** @type {Row[]} */
  let rows = [];
  const withRates = rateMeter();
  const headline = tiles("Connected", "Median round trip", "Mean loss", "Sent to all");
  const [frozen, partial] = [el("span", "warning"), el("p", "note")];
  const byEntity = (/** @type {Id} */ id) => rows.find(({ entity }) => entity === id);
  const list = new LiveTable({
    name: "players",
    columns: columns((id) => kick(api, byEntity(id)).then(showNotice, showNotice).then(refresh)),
    key: (row) => row.entity,
    sortBy: "Name",
    textOf: ({ name, id }) => `${name}\n${id}`,
    empty: "Nobody.",
  });
  list.search.placeholder = "Find by name or id";

  function show() {
    list.show(rows);
    headline.show(...headlines(rows));
    setText(frozen, isTicking() ? "" : "As of the session's last tick");
  }

  const refresh = poll(500, signal, async () => {
    const { players, hasMore } = await api.players();
    onStatus(show, signal); // not before there is something to show; a repeat has no effect
    rows = withRates(players);
    setText(partial, hasMore ? `Only ${count(MAX_AWAY)} of those who are away are listed.` : "");
    show();
  });
  const players = card("Players", frozen, list.search, list.node);
  return el("div", "report", headline.node, players, partial);
}
