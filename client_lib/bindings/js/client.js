// The package's entry for browsers. types.d.ts describes it.
import { join, listSessions } from "./src/join.js";

export { TickwireError } from "./src/errors.js";

/** @type {typeof import("./types").connect} */
export const connect = (url, options) => join(url, options, globalThis.WebSocket);

/** @type {typeof import("./types").list} */
export const list = (url, options) => listSessions(url, options, globalThis.WebSocket);
