// The package's entry for Node.js, which has no WebSocket of its own before version 22.
// @ts-ignore: the checkout has no types for Node.js
import { webcrypto } from "node:crypto";
// @ts-ignore: the checkout has no node_modules
import WebSocket from "ws";
import { join, list } from "./src/join.js";

export { TickwireError } from "./src/errors.js";

// Node.js 18, which Debian 12 has, lacks this global.
if (!globalThis.crypto) globalThis.crypto = webcrypto;

/** @type {typeof import("./types").connect} */
export const connect = (url, options) => join(url, options, WebSocket);

/** @type {typeof import("./types").listSessions} */
export const listSessions = (url, options) => list(url, options, WebSocket);
