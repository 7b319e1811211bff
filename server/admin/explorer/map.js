// The live map. It requests only the visible area. Above a few thousand entities the daemon sends
// their density instead, so the size of a response does not grow with the world.
import { Camera, listenForGestures } from "./camera.js";
import { button, el, liveOptions, liveList, setText } from "./dom.js";
import { count, counted } from "./format.js";
import { paint } from "./paint.js";
import { nav, navigate, onNavigate } from "./navigation.js";
import { showError, poll } from "./poll.js";
import { Scene } from "./scene.js";

const MAX_DOTS = 5000;
const CELLS = 128;

/** Requests more than the visible area, so that a short drag does not show an empty edge. */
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
    this.playerSelect = el("select", {
      ariaLabel: "Whose view",
      onchange: () => navigate({ player: this.playerSelect.value }),
    });
    this.axes = el(
      "select",
      { ariaLabel: "Axes", hidden: true, onchange: () => this.fit() },
      ...["xy", "xz", "zy"].map((axes) => el("option", {}, axes)),
    );
    this.followButton = button("Follow", "Keep the selected entity in the middle", () =>
      this.follow(!this.isFollowing),
    );
    this.totals = el("span", "totals");
    const legend = el("div", "legend");
    this.node = el(
      "section",
      "map",
      el(
        "header",
        {},
        this.playerSelect,
        this.axes,
        this.followButton,
        el("span", "spacer"),
        button("−", "Zoom out", () => this.zoom(1 / 2)),
        button("+", "Zoom in", () => this.zoom(2)),
        button("Fit", "Show the whole world", () => this.fit()),
      ),
      el("div", "viewport", this.canvas),
      el("footer", {}, legend, this.totals),
    );

    this.showOptions = liveOptions(this.playerSelect);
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
    onNavigate(() => this.syncSelection(), this.world.signal);
  }

  /** @param {string} name @returns {ListItem<import("./scene.js").Group>} */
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
    const player = world.players.has(nav.player) ? nav.player : "";
    const data = await world.api.get("map", {
      ...(needsFit ? {} : camera.box(MARGIN)),
      axes: this.axes.value,
      limit: MAX_DOTS,
      cells: CELLS,
      player,
    });
    if (needsFit && data.bounds) {
      camera.fit(data.bounds);
      this.needsFit = false;
    }
    this.scene = new Scene(data, world.kindOf, this.scene, camera.scale);
    this.showControls(this.scene, player);
    this.syncSelection();
    this.redraw();
  }

  /** @param {Scene} scene @param {Id} player */
  showControls({ data, groups }, player) {
    this.axes.hidden = data.dimensions < 3;
    /** @type {SelectOption[]} */
    const views = [...this.world.players].map(([id, name]) => [id, `View of ${name}`]);
    this.showOptions([["", "Nobody's view"], ...views], player);

    // A response with a density may name kinds for which it lists no entities.
    const drawn = [...groups.values()].filter(({ dots }) => dots.length);
    this.showLegend(drawn.sort((a, b) => a.name.localeCompare(b.name)));
    const seen = data.view
      ? ` · ${count(data.entities.seen?.filter(Boolean).length ?? 0)} seen`
      : "";
    const detail = data.density ? " · zoom in to see each" : seen;
    setText(this.totals, counted(data.count, "entity", "entities") + detail);
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      const { scene, camera, hidden, pointer } = this;
      if (!scene || this.world.signal.aborted) return;
      if (scene.animate()) this.redraw();
      this.measure();
      const selected = scene.dots.get(nav.entity);
      if (selected && this.isFollowing) [camera.x, camera.y] = [selected.x, selected.y];
      const hovered = pointer ? scene.pick(camera, pointer, hidden) : undefined;
      this.canvas.style.cursor = hovered ? "pointer" : scene.heatmap ? "zoom-in" : "";
      this.followButton.disabled = !nav.entity;
      this.followButton.ariaPressed = String(this.isFollowing);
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
    if (dot || !this.scene?.heatmap) {
      this.selected = dot?.id ?? "";
      this.isFollowing &&= Boolean(dot);
      navigate({ entity: this.selected });
      this.redraw();
    } else {
      this.zoom(4, x, y);
      this.refresh();
    }
  }

  /** @param {boolean} isOn */
  follow(isOn) {
    this.isFollowing = isOn;
    if (isOn) this.reveal(nav.entity).catch(showError);
    this.redraw();
  }

  syncSelection() {
    if (!this.scene || this.selected === nav.entity) return;
    this.selected = nav.entity;
    if (nav.entity) this.reveal(nav.entity).catch(showError);
    this.redraw();
  }

  /**
   * Moves the camera to an entity, and zooms in until single entities are drawn.
   * @param {Id} id
   */
  async reveal(id) {
    const { world, camera } = this;
    const position = world.component(world.schema.position ?? "");
    const values = position && (await world.api.entity(id))?.components[position.name];
    if (!position || !values || id !== nav.entity) return;
    const [x, y] = [...this.axes.value].map((axis) =>
      Number(values[position.fields["xyz".indexOf(axis)].name]),
    );
    const { min_x, min_y, max_x, max_y } = camera.box(0.9);
    const denseCount = this.scene?.data.density ? this.scene.data.count : 0;
    const isDrawn = !denseCount && x > min_x && x < max_x && y > min_y && y < max_y;
    if (!isFinite(x + y) || isDrawn) return;
    [camera.x, camera.y] = [x, y];
    if (denseCount) camera.zoom(2 * Math.sqrt(denseCount / MAX_DOTS));
    this.refresh();
  }
}

/** @param {import("./world.js").World} world */
export const liveMap = (world) =>
  world.schema.position
    ? new LiveMap(world).node
    : el("p", "empty", "This game names no position, so it has no map.");
