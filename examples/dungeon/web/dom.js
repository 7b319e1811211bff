// Finding and making elements. Players' names and chat only ever become text, never markup.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} tag @param {(Node | string)[]} children */
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @type {Map<string, string>} */
const shownKeys = new Map();

/**
 * Fills an element anew only when its data has changed, so that no click or selection is lost.
 * @template T
 * @param {string} id
 * @param {T[]} data
 * @param {(datum: T) => Node | string} render
 */
export function show(id, data, render = String) {
  const key = JSON.stringify(data);
  if (shownKeys.get(id) !== key) byId(id).replaceChildren(...data.map(render));
  shownKeys.set(id, key);
}
