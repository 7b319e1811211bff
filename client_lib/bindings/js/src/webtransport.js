// A connection over WebTransport. An unreliable message is a datagram, and the reliable ones share
// one stream, each after its length.

/** @typedef {import("./dialer.js").Link} Link */
/** @typedef {import("./dialer.js").LinkListener} LinkListener */

const LENGTH_BYTES = 4;
const MAX_MESSAGE_BYTES = 2 ** 20 + 16; // the server's largest, with its tag

/**
 * By default Chromium keeps one unread datagram, though a tick may bring many. It also sends only
 * one in each turn of the event loop, so on a slow page inputs would queue for seconds. Each limit
 * has an old name and a new one.
 */
const DATAGRAM_LIMITS = {
  incomingHighWaterMark: 256,
  incomingMaxBufferedDatagrams: 256,
  outgoingHighWaterMark: 64,
  outgoingMaxBufferedDatagrams: 64,
};

/** Beyond those, an input would arrive too late to be of use. */
const MAX_QUEUED_DATAGRAMS = 4;

/** Cuts a stream's chunks into messages. */
export class MessageReader {
  #length = new Uint8Array(LENGTH_BYTES);
  #filling = this.#length;
  #filled = 0;

  /** @param {Uint8Array} chunk @param {(message: Uint8Array) => void} deliver */
  read(chunk, deliver) {
    for (;;) {
      const part = chunk.subarray(0, this.#filling.length - this.#filled);
      this.#filling.set(part, this.#filled);
      this.#filled += part.length;
      chunk = chunk.subarray(part.length);
      if (this.#filled < this.#filling.length) return;

      this.#filled = 0;
      if (this.#filling === this.#length) {
        const size = new DataView(this.#length.buffer).getUint32(0, true);
        if (size > MAX_MESSAGE_BYTES) throw new RangeError(`a message has ${size} bytes`);
        this.#filling = new Uint8Array(size);
      } else {
        deliver(this.#filling);
        this.#filling = this.#length;
      }
    }
  }
}

/** @param {ReadableStream<Uint8Array>} stream @param {(chunk: Uint8Array) => void} take */
async function readAll(stream, take) {
  const reader = stream.getReader();
  for (let next; !(next = await reader.read()).done;) take(next.value);
}

/** @param {string} hex */
function certificateHash(hex) {
  const value = Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  return { algorithm: "sha-256", value };
}

/**
 * Asks the daemon for the port, and for the hashes if it made its own certificate. They rotate, so
 * each connection asks again.
 * @param {URL} server @param {AbortSignal} signal
 */
async function startSession(server, signal) {
  const { WebTransport } = /** @type {any} */ (globalThis);
  if (!WebTransport) throw new Error("not available here");
  const response = await fetch(new URL("/tickwire/info", server), { signal, cache: "no-store" });
  if (!response.ok) throw new Error(`/tickwire/info gave status ${response.status}`);
  const offer = (await response.json()).webtransport;
  if (!offer) throw new Error("not offered by the server");
  signal.throwIfAborted();

  const session = new WebTransport(
    `https://${server.hostname}:${Number(offer.port)}/tickwire/play`,
    offer.hashes ? { serverCertificateHashes: offer.hashes.map(certificateHash) } : {},
  );
  signal.onabort = () => session.close();
  session.closed.catch(ignore); // the same failure comes from `ready` or from a read
  await session.ready;
  Object.assign(session.datagrams, DATAGRAM_LIMITS);
  return session;
}

function ignore() {}

/** @param {any} session @param {WritableStream} stream @returns {Link["send"]} */
function senderFor({ datagrams }, stream) {
  const messages = stream.getWriter();
  const packets = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
  return (reliable, bytes) => {
    if (reliable) {
      const message = new Uint8Array(LENGTH_BYTES + bytes.length);
      new DataView(message.buffer).setUint32(0, bytes.length, true);
      message.set(bytes, LENGTH_BYTES);
      messages.write(message).catch(ignore);
    } else if (packets.desiredSize > -MAX_QUEUED_DATAGRAMS) {
      packets.write(bytes.slice()).catch(ignore);
    }
  };
}

/** @param {URL} server @param {LinkListener} listener @returns {Link} */
export function openWebTransport(server, listener) {
  const closing = new AbortController();
  /** @type {Link} */
  const link = { send: ignore, close: () => closing.abort() };

  async function run() {
    const session = await startSession(server, closing.signal);
    const stream = await session.createBidirectionalStream();
    link.send = senderFor(session, stream.writable);
    listener.opened();

    // Only the stream's end is the connection's, or a last goodbye could be left unread.
    readAll(session.datagrams.readable, (bytes) => listener.received(false, bytes)).catch(ignore);
    const reader = new MessageReader();
    await readAll(stream.readable, (chunk) =>
      reader.read(chunk, (bytes) => listener.received(true, bytes)),
    );
    throw new Error("closed by the server");
  }

  run().catch((problem) => {
    link.close();
    listener.closed(problem.message);
  });
  return link;
}
