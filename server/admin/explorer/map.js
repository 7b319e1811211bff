// The live map. It asks only for what is in sight, and past a few thousand entities the daemon
// answers with their density, so an answer's size does not grow with the world.
import { Camera, listenForGestures } from "./camera.js";
import { button, el, liveChoices, liveList, setText } from "./dom.js";
import { count, counted } from "./format.js";
import { paint } from "./paint.js";
import { go, onMove, place } from "./place.js";
import { complain, poll } from "./poll.js";
import { Scene } from "./scene.js";

const MAX_DOTS = 5000;
const CELLS = 128;

/** More than is in sight, so that a short drag shows no bare edge. */
const MARGIN = 1.15;

class LiveMap {
  /** @param {import("./world.js").World} world */
  constructor(world) {
    this.world = world;
    this.camera = new Camera();
    /** @type {Scene | null} */
    this.scene = null;
    /**
     * The kinds switched off in the legend.
     * @type {Set<string>}
     */
    this.hidden = new Set();
    /** @type {import("./scene.js").Point | null} */
    this.pointer = null;
    this.selected = "";
    this.needsFit = true;
    this.isFollowing = false;
    this.frame = 0;

    this.canvas = el("canvas", { tabIndex: 0, ariaLabel: "Map" });
    this.watched = el("select", {
      ariaLabel: "Whose view",
      onchange: () => go({ player: this.watched.value }),
    });
    this.axes = el(
      "select",
      { ariaLabel: "Axes", hidden: true, onchange: () => this.fit() },
      ...["xy", "xz", "zy"].map((axes) => el("option", {}, axes)),
    );
    this.follower = button("Follow", "Keep the selected entity in the middle", () =>
      this.follow(!this.isFollowing),
    );
    this.tally = el("span", "tally");
    const legend = el("div", "legend");
    this.node = el(
      "section",
      "map",
      el(
        "header",
        {},
        this.watched,
        this.axes,
        this.follower,
        el("span", "spacer"),
        button("−", "Zoom out", () => this.zoom(1 / 2)),
        button("+", "Zoom in", () => this.zoom(2)),
        button("Fit", "Show the whole world", () => this.fit()),
      ),
      el("div", "stage", this.canvas),
      el("footer", {}, legend, this.tally),
    );

    this.showChoices = liveChoices(this.watched);
    this.showLegend = liveList(
      legend,
      (/** @type {import("./scene.js").Group} */ { name }) => name,
      ({ name }) => this.legendEntry(name),
    );
    this.refresh = poll(100, world.signal, () => this.read());
    this.listen();
  }

  listen() {
    listenForGestures(this.canvas, {
      pan: (dx, dy) => {
        this.isFollowing = false;
        this.camera.pan(dx, dy);
        this.redraw();
      },
      zoom: (factor, x, y) => this.zoom(factor, x, y),
      click: (x, y) => this.click(x, y),
      hover: (at) => {
        this.pointer = at;
        this.redraw();
      },
    });
    const sizes = new ResizeObserver(() => this.redraw());
    sizes.observe(this.canvas);
    this.world.signal.addEventListener("abort", () => sizes.disconnect());
    onMove(() => this.noticeSelection(), this.world.signal);
  }

  /** @param {string} name @returns {import("./dom.js").Part<import("./scene.js").Group>} */
  legendEntry(name) {
    const number = el("span", "dim");
    const node = button(name, "Show or hide these", () => {
      if (!this.hidden.delete(name)) this.hidden.add(name);
      this.redraw();
    });
    node.className = "swatch";
    node.append(number);
    return {
      node,
      show: ({ colour, dots }) => {
        node.style.setProperty("--swatch", colour);
        node.ariaPressed = String(!this.hidden.has(name));
        setText(number, count(dots.length));
      },
    };
  }

  measure() {
    this.camera.width = Math.max(this.canvas.clientWidth, 1);
    this.camera.height = Math.max(this.canvas.clientHeight, 1);
  }

  async read() {
    const { world, camera, needsFit } = this;
    this.measure();
    const player = world.players.has(place.player) ? place.player : "";
    const survey = await world.api.get("map", {
      ...(needsFit ? {} : camera.box(MARGIN)),
      axes: this.axes.value,
      limit: MAX_DOTS,
      cells: CELLS,
      player,
    });
    if (needsFit && survey.bounds) {
      camera.fit(survey.bounds);
      this.needsFit = false;
    }
    this.scene = new Scene(survey, world.kindOf, this.scene, camera.scale);
    this.showControls(this.scene, player);
    this.noticeSelection();
    this.redraw();
  }

  /** @param {Scene} scene @param {Id} player */
  showControls({ survey, groups }, player) {
    this.axes.hidden = survey.dimensions < 3;
    /** @type {import("./dom.js").Choice[]} */
    const views = [...this.world.players].map(([id, name]) => [id, `View of ${name}`]);
    this.showChoices([["", "Nobody's view"], ...views], player);

    // A density's answer names kinds of which it lists no entity.
    const drawn = [...groups.values()].filter(({ dots }) => dots.length);
    this.showLegend(drawn.sort((a, b) => a.name.localeCompare(b.name)));
    const seen = survey.view
      ? ` · ${count(survey.entities.seen?.filter(Boolean).length ?? 0)} seen`
      : "";
    const detail = survey.density ? " · zoom in to see each" : seen;
    setText(this.tally, counted(survey.count, "entity", "entities") + detail);
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      const { scene, camera, hidden, pointer } = this;
      if (!scene || this.world.signal.aborted) return;
      if (scene.glide()) this.redraw();
      this.measure();
      const selected = scene.dots.get(place.entity);
      if (selected && this.isFollowing) [camera.x, camera.y] = [selected.x, selected.y];
      const hovered = pointer ? scene.pick(camera, pointer, hidden) : undefined;
      this.canvas.style.cursor = hovered ? "pointer" : scene.shading ? "zoom-in" : "";
      this.follower.disabled = !place.entity;
      this.follower.ariaPressed = String(this.isFollowing);
      paint(this.canvas, camera, scene, { hidden, players: this.world.players, selected, hovered });
    });
  }

  fit() {
    this.needsFit = true;
    this.isFollowing = false;
    this.refresh();
  }

  /** @param {number} factor @param {number} [x] @param {number} [y] */
  zoom(factor, x, y) {
    this.camera.zoom(factor, x, y);
    this.redraw();
  }

  /** @param {number} x @param {number} y */
  click(x, y) {
    const dot = this.scene?.pick(this.camera, { x, y }, this.hidden);
    if (dot || !this.scene?.shading) {
      this.selected = dot?.id ?? "";
      this.isFollowing &&= Boolean(dot);
      go({ entity: this.selected });
      this.redraw();
    } else {
      this.zoom(4, x, y);
      this.refresh();
    }
  }

  /** @param {boolean} isOn */
  follow(isOn) {
    this.isFollowing = isOn;
    if (isOn) this.reveal(place.entity).catch(complain);
    this.redraw();
  }

  noticeSelection() {
    if (!this.scene || this.selected === place.entity) return;
    this.selected = place.entity;
    if (place.entity) this.reveal(place.entity).catch(complain);
    this.redraw();
  }

  /**
   * Brings an entity into sight, and near enough to be told from its neighbours.
   * @param {Id} id
   */
  async reveal(id) {
    const { world, camera } = this;
    const position = world.component(world.schema.position ?? "");
    const values = position && (await world.api.entity(id))?.components[position.name];
    if (!position || !values || id !== place.entity) return;
    const [x, y] = [...this.axes.value].map((axis) =>
      Number(values[position.fields["xyz".indexOf(axis)].name]),
    );
    const { min_x, min_y, max_x, max_y } = camera.box(0.9);
    const crowd = this.scene?.survey.density ? this.scene.survey.count : 0;
    if (!isFinite(x + y) || (!crowd && x > min_x && x < max_x && y > min_y && y < max_y)) return;
    [camera.x, camera.y] = [x, y];
    if (crowd) camera.zoom(2 * Math.sqrt(crowd / MAX_DOTS));
    this.refresh();
  }
}

/** @param {import("./world.js").World} world */
export const liveMap = (world) =>
  world.schema.position
    ? new LiveMap(world).node
    : el("p", "empty", "This game names no position, so it has no map.");
