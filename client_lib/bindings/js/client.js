// The package's entry for browsers. types.d.ts describes it.
import { join, list } from "./src/join.js";

export { TickwireError } from "./src/errors.js";

/** @type {typeof import("./types").connect} */
export const connect = (url, options) => join(url, options, globalThis.WebSocket);

/** @type {typeof import("./types").listSessions} */
export const listSessions = (url, options) => list(url, options, globalThis.WebSocket);
