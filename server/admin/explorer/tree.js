// The entities: a tree of parents and children, or a flat list of those that pass a filter. Each
// level is read a page at a time, so the size of the world does not matter.
import { button, el, liveOptions, liveList, setText } from "./dom.js";
import { count } from "./format.js";
import { nav, navigate, onNavigate } from "./navigation.js";
import { poll } from "./poll.js";

const PAGE = 100;
const ROOT = "0";
const MAX_ID = 2n ** 64n - 1n;

/**
 * An entity, or else the buttons that turn the pages of a level.
 * @typedef {{ depth: number, entity: Entity }} EntityRow
 * @typedef {{ depth: number, parent: Id, next: number | null }} PagerRow
 * @typedef {EntityRow | PagerRow} Row
 */

class Tree {
  /** @param {import("./world.js").World} world */
  constructor(world) {
    this.world = world;
    /**
     * For each open level, the cursors of its pages so far.
     * @type {Map<Id, number[]>}
     */
    this.open = new Map([[ROOT, [0]]]);
    this.filter = { name: "", with: "", player: "" };
    /** @type {Row[]} */
    this.rows = [];

    const oninput = () => this.refilter();
    this.search = el("input", { type: "search", placeholder: "Find by name or id", oninput });
    this.seenOnly = el("input", { type: "checkbox", oninput });
    this.seenLabel = el("label", {}, this.seenOnly, "Only those that the player sees");
    const having = el("select", { ariaLabel: "Component" });
    having.onchange = () => navigate({ with: having.value });
    const list = el("ul", "tree");
    this.note = el("p", "empty");
    this.node = el(
      "aside",
      { className: "panel entities", ariaLabel: "Entities" },
      el("header", {}, this.search, having, this.seenLabel),
      el("div", "scroll", list, this.note),
    );

    this.showOptions = liveOptions(having);
    this.showRows = liveList(
      list,
      (/** @type {Row} */ row) => ("entity" in row ? row.entity.id : `pages of ${row.parent}`),
      (row) => this.createRow(row),
    );
    this.refresh = poll(1000, world.signal, () => this.read());
    onNavigate(() => this.refilter(), world.signal);
    this.refilter();
  }

  get isFiltered() {
    return Object.values(this.filter).some(Boolean);
  }

  refilter() {
    const player = this.seenOnly.checked ? nav.player : "";
    const filter = { name: this.search.value.trim(), with: nav.with, player };
    if (JSON.stringify(filter) !== JSON.stringify(this.filter)) {
      this.filter = filter;
      this.open.set(ROOT, [0]);
      this.refresh();
    }
    this.show();
  }

  /** @param {Id} parent @param {number} depth @returns {Promise<Row[]>} */
  async readLevel(parent, depth) {
    const cursors = this.open.get(parent) ?? [0];
    const { isFiltered } = this;
    const { entities, next } = await this.world.api.get("entities", {
      ...(isFiltered ? this.filter : { parent }),
      values: false,
      limit: PAGE,
      cursor: cursors.at(-1),
    });
    /** @type {Row[]} */
    const rows = [];
    for (const entity of entities) {
      rows.push({ depth, entity });
      if (!isFiltered && entity.has_children && this.open.has(entity.id))
        rows.push(...(await this.readLevel(entity.id, depth + 1)));
    }
    return next === null && cursors.length === 1 ? rows : [...rows, { depth, parent, next }];
  }

  /** The API searches entities' names. People also type ids, and players' names. */
  async readOtherMatches() {
    const { name, with: having, player } = this.filter;
    if (!name || having || player) return [];
    const ids = [...this.world.players]
      .filter(([, label]) => label.toLowerCase().includes(name.toLowerCase()))
      .map(([id]) => id);
    if (/^\d+$/.test(name) && BigInt(name) > 0 && BigInt(name) <= MAX_ID) ids.unshift(name);
    const found = await Promise.all(ids.slice(0, 20).map((id) => this.world.api.entity(id)));
    return found.flatMap((entity) => (entity ? [{ depth: 0, entity }] : []));
  }

  async read() {
    this.rows = (await Promise.all([this.readOtherMatches(), this.readLevel(ROOT, 0)])).flat();
    setText(
      this.note,
      this.rows.length ? "" : this.isFiltered ? "Nothing matches." : "The world is empty.",
    );
    this.show();
  }

  show() {
    /** @type {SelectOption[]} */
    const choices = this.world.schema.components.map(({ name }) => [name, `With ${name}`]);
    this.showOptions([["", "With any components"], ...choices], nav.with);
    this.seenLabel.hidden = !nav.player;
    this.showRows(this.rows);
  }

  /** @param {Row} first @returns {ListItem<Row>} */
  createRow(first) {
    const part = "entity" in first ? this.entityRow(first.entity.id) : this.pagerRow(first.parent);
    return {
      node: part.node,
      show(row) {
        part.node.style.setProperty("--depth", String(row.depth));
        part.show(/** @type {EntityRow & PagerRow} */ (row));
      },
    };
  }

  /** @param {Id} id */
  entityRow(id) {
    const fold = button("", "Show or hide its children", () => {
      if (!this.open.delete(id)) this.open.set(id, [0]);
      this.refresh();
    });
    fold.className = "fold";
    const name = el("bdi", "swatch");
    const pick = el(
      "button",
      { className: "pick", onclick: () => navigate({ entity: id }) },
      name,
      el("code", {}, id),
    );
    const node = el("li", {}, fold, pick);
    const show = (/** @type {EntityRow} */ { entity }) => {
      const { label, colour } = this.world.describe(entity);
      setText(name, label);
      name.style.setProperty("--swatch", colour);
      pick.title = Object.keys(entity.components).join(", ");
      fold.disabled = this.isFiltered || !entity.has_children;
      fold.ariaExpanded = String(this.open.has(id));
      node.classList.toggle("selected", id === nav.entity);
    };
    return { node, show };
  }

  /** @param {Id} parent */
  pagerRow(parent) {
    const cursors = () => this.open.get(parent) ?? [0];
    const turn = (/** @type {number[]} */ to) => {
      back.disabled = forward.disabled = true;
      this.open.set(parent, to);
      this.refresh();
    };
    const back = button("‹", "The page before", () => turn(cursors().slice(0, -1)));
    const forward = el("button", { title: "The next page" }, "›");
    const number = el("span");
    const show = (/** @type {PagerRow} */ { next }) => {
      setText(number, `Page ${count(cursors().length)}`);
      back.disabled = cursors().length === 1;
      forward.disabled = next === null;
      forward.onclick = () => turn([...cursors(), next ?? 0]);
    };
    return { node: el("li", "pager", back, number, forward), show };
  }
}

/** @param {import("./world.js").World} world */
export const entityTree = (world) => new Tree(world).node;
