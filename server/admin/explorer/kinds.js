// Chooses a name and a colour for each kind of entity, from the schema alone.

export const PLAYER = "tw_player";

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

/** @typedef {{ name: string, colour: string }} Kind */

/**
 * Returns a function from an entity's components to its kind, which is named after its first
 * tag, or else after the component that the game declared last.
 * @param {Schema} schema
 * @returns {(components: string[]) => Kind}
 */
export function kindsOf({ components, position }) {
  const own = components.filter(({ name }) => !name.startsWith("tw_") && name !== position);
  const ranked = [...own.filter(({ size }) => !size), ...own.filter(({ size }) => size).reverse()];
  const ranks = new Map(ranked.map(({ name }, rank) => [name, rank]));
  return (names) => {
    if (names.includes(PLAYER)) return { name: "Player", colour: PLAYER_COLOUR };
    const rank = Math.min(...names.map((name) => ranks.get(name) ?? Infinity));
    if (rank === Infinity) return { name: names[0] ?? "Entity", colour: PLAIN_COLOUR };
    return { name: ranked[rank].name, colour: COLOURS[rank % COLOURS.length] };
  };
}

/** @param {Player} player */
export const playerLabel = ({ name, id }) => name || id;
