// The main view: the entities, the map and the inspector, side by side.
import { el, setText } from "./dom.js";
import { naturalOrder } from "./format.js";
import { inspector } from "./inspector.js";
import { coloursOf, playerLabel } from "./kinds.js";
import { liveMap } from "./map.js";
import { poll } from "./poll.js";
import { entityTree } from "./tree.js";

/** What the three panels share. */
export class World {
  /** @param {import("./api.js").SessionApi} api @param {AbortSignal} signal */
  constructor(api, signal) {
    this.api = api;
    this.signal = signal;
    /** @type {Schema} */
    this.schema = { game: "", position: null, components: [], events: [] };
    this.colourOf = coloursOf(this.schema);
    /**
     * Each player's name.
     * @type {Map<Id, string>}
     */
    this.players = new Map();
  }

  /** Also fetches the schema, because a reload may change it. */
  async refresh() {
    const schema = await this.api.get("schema");
    const { players } = await this.api.players();
    this.schema = schema;
    this.colourOf = coloursOf(schema);
    players.sort((a, b) => naturalOrder.compare(playerLabel(a), playerLabel(b)));
    this.players = new Map(players.map((player) => [player.entity, playerLabel(player)]));
  }

  /** @param {HTMLElement} node @param {Entity} entity */
  showLabel(node, { label, kind }) {
    setText(node, label);
    node.style.setProperty("--swatch", this.colourOf(kind));
  }

  /** @param {string} name */
  component(name) {
    return this.schema.components.find((each) => each.name === name);
  }
}

/** @type {View} */
export function worldView(api, signal) {
  const world = new World(api, signal);
  const node = el("div", "world");
  poll(1000, signal, async () => {
    await world.refresh();
    if (!node.hasChildNodes()) node.append(entityTree(world), liveMap(world), inspector(world));
  });
  return node;
}
