// One instance of the C client, with its own memory. wasm/exports.h lists what it adds to
// <tickwire/client.h>.
import base64 from "./wasm.js";

/**
 * What the C transport asks of the sockets.
 * @typedef {object} Sockets
 * @property {(connection: number) => void} connect
 * @property {(connection: number, reliable: boolean, bytes: Uint8Array) => void} send
 * @property {(connection: number, abort: boolean) => void} close
 * @property {(url: string) => boolean} redirect
 */

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** The C library links its standard streams, though the client writes to none. */
const badDescriptor = () => 8;
const NO_FILES = { fd_close: badDescriptor, fd_seek: badDescriptor, fd_write: badDescriptor };

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

async function compile() {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const { DecompressionStream } = /** @type {any} */ (globalThis);
  const inflater = new DecompressionStream("gzip");
  const inflated = new Response(new Response(bytes).body?.pipeThrough(inflater));
  return WebAssembly.compile(await inflated.arrayBuffer());
}

export class Core {
  /**
   * The module's functions.
   * @type {Record<string, (...values: any[]) => any>}
   */
  c = {};
  /** The tw_client. Once it is zero, the C functions act as for an empty mirror. */
  client = 0;
  /** Grows whenever pointers into the mirror become invalid. */
  epoch = 0;

  #memory = new WebAssembly.Memory({ initial: 0 });
  #bytes = new Uint8Array();
  #data = new DataView(this.#bytes.buffer);
  #scratch = 0;
  #scratchSize = 0;

  /** @param {Sockets} sockets */
  async load(sockets) {
    /** @type {(at: number, size: number) => Uint8Array} */
    const span = (at, size) => this.bytes.subarray(at, at + size);
    /** @type {Record<string, (...values: number[]) => void>} */
    const env = {
      js_connect: (connection) => sockets.connect(connection),
      js_send: (connection, reliable, at, size) =>
        sockets.send(connection, reliable !== 0, span(at, size)),
      js_close: (connection, abort) => sockets.close(connection, abort !== 0),
      js_redirect: (url) => sockets.redirect(this.string(url)),
      js_random: (at, size) => crypto.getRandomValues(span(at, size)),
    };
    const imports = { env, wasi_snapshot_preview1: NO_FILES };
    const { exports } = await WebAssembly.instantiate(await (compiled ??= compile()), imports);
    this.#memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    this.c = /** @type {any} */ (exports);
    this.c._initialize();
  }

  /** Any call into C may grow the memory, which empties the views of it. So keep neither. */
  get bytes() {
    if (this.#bytes.length === 0) this.#viewMemory();
    return this.#bytes;
  }

  get data() {
    if (this.#bytes.length === 0) this.#viewMemory();
    return this.#data;
  }

  #viewMemory() {
    this.#bytes = new Uint8Array(this.#memory.buffer);
    this.#data = new DataView(this.#memory.buffer);
  }

  /** @param {number} size @returns {number} */
  allocate(size) {
    const address = this.c.malloc(size);
    if (!address) throw new RangeError("the client is out of memory");
    return address;
  }

  /**
   * Memory for an argument, which lasts until the next call of this.
   * @param {number} size
   */
  scratch(size) {
    if (size >= this.#scratchSize) {
      const larger = this.allocate(2 * size + 1);
      this.c.free(this.#scratch);
      this.#scratch = larger;
      this.#scratchSize = 2 * size + 1;
    }
    return this.#scratch;
  }

  /**
   * Copies to the scratch memory.
   * @param {Uint8Array} bytes
   */
  pass(bytes) {
    const address = this.scratch(bytes.length);
    this.bytes.set(bytes, address);
    return address;
  }

  /**
   * Lends C strings to a function, and wipes them afterwards, since a ticket is a secret.
   * @template T
   * @param {string[]} texts
   * @param {(addresses: number[]) => T} use
   */
  withStrings(texts, use) {
    const encoded = texts.map((text) => encoder.encode(`${text}\0`));
    const addresses = encoded.map((bytes) => this.allocate(bytes.length));
    encoded.forEach((bytes, i) => this.bytes.set(bytes, addresses[i]));
    try {
      return use(addresses);
    } finally {
      addresses.forEach((address, i) => {
        this.bytes.fill(0, address, address + encoded[i].length);
        this.c.free(address);
      });
    }
  }

  /**
   * Reads a C string.
   * @param {number} address
   */
  string(address) {
    return decoder.decode(this.bytes.subarray(address, this.bytes.indexOf(0, address)));
  }
}
