// The daemon and its sessions.
import { getFromDaemon } from "./api.js";
import { el, setText } from "./dom.js";
import { age, count, nanoseconds } from "./format.js";
import { link } from "./navigation.js";
import { poll } from "./poll.js";
import { card, tiles } from "./report.js";
import { describeState, onStatus, sessions, stateOf } from "./status.js";
import { LiveTable } from "./table.js";

/** @typedef {import("./status.js").WatchedSession & { isGone?: boolean }} Row */

/** @type {import("./table.js").Column<Row>[]} */
const COLUMNS = [
  {
    title: "Name",
    value: ({ name }) => name,
    content: ({ name }) => [
      Object.assign(link(name, { session: name, view: "world" }), { title: name }),
    ],
  },
  {
    title: "State",
    value: (row) => (row.isGone ? "ended" : describeState(row)),
    tone: stateOf,
  },
  { title: "Players", value: (row) => row.players, format: count },
  { title: "Away", value: (row) => row.away, format: count },
  { title: "Entities", value: (row) => row.entities, format: count },
  { title: "Tick", value: (row) => row.tick, format: count },
  { title: "Rate", value: (row) => row.tick_rate, format: (rate) => `${rate} Hz` },
  {
    title: "Last tick",
    value: (row) => row.tick_ms * 1e6,
    format: nanoseconds,
    share: (row) => (row.tick_ms * row.tick_rate) / 1000,
  },
  {
    title: "Dropped ticks",
    value: (row) => row.dropped_ticks,
    format: count,
    tone: (row) => (row.dropped_ticks ? "warning" : ""),
  },
];

/** @type {View} */
export function sessionsView(_, signal) {
  const headline = tiles("Sessions", "Players", "Entities", "Up for");
  const about = el("p", "note");
  const list = new LiveTable({
    name: "sessions",
    columns: COLUMNS,
    key: (row) => row.name,
    sortBy: "Name",
    textOf: (row) => `${row.name}\n${stateOf(row)}`,
  });
  list.search.placeholder = "Find by name or state";
  const showList = () => list.show([...(sessions?.values() ?? [])]);
  onStatus(showList, signal);
  showList();
  poll(1000, signal, async () => {
    const status = await getFromDaemon("status");
    headline.show(
      `${count(status.sessions)} of ${count(status.max_sessions)}`,
      `${count(status.players)} of ${count(status.max_players)}`,
      count(status.entities),
      age(status.uptime_s),
    );
    const admits = status.draining
      ? "is draining"
      : status.needs_ticket
        ? "needs tickets"
        : "admits anyone";
    setText(
      about,
      `${status.name} (Tickwire ${status.version}) hosts ${status.game} ` +
        `at ${status.address}, and ${admits}.`,
    );
  });
  return el("div", "report", headline.node, card("Sessions", list.search, list.node), about);
}
