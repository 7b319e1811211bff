// Checks the arguments of `connect`, and gives them to the C client.
import { show } from "./errors.js";
import { withSnakeCaseKeys } from "./names.js";

/** @typedef {import("../types").Options} Options */
/** @typedef {import("../types").Transport} Transport */

/** @type {Transport[]} */
const TRANSPORTS = ["webtransport", "websocket"];

/** @typedef {[wanted: string, accepts: (value: any) => boolean]} Rule */
/** @type {Rule} */
const TEXT = [
  "a string with no NUL",
  (value) => typeof value === "string" && !value.includes("\0"),
];
/** @type {Rule} */
const FLAG = ["true or false", (value) => typeof value === "boolean"];
/** @type {Rule} */
const COUNT = ["a whole number", (value) => typeof value === "number" && value === value >>> 0];

/** @type {Record<keyof Options, Rule>} */
const RULES = {
  session: TEXT,
  name: TEXT,
  ticket: TEXT,
  guestKey: TEXT,
  clientVersion: TEXT,
  token: TEXT,
  find: ["an object", (value) => typeof value === "object"],
  predict: ["a function", (value) => typeof value === "function"],
  interpolate: FLAG,
  transport: [TRANSPORTS.join(" or "), (value) => TRANSPORTS.includes(value)],
  timeoutMs: COUNT,
  signal: ["an AbortSignal", (value) => value instanceof AbortSignal],
  verify: FLAG,
  latencyMs: COUNT,
  jitterMs: COUNT,
  lossPercent: ["a number", Number.isFinite],
  seed: COUNT,
};

/**
 * An option that is null or undefined is left out.
 * @param {unknown} given
 * @returns {Options}
 */
export function checkOptions(given) {
  const names = Object.keys(RULES);
  if (typeof given !== "object") {
    throw new TypeError(`the options must be an object, not ${show(given)}`);
  }
  const entries = Object.entries(given ?? {}).filter(([name, value]) => {
    if (!names.includes(name)) {
      throw new TypeError(`there is no option ${name}; there are ${names.join(", ")}`);
    }
    if (value === undefined || value === null) return false;
    const [wanted, accepts] = RULES[/** @type {keyof Options} */ (name)];
    if (!accepts(value)) throw new TypeError(`${name} must be ${wanted}, not ${show(value)}`);
    return true;
  });
  return Object.fromEntries(entries);
}

/** @param {unknown} url */
export function checkUrl(url) {
  try {
    const server = new URL(/** @type {string} */ (url), globalThis.location?.href);
    // A page would take a bare "127.0.0.1:8080" for a path on its own server.
    const isUrl = url instanceof URL || (typeof url === "string" && /^($|[./]|\w+:\/\/)/.test(url));
    if (isUrl && /^(http|ws)s?:$/.test(server.protocol)) return server;
  } catch {
    // The error below says more.
  }
  throw new TypeError(`the server must be a URL such as "http://localhost:8080", not ${show(url)}`);
}

/**
 * In the order in which to try them.
 * @param {URL} server
 * @param {Options} options
 */
export function transportsFor(server, { transport }) {
  const onlyWebSocket = server.protocol.startsWith("ws");
  if (onlyWebSocket && transport === "webtransport") {
    throw new TypeError("WebTransport needs an http: or https: URL");
  }
  if (transport) return [transport];
  return TRANSPORTS.slice(onlyWebSocket || !("WebTransport" in globalThis) ? 1 : 0);
}

/**
 * Starts the C client.
 * @param {import("./mirror.js").Mirror} mirror @param {URL} server @param {Options} options
 */
export function startClient({ core, structs }, server, options) {
  const struct = structs.own("tw_client_options");
  // The C client uses this only in its messages, and would refuse the brackets of IPv6.
  const host = server.hostname.replace(/[^\w.-]/g, "_");
  const port = server.port || (server.protocol.endsWith("s:") ? 443 : 80);
  const texts = [
    `${host}:${port}`,
    options.session,
    options.name,
    options.ticket,
    options.guestKey,
    options.clientVersion,
    options.token,
    options.find && JSON.stringify(withSnakeCaseKeys(options.find)),
  ];

  core.withStrings(
    texts.map((text) => text ?? ""),
    ([address, session, name, ticket, guest_key, client_version, token, find]) => {
      const given = struct.pass({
        address,
        session,
        name,
        ticket,
        guest_key,
        client_version,
        token,
        find,
        timeout_ms: options.timeoutMs ?? 0,
        verify: options.verify ? 1 : 0,
        latency_ms: options.latencyMs ?? 0,
        jitter_ms: options.jitterMs ?? 0,
        loss_percent: options.lossPercent ?? 0,
        seed: options.seed ?? 0,
      });
      core.client = core.c.tw_client_connect_sized(given, struct.layout.size);
    },
  );
}
