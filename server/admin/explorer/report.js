// Cards and tiles for the report pages.
import { el, setText } from "./dom.js";

/** @param {string} title @param {Node[]} children */
export const card = (title, ...children) => el("section", "card", el("h2", {}, title), ...children);

/**
 * A row of headline figures, and the function that sets them in order.
 * @param {string[]} labels
 */
export function tiles(...labels) {
  const values = labels.map(() => el("strong", {}, "–"));
  return {
    node: el("div", "tiles", ...labels.map((label, i) => el("div", {}, label, values[i]))),
    show: (/** @type {string[]} */ ...texts) =>
      texts.forEach((text, i) => setText(values[i], text)),
  };
}

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);
