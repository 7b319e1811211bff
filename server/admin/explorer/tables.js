// How the world is stored: its tables, and its components.
import { el } from "./dom.js";
import { bytes, count, counted } from "./format.js";
import { link } from "./navigation.js";
import { poll } from "./poll.js";
import { card, sum, tiles } from "./report.js";
import { LiveTable } from "./table.js";

const MAX_TABLES = 10000;

/** @typedef {Table & { key: string, share: number }} Row */

/** @param {string} name */
const chip = (name) => link(name, { view: "world", with: name }, "chip");

/** @type {import("./table.js").Column<Row>[]} */
const TABLE_COLUMNS = [
  {
    title: "Components",
    value: (row) => row.components.join(),
    tone: () => "chips",
    content: ({ components, pairs }) => [
      ...components.map(chip),
      el("span", "dim", pairs ? counted(pairs, "pair") : components.length ? "" : "none"),
    ],
  },
  { title: "Entities", value: (row) => row.entities, format: count },
  { title: "Memory", value: (row) => row.bytes, format: bytes, share: (row) => row.share },
];

/** @type {import("./table.js").Column<Component>[]} */
const COMPONENT_COLUMNS = [
  { title: "Name", value: (row) => row.name, content: (row) => [chip(row.name)] },
  {
    title: "Synced to",
    value: (row) => row.sync,
    tone: (row) => (row.sync === "none" ? "dim" : ""),
  },
  { title: "Storage", value: (row) => row.storage, tone: () => "dim" },
  { title: "Size", value: (row) => row.size, format: bytes },
  { title: "Entities", value: (row) => row.entities, format: count },
];

/** @param {import("./api.js").SessionApi} api */
async function readTables(api) {
  let { tables, next } = await api.get("tables");
  while (next !== null && tables.length < MAX_TABLES) {
    const page = await api.get("tables", { cursor: next });
    [tables, next] = [tables.concat(page.tables), page.next];
  }
  return { tables, atLeast: next === null ? "" : "over " };
}

/** @type {View} */
export function tablesView(api, signal) {
  const headline = tiles("Tables", "Entities in them", "Their memory", "Components");
  const tableList = new LiveTable({
    name: "tables",
    columns: TABLE_COLUMNS,
    key: (row) => row.key,
    sortBy: "Memory",
  });
  const componentList = new LiveTable({
    name: "components",
    columns: COMPONENT_COLUMNS,
    key: (row) => row.name,
    sortBy: "Entities",
  });

  poll(1000, signal, async () => {
    const { tables, atLeast } = await readTables(api);
    const { components } = await api.get("schema");
    const memory = sum(tables.map((each) => each.bytes));
    headline.show(
      atLeast + count(tables.length),
      atLeast + count(sum(tables.map((each) => each.entities))),
      atLeast + bytes(memory),
      count(components.length),
    );
    // Tables that differ only in their pairs' targets look alike, so the index is part of the key.
    tableList.show(
      tables.map((each, i) => ({
        ...each,
        key: `${i} ${each.pairs} ${each.components}`,
        share: each.bytes / memory,
      })),
    );
    componentList.show(components);
  });
  return el(
    "div",
    "report",
    headline.node,
    el("div", "pair", card("Tables", tableList.node), card("Components", componentList.node)),
  );
}
