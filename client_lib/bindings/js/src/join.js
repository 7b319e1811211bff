// Puts a client together, and waits until it has joined.
import { Client } from "./client.js";
import { Core } from "./core.js";
import { Dialer } from "./dialer.js";
import { TickwireError } from "./errors.js";
import { Mirror } from "./mirror.js";
import { withCamelCaseKeys } from "./names.js";
import { checkOptions, checkUrl, startClient, transportsFor } from "./options.js";

/**
 * @param {unknown} url
 * @param {import("../types").ListOptions} given
 * @param {typeof WebSocket} WebSocketClass
 * @returns {Promise<any>}
 */
export async function list(url, given = {}, WebSocketClass) {
  const { filter, seats, limit, after, ...options } = given;
  const find = { list: filter ?? {}, seats, limit, after };
  const client = await join(url, { ...options, find }, WebSocketClass, true);
  client.close();
  return JSON.parse(client.status.found).map(withCamelCaseKeys);
}

/**
 * @param {unknown} url
 * @param {unknown} given The options.
 * @param {typeof WebSocket} WebSocketClass
 * @param {boolean} lists Then a client that has closed with its list is no failure.
 * @returns {Promise<any>}
 */
export async function join(url, given = {}, WebSocketClass, lists = false) {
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
  const client = new Client(mirror, dialer, options);

  const abort = () => failure.abort(signal?.reason);
  signal?.addEventListener("abort", abort);
  try {
    await new Promise((resolve, reject) => {
      failure.signal.onabort = () => reject(failure.signal.reason);
      client.on("state", (state) => {
        if (state !== "closed" || (lists && client.error?.cause === "listed")) resolve(state);
        else reject(client.error);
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
