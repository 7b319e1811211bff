// Gives each poll's changes and events to the program's listeners.
import { reportLater, requireFunction, show } from "./errors.js";
import { Source } from "./views.js";

/** @typedef {import("./mirror.js").Mirror} Mirror */
/** @typedef {import("../types").Entity} Entity */
/** @typedef {{ entity: Entity, component: number, data: number, tick: number }} Change */
/** @typedef {(...values: any[]) => void} Listener */

/** By enum tw_change_kind, which starts at 1. TW_EVENT follows them. */
const KINDS = [
  "state",
  "spawned",
  "added",
  "changed",
  "removed",
  "reparented",
  "teleported",
  "despawned",
  "leftView",
];
const TW_EVENT = KINDS.length;

/** Lists of listeners by name. A list is never changed, so a listener may add or remove others. */
class Listeners {
  /** @type {Map<string, { listener: Listener }[]>} */
  #lists = new Map();

  /** @param {string} name @param {Listener} listener */
  add(name, listener) {
    requireFunction(listener, "a listener");
    const added = { listener };
    this.#lists.set(name, [...(this.#lists.get(name) ?? []), added]);
    return () => {
      added.listener = () => {};
      this.#lists.set(
        name,
        (this.#lists.get(name) ?? []).filter((other) => other !== added),
      );
    };
  }

  /** @param {string} name */
  has(name) {
    return Boolean(this.#lists.get(name)?.length);
  }

  /** @param {string} name @param {unknown[]} values */
  call(name, ...values) {
    for (const { listener } of this.#lists.get(name) ?? []) {
      try {
        listener(...values);
      } catch (exception) {
        reportLater(exception);
      }
    }
  }
}

export class Changes {
  #mirror;
  #change;
  #byKind = new Listeners();
  #byEvent = new Listeners();

  /** @param {Mirror} mirror */
  constructor(mirror) {
    this.#mirror = mirror;
    this.#change = new Source(mirror.core, mirror.structs.own("tw_change"), () => 0);
  }

  /** @param {string} kind @param {Listener} listener */
  on(kind, listener) {
    if (KINDS.includes(kind)) return this.#byKind.add(kind, listener);
    throw new TypeError(
      `on() takes ${KINDS.join(", ")}, not ${show(kind)}; onEvent() takes the game's events`,
    );
  }

  /** @param {string} name @param {Listener} listener */
  onEvent(name, listener) {
    return this.#byEvent.add(name, listener);
  }

  /** @param {import("../types").State} state */
  reportState(state) {
    this.#byKind.call("state", state);
  }

  /** Reports those that the last poll made, and that have not been reported. */
  report() {
    const { core } = this.#mirror;
    for (let address; (address = core.c.tw_client_next_change(core.client));) {
      this.#change.moveTo(address);
      const change = this.#change.view;
      if (change.kind === TW_EVENT) this.#reportEvent(change);
      else if (change.kind < TW_EVENT) this.#reportChange(KINDS[change.kind], change);
    }
  }

  /** @param {Change} change */
  #reportEvent({ component, data, tick }) {
    const { name, layout } = this.#mirror.structs.of(component);
    if (this.#byEvent.has(name)) this.#byEvent.call(name, layout.read(data), tick);
  }

  /** @param {string} kind @param {Change} change */
  #reportChange(kind, change) {
    const isGone = kind === "despawned" || kind === "leftView";
    if (!isGone && !this.#byKind.has(kind)) return;
    const { entity, component, data } = change;
    if (isGone) this.#mirror.release(entity);
    if (!component) return this.#byKind.call(kind, entity);
    const { name, layout } = this.#mirror.structs.of(component);
    if (kind === "removed") this.#byKind.call(kind, entity, name, layout.read(data));
    else this.#byKind.call(kind, entity, name);
  }
}
