// Paints a map once, as a small picture that each frame enlarges.
import { isFloor, rows } from "./map.js";

export const TILE_PIXELS = 12;

const COLOURS = {
  town: { floor: ["#5d7a45", "#587441", "#62804a"], speck: "#795", top: "#334", brick: "#988" },
  crypt: { floor: ["#474055", "#423b50", "#4c455b"], speck: "#334", top: "#112", brick: "#768" },
};

const canvas = document.createElement("canvas");
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
/** @type {string[]} */
let paintedRows = [];
let paintedPlace = "";

/** @param {string} colour @param {number} x @param {number} y */
function fill(colour, x, y, width = TILE_PIXELS, height = TILE_PIXELS) {
  context.fillStyle = colour;
  context.fillRect(x, y, width, height);
}

/** @param {typeof COLOURS.town} colours @param {boolean} showsFace */
function paintWall(colours, showsFace) {
  fill(colours.top, 0, 0);
  if (!showsFace) return;
  for (let y = 3; y < TILE_PIXELS; y += 3) {
    fill(colours.brick, 0, y, TILE_PIXELS, 2);
    for (const x of y % 2 ? [2, 8] : [5, 11]) fill(colours.top, x, y, 1, 2);
  }
}

/** @param {typeof COLOURS.town} colours @param {number} x @param {number} y */
function paintTile(colours, x, y) {
  const letter = rows[y][x];
  const noise = Math.floor(Math.abs(Math.sin(x * 12.9 + y * 78.2)) * 1000);
  if (letter === "#") return paintWall(colours, isFloor(x, y + 1));
  fill(letter === "~" ? "#3f7fb5" : colours.floor[noise % 3], 0, 0);
  fill(letter === "~" ? "#9fd4ee" : colours.speck, noise % 10, noise % 11, 2, 1);
  if (rows[y - 1]?.[x] === "#") fill("#0004", 0, 0, TILE_PIXELS, 3);
  if (letter === "$") {
    fill("#9a6233", 0, 7, TILE_PIXELS, 5);
    fill("#f4c552", 2 + (noise % 6), 6, 2, 2);
    for (let i = 0; i < 4; i++) fill(i % 2 ? "#f1ead8" : "#e5534b", 3 * i, -2, 3, 6);
  }
  if (letter === ">")
    for (let i = 0; i < 4; i++) fill(`hsl(40 25% ${8 + 16 * i}%)`, 0, 3 * i, TILE_PIXELS, 3);
}

/** @param {"town" | "crypt"} place */
export function mapPicture(place) {
  if (paintedRows === rows && paintedPlace === place) return canvas;
  paintedRows = rows;
  paintedPlace = place;
  canvas.width = TILE_PIXELS * (rows[0]?.length ?? 1);
  canvas.height = TILE_PIXELS * Math.max(rows.length, 1);
  rows.forEach((row, y) => {
    for (let x = 0; x < row.length; x++) {
      context.setTransform(1, 0, 0, 1, x * TILE_PIXELS, y * TILE_PIXELS);
      paintTile(COLOURS[place], x, y);
    }
  });
  return canvas;
}
