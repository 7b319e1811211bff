// Keeps edits that have not been applied. A tab's own draft comes first, so two tabs do not mix
// theirs; the browser's copy is for a tab that was closed.

/**
 * @typedef {object} Draft
 * @property {string} revision Of the rules that the edits began from.
 * @property {Record<string, string>} ids Of those rules' blocks, by their places.
 * @property {object} workspace
 */

const stores = () => [sessionStorage, localStorage];

/** @param {string} game */
const keyOf = (game) => `tickwire rules ${location.pathname} ${game}`;

/** @param {string} game @returns {Draft | null} */
export function loadDraft(game) {
  const texts = stores().map((store) => store.getItem(keyOf(game)));
  return JSON.parse(texts[0] ?? texts[1] ?? "null");
}

/** @param {string} game @param {Draft | null} draft */
export function saveDraft(game, draft) {
  const [own, shared] = stores();
  const key = keyOf(game);
  if (draft) shared.setItem(key, JSON.stringify(draft));
  else if (shared.getItem(key) === own.getItem(key)) shared.removeItem(key);
  own.setItem(key, JSON.stringify(draft));
}
