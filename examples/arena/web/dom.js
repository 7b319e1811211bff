// Finding and making elements. Players' names and chat only ever become text, never markup.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export function contextOf(id) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId(id));
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** @param {string} tag @param {string | number} text @param {string} colour */
export function textElement(tag, text, colour = "") {
  const element = document.createElement(tag);
  element.textContent = String(text);
  element.style.color = colour;
  return element;
}
