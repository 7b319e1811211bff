// The sessions that have labels, as clients can list them.
import { getFromDaemon } from "./api.js";
import { count } from "./format.js";
import { link, nav, onNavigate } from "./navigation.js";
import { pager } from "./pager.js";
import { poll } from "./poll.js";
import { card } from "./report.js";
import { LiveTable } from "./table.js";

/** @type {import("./table.js").Column<Listing>[]} */
const COLUMNS = [
  {
    title: "Session",
    value: ({ session }) => session,
    content: ({ session }) => [link(session, { session, view: "world" })],
  },
  { title: "Label", value: (row) => JSON.stringify(row.label), tone: () => "wide json" },
  { title: "Players", value: (row) => row.players, format: count },
  { title: "Max players", value: (row) => row.max_players, format: count },
];

/** @param {AbortSignal} signal */
export function directoryCard(signal) {
  const pages = pager("listed");
  const list = new LiveTable({
    name: "directory",
    columns: COLUMNS,
    key: (row) => row.session,
    sortBy: "",
    empty: "No session has a label.",
  });
  const refresh = poll(2000, signal, async () => {
    const page = await getFromDaemon("directory", { cursor: nav.listed, limit: 50 }, signal);
    list.show(page.sessions);
    pages.show(page.next);
  });
  onNavigate(refresh, signal);
  return card("Directory", pages.node, list.node);
}
