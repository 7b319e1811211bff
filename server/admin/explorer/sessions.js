// The daemon and its sessions.
import { getFromDaemon } from "./api.js";
import { el, setText } from "./dom.js";
import { age, count, nanoseconds } from "./format.js";
import { linkTo } from "./navigation.js";
import { poll } from "./poll.js";
import { card, table, tiles } from "./report.js";

/** @param {Session} session */
export const stateOf = ({ stuck, paused }) => (stuck ? "stuck" : paused ? "paused" : "running");

/** @type {import("./report.js").Column<Session>[]} */
const COLUMNS = [
  {
    title: "Name",
    value: ({ name }) => name,
    content: ({ name }) => [el("a", { href: linkTo({ session: name, view: "world" }) }, name)],
  },
  { title: "State", value: stateOf, tone: stateOf },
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
  const list = table(COLUMNS, (row) => row.name, "Name");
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
    list.show((await getFromDaemon("sessions")).sessions);
  });
  return el("div", "report", headline.node, card("Sessions", list.node), about);
}
