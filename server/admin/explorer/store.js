// The store's collections and rows, the calls that are under way, and the directory.
import { getFromDaemon, hasStatus } from "./api.js";
import { directoryCard } from "./directory.js";
import { button, el, setText } from "./dom.js";
import { count, nanoseconds } from "./format.js";
import { link, nav, navigate, onNavigate } from "./navigation.js";
import { pager } from "./pager.js";
import { poll } from "./poll.js";
import { card } from "./report.js";
import { LiveTable } from "./table.js";

const PAGE = 50;

/** @type {import("./table.js").Column<Collection>[]} */
const COLLECTION_COLUMNS = [
  {
    title: "Name",
    value: ({ name }) => name,
    content: ({ name, scores }) => [
      link(name, { collection: name, order: scores ? "ranks" : "", rows: "", key: "" }),
    ],
  },
  { title: "Scores", value: (row) => row.scores, format: count },
];

/** @type {import("./table.js").Column<Call>[]} */
const CALL_COLUMNS = [
  { title: "Session", value: (row) => row.session },
  { title: "Service", value: (row) => row.service, tone: () => "dim" },
  { title: "Call", value: (row) => row.summary },
  { title: "Age", value: (row) => row.age_ms * 1e6, format: nanoseconds },
];

/** @type {import("./table.js").Column<StoreRow>[]} */
const ROW_COLUMNS = [
  {
    title: "Key",
    value: ({ key }) => key,
    tone: () => "wide",
    content: ({ key }) => [link(key, { key })],
  },
  { title: "Value", value: (row) => row.value.slice(0, 200), tone: () => "wide json" },
  { title: "Rank", value: (row) => row.rank ?? NaN, format: count },
  { title: "Score", value: (row) => (row.rank || row.score ? row.score : NaN), format: count },
  { title: "Version", value: (row) => row.version, format: String },
];

/** @param {AbortSignal} signal */
function collectionsCard(signal) {
  const pages = pager("collections");
  const list = new LiveTable({
    name: "collections",
    columns: COLLECTION_COLUMNS,
    key: (row) => row.name,
    sortBy: "",
    empty: "The store is empty.",
  });
  const refresh = poll(2000, signal, async () => {
    const page = await getFromDaemon("store", { cursor: nav.collections, limit: PAGE }, signal);
    list.show(page.collections);
    pages.show(page.next);
  });
  onNavigate(refresh, signal);
  return card("Collections", pages.node, list.node);
}

/** @param {AbortSignal} signal */
function callsCard(signal) {
  const total = el("span", "note");
  const list = new LiveTable({
    name: "calls",
    columns: CALL_COLUMNS,
    key: (/** @type {Call & { index: number }} */ row) => String(row.index),
    sortBy: "Age",
  });
  poll(500, signal, async () => {
    const answer = await getFromDaemon("calls", {}, signal);
    list.show(answer.calls.slice(0, 10).map((call, index) => ({ ...call, index })));
    setText(total, answer.count > 10 ? `The oldest 10 of ${count(answer.count)}` : "");
  });
  return card("Calls under way", total, list.node);
}

/** @param {AbortSignal} signal @returns {Promise<string>} */
async function describeKey(signal) {
  const { collection, key } = nav;
  if (!key) return "";
  try {
    const row = await getFromDaemon("store/value", { collection, key }, signal);
    const standing = row.rank ? `, score ${count(row.score)}, rank ${count(row.rank)}` : "";
    return `${key}: version ${row.version}${standing}\n${row.value}`;
  } catch (error) {
    if (hasStatus(error, 404)) return `There is no key “${key}”.`;
    throw error;
  }
}

/** @param {string} collection @param {boolean} byRank @param {AbortSignal} signal */
function rowsCard(collection, byRank, signal) {
  const pages = pager("rows");
  const detail = el("pre", "value");
  const find = el("input", { type: "search", placeholder: "Show a key", ariaLabel: "Key" });
  find.onchange = () => navigate({ key: find.value });
  const order = button(byRank ? "List by key" : "List by rank", "Change the order", () =>
    navigate({ order: byRank ? "" : "ranks", rows: "" }),
  );
  const list = new LiveTable({
    name: "rows",
    columns: ROW_COLUMNS.filter(({ title }) => byRank || title !== "Rank"),
    key: (row) => row.key,
    sortBy: "",
  });
  const refresh = poll(2000, signal, async () => {
    const query = { collection, cursor: nav.rows, limit: PAGE };
    const page = await getFromDaemon(byRank ? "store/ranks" : "store/values", query, signal);
    list.show(page.rows);
    pages.show(page.next);
    setText(detail, await describeKey(signal));
  });
  onNavigate(refresh, signal);
  return card(collection, el("span", "pages", find, order, pages.node), detail, list.node);
}

/** @type {View} */
export function storeView(_, signal) {
  const rows = el("div");
  let shown = { key: "", controller: new AbortController() };

  function showRows() {
    const { collection, order } = nav;
    const key = `${order} ${collection}`;
    if (key === shown.key) return;
    shown.controller.abort();
    shown = { key, controller: new AbortController() };
    if (collection) rows.replaceChildren(rowsCard(collection, !!order, shown.controller.signal));
    else rows.replaceChildren();
  }

  signal.addEventListener("abort", () => shown.controller.abort());
  onNavigate(showRows, signal);
  showRows();
  const pair = el("div", "pair", collectionsCard(signal), callsCard(signal));
  return el("div", "report", pair, rows, directoryCard(signal));
}
