// Puts a client together, and waits until it has joined.
import { Client } from "./client.js";
import { Core } from "./core.js";
import { Dialer } from "./dialer.js";
import { TickwireError } from "./errors.js";
import { Mirror } from "./mirror.js";
import { checkOptions, checkUrl, startClient, transportsFor } from "./options.js";

/**
 * Nobody can log in again as a player who has no ticket or guest key. So that player leaves with
 * the page, instead of standing in the world for the grace time.
 * @param {Client} client
 */
function leaveWithPage(client) {
  const leave = () => client.close();
  globalThis.addEventListener?.("pagehide", leave);
  client.on("state", (state) => {
    if (state === "closed") globalThis.removeEventListener?.("pagehide", leave);
  });
}

/**
 * @param {unknown} url
 * @param {unknown} given The options.
 * @param {typeof WebSocket} WebSocketClass
 * @returns {Promise<any>}
 */
export async function join(url, given = {}, WebSocketClass) {
  const server = checkUrl(url);
  const options = checkOptions(given);
  const { signal } = options;
  const failure = new AbortController();

  /** @type {Dialer} */
  const dialer = new Dialer(server, transportsFor(server, options), WebSocketClass, {
    deliver: (connection, kind, bytes) => Client.deliver(client, connection, kind, bytes),
    unreachable(reasons) {
      const message = `cannot reach a server at ${server.host} (${reasons})`;
      failure.abort(new TickwireError(message, "unreachable"));
    },
  });
  const core = new Core();
  await core.load(dialer);
  signal?.throwIfAborted();

  const mirror = new Mirror(core);
  startClient(mirror, server, options);
  const client = new Client(mirror, dialer, options.predict);
  if (!options.ticket && !options.guestKey) leaveWithPage(client);

  const abort = () => failure.abort(signal?.reason);
  signal?.addEventListener("abort", abort);
  try {
    await new Promise((resolve, reject) => {
      failure.signal.onabort = () => reject(failure.signal.reason);
      client.on("state", (state) => {
        if (state !== "closed") resolve(state);
        else reject(client.error ?? new TickwireError("the page was closed", "other"));
      });
    });
    return client;
  } catch (problem) {
    client.close();
    throw problem;
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}
