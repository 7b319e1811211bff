// Views: objects whose properties read a struct in the core's memory, so that reading makes no
// garbage. A view never keeps an address past the epoch that gave it.

/** @typedef {import("./core.js").Core} Core */
/** @typedef {import("./layout.js").Layout} Layout */
/** @typedef {import("./layout.js").Member} Member */
/** @typedef {import("./layout.js").Struct} Struct */

/** Where a view's struct is now. */
export class Source {
  #find;
  #epoch = -1;
  #address = 0;
  #whyGone;

  /**
   * @param {Core} core
   * @param {Struct} struct
   * @param {() => number} find Returns zero if the struct is gone.
   * @param {boolean} writable
   */
  constructor(core, struct, find, writable = false) {
    this.#find = find;
    this.#whyGone = writable ? "its step is over" : "the entity no longer has it";
    this.core = core;
    this.struct = struct;
    this.writable = writable;
    /** @type {any} */
    this.view = View.create(this, 0, struct.layout, struct.name);
  }

  /**
   * For a loop to move from one entity to the next.
   * @param {Core} core @param {Struct} struct
   */
  static cursor(core, struct) {
    const source = new Source(core, struct, () => 0);
    source.#whyGone = "each() lends it only for the call; entity.get() gives one to keep";
    return source;
  }

  /**
   * Saves a search, for a caller that knows.
   * @param {number} address
   */
  moveTo(address) {
    this.#address = address;
    this.#epoch = this.core.epoch;
  }

  /** Zero if it is gone. */
  locate() {
    if (this.#epoch !== this.core.epoch) this.moveTo(this.#find());
    return this.#address;
  }

  require() {
    return (this.#epoch === this.core.epoch && this.#address) || this.#relocate();
  }

  #relocate() {
    if (this.locate()) return this.#address;
    throw new TypeError(`cannot use this ${this.struct.name}: ${this.#whyGone}`);
  }
}

/** A string, which is decoded again only when its bytes change. */
class CachedString {
  #bytes = Uint8Array.of(0);
  #text = "";

  /** @param {Core} core @param {number} address */
  read(core, address) {
    const { bytes } = core;
    for (let i = 0; i < this.#bytes.length; i++) {
      if (bytes[address + i] === this.#bytes[i]) continue;
      this.#bytes = bytes.slice(address, bytes.indexOf(0, address) + 1);
      this.#text = core.string(address);
      break;
    }
    return this.#text;
  }
}

/**
 * The properties of each layout's views.
 * @type {WeakMap<Layout, PropertyDescriptorMap>}
 */
const properties = new WeakMap();

/**
 * For an array they are on a prototype, since there may be thousands.
 * @type {WeakMap<Layout, object>}
 */
const arrayPrototypes = new WeakMap();

class View {
  #source;
  #offset;
  #path;
  /**
   * The nested views and the cached strings, by member.
   * @type {any[] | undefined}
   */
  #parts;

  /** @param {Source} source @param {number} offset @param {string} path */
  constructor(source, offset, path) {
    this.#source = source;
    this.#offset = offset;
    this.#path = path;
  }

  /**
   * A struct's properties are its own, so that it can be spread and listed like a plain object.
   * @param {Source} source @param {number} offset @param {Layout} layout @param {string} path
   */
  static create(source, offset, layout, path) {
    const view = new View(source, offset, path);
    if (layout.isArray) Object.setPrototypeOf(view, View.#arrayPrototype(layout));
    else Object.defineProperties(view, View.#properties(layout));
    return Object.preventExtensions(view);
  }

  /** @param {Layout} layout */
  static #properties(layout) {
    let known = properties.get(layout);
    if (!known) {
      const entries = Array.from(layout.members ?? [], ([key, member], index) => {
        const suffix = layout.isArray ? `[${key}]` : `.${key}`;
        const get = View.#getter(member, index, suffix);
        return [key, { get, set: View.#setter(member, suffix), enumerable: true }];
      });
      properties.set(layout, (known = Object.fromEntries(entries)));
    }
    return /** @type {PropertyDescriptorMap} */ (known);
  }

  /** @param {Layout} layout */
  static #arrayPrototype(layout) {
    if (!arrayPrototypes.has(layout)) {
      const prototype = Object.create(Array.prototype, {
        ...View.#properties(layout),
        length: { value: layout.members?.size },
        ...(layout.count && View.#listProperties(layout)),
        toJSON: {
          value: /** @this {unknown[]} */ function () {
            return [...this];
          },
        },
      });
      arrayPrototypes.set(layout, prototype);
    }
    return /** @type {object} */ (arrayPrototypes.get(layout));
  }

  /**
   * A list ends at its length, and grows when that or the next element is set. So the methods of
   * Array work on it.
   * @param {Layout} layout @returns {PropertyDescriptorMap}
   */
  static #listProperties(layout) {
    const count = { offset: 0, layout: /** @type {Layout} */ (layout.count) };
    const [getLength, setCount] = [View.#getter(count, 0, ""), View.#setter(count, ".length")];
    const elements = [...(layout.members?.values() ?? [])];
    /** @this {View} @param {number} length */
    function setLength(length) {
      if (length > elements.length) {
        throw new RangeError(`${this.#path} holds at most ${elements.length} elements`);
      }
      const added = elements.slice(getLength.call(this), length);
      setCount.call(this, length);
      for (const { offset, layout } of added) {
        const address = this.#source.require() + this.#offset + offset;
        this.#source.core.bytes.fill(0, address, address + layout.size);
      }
    }
    const guarded = Object.values(View.#properties(layout)).map(({ get, set }, i) => ({
      /** @this {View} */
      get() {
        return i < getLength.call(this) ? get?.call(this) : undefined;
      },
      /** @this {View} @param {unknown} value */
      set(value) {
        if (i >= getLength.call(this)) setLength.call(this, i + 1);
        set?.call(this, value);
      },
      enumerable: true,
    }));
    const pastTheBound = {
      /** @this {View} */
      set() {
        setLength.call(this, elements.length + 1);
      },
    };
    return {
      ...Object.fromEntries([...guarded, pastTheBound].entries()),
      length: { get: getLength, set: setLength },
    };
  }

  /** @param {Member} member @param {number} index @param {string} suffix */
  static #getter({ offset, layout }, index, suffix) {
    if (layout.members) {
      return /** @this {View} */ function () {
        const parts = (this.#parts ??= []);
        parts[index] ??= View.create(
          this.#source,
          this.#offset + offset,
          layout,
          this.#path + suffix,
        );
        return parts[index];
      };
    }
    if (layout.isString) {
      return /** @this {View} */ function () {
        const cached = ((this.#parts ??= [])[index] ??= new CachedString());
        return cached.read(this.#source.core, this.#source.require() + this.#offset + offset);
      };
    }
    const { read } = layout;
    return /** @this {View} */ function () {
      return read(this.#source.require() + this.#offset + offset);
    };
  }

  /** @param {Member} member @param {string} suffix */
  static #setter({ offset, layout }, suffix) {
    return /** @this {View} @param {unknown} value */ function (value) {
      const source = this.#source;
      const path = this.#path + suffix;
      if (!source.writable) {
        throw new TypeError(`cannot set ${path}: only entity.predicted() gives a view to change`);
      }
      const bytes = source.struct.encode(layout, value, path);
      const address = source.require() + this.#offset + offset;
      source.core.bytes.set(bytes, address);
    };
  }

  /** Node.js would print "[Getter/Setter]". */
  [Symbol.for("nodejs.util.inspect.custom")]() {
    return this.#source.locate() ? { ...this } : `[${this.#path}, gone]`;
  }
}
