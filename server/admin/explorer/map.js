// The live map. It requests only the visible area. Above a few thousand entities the daemon sends
// their density instead, so the size of a response does not grow with the world.
import { Camera, listenForGestures } from "./camera.js";
import { button, el, liveOptions, liveList, setText } from "./dom.js";
import { count, counted } from "./format.js";
import { paint } from "./paint.js";
import { nav, navigate, onNavigate } from "./navigation.js";
import { poll } from "./poll.js";
import { Scene } from "./scene.js";

const MAX_DOTS = 5000;
const CELLS = 128;
const AXES = ["xy", "xz", "zy"];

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
    /**
     * What moves the camera: the world's bounds, the selected entity, or only the user.
     * @type {"fit" | "follow" | "free"}
     */
    this.mode = "fit";
    /** The axes of the scene, or nothing if the camera must be fitted anew. */
    this.sceneAxes = "";
    this.frame = 0;

    this.canvas = el("canvas", { tabIndex: 0, ariaLabel: "Map" });
    this.playerSelect = el("select", {
      ariaLabel: "Whose view",
      onchange: () => navigate({ player: this.playerSelect.value }),
    });
    this.axesSelect = el("select", { ariaLabel: "Axes", hidden: true });
    this.axesSelect.append(...AXES.map((axes) => el("option", {}, axes)));
    this.axesSelect.onchange = () => navigate({ axes: this.axesSelect.value });
    this.followButton = button("Follow", "Keep the selected entity in the middle", () =>
      this.toggleFollow(),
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
        this.axesSelect,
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
        this.mode = "free";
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
    onNavigate(() => this.refresh(), this.world.signal);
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

  get position() {
    return this.world.component(this.world.schema.position ?? "");
  }

  get hasDepth() {
    return ["f32", "f64"].includes(this.position?.fields[2]?.type ?? "");
  }

  async read() {
    const { world, camera } = this;
    this.measure();
    const player = world.players.has(nav.player) ? nav.player : "";
    const axes = this.hasDepth && AXES.includes(nav.axes) ? nav.axes : AXES[0];
    const isNew = axes !== this.sceneAxes;
    if (isNew && this.mode === "free") this.mode = "fit";
    const data = await world.api.get("map", {
      ...(isNew ? {} : camera.box(MARGIN)),
      axes,
      limit: MAX_DOTS,
      cells: CELLS,
      player,
    });
    this.scene = new Scene(data, world.colourOf, isNew ? null : this.scene, camera.scale);
    this.sceneAxes = data.bounds ? axes : "";
    this.showControls(this.scene, player, axes);
    this.measure();
    if (data.bounds && this.mode === "fit" && (isNew || !camera.fits(data.bounds)))
      camera.fit(data.bounds);
    this.redraw();
    await this.trackSelection(this.scene, axes);
  }

  /** @param {Scene} scene @param {Id} player @param {string} axes */
  showControls({ data, groups }, player, axes) {
    this.axesSelect.hidden = !this.hasDepth;
    if (this.axesSelect.value !== axes) this.axesSelect.value = axes;
    /** @type {SelectOption[]} */
    const views = [...this.world.players].map(([id, name]) => [id, `View of ${name}`]);
    this.showOptions([["", "Nobody's view"], ...views], player);

    // A response with a density may name kinds for which it lists no entities.
    const drawn = [...groups.values()].filter(({ dots }) => dots.length);
    this.showLegend(drawn.sort((a, b) => a.name.localeCompare(b.name)));
    const part = data.count < data.total ? `${count(data.count)} of ` : "";
    const facts = [
      part + counted(data.total, "entity", "entities"),
      player && (data.view ? `${count(data.view.seen)} seen` : "the player is away"),
      data.density && "zoom in to see each",
    ];
    setText(this.totals, facts.filter(Boolean).join(" · "));
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      const { scene, camera, hidden, pointer } = this;
      if (!scene || this.world.signal.aborted) return;
      if (scene.animate()) this.redraw();
      this.measure();
      const selected = scene.dots.get(nav.entity);
      if (selected && this.mode === "follow") [camera.x, camera.y] = [selected.x, selected.y];
      const hovered = pointer ? scene.pick(camera, pointer, hidden) : undefined;
      this.canvas.style.cursor = hovered ? "pointer" : scene.heatmap ? "zoom-in" : "";
      this.followButton.disabled = !nav.entity;
      this.followButton.ariaPressed = String(this.mode === "follow");
      paint(this.canvas, camera, scene, { hidden, selected, hovered });
    });
  }

  fit() {
    this.mode = "fit";
    this.sceneAxes = "";
    this.refresh();
  }

  /** @param {number} factor @param {number} [x] @param {number} [y] */
  zoom(factor, x, y) {
    if (this.mode === "fit") this.mode = "free";
    this.camera.zoom(factor, x, y);
    this.redraw();
  }

  /** @param {number} x @param {number} y */
  click(x, y) {
    const dot = this.scene?.pick(this.camera, { x, y }, this.hidden);
    if (dot || !this.scene?.heatmap) {
      this.selected = dot?.id ?? "";
      navigate({ entity: this.selected });
      this.redraw();
    } else {
      this.zoom(4, x, y);
      this.refresh();
    }
  }

  toggleFollow() {
    this.mode = this.mode === "follow" ? "free" : "follow";
    this.selected = "";
    this.refresh();
    this.redraw();
  }

  /**
   * Moves the camera to an entity that has just been selected, or that it follows and has lost: a
   * respawn takes an entity out of the requested area in one step.
   * @param {Scene} scene
   * @param {string} axes
   */
  async trackSelection({ dots, data }, axes) {
    const { camera, position } = this;
    const id = nav.entity;
    const isNew = id !== this.selected;
    this.selected = id;
    if (!isNew && id && (this.mode !== "follow" || dots.has(id))) return;
    const entity = id ? await this.world.api.entity(id) : null;
    if (id !== nav.entity) return;
    if (!entity && this.mode === "follow") this.mode = "free";
    const values = position && entity?.components[position.name];
    if (!position || !values) return;

    const [x, y] = [...axes].map((axis) =>
      Number(values[position.fields["xyz".indexOf(axis)].name]),
    );
    const mustZoom = isNew && data.density;
    const isShown = this.mode === "fit" || (this.mode === "free" && camera.shows(x, y, 0.9));
    if (!isFinite(x + y) || (isShown && !mustZoom)) return;
    [camera.x, camera.y] = [x, y];
    if (mustZoom) this.zoom(2 * Math.sqrt(data.count / MAX_DOTS));
  }
}

/** @param {import("./world.js").World} world */
export const liveMap = (world) =>
  world.schema.position
    ? new LiveMap(world).node
    : el("p", "empty", "This game names no position, so it has no map.");
