// The mirror as JavaScript sees it: entities as objects, and their components by name.
import { show } from "./errors.js";
import { Structs } from "./layout.js";
import { Source } from "./views.js";

/** @typedef {import("./core.js").Core} Core */
/** @typedef {import("./layout.js").Struct} Struct */
/** @typedef {import("../types").Entity} PublicEntity */

/**
 * A synced component. Its `slot` is where each entity keeps its view, and `cursors` are those that
 * no call of `each` is using.
 * @typedef {{ struct: Struct, slot: number, rows: Rows, cursors: Source[] }} Component
 */

/**
 * What each row of a column held when it was last visited. Few rows change between frames, and
 * these arrays are read in order, where finding each entity anew would miss the processor's cache.
 * @typedef {object} Rows
 * @property {number[]} ids The two halves of each.
 * @property {Entity[]} entities
 */

/** @implements {PublicEntity} */
class Entity {
  #mirror;
  #id;
  #generation;
  /** @type {Source[]} */
  #sources = [];

  /** @param {Mirror} mirror @param {bigint} id */
  constructor(mirror, id) {
    this.#mirror = mirror;
    this.#id = id;
    this.#generation = Number(id >> 32n) | 0;
  }

  get id() {
    return this.#id;
  }

  get owned() {
    const { core } = this.#mirror;
    return core.c.tw_client_owns(core.client, this.#id) !== 0;
  }

  /** @returns {Entity | null} */
  get parent() {
    const { core } = this.#mirror;
    return this.#mirror.withId(BigInt.asUintN(64, core.c.tw_client_parent(core.client, this.#id)));
  }

  /** @param {string} name */
  has(name) {
    return this.#find(this.#mirror.component(name).struct) !== 0;
  }

  /** @param {string} name */
  get(name) {
    const source = this.#sourceOf(this.#mirror.component(name));
    return source.locate() ? source.view : null;
  }

  /** @param {string} name */
  newest(name) {
    const { core } = this.#mirror;
    const { description, layout } = this.#mirror.component(name).struct;
    const copy = core.scratch(layout.size);
    const found = core.c.tw_client_read_newest(core.client, this.#id, description, copy);
    return found ? layout.read(copy) : null;
  }

  /** @param {string} name */
  predicted(name) {
    const { core, stepped } = this.#mirror;
    const { struct } = this.#mirror.component(name);
    if (stepped?.id !== this.#id)
      throw new TypeError("predicted() is only for the entity of a step");
    const source = new Source(core, struct, () => 0, true);
    source.moveTo(core.c.tw_client_predicted_component(core.client, this.#id, struct.description));
    return source.locate() ? source.view : null;
  }

  toString() {
    return `entity ${BigInt.asUintN(32, this.#id)}`;
  }

  toJSON() {
    return String(this.#id);
  }

  /** @param {Struct} struct @returns {number} */
  #find(struct) {
    const { core } = this.#mirror;
    return core.c.tw_client_get_component(core.client, this.#id, struct.description);
  }

  /** @param {Struct} struct */
  #newSource(struct) {
    return new Source(this.#mirror.core, struct, () => this.#find(struct));
  }

  /** @param {Component} component */
  #sourceOf({ struct, slot }) {
    const known = this.#sources[slot];
    return known?.struct === struct ? known : (this.#sources[slot] = this.#newSource(struct));
  }

  /** @param {Entity} entity @param {number} generation */
  static hasGeneration(entity, generation) {
    return entity.#generation === generation;
  }
}

export class Mirror {
  /**
   * The entity whose step is running.
   * @type {PublicEntity | null}
   */
  stepped = null;

  /** @type {Map<string, Component>} */
  #components = new Map();
  #column;

  /**
   * Every entity that the program may still hold.
   * @type {Map<bigint, WeakRef<Entity>>}
   */
  #byId = new Map();
  #collected = new FinalizationRegistry((/** @type {bigint} */ id) => {
    if (!this.#byId.get(id)?.deref()) this.#byId.delete(id);
  });

  /**
   * A cache by the low half of the id, since a bigint would be garbage.
   * @type {Map<number, Entity>}
   */
  #byIndex = new Map();

  /** @param {Core} core */
  constructor(core) {
    this.core = core;
    this.structs = new Structs(core, this);
    const column = this.structs.own("tw_column");
    const address = core.allocate(column.layout.size);
    this.#column = new Source(core, column, () => address);
  }

  /** Call after the join, and after a reload that changes what is sent. */
  readSchema() {
    const { c, client } = this.core;
    this.#components.clear();
    let description;
    for (let slot = 0; (description = c.tw_client_component_at(client, slot)); slot++) {
      const struct = this.structs.of(description);
      const rows = { ids: [], entities: [] };
      this.#components.set(struct.name, { struct, slot, rows, cursors: [] });
    }
  }

  get names() {
    return [...this.#components.keys()];
  }

  /** @param {string} name */
  component(name) {
    const component = this.#components.get(name);
    if (component) return component;
    const names = this.names.join(", ");
    throw new TypeError(`the server syncs no component ${show(name)}; it syncs ${names}`);
  }

  /** @param {string} name @param {(entity: PublicEntity, value: any) => void} visit */
  each(name, visit) {
    const { core } = this;
    const component = this.component(name);
    const { layout } = component.struct;
    const { entities, values, count } = this.#columnOf(component);
    const visited = this.#updateRows(component, entities, count);
    // One view serves every row, since a view for each would cost a cache miss apiece.
    const cursor = component.cursors.pop() ?? Source.cursor(core, component.struct);
    try {
      // This loop is kept small, so that the JIT can inline the visitor and the view's getters.
      // Otherwise each float that they return is allocated. The visitor may close the client.
      for (let row = 0; row < count && core.client; row++) {
        cursor.moveTo(values + row * layout.size);
        visit(visited[row], cursor.view);
      }
    } finally {
      cursor.moveTo(0);
      component.cursors.push(cursor);
    }
  }

  /** @param {string} name */
  single(name) {
    const { entities, count } = this.#columnOf(this.component(name));
    return count === 1 ? this.at(entities) : null;
  }

  /**
   * A view of its tw_column, until the next call.
   * @param {Component} component
   */
  #columnOf({ struct }) {
    this.core.c.tw_client_column(this.core.client, struct.description, this.#column.locate());
    return this.#column.view;
  }

  /** @param {Component} component @param {number} address Of the ids. @param {number} count */
  #updateRows(component, address, count) {
    const { data } = this.core;
    const { ids, entities } = component.rows;
    for (let row = 0; row < count; row++, address += 8) {
      const low = data.getInt32(address, true);
      const high = data.getInt32(address + 4, true);
      if (row < entities.length && ids[2 * row] === low && ids[2 * row + 1] === high) continue;
      ids[2 * row] = low;
      ids[2 * row + 1] = high;
      entities[row] = /** @type {Entity} */ (this.at(address));
    }
    entities.length = count;
    return entities;
  }

  /**
   * Writes a list of tw_part to the scratch memory, with their values after it.
   * @param {unknown} components
   */
  passParts(components) {
    if (typeof components !== "object" || !components)
      throw new TypeError(`expected components by name, not ${show(components)}`);
    const part = this.structs.own("tw_part");
    const aligned = (/** @type {number} */ size) => 16 * Math.ceil(size / 16);
    const given = Object.entries(components).map(([name, fields]) => {
      const { struct } = this.component(name);
      return { struct, bytes: struct.encode(struct.layout, fields, name).slice() };
    });
    const listSize = aligned((given.length + 1) * part.layout.size);
    const size = given.reduce((sum, { bytes }) => sum + aligned(bytes.length), listSize);
    const list = this.core.scratch(size);
    this.core.bytes.fill(0, list, list + listSize);
    let value = list + listSize;
    given.forEach(({ struct, bytes }, i) => {
      const encoded = part.encode(part.layout, { component: struct.description, value }, "a part");
      this.core.bytes.set(encoded, list + i * part.layout.size);
      this.core.bytes.set(bytes, value);
      value += aligned(bytes.length);
    });
    return list;
  }

  /**
   * The entity whose id is at this address.
   * @param {number} address
   */
  at(address) {
    const { data } = this.core;
    const index = data.getInt32(address, true);
    const cached = this.#byIndex.get(index);
    if (cached && Entity.hasGeneration(cached, data.getInt32(address + 4, true))) return cached;
    const entity = this.withId(data.getBigUint64(address, true));
    if (entity) this.#byIndex.set(index, entity);
    return entity;
  }

  /** @param {bigint} id */
  withId(id) {
    let entity = this.#byId.get(id)?.deref() ?? null;
    if (!entity && id) {
      entity = new Entity(this, id);
      this.#byId.set(id, new WeakRef(entity));
      this.#collected.register(entity, id);
    }
    return entity;
  }

  /** @param {unknown} value */
  idOf(value) {
    const isOurs = value instanceof Entity && this.#byId.get(value.id)?.deref() === value;
    return isOurs ? value.id : undefined;
  }

  /**
   * Lets an entity that has gone be collected.
   * @param {PublicEntity} entity
   */
  release(entity) {
    this.#byIndex.delete(Number(BigInt.asIntN(32, entity.id)));
  }
}
