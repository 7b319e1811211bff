// Gives each poll's changes and events to the program's listeners, and settles its requests.
import { reportLater, requireFunction, show, TickwireError } from "./errors.js";
import { Source } from "./views.js";

/** @typedef {import("./mirror.js").Mirror} Mirror */
/** @typedef {import("../types").Entity} Entity */
/** @typedef {import("../types").Answer} Answer */
/**
 * @typedef {{ entity: Entity, request: number, component: number, data: number, tick: number }}
 *   Change
 */
/** @typedef {(...values: any[]) => void} Listener */

/** By enum tw_change_kind, which starts at 1. */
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
  "event",
  "answered",
  "refused",
  "unanswered",
  "progress",
  "payload",
  "confirmed",
  "withdrawn",
  "transferred",
];
const REQUEST_KINDS = ["answered", "refused", "unanswered"];
const LISTENED_KINDS = KINDS.filter((kind) => kind !== "event" && !REQUEST_KINDS.includes(kind));
const LAST_KINDS = ["despawned", "leftView", "confirmed", "withdrawn"];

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
  /** @type {Map<number, { resolve: (answer: Answer) => void, reject: (error: Error) => void }>} */
  #requests = new Map();

  /** @param {Mirror} mirror */
  constructor(mirror) {
    this.#mirror = mirror;
    this.#change = new Source(mirror.core, mirror.structs.own("tw_change"), () => 0);
  }

  /** @param {string} kind @param {Listener} listener */
  on(kind, listener) {
    if (LISTENED_KINDS.includes(kind)) return this.#byKind.add(kind, listener);
    throw new TypeError(
      `on() takes ${LISTENED_KINDS.join(", ")}, not ${show(kind)}; ` +
        "onEvent() takes the game's events",
    );
  }

  /** @param {string} name @param {Listener} listener */
  onEvent(name, listener) {
    return this.#byEvent.add(name, listener);
  }

  /** @param {number} request @returns {Promise<Answer>} */
  awaitAnswer(request) {
    return new Promise((resolve, reject) => this.#requests.set(request, { resolve, reject }));
  }

  /** For a C client that is destroyed, and so reports nothing more. */
  abandonRequests() {
    for (const { reject } of this.#requests.values())
      reject(new TickwireError("the client closed before the answer came", "unanswered"));
    this.#requests.clear();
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
      const kind = KINDS[change.kind];
      if (kind === "event") this.#reportEvent(change);
      else if (change.request) this.#settleRequest(kind, change);
      else if (kind === "progress" || kind === "payload") this.#reportPayload(kind, change);
      else if (kind) this.#reportChange(kind, change);
    }
  }

  /** @param {string} kind @param {Change} change */
  #settleRequest(kind, { request, component, data }) {
    const { core, structs } = this.#mirror;
    const promise = this.#requests.get(request);
    this.#requests.delete(request);
    if (kind === "refused" || kind === "unanswered")
      return promise?.reject(new TickwireError(core.string(data), kind));
    const struct = component ? structs.of(component) : null;
    promise?.resolve({ name: struct?.name ?? null, fields: struct?.layout.read(data) ?? {} });
  }

  /** @param {string} kind @param {Change} change */
  #reportPayload(kind, { data }) {
    if (!this.#byKind.has(kind)) return;
    const { core, structs } = this.#mirror;
    const { name, bytes, size, received } = structs.own("tw_payload").layout.read(data);
    if (kind === "progress") this.#byKind.call(kind, core.string(name), received, size);
    else this.#byKind.call(kind, core.string(name), core.bytes.slice(bytes, bytes + size));
  }

  /** @param {Change} change */
  #reportEvent({ component, data, tick }) {
    const { name, layout } = this.#mirror.structs.of(component);
    if (this.#byEvent.has(name)) this.#byEvent.call(name, layout.read(data), tick);
  }

  /** @param {string} kind @param {Change} change */
  #reportChange(kind, change) {
    const isGone = LAST_KINDS.includes(kind);
    if (!isGone && !this.#byKind.has(kind)) return;
    const { entity, component, data } = change;
    if (isGone) this.#mirror.release(entity);
    if (kind === "confirmed") return this.#byKind.call(kind, entity, this.#mirror.at(data));
    if (!component) return this.#byKind.call(kind, entity);
    const { name, layout } = this.#mirror.structs.of(component);
    if (kind === "removed") this.#byKind.call(kind, entity, name, layout.read(data));
    else this.#byKind.call(kind, entity, name);
  }
}
