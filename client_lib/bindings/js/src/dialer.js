// Opens the connections that the C client asks for, each on the best transport that works now.
import { openWebSocket } from "./websocket.js";
import { openWebTransport } from "./webtransport.js";

/** @typedef {import("../types").Transport} Transport */

/**
 * One transport's connection. The bytes given to either side last only for the call.
 * @typedef {object} Link
 * @property {(reliable: boolean, bytes: Uint8Array) => void} send
 * @property {() => void} close
 *
 * @typedef {object} LinkListener
 * @property {() => void} opened
 * @property {(reliable: boolean, bytes: Uint8Array) => void} received
 * @property {(reason: string) => void} closed Also if it never opened. It may repeat.
 */

/**
 * @typedef {object} DialerListener
 * @property {(connection: number, kind: number, bytes: Uint8Array) => void} deliver
 * @property {(reasons: string) => void} unreachable Every transport failed to open.
 */

/** enum message_kind */
const [OPEN, RELIABLE, UNRELIABLE, CLOSE] = [0, 1, 2, 3];
const NO_BYTES = new Uint8Array();

/** Blocked UDP gives no error, so after this long WebSocket is tried too. */
const HEAD_START_MS = 1200;

/** For what was sent last to leave, and for a new connection to replace this one at the server. */
const LINGER_MS = 1000;

/** Tries transports in order, without waiting for a slow one, and keeps the first that opens. */
class Connection {
  #open;
  #listener;
  #untried;
  /** @type {Map<Transport, Link>} */
  #links = new Map();
  /** @type {string[]} */
  #failures = [];
  #timer = 0;
  /** @type {Transport | undefined} */
  transport;

  /**
   * @param {Transport[]} transports
   * @param {number} headStartMs
   * @param {(transport: Transport, listener: LinkListener) => Link} open
   * @param {LinkListener} listener
   */
  constructor(transports, headStartMs, open, listener) {
    this.#untried = [...transports];
    this.#open = open;
    this.#listener = listener;
    this.#timer = setTimeout(() => this.#tryNext(), headStartMs);
    // Later, because the C client is calling, and must not be called back.
    queueMicrotask(() => this.#tryNext());
  }

  #tryNext() {
    const transport = this.#untried.shift();
    if (!transport) return;
    /** @type {LinkListener} */
    const listener = {
      opened: () => this.#links.has(transport) && this.#choose(transport),
      received: (reliable, bytes) =>
        this.#links.has(transport) && this.#listener.received(reliable, bytes),
      closed: (reason) => this.#links.delete(transport) && this.#fail(transport, reason),
    };
    try {
      this.#links.set(transport, this.#open(transport, listener));
    } catch (problem) {
      // As for a plain WebSocket from an https: page.
      this.#fail(transport, /** @type {Error} */ (problem).message);
    }
  }

  /** @param {Transport} transport */
  #choose(transport) {
    this.transport = transport;
    this.#closeAllBut(transport);
    this.#listener.opened();
  }

  /** @param {Transport} transport @param {string} reason */
  #fail(transport, reason) {
    this.#failures.push(`${transport}: ${reason}`);
    if (this.#untried.length) return this.#tryNext();
    if (this.#links.size) return;
    clearTimeout(this.#timer);
    this.#listener.closed(this.#failures.join("; "));
  }

  /** @param {Transport} [kept] */
  #closeAllBut(kept) {
    clearTimeout(this.#timer);
    this.#untried = [];
    for (const [transport, link] of this.#links) {
      if (transport === kept) continue;
      this.#links.delete(transport);
      link.close();
    }
  }

  /** @type {Link["send"]} */
  send(reliable, bytes) {
    if (this.transport) this.#links.get(this.transport)?.send(reliable, bytes);
  }

  /** @param {boolean} abort */
  close(abort) {
    if (abort || !this.transport) this.#closeAllBut();
    else this.#timer = setTimeout(() => this.#closeAllBut(), LINGER_MS);
  }
}

export class Dialer {
  #server;
  #transports;
  #WebSocket;
  #listener;
  /** @type {Map<number, Connection>} */
  #connections = new Map();
  /**
   * Of the newest connection that opened.
   * @type {Transport | undefined}
   */
  transport;

  /**
   * @param {URL} server
   * @param {Transport[]} transports
   * @param {typeof WebSocket} WebSocketClass
   * @param {DialerListener} listener
   */
  constructor(server, transports, WebSocketClass, listener) {
    this.#server = server;
    this.#transports = transports;
    this.#WebSocket = WebSocketClass;
    this.#listener = listener;
  }

  /** @param {Transport} transport @param {LinkListener} listener */
  #open = (transport, listener) =>
    transport === "websocket"
      ? openWebSocket(this.#server, this.#WebSocket, listener)
      : openWebTransport(this.#server, listener);

  /** @param {number} id */
  connect(id) {
    /** @type {(kind: number, bytes?: Uint8Array) => void} */
    const deliver = (kind, bytes = NO_BYTES) => {
      if (this.#connections.has(id)) this.#listener.deliver(id, kind, bytes);
    };
    // A client that fell back before is likely to need it again, and an attempt to resume is short.
    const headStartMs = this.transport === "websocket" ? 0 : HEAD_START_MS;
    const connection = new Connection(this.#transports, headStartMs, this.#open, {
      opened: () => {
        this.transport = connection.transport;
        deliver(OPEN);
      },
      received: (reliable, bytes) => deliver(reliable ? RELIABLE : UNRELIABLE, bytes),
      closed: (reasons) => {
        if (this.transport) deliver(CLOSE);
        else this.#listener.unreachable(reasons);
        this.#connections.delete(id);
      },
    });
    this.#connections.set(id, connection);
  }

  /**
   * Later connections go there.
   * @param {string} url
   */
  redirect(url) {
    try {
      this.#server = new URL(url);
      return true;
    } catch {
      return false;
    }
  }

  /** @param {number} id @param {boolean} reliable @param {Uint8Array} bytes */
  send(id, reliable, bytes) {
    this.#connections.get(id)?.send(reliable, bytes);
  }

  /** @param {number} id @param {boolean} abort */
  close(id, abort) {
    this.#connections.get(id)?.close(abort);
    this.#connections.delete(id);
  }
}
