// Paging through a list that the daemon pages.
import { button, el } from "./dom.js";
import { nav, navigate } from "./navigation.js";

/**
 * The buttons.
 * @param {string} name The key of its cursor in the address.
 */
export function pager(name) {
  let next = "";
  const first = button("First", "The first page", () => navigate({ [name]: "" }));
  const more = button("Next", "The next page", () => navigate({ [name]: next }));
  const show = (/** @type {string | number | null} */ cursor) => {
    next = String(cursor ?? "");
    first.disabled = !nav[name];
    more.disabled = !next;
    first.hidden = more.hidden = first.disabled && more.disabled;
  };
  show(null);
  return { node: el("span", "pages", first, more), show };
}
