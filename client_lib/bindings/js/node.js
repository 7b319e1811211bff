// The package's entry for Node.js, which has no WebSocket of its own before version 22.
// @ts-ignore: the checkout has no node_modules
import WebSocket from "ws";
import { join, list } from "./src/join.js";

export { TickwireError } from "./src/errors.js";

/** @type {typeof import("./types").connect} */
export const connect = (url, options) => join(url, options, WebSocket);

/** @type {typeof import("./types").listSessions} */
export const listSessions = (url, options) => list(url, options, WebSocket);
