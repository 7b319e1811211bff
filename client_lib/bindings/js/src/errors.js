// What the library throws, and what it does with the exceptions of the program's callbacks.

/** @typedef {import("../types").Cause} Cause */

export class TickwireError extends Error {
  name = "TickwireError";

  /** @param {string} message @param {Cause} cause */
  constructor(message, cause) {
    super(message);
    this.cause = cause;
  }
}

/**
 * Reports a callback's exception as uncaught, as the DOM does, so that the poll can go on and lose
 * no event.
 * @param {unknown} exception
 */
export function reportLater(exception) {
  queueMicrotask(() => {
    throw exception;
  });
}

/**
 * A wrong argument, as an error message shows it.
 * @param {unknown} value
 */
export function show(value) {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (Array.isArray(value)) return `an array of ${value.length}`;
  if (typeof value === "function") return "a function";
  return typeof value === "object" && value ? "an object" : String(value);
}

/** @param {unknown} value @param {string} what */
export function requireFunction(value, what) {
  if (typeof value !== "function") {
    throw new TypeError(`${what} must be a function, not ${show(value)}`);
  }
}
