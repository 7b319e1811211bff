// Chooses a colour for each kind of entity, from the schema alone.

export const PLAYER_KIND = "Player";

const PLAYER_COLOUR = "#3ddbb0";
const PLAIN_COLOUR = "#8794a8";
const COLOURS = [
  "#ff6b81",
  "#ffa45c",
  "#ffe066",
  "#b48cff",
  "#5cb3ff",
  "#f58ce0",
  "#a4d65e",
  "#d2a679",
];

/**
 * Returns a function from a kind to its colour. Tags come first, because most kinds are tags.
 * @param {Schema} schema
 * @returns {(kind: string) => string}
 */
export function coloursOf({ components, position }) {
  const own = components.filter(({ name }) => !name.startsWith("tw_") && name !== position);
  const ordered = [...own.filter(({ size }) => !size), ...own.filter(({ size }) => size).reverse()];
  const colours = new Map(ordered.map(({ name }, i) => [name, COLOURS[i % COLOURS.length]]));
  colours.set(PLAYER_KIND, PLAYER_COLOUR);
  return (kind) => colours.get(kind) ?? PLAIN_COLOUR;
}

/** @param {Player} player */
export const playerLabel = ({ name, id, entity }) => name || id || entity;
