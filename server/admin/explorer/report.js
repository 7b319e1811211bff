// Cards, tiles and tables for the report pages.
import { el, liveList, setText } from "./dom.js";
import { naturalOrder, count } from "./format.js";

const MAX_ROWS = 200;

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: T) => string | number} [value] The value to show and to sort by.
 * @property {(value: number) => string} [format] Makes it a column of numbers. NaN is unknown.
 * @property {(row: T) => number} [share] The length of a bar beside the number, from 0 to 1.
 * @property {(row: T) => string} [tone] A class for the cell.
 * @property {(row: T) => (Node | string)[]} [content] Shown in place of the value; made once.
 */

/** @param {string} title @param {Node[]} children */
export const card = (title, ...children) => el("section", "card", el("h2", {}, title), ...children);

/**
 * A row of headline figures, and the function that sets them in order.
 * @param {string[]} labels
 */
export function tiles(...labels) {
  const values = labels.map(() => el("strong", {}, "–"));
  return {
    node: el("div", "tiles", ...labels.map((label, i) => el("div", {}, label, values[i]))),
    show: (/** @type {string[]} */ ...texts) =>
      texts.forEach((text, i) => setText(values[i], text)),
  };
}

/** @template T @param {Column<T>} column @param {T} first */
function cell({ value, format, share, tone, content }, first) {
  const text = el("bdi");
  const bar = el("meter");
  const node = el("td", {}, ...(content?.(first) ?? (share ? [text, bar] : [text])));
  const show = (/** @type {T} */ row) => {
    const shown = value?.(row) ?? "";
    setText(
      text,
      typeof shown === "string" ? shown : isNaN(shown) ? "–" : (format ?? count)(shown),
    );
    node.className = `${format ? "number" : ""} ${tone?.(row) ?? ""}`;
    if (share) bar.value = Math.min(share(row), 1) || 0;
  };
  return { node, show };
}

/**
 * Sorts names in ascending order and numbers in descending order.
 * @param {string | number} a
 * @param {string | number} b
 */
const compare = (a, b) =>
  typeof a === "string" ? naturalOrder.compare(a, String(b)) : (Number(b) || 0) - (a || 0);

/**
 * A table that sorts by the heading last clicked, and shows only its first rows.
 * @template T
 * @param {Column<T>[]} columns @param {(row: T) => string} key @param {string} sortBy
 */
export function table(columns, key, sortBy, empty = "None.") {
  /** @type {T[]} */
  let rows = [];
  let isReversed = false;
  const body = el("tbody");
  const note = el("p", "note");
  const headings = columns.map(({ title, value, format, share }) =>
    el(
      "th",
      `${format ? "number" : ""} ${share ? "barred" : ""}`,
      value ? el("button", { onclick: () => sort(title) }, title) : title,
    ),
  );
  const showRows = liveList(body, key, (first) => {
    const cells = columns.map((column) => cell(column, first));
    const node = el("tr", {}, ...cells.map((each) => each.node));
    return { node, show: (row) => cells.forEach((each) => each.show(row)) };
  });

  /** @param {string} title */
  function sort(title) {
    isReversed = title === sortBy && !isReversed;
    sortBy = title;
    show(rows);
  }

  /** @param {T[]} newRows */
  function show(newRows) {
    rows = [...newRows];
    columns.forEach(({ title, value, format }, i) => {
      headings[i].ariaSort = null;
      if (title !== sortBy || !value) return;
      headings[i].ariaSort = Boolean(format) === isReversed ? "ascending" : "descending";
      rows.sort((a, b) => compare(value(a), value(b)) * (isReversed ? -1 : 1));
    });
    showRows(rows.slice(0, MAX_ROWS));
    const excess = rows.length > MAX_ROWS ? `The first ${MAX_ROWS} of ${count(rows.length)}.` : "";
    setText(note, rows.length ? excess : empty);
  }

  const head = el("thead", {}, el("tr", {}, ...headings));
  return { node: el("div", "table", el("table", {}, head, body), note), show };
}

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);
