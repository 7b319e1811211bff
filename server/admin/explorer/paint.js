// Drawing the map.
import { colour, resetCanvas } from "./dom.js";
import { roundUp } from "./format.js";
import { PLAYER_KIND } from "./kinds.js";

const TURN = 2 * Math.PI;
const GRID_PIXELS = 70;
const MAX_ROUND_DOTS = 1500;
const MAX_NAMES = 60;
const MAX_NAME_PIXELS = 140;
const UNSEEN_ALPHA = 0.28;

/**
 * @typedef {import("./camera.js").Camera} Camera
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {import("./scene.js").Dot} Dot
 * @typedef {CanvasRenderingContext2D} Context
 */

/** @param {number} from @param {number} to @param {number} step */
function multiples(from, to, step) {
  const first = Math.ceil(from / step);
  const length = Math.floor(to / step) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(14)));
}

/** @param {Context} context @param {Camera} camera */
function drawGrid(context, camera) {
  const box = camera.box();
  const step = roundUp(GRID_PIXELS / camera.scale);
  const xs = multiples(box.min_x, box.max_x, step);
  const ys = multiples(box.min_y, box.max_y, step);
  context.fillStyle = colour("grid");
  for (const x of xs) context.fillRect(Math.round(camera.screenX(x)), 0, 1, camera.height);
  for (const y of ys) context.fillRect(0, Math.round(camera.screenY(y)), camera.width, 1);
  context.fillStyle = colour("faint");
  for (const x of xs) context.fillText(String(x), camera.screenX(x) + 4, 13);
  for (const y of ys)
    if (camera.screenY(y) > 30) context.fillText(String(y), 4, camera.screenY(y) - 4);
}

/** @param {Context} context @param {Camera} camera @param {Scene} scene */
function drawDensity(context, camera, { heatmap, data: { box } }) {
  if (!heatmap) return;
  const [x, y] = [camera.screenX(box.min_x), camera.screenY(box.min_y)];
  context.imageSmoothingEnabled = false;
  context.drawImage(heatmap, x, y, camera.screenX(box.max_x) - x, camera.screenY(box.max_y) - y);
}

/** @param {Context} context @param {Camera} camera @param {Scene} scene */
function drawView(context, camera, { viewCentre, data: { view } }) {
  if (!viewCentre || !view?.radius) return;
  context.save();
  const [x, y] = [camera.screenX(viewCentre.x), camera.screenY(viewCentre.y)];
  context.beginPath();
  context.arc(x, y, view.radius * camera.scale, 0, TURN);
  context.fillStyle = context.strokeStyle = colour("accent");
  context.globalAlpha = 0.07;
  context.fill();
  context.globalAlpha = 0.7;
  context.stroke();
  context.restore();
}

/** @param {Context} context @param {Camera} camera @param {Dot[]} dots
 * @param {number} radius @param {boolean} isRound Squares are much quicker. */
function drawDots(context, camera, dots, radius, isRound) {
  for (const dot of dots) {
    const [x, y] = [camera.screenX(dot.x), camera.screenY(dot.y)];
    context.globalAlpha = dot.isSeen ? 1 : UNSEEN_ALPHA;
    if (isRound) {
      context.beginPath();
      context.arc(x, y, radius, 0, TURN);
      context.fill();
    } else {
      context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    }
  }
  context.globalAlpha = 1;
}

/**
 * Leaves out a name that would cover one drawn before.
 * @param {Context} context
 * @param {Camera} camera
 * @param {[Dot, string][]} names
 */
function drawNames(context, camera, names) {
  /** @type {{ x: number, y: number, width: number }[]} */
  const drawn = [];
  context.save();
  context.textAlign = "center";
  context.lineJoin = "round";
  context.lineWidth = 3;
  context.strokeStyle = colour("ground");
  context.fillStyle = colour("text");
  for (const [dot, name] of names) {
    const [x, y] = [camera.screenX(dot.x), camera.screenY(dot.y) - 14];
    const width = Math.min(context.measureText(name).width, MAX_NAME_PIXELS);
    const reach = width / 2 + 4;
    if (drawn.some((at) => Math.abs(at.y - y) < 13 && Math.abs(at.x - x) < at.width / 2 + reach))
      continue;
    drawn.push({ x, y, width });
    context.globalAlpha = dot.isSeen ? 1 : 0.45;
    context.strokeText(name, x, y, MAX_NAME_PIXELS);
    context.fillText(name, x, y, MAX_NAME_PIXELS);
  }
  context.restore();
}

/** @param {Context} context @param {Camera} camera @param {Dot} dot @param {string} style */
function drawRing(context, camera, { x, y }, style) {
  context.beginPath();
  context.arc(camera.screenX(x), camera.screenY(y), 9, 0, TURN);
  context.lineWidth = 1.5;
  context.strokeStyle = style;
  context.stroke();
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @param {Scene} scene
 * @param {{ hidden: Set<string>, selected?: Dot, hovered?: Dot }} marks
 */
export function paint(canvas, camera, scene, { hidden, selected, hovered }) {
  const context = resetCanvas(canvas);
  drawGrid(context, camera);
  drawDensity(context, camera, scene);
  drawView(context, camera, scene);

  // The rarest kinds go on top.
  const groups = [...scene.groups.values()].filter(({ name }) => !hidden.has(name));
  groups.sort((a, b) => b.dots.length - a.dots.length);
  const isRound = scene.data.count <= MAX_ROUND_DOTS;
  const { labels } = scene.data;
  /** @type {Dot[]} */
  const named = [];
  for (const { name, dots, colour: style } of groups) {
    const labelled = dots.filter(({ id }) => id in labels);
    if (labelled.length <= MAX_NAMES && !scene.heatmap) named.unshift(...labelled);
    context.fillStyle = style;
    if (name === PLAYER_KIND) drawDots(context, camera, dots, scene.heatmap ? 2 : 5, true);
    else drawDots(context, camera, dots, isRound ? 3 : 1.5, isRound);
  }

  if (hovered) drawRing(context, camera, hovered, colour("dim"));
  if (selected) drawRing(context, camera, selected, colour("text"));
  drawNames(
    context,
    camera,
    [hovered, selected, ...named].flatMap((dot) =>
      dot ? [/** @type {[Dot, string]} */ ([dot, labels[dot.id] ?? dot.group.name])] : [],
    ),
  );
}
