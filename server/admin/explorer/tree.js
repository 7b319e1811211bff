// The entities: a tree of parents and children, or a flat list of those that pass a filter. Each
// level is read a page at a time, so the size of the world does not matter.
import { button, el, liveOptions, liveList, setText } from "./dom.js";
import { count } from "./format.js";
import { nav, navigate, onNavigate } from "./navigation.js";
import { poll } from "./poll.js";

const PAGE = 100;
const ROOT = "0";
const MAX_UNFOLDED_DEPTH = 16;

/**
 * An entity, or else the buttons that turn the pages of a level.
 * @typedef {{ depth: number, entity: Entity }} EntityRow
 * @typedef {{ depth: number, parent: Id, next: number | null }} PagerRow
 * @typedef {EntityRow | PagerRow} Row
 */

/** @param {Row} row */
const keyOf = (row) => ("entity" in row ? row.entity.id : `pages of ${row.parent}`);

class Tree {
  /** @param {import("./world.js").World} world */
  constructor(world) {
    this.world = world;
    /**
     * For each open level, the cursors of its pages so far.
     * @type {Map<Id, number[]>}
     */
    this.open = new Map([[ROOT, [0]]]);
    this.filter = { search: "", with: "", player: "" };
    /** @type {Row[]} */
    this.rows = [];
    /**
     * The selected entity, if the rows lack it.
     * @type {Row[]}
     */
    this.pinned = [];
    /** The selection that the list last unfolded and scrolled to. */
    this.revealed = "";

    const oninput = () => this.refilter();
    this.search = el("input", { type: "search", placeholder: "Find by name, kind or id", oninput });
    this.seenOnly = el("input", { type: "checkbox", oninput });
    this.seenLabel = el("label", {}, this.seenOnly, "Only those that the player sees");
    const having = el("select", { ariaLabel: "Component" });
    having.onchange = () => navigate({ with: having.value });
    const [list, pinned] = [el("ul", "tree"), el("ul", "tree pinned")];
    this.note = el("p", "empty");
    this.node = el(
      "aside",
      { className: "panel entities", ariaLabel: "Entities" },
      el("header", {}, this.search, having, this.seenLabel),
      pinned,
      el("div", "scroll", list, this.note),
    );

    this.showOptions = liveOptions(having);
    this.showRows = liveList(list, keyOf, (row) => this.createRow(row));
    this.showPinned = liveList(pinned, keyOf, (row) => this.createRow(row));
    this.refresh = poll(1000, world.signal, () => this.read());
    onNavigate(() => this.refilter(), world.signal);
    this.refilter();
  }

  get isFiltered() {
    return Object.values(this.filter).some(Boolean);
  }

  refilter() {
    const player = this.seenOnly.checked ? nav.player : "";
    const filter = { search: this.search.value.trim(), with: nav.with, player };
    if (JSON.stringify(filter) !== JSON.stringify(this.filter)) {
      this.filter = filter;
      this.open.set(ROOT, [0]);
      this.refresh();
    } else if (nav.entity !== this.revealed) {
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

  /** @param {Entity} entity */
  async unfoldAncestors({ parent }) {
    for (let depth = 0; parent && depth < MAX_UNFOLDED_DEPTH; depth++) {
      if (!this.open.has(parent)) this.open.set(parent, [0]);
      parent = (await this.world.api.entity(parent))?.parent ?? null;
    }
  }

  async read() {
    const id = nav.entity;
    const isNew = id !== this.revealed;
    const entity = id ? await this.world.api.entity(id) : null;
    if (entity && isNew) await this.unfoldAncestors(entity);
    this.rows = await this.readLevel(ROOT, 0);
    const isListed = this.rows.some((row) => keyOf(row) === id);
    this.pinned = entity && !isListed ? [{ depth: 0, entity }] : [];
    this.revealed = id;
    setText(
      this.note,
      this.rows.length ? "" : this.isFiltered ? "Nothing matches." : "The world is empty.",
    );
    this.show();
    if (isNew) this.node.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  }

  show() {
    /** @type {SelectOption[]} */
    const choices = this.world.schema.components.map(({ name }) => [name, `With ${name}`]);
    this.showOptions([["", "With any components"], ...choices], nav.with);
    this.seenLabel.hidden = !nav.player;
    this.showRows(this.rows);
    this.showPinned(this.pinned.filter((row) => keyOf(row) === nav.entity));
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
      this.world.showLabel(name, entity);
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
