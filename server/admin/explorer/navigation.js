// The page's state. It is stored in the URL, so links, reloading and the back button work.

const START = { session: "default", view: "world", entity: "", player: "", with: "" };

/** @typedef {typeof START} NavState */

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
  const target = { ...(sameSession ? nav : { view: nav.view }), ...changes };
  return `#${new URLSearchParams(Object.entries(target).filter(([, value]) => value))}`;
}

/** @param {Partial<NavState>} changes */
export function navigate(changes) {
  if (linkTo(changes) === location.hash) return;
  history.pushState(null, "", linkTo(changes));
  update();
}

/** @param {() => void} listener @param {AbortSignal} [signal] */
export const onNavigate = (listener, signal) =>
  events.addEventListener("navigate", listener, { signal });
