// What the world is drawn with. Lengths are metres.
import { contextOf } from "./dom.js";

export const TURN = 2 * Math.PI;
export const context = contextOf("world");

/**
 * One picture for each colour, since a gradient for each entity would be slow.
 * @type {Map<string, HTMLCanvasElement>}
 */
const glows = new Map();

/** @param {string} colour */
function makeGlow(colour) {
  const picture = Object.assign(document.createElement("canvas"), { width: 64, height: 64 });
  const brush = /** @type {CanvasRenderingContext2D} */ (picture.getContext("2d"));
  const gradient = brush.createRadialGradient(32, 32, 0, 32, 32, 32);
  gradient.addColorStop(0, colour);
  gradient.addColorStop(0.45, `${colour}44`);
  gradient.addColorStop(1, `${colour}00`);
  brush.fillStyle = gradient;
  brush.fillRect(0, 0, 64, 64);
  glows.set(colour, picture);
  return picture;
}

/** @type {(x: number, y: number, radius: number, colour: string, alpha: number) => void} */
export function glow(x, y, radius, colour, alpha) {
  context.globalAlpha = alpha;
  context.drawImage(
    glows.get(colour) ?? makeGlow(colour),
    x - radius,
    y - radius,
    2 * radius,
    2 * radius,
  );
}

/** @type {(colour: string, alpha?: number) => void} */
export function fill(colour, alpha = 1) {
  context.globalAlpha = alpha;
  context.fillStyle = colour;
  context.fill();
}

/** @type {(width: number, colour: string, alpha?: number) => void} */
export function stroke(width, colour, alpha = 1) {
  context.globalAlpha = alpha;
  context.lineWidth = width;
  context.strokeStyle = colour;
  context.stroke();
}

// Each of the rest makes a path, to fill or to stroke.

/** @type {(x: number, y: number, radius: number) => void} */
export function circle(x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, TURN);
}

/** @type {(x: number, y: number, width: number, height: number) => void} */
export function box(x, y, width, height) {
  context.beginPath();
  context.rect(x, y, width, height);
}

/**
 * Along an angle from a point.
 * @type {(x: number, y: number, angle: number, from: number, to: number) => void}
 */
export function ray(x, y, angle, from, to) {
  context.beginPath();
  context.moveTo(x + from * Math.cos(angle), y + from * Math.sin(angle));
  context.lineTo(x + to * Math.cos(angle), y + to * Math.sin(angle));
}

/** @type {(corners: number[], x: number, y: number, size: number, angle: number) => void} */
export function polygon(corners, x, y, size, angle) {
  const cos = size * Math.cos(angle);
  const sin = size * Math.sin(angle);
  context.beginPath();
  for (let i = 0; i < corners.length; i += 2) {
    const u = corners[i];
    const v = corners[i + 1];
    context.lineTo(x + u * cos - v * sin, y + u * sin + v * cos);
  }
  context.closePath();
}
