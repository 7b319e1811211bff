export const BACKDROP = "#0b0f1a";
export const FLOOR = "#101728";
export const WHITE = "#e8eef8";
export const GREY = "#8794ad";
export const SLATE = "#2b3650";
export const CYAN = "#4fd8ff";
export const GREEN = "#5fe3a1";
export const GOLD = "#ffcb52";
export const RED = "#ff5f6d";
export const VIOLET = "#b78cff";

const OTHERS = [GREEN, VIOLET, "#ff9f5a", "#ff8ad8", "#7c9cff", "#c4e860"];

/**
 * Other players' colours come from their names, so they are the same on every page.
 * @param {import("./arena").Client} client @param {string} name
 */
export function colourOf(client, name) {
  if (name === client.player.get("Player")?.name) return CYAN;
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 65521;
  return OTHERS[hash % OTHERS.length];
}
