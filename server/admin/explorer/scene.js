// One response of the map route, ready to draw. Responses arrive a few times a second, so each dot
// is animated from its previous position.

const MAX_ANIMATION_MS = 400;
const PICK_PIXELS = 12;

/** A longer move is a teleport. */
const MAX_ANIMATION_PIXELS = 120;

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {Point & { from: Point, to: Point }} MovingPoint
 * @typedef {MovingPoint & { id: Id, group: Group, isSeen: boolean }} Dot
 * @typedef {{ name: string, colour: string, dots: Dot[] }} Group
 */

/** @param {Point} to @param {Point | undefined} from @param {number} scale */
function movingPoint(to, from, scale) {
  const isNear = from && Math.hypot(to.x - from.x, to.y - from.y) * scale < MAX_ANIMATION_PIXELS;
  const { x, y } = isNear ? from : to;
  return { x, y, from: { x, y }, to };
}

/**
 * Draws one pixel for each cell. Fuller cells are brighter.
 * @param {number[]} density
 * @param {number} cells
 */
function drawHeatmap(density, cells) {
  const image = new ImageData(cells, cells);
  const fullest = density.reduce((a, b) => Math.max(a, b), 1);
  density.forEach((entities, i) => {
    const heat = Math.sqrt(entities / fullest);
    if (entities) image.data.set([50 + 60 * heat, 100 + 80 * heat, 255, 50 + 150 * heat], i * 4);
  });
  const canvas = Object.assign(document.createElement("canvas"), { width: cells, height: cells });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

export class Scene {
  /**
   * @param {MapData} data
   * @param {(kind: string) => string} colourOf
   * @param {Scene | null} before
   * @param {number} scale The camera's.
   */
  constructor(data, colourOf, before, scale) {
    const { entities, density, view } = data;
    this.data = data;
    this.colourOf = colourOf;
    /** @type {number} */
    this.arrival = performance.now();
    /** @type {number} */
    this.animationMs = Math.min(this.arrival - (before?.arrival ?? 0), MAX_ANIMATION_MS);
    this.heatmap = density && drawHeatmap(density, data.cells);
    /** @type {MovingPoint | null} */
    this.viewCentre = view && movingPoint(view, before?.viewCentre ?? undefined, scale);
    /** @type {Map<string, Group>} */
    this.groups = new Map();
    /** @type {Map<Id, Dot>} */
    this.dots = new Map();

    const groupOfKind = data.kind_names.map((name) => this.groupFor(name));
    entities.id.forEach((id, i) => {
      const group = groupOfKind[entities.kind[i]] ?? this.groupFor("Other");
      const { x, y, from, to } = movingPoint(
        { x: entities.x[i], y: entities.y[i] },
        before?.dots.get(id),
        scale,
      );
      const dot = { x, y, from, to, id, group, isSeen: !view || (entities.seen?.[i] ?? true) };
      this.dots.set(id, dot);
      group.dots.push(dot);
    });
    this.moving = [...this.dots.values(), ...(this.viewCentre ? [this.viewCentre] : [])].filter(
      ({ from, to }) => from.x !== to.x || from.y !== to.y,
    );
  }

  /** @private @param {string} name */
  groupFor(name) {
    const group = this.groups.get(name) ?? { name, colour: this.colourOf(name), dots: [] };
    this.groups.set(name, group);
    return group;
  }

  /** Advances the animation, and returns whether it is still running. */
  animate() {
    const share = Math.min((performance.now() - this.arrival) / this.animationMs, 1);
    for (const each of this.moving) {
      each.x = each.from.x + (each.to.x - each.from.x) * share;
      each.y = each.from.y + (each.to.y - each.from.y) * share;
    }
    return share < 1 && this.moving.length > 0;
  }

  /**
   * The dot nearest to a pixel, if any is close.
   * @param {import("./camera.js").Camera} camera
   * @param {Point} at
   * @param {Set<string>} hidden
   */
  pick(camera, at, hidden) {
    let [nearest, least] = [/** @type {Dot | undefined} */ (undefined), PICK_PIXELS];
    for (const dot of this.dots.values()) {
      const distance = Math.hypot(camera.screenX(dot.x) - at.x, camera.screenY(dot.y) - at.y);
      if (distance < least && !hidden.has(dot.group.name)) [nearest, least] = [dot, distance];
    }
    return nearest;
  }
}
