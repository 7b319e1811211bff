// tw_client_status, with the names and types that JavaScript expects.
import { camelCase } from "./names.js";

/** @typedef {import("./core.js").Core} Core */

/** Members that the client offers in other ways. */
const HIDDEN = ["player", "cause"];
const STRINGS = ["game", "mismatch", "waiting", "session", "found"];
const DESCRIPTIONS = ["input", "position"];

/**
 * @param {Core} core
 * @param {Record<string, any>} view Of the C struct.
 * @returns {import("../types").Status}
 */
export function liveStatus(core, view) {
  /** @param {string} name */
  function getter(name) {
    if (STRINGS.includes(name)) return () => core.string(view[name]);
    if (DESCRIPTIONS.includes(name))
      return () => (view[name] ? core.string(core.c.js_component_name(view[name])) : null);
    return name === "complete" ? () => view[name] !== 0 : () => view[name];
  }
  /** @type {any} */
  const status = {};
  for (const name of Object.keys(view).filter((name) => !HIDDEN.includes(name))) {
    const property = { get: getter(name), enumerable: true, configurable: true };
    Object.defineProperty(status, camelCase(name), property);
  }
  const inspect = Symbol.for("nodejs.util.inspect.custom");
  return Object.defineProperty(status, inspect, { value: () => ({ ...status }) });
}

/**
 * Turns the status into plain values, before the C client is freed.
 * @param {import("../types").Status} status
 */
export function freezeStatus(status) {
  for (const [name, value] of Object.entries(status))
    Object.defineProperty(status, name, { value });
}
