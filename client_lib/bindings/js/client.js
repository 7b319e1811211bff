// The package's entry for browsers. types.d.ts describes it.
import { join } from "./src/join.js";

export { TickwireError } from "./src/errors.js";

/** @type {typeof import("./types").connect} */
export const connect = (url, options) => join(url, options, globalThis.WebSocket);
