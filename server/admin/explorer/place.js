// Where the user is. It lives in the address, so links, reloading and the back button all work.

const START = { session: "default", view: "world", entity: "", player: "", with: "" };

/** @typedef {typeof START} Place */

const moves = new EventTarget();

/** @returns {Place} */
const read = () => ({
  ...START,
  ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
});

export let place = read();

function arrive() {
  place = read();
  moves.dispatchEvent(new Event("move"));
}
addEventListener("popstate", arrive);

/** @param {Partial<Place>} changes */
export function linkTo(changes) {
  // Entities mean nothing in another session.
  const stays = (changes.session ?? place.session) === place.session;
  const target = { ...(stays ? place : { view: place.view }), ...changes };
  return `#${new URLSearchParams(Object.entries(target).filter(([, value]) => value))}`;
}

/** @param {Partial<Place>} changes */
export function go(changes) {
  if (linkTo(changes) === location.hash) return;
  history.pushState(null, "", linkTo(changes));
  arrive();
}

/** @param {() => void} listener @param {AbortSignal} [signal] */
export const onMove = (listener, signal) => moves.addEventListener("move", listener, { signal });
