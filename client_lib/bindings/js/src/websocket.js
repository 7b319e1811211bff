// A connection over WebSocket. Each message starts with a byte that says whether it is reliable.

/** @typedef {import("./dialer.js").Link} Link */
/** @typedef {import("./dialer.js").LinkListener} LinkListener */

const RELIABLE = 0;
const UNRELIABLE = 1;

/** With more than this unsent, an input would arrive too late to be of use. */
const MAX_BACKLOG_BYTES = 16384;

/**
 * @param {URL} server
 * @param {typeof WebSocket} WebSocketClass
 * @param {LinkListener} listener
 * @returns {Link}
 */
export function openWebSocket(server, WebSocketClass, listener) {
  const scheme = server.protocol.replace("http", "ws");
  const socket = new WebSocketClass(`${scheme}//${server.host}/tickwire/play`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => listener.opened();
  socket.onmessage = ({ data }) => {
    const bytes = new Uint8Array(typeof data === "string" ? [] : data);
    if (bytes[0] <= UNRELIABLE) listener.received(bytes[0] === RELIABLE, bytes.subarray(1));
    else socket.close();
  };
  // Node.js gives a reason. A browser tells only its console.
  socket.onerror = (event) =>
    listener.closed(/** @type {ErrorEvent} */ (event).message ?? "failed");
  socket.onclose = () => listener.closed("closed by the server");

  return {
    send(reliable, bytes) {
      if (socket.readyState !== socket.OPEN) return;
      if (!reliable && socket.bufferedAmount > MAX_BACKLOG_BYTES) return;
      const message = new Uint8Array(1 + bytes.length);
      message[0] = reliable ? RELIABLE : UNRELIABLE;
      message.set(bytes, 1);
      socket.send(message);
    },
    close: () => socket.close(),
  };
}
