// Turns the C client's descriptions into layouts, which read and write values in its memory.
// No other file knows the types of fields.
import { show } from "./errors.js";

/** @typedef {import("./core.js").Core} Core */

/**
 * @typedef {object} Layout
 * @property {number} size
 * @property {(address: number) => any} read Returns a copy.
 * @property {(to: DataView, offset: number, value: any, path: string) => void} write
 *   Onto zeros. Throws, naming the path, if the value does not fit.
 * @property {Map<string, Member>} [members] Of a struct or an array.
 * @property {boolean} [isArray]
 * @property {boolean} [isString]
 * @property {Layout} [count] Of a list, which is an array that starts with this.
 *
 * @typedef {{ offset: number, layout: Layout }} Member
 *
 * @typedef {object} EntityIds
 * @property {(address: number) => object | null} at
 * @property {(value: unknown) => bigint | undefined} idOf
 */

const encoder = new TextEncoder();

/** @type {(path: string, wanted: string, value: unknown) => TypeError} */
const wrongType = (path, wanted, value) =>
  new TypeError(`${path} must be ${wanted}, not ${show(value)}`);

/** @param {Core} core @returns {Layout} */
const bool = (core) => ({
  size: 1,
  read: (address) => core.bytes[address] !== 0,
  write(to, offset, value, path) {
    if (typeof value !== "boolean") throw wrongType(path, "true or false", value);
    to.setUint8(offset, Number(value));
  },
});

/** @param {4 | 8} size @param {Layout["read"]} read @returns {Layout} */
const real = (size, read) => ({
  size,
  read,
  write(to, offset, value, path) {
    if (typeof value !== "number") throw wrongType(path, "a number", value);
    if (!Number.isFinite(size === 4 ? Math.fround(value) : value)) {
      throw new RangeError(`${path} cannot hold ${value}`);
    }
    if (size === 4) to.setFloat32(offset, value, true);
    else to.setFloat64(offset, value, true);
  },
});

/** @param {number} size @param {boolean} signed @param {Layout["read"]} read @returns {Layout} */
function integer(size, signed, read) {
  const end = 2 ** (8 * size - Number(signed));
  const lowest = signed ? -end : 0;
  return {
    size,
    read,
    write(to, offset, value, path) {
      const isBig = typeof value === "bigint";
      if (!isBig && typeof value !== "number") throw wrongType(path, "a number", value);
      if (!(isBig || Number.isInteger(value)) || value < lowest || value >= end) {
        const range = `from ${BigInt(lowest)} to ${BigInt(end) - 1n}`;
        throw new RangeError(`${path} must be a whole number ${range}, not ${value}`);
      }
      if (size === 8) to.setBigUint64(offset, BigInt(value), true);
      else for (let i = 0; i < size; i++) to.setUint8(offset + i, Number(value) >> (8 * i));
    },
  };
}

/**
 * A number if that is exact, and otherwise a bigint.
 * @param {Core} core
 * @param {boolean} signed
 */
const wideInteger = (core, signed) =>
  integer(8, signed, (address) => {
    const { data } = core;
    const high = signed ? data.getInt32(address + 4, true) : data.getUint32(address + 4, true);
    const value = high * 2 ** 32 + data.getUint32(address, true);
    if (Number.isSafeInteger(value)) return value;
    return signed ? data.getBigInt64(address, true) : data.getBigUint64(address, true);
  });

/** @param {EntityIds} entities @returns {Layout} */
const entity = (entities) => ({
  size: 8,
  read: (address) => entities.at(address),
  write(to, offset, value, path) {
    const id = value === null ? 0n : entities.idOf(value);
    if (id === undefined) throw wrongType(path, "an entity of this client, or null", value);
    to.setBigUint64(offset, id, true);
  },
});

/** @param {Core} core @param {number} size @returns {Layout} */
const string = (core, size) => ({
  size,
  isString: true,
  read: (address) => core.string(address),
  write(to, offset, value, path) {
    if (typeof value !== "string" || value.includes("\0")) {
      throw wrongType(path, "a string with no NUL", value);
    }
    const { read } = encoder.encodeInto(value, new Uint8Array(to.buffer, offset, size - 1));
    if (read !== value.length) {
      throw new RangeError(`${path} holds at most ${size - 1} bytes of UTF-8`);
    }
  },
});

/** @param {number} size @param {Map<string, Member>} members @returns {Layout} */
const struct = (size, members) => ({
  size,
  members,
  read: (address) =>
    Object.fromEntries(
      Array.from(members, ([name, { offset, layout }]) => [name, layout.read(address + offset)]),
    ),
  write(to, offset, value, path) {
    if (typeof value !== "object" || !value) throw wrongType(path, "an object", value);
    for (const name in value) {
      const member = members.get(name);
      if (!member) {
        throw new TypeError(
          `${path} has no field ${name}; it has ${[...members.keys()].join(", ")}`,
        );
      }
      member.layout.write(to, offset + member.offset, value[name], `${path}.${name}`);
    }
  },
});

/** @param {Layout} element @param {number} length @returns {Layout} */
function array(element, length) {
  const offsets = Array.from({ length }, (_, i) => i * element.size);
  return {
    size: length * element.size,
    members: new Map(offsets.map((offset, i) => [String(i), { offset, layout: element }])),
    isArray: true,
    read: (address) => offsets.map((offset) => element.read(address + offset)),
    write(to, offset, value, path) {
      if (typeof value !== "object" || !(value?.length <= length)) {
        throw wrongType(path, `an array of at most ${length}`, value);
      }
      for (let i = 0; i < value.length; i++) {
        element.write(to, offset + offsets[i], value[i], `${path}[${i}]`);
      }
    },
  };
}

/**
 * @param {Layout} count @param {number} start The offset of the first element.
 * @param {Layout} element @param {number} bound @returns {Layout}
 */
function list(count, start, element, bound) {
  const elements = array(element, bound);
  const offsets = Array.from({ length: bound }, (_, i) => start + i * element.size);
  return {
    size: start + elements.size,
    members: new Map(offsets.map((offset, i) => [String(i), { offset, layout: element }])),
    isArray: true,
    count,
    read: (address) =>
      offsets.slice(0, count.read(address)).map((offset) => element.read(address + offset)),
    write(to, offset, value, path) {
      elements.write(to, offset + start, value, path);
      count.write(to, offset, value.length, path);
    },
  };
}

/**
 * By the names that js_field_type gives.
 * @param {Core} core @param {EntityIds} entities @returns {Record<string, Layout>}
 */
function fixedLayouts(core, entities) {
  const f32 = real(4, (address) => core.data.getFloat32(address, true));
  return {
    bool: bool(core),
    i8: integer(1, true, (address) => core.data.getInt8(address)),
    u8: integer(1, false, (address) => core.data.getUint8(address)),
    i16: integer(2, true, (address) => core.data.getInt16(address, true)),
    u16: integer(2, false, (address) => core.data.getUint16(address, true)),
    i32: integer(4, true, (address) => core.data.getInt32(address, true)),
    u32: integer(4, false, (address) => core.data.getUint32(address, true)),
    i64: wideInteger(core, true),
    u64: wideInteger(core, false),
    f32,
    f64: real(8, (address) => core.data.getFloat64(address, true)),
    quat: struct(16, new Map([..."xyzw"].map((name, i) => [name, { offset: 4 * i, layout: f32 }]))),
    entity: entity(entities),
  };
}

/** A described struct: a component, an input, an event, or one of the library's own. */
export class Struct {
  #core;
  #encoded;
  #encodedBytes;

  /** @param {Core} core @param {number} description @param {Layout} layout */
  constructor(core, description, layout) {
    this.#core = core;
    this.#encoded = new DataView(new ArrayBuffer(layout.size));
    this.#encodedBytes = new Uint8Array(this.#encoded.buffer);
    this.description = description;
    this.name = core.string(core.c.js_component_name(description));
    this.layout = layout;
  }

  /**
   * Puts the value in the core's scratch memory, and returns the address.
   * @param {unknown} value
   */
  pass(value) {
    return this.#core.pass(this.encode(this.layout, value, this.name));
  }

  /**
   * Encodes the struct, or a part, outside the core's memory, so that a wrong value changes
   * nothing. The bytes last until the next call.
   * @param {Layout} part @param {unknown} value @param {string} path
   */
  encode(part, value, path) {
    const bytes = this.#encodedBytes.fill(0, 0, part.size);
    part.write(this.#encoded, 0, value, path);
    return part === this.layout ? bytes : bytes.subarray(0, part.size);
  }
}

export class Structs {
  #core;
  #fixed;
  /**
   * A description lasts as long as its client.
   * @type {Map<number, Struct>}
   */
  #known = new Map();

  /** @param {Core} core @param {EntityIds} entities */
  constructor(core, entities) {
    this.#core = core;
    this.#fixed = fixedLayouts(core, entities);
  }

  /** @param {number} description A tw_component. */
  of(description) {
    let known = this.#known.get(description);
    if (!known) {
      known = new Struct(this.#core, description, this.#structLayout(description));
      this.#known.set(description, known);
    }
    return known;
  }

  /**
   * A struct of <tickwire/client.h>.
   * @param {string} name
   */
  own(name) {
    return this.of(this.#core.withStrings([name], ([text]) => this.#core.c.js_struct_named(text)));
  }

  /** @param {number} description @returns {Layout} */
  #structLayout(description) {
    const { c } = this.#core;
    const members = new Map();
    for (let field; (field = c.js_field_at(description, members.size));) {
      const offset = c.js_field_offset(field) - c.js_field_count_distance(field);
      const member = { offset, layout: this.#fieldLayout(field) };
      members.set(this.#core.string(c.js_field_name(field)), member);
    }
    return struct(c.js_component_size(description), members);
  }

  /** @param {number} field A tw_field. */
  #fieldLayout(field) {
    const { c } = this.#core;
    const type = this.#core.string(c.js_field_type(field));
    const size = c.js_field_size(field);
    if (type === "string") return string(this.#core, size);
    const element =
      type === "struct" ? this.#structLayout(c.js_field_struct(field)) : this.#fixed[type];
    const count = this.#fixed[`u${8 * c.js_field_count_size(field)}`];
    if (count) return list(count, c.js_field_count_distance(field), element, size / element.size);
    return size > element.size ? array(element, size / element.size) : element;
  }
}
