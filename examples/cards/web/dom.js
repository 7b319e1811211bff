/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Strings become text and never markup, so a player's name is safe here.
 * @param {string} tag
 * @param {Partial<HTMLElement>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} text */
export function notify(text) {
  byId("notice").textContent = text;
}

/**
 * Shows the reason if the game refuses a request.
 * @param {Promise<unknown>} request
 */
export async function report(request) {
  notify("");
  await request.catch((error) => notify(error.message));
}
