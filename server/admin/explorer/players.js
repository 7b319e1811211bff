// The players, and the quality of their connections.
import { button, el } from "./dom.js";
import { byteRate, count, percent } from "./format.js";
import { playerLabel } from "./kinds.js";
import { navigate } from "./navigation.js";
import { showError, poll } from "./poll.js";
import { card, sum, table, tiles } from "./report.js";

/** @typedef {Player & { rate: number }} Row `rate` is bytes per second since the last poll. */

/** @param {number} value */
const milliseconds = (value) => `${count(value)} ms`;

/** @param {number} value @param {number} warning @param {number} bad */
const toneOf = (value, warning, bad) => (value >= bad ? "bad" : value >= warning ? "warning" : "");

/** @param {(player: Player) => void} kick @returns {import("./report.js").Column<Row>[]} */
const columns = (kick) => [
  { title: "Name", value: (row) => row.name },
  { title: "Id", value: (row) => row.id, tone: () => "dim" },
  {
    title: "State",
    value: (row) => (row.connected ? "connected" : row.seated ? "seat held" : "away"),
    tone: (row) => (row.connected ? "running" : "paused"),
  },
  {
    title: "Round trip",
    value: (row) => (row.connected ? row.round_trip_ms : NaN),
    format: milliseconds,
    tone: (row) => toneOf(row.round_trip_ms, 200, 400),
  },
  {
    title: "Loss",
    value: (row) => (row.connected ? row.loss_percent / 100 : NaN),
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
      button("Kick", "Take this player's seat away", () => kick(row)),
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
  const present = rows.filter((row) => row.connected);
  const trips = present.map((row) => row.round_trip_ms).sort((a, b) => a - b);
  const rates = present.map((row) => row.rate).filter((rate) => rate >= 0);
  return [
    count(present.length),
    trips.length ? milliseconds(trips[trips.length >> 1]) : "–",
    trips.length ? percent(sum(present.map((row) => row.loss_percent)) / 100 / trips.length) : "–",
    rates.length ? byteRate(sum(rates)) : "–",
  ];
}

/** @type {View} */
export function playersView(api, signal) {
  /** @type {Row[]} */
  let rows = [];
  const withRates = rateMeter();
  const headline = tiles("Connected", "Median round trip", "Mean loss", "Sent to all");
  const search = el("input", { type: "search", placeholder: "Find by name or id", oninput: show });
  const list = table(columns(kick), (row) => row.entity, "Name", "Nobody.");

  /** @param {Player} player */
  function kick(player) {
    if (confirm(`Kick ${playerLabel(player)}?`))
      api.post("kick", { player: player.id }).catch(showError);
  }

  function show() {
    const wanted = search.value.trim().toLowerCase();
    list.show(rows.filter(({ name, id }) => `${name}\n${id}`.toLowerCase().includes(wanted)));
    headline.show(...headlines(rows));
  }

  poll(1000, signal, async () => {
    rows = withRates(await api.players());
    show();
  });
  return el("div", "report", headline.node, card("Players", search, list.node));
}
