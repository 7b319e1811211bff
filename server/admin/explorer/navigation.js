// The page's state. It is stored in the URL, so links, reloading and the back button work.
import { el } from "./dom.js";

const START = { session: "default", view: "world", entity: "", player: "", with: "", axes: "" };

/**
 * Each table adds keys of its own.
 * @typedef {typeof START & Record<string, string | undefined>} NavState
 */

const events = new EventTarget();

/** @returns {NavState} */
const read = () => ({
  ...START,
  ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
});

export let nav = read();

function update() {
  nav = read();
  events.dispatchEvent(new Event("navigate"));
}
addEventListener("popstate", update);

/** @param {Partial<NavState>} changes */
export function linkTo(changes) {
  // Entity ids are not valid in another session.
  const sameSession = (changes.session ?? nav.session) === nav.session;
  const target = { ...nav, ...(sameSession ? {} : { entity: "", player: "" }), ...changes };
  const given = Object.entries(target).flatMap(([key, value]) => (value ? [[key, value]] : []));
  return `#${new URLSearchParams(given)}`;
}

/**
 * A link that changes the state as it is at the time of the click.
 * @param {string} text
 * @param {Partial<NavState>} changes
 */
export function link(text, changes, className = "") {
  const node = el("a", { className, href: linkTo(changes) }, text);
  node.addEventListener("click", () => (node.href = linkTo(changes)));
  return node;
}

/** @param {Partial<NavState>} changes */
export function navigate(changes) {
  if (linkTo(changes) === location.hash) return;
  history.pushState(null, "", linkTo(changes));
  update();
}

/**
 * Like navigate, but adds no step for the back button.
 * @param {Partial<NavState>} changes
 */
export function remember(changes) {
  history.replaceState(null, "", linkTo(changes));
  update();
}

/** @param {() => void} listener @param {AbortSignal} [signal] */
export const onNavigate = (listener, signal) =>
  events.addEventListener("navigate", listener, { signal });
