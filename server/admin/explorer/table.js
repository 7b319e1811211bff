// A live table that can be sorted, searched and paged. It keeps those choices in the address.
import { button, el, liveList, setText } from "./dom.js";
import { naturalOrder, count } from "./format.js";
import { nav, remember } from "./navigation.js";

const PAGE_ROWS = 200;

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

/**
 * @template T
 * @typedef {object} TableOptions
 * @property {string} name The start of its keys in the address.
 * @property {Column<T>[]} columns
 * @property {(row: T) => string} key
 * @property {string} sortBy The title of the column to sort by at first.
 * @property {(row: T) => string} [textOf] What `search` looks in.
 * @property {string} [empty] Shown if there are no rows.
 */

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
    if (typeof shown === "string") text.title = shown; // it may be cut short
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

/** @template {object} T */
export class LiveTable {
  /** @param {TableOptions<T>} options */
  constructor(options) {
    this.options = options;
    /** @type {T[]} */
    this.rows = [];
    /** @type {T[]} */
    this.shown = [];
    this.shownChoices = "";

    this.search = el("input", { type: "search", placeholder: "Find", ariaLabel: "Find" });
    this.search.oninput = () => this.choose({ find: this.search.value, page: "" });
    this.headings = options.columns.map(({ title, value, format, share }) =>
      el(
        "th",
        `${format ? "number" : ""} ${share ? "barred" : ""}`,
        value ? el("button", { onclick: () => this.sort(title) }, title) : title,
      ),
    );
    this.body = el("tbody");
    this.table = el("table", {}, el("thead", {}, el("tr", {}, ...this.headings)), this.body);
    this.table.onpointerleave = () => this.show(this.rows);
    this.back = button("‹", "The page before", () => this.turn(-1));
    this.forward = button("›", "The next page", () => this.turn(1));
    this.page = 0;
    this.note = el("span");
    const footer = el("p", "note pages", this.back, this.forward, this.note);
    this.node = el("div", "table", this.table, footer);

    this.showRows = liveList(this.body, options.key, (first) => {
      const cells = options.columns.map((column) => cell(column, first));
      const node = el("tr", {}, ...cells.map((each) => each.node));
      const show = (/** @type {T} */ row) => {
        node.classList.toggle("gone", "isGone" in row);
        cells.forEach((each) => each.show(row));
      };
      return { node, show };
    });
  }

  /** A sort is a column's title, after a minus if it is reversed. */
  get choices() {
    const [sort, find, page] = ["sort", "find", "page"].map(
      (key) => nav[`${this.options.name}-${key}`],
    );
    return { sort: sort ?? this.options.sortBy, find: find ?? "", page: page ?? "" };
  }

  /** @private @param {Record<string, string>} choices */
  choose(choices) {
    const { name } = this.options;
    remember(Object.fromEntries(Object.entries(choices).map(([k, v]) => [`${name}-${k}`, v])));
    this.show(this.rows);
  }

  /** @private @param {string} title */
  sort(title) {
    this.choose({ sort: this.choices.sort === title ? `-${title}` : title, page: "" });
  }

  /** @private @param {number} pages */
  turn(pages) {
    this.choose({ page: String(this.page + pages + 1) });
  }

  /**
   * The rows that match the search, sorted.
   * @private
   */
  arrange() {
    const { columns, textOf } = this.options;
    const { sort, find } = this.choices;
    const wanted = find.trim().toLowerCase();
    const rows = this.rows.filter((row) => textOf?.(row).toLowerCase().includes(wanted) ?? true);
    columns.forEach(({ title, value, format }, i) => {
      const isReversed = sort === `-${title}`;
      this.headings[i].ariaSort = null;
      if (!value || (sort !== title && !isReversed)) return;
      this.headings[i].ariaSort = Boolean(format) === isReversed ? "ascending" : "descending";
      rows.sort((a, b) => compare(value(a), value(b)) * (isReversed ? -1 : 1));
    });
    return rows;
  }

  /**
   * The rows in their places, with new values. One that is gone stays, with `isGone`, or those
   * below it would move.
   * @private
   * @param {T[]} page
   */
  holdStill(page) {
    const { key } = this.options;
    const live = new Map(this.rows.map((row) => [key(row), row]));
    const held = new Set(this.shown.map(key));
    return [
      ...this.shown.map((row) => live.get(key(row)) ?? { ...row, isGone: true }),
      ...page.filter((row) => !held.has(key(row))),
    ].slice(0, PAGE_ROWS);
  }

  /** @private @param {number} total @param {boolean} isHeld */
  showFooter(total, isHeld) {
    const first = this.page * PAGE_ROWS;
    const last = Math.min(first + PAGE_ROWS, total);
    this.back.hidden = this.forward.hidden = total <= PAGE_ROWS;
    this.back.disabled = first === 0;
    this.forward.disabled = last === total;
    const sentences = [
      total > PAGE_ROWS && `${count(first + 1)} to ${count(last)} of ${count(total)}.`,
      !total && (this.rows.length ? "Nothing matches." : (this.options.empty ?? "None.")),
      isHeld && "The rows hold still while you point at them.",
    ];
    setText(this.note, sentences.filter(Boolean).join(" "));
  }

  /** @param {T[]} rows */
  show(rows) {
    this.rows = rows;
    const { choices } = this;
    const arranged = this.arrange();
    const lastPage = Math.ceil(arranged.length / PAGE_ROWS) - 1;
    this.page = Math.max(0, Math.min((parseInt(choices.page) || 1) - 1, lastPage));
    const page = arranged.slice(this.page * PAGE_ROWS, (this.page + 1) * PAGE_ROWS);

    const isInUse = this.table.matches(":hover") || this.body.matches(":focus-within");
    const isHeld = isInUse && this.shownChoices === JSON.stringify(choices);
    this.shown = isHeld ? this.holdStill(page) : page;
    this.shownChoices = JSON.stringify(choices);
    this.showRows(this.shown);
    const { key } = this.options;
    this.showFooter(arranged.length, this.shown.map(key).join() !== page.map(key).join());
    if (this.search.value !== choices.find) this.search.value = choices.find;
  }
}
