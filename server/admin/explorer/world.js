// The main view: the entities, the map and the inspector, side by side.
import { el } from "./dom.js";
import { naturalOrder } from "./format.js";
import { inspector } from "./inspector.js";
import { kindsOf, playerLabel } from "./kinds.js";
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
    this.schema = { position: null, components: [] };
    this.kindOf = kindsOf(this.schema);
    /**
     * Each player's name.
     * @type {Map<Id, string>}
     */
    this.players = new Map();
  }

  /** Also fetches the schema, because a reload may change it. */
  async refresh() {
    const [schema, players] = await Promise.all([this.api.get("schema"), this.api.players()]);
    this.schema = schema;
    this.kindOf = kindsOf(schema);
    players.sort((a, b) => naturalOrder.compare(playerLabel(a), playerLabel(b)));
    this.players = new Map(players.map((player) => [player.entity, playerLabel(player)]));
  }

  /** @param {Entity} entity */
  describe({ id, name, components }) {
    const kind = this.kindOf(Object.keys(components));
    return { label: name ?? this.players.get(id) ?? kind.name, colour: kind.colour };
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
