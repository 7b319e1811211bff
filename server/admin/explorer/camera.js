// The part of the world that the map shows, and the gestures that move it. As in tickwire-view, y
// runs down.

const DRAG_PIXELS = 4;
const KEY_PIXELS = 60;
const MIN_SCALE = 1e-30;

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class Camera {
  x = 0;
  y = 0;
  /** Pixels for one unit of the world. */
  scale = 1;
  width = 1;
  height = 1;

  /** @param {number} x */
  screenX(x) {
    return (x - this.x) * this.scale + this.width / 2;
  }

  /** @param {number} y */
  screenY(y) {
    return (y - this.y) * this.scale + this.height / 2;
  }

  /** @param {number} times Its size, as a multiple of the canvas's. @returns {Box} */
  box(times = 1) {
    const [dx, dy] = [this.width, this.height].map((side) => (side * times) / 2 / this.scale);
    return { min_x: this.x - dx, min_y: this.y - dy, max_x: this.x + dx, max_y: this.y + dy };
  }

  /** @private @param {Box} box */
  scaleToFit({ min_x, min_y, max_x, max_y }) {
    const [width, height] = [max_x - min_x, max_y - min_y].map((side) => Math.max(side, 10));
    return 0.88 * Math.min(this.width / width, this.height / height);
  }

  /** @param {Box} box */
  fit(box) {
    this.x = (box.min_x + box.max_x) / 2;
    this.y = (box.min_y + box.max_y) / 2;
    this.scale = this.scaleToFit(box);
  }

  /** @param {number} x @param {number} y @param {number} times As for `box`. */
  shows(x, y, times) {
    const { min_x, min_y, max_x, max_y } = this.box(times);
    return x > min_x && x < max_x && y > min_y && y < max_y;
  }

  /**
   * Whether it shows all of the box, and not much more. The slack keeps the camera still while
   * entities move about at the edges.
   * @param {Box} box
   */
  fits(box) {
    return (
      this.shows(box.min_x, box.min_y, 0.98) &&
      this.shows(box.max_x, box.max_y, 0.98) &&
      this.scaleToFit(box) < 1.5 * this.scale
    );
  }

  /** @param {number} dx @param {number} dy In pixels. */
  pan(dx, dy) {
    this.x -= dx / this.scale;
    this.y -= dy / this.scale;
  }

  /**
   * Zooms around a pixel, which keeps showing the same point.
   * @param {number} factor
   */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    // Far from the origin, floating point is too coarse for a very small box.
    const maxScale = Math.min(1e5, 1e12 / Math.max(Math.abs(this.x), Math.abs(this.y)));
    this.pan(this.width / 2 - x, this.height / 2 - y);
    this.scale = Math.max(MIN_SCALE, Math.min(this.scale * factor, maxScale));
    this.pan(x - this.width / 2, y - this.height / 2);
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {object} on Positions are in the canvas's pixels.
 * @param {(dx: number, dy: number) => void} on.pan
 * @param {(factor: number, x?: number, y?: number) => void} on.zoom
 * @param {(x: number, y: number) => void} on.click
 * @param {(at: { x: number, y: number } | null) => void} on.hover
 */
export function listenForGestures(canvas, on) {
  /** @type {{ x: number, y: number, isDrag: boolean } | null} */
  let press = null;

  canvas.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    press = { x: event.offsetX, y: event.offsetY, isDrag: false };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = ({ offsetX: x, offsetY: y, isPrimary }) => {
    if (!press) return on.hover({ x, y });
    if (!isPrimary || (!press.isDrag && Math.hypot(x - press.x, y - press.y) < DRAG_PIXELS)) return;
    on.hover(null);
    on.pan(x - press.x, y - press.y);
    press = { x, y, isDrag: true };
  };
  canvas.onpointerup = () => {
    if (press && !press.isDrag) on.click(press.x, press.y);
    press = null;
  };
  canvas.onpointercancel = () => (press = null);
  canvas.onpointerleave = () => on.hover(null);
  canvas.onwheel = (event) => {
    event.preventDefault();
    // A pinch on a touchpad arrives as a wheel event with Ctrl, in small steps.
    on.zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), event.offsetX, event.offsetY);
  };
  canvas.onkeydown = ({ key, ctrlKey, metaKey, altKey }) => {
    if (ctrlKey || metaKey || altKey) return;
    if (key in ARROWS) on.pan(ARROWS[key][0] * KEY_PIXELS, ARROWS[key][1] * KEY_PIXELS);
    if (key === "+" || key === "=") on.zoom(1.5);
    if (key === "-") on.zoom(1 / 1.5);
  };
}
