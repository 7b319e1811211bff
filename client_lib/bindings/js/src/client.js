// The object that `connect` gives. types.d.ts describes its members.
import { Changes } from "./changes.js";
import { reportLater, requireFunction, show, TickwireError } from "./errors.js";
import { checkOptions } from "./options.js";
import { Poller } from "./poller.js";
import { freezeStatus, liveStatus } from "./status.js";
import { Source } from "./views.js";

/** @typedef {import("../types").Client} PublicClient */
/** @typedef {import("../types").State} State */

/**
 * By enum tw_client_state. A program never sees the first.
 * @type {(State | "connecting")[]}
 */
const STATES = ["connecting", "connected", "resuming", "closed"];

/**
 * By enum tw_cause.
 * @type {import("../types").Cause[]}
 */
const CAUSES = [
  "other",
  "unreachable",
  "unavailable",
  "incompatible",
  "ticket",
  "refused",
  "kicked",
  "replaced",
  "ended",
  "not_found",
  "listed",
];

const [TW_INTERPOLATE, TW_PREDICT] = [1, 2];

/** @implements {PublicClient} */
export class Client {
  #core;
  #mirror;
  #dialer;
  #interpolate = true;
  /** @type {PublicClient["predict"]} */
  #predict = null;
  #changes;
  #poller;
  #rawStatus;
  #status;
  #step;
  #schemas = 0;
  /**
   * Set by the join.
   * @type {any}
   */
  #player;
  /** How many polls and loops are running. Their pointers would not survive another poll. */
  #depth = 0;
  /** @type {State | "connecting"} */
  #state = "connecting";
  /** @type {TickwireError | null} */
  #error = null;

  /**
   * @param {import("./mirror.js").Mirror} mirror Whose C client has been started.
   * @param {import("./dialer.js").Dialer} dialer
   * @param {import("../types").Options} options
   */
  constructor(mirror, dialer, options) {
    const { core, structs } = mirror;
    this.#core = core;
    this.#mirror = mirror;
    this.#dialer = dialer;
    this.#setMode(options);
    this.#changes = new Changes(mirror);
    this.#step = structs.own("tw_step");

    const address = core.c.tw_client_get_status(core.client);
    this.#rawStatus = new Source(core, structs.own("tw_client_status"), () => address).view;
    this.#status = liveStatus(core, this.#rawStatus);

    const dueMs = () => 1000 * core.c.tw_client_next_poll_seconds(core.client);
    this.#poller = new Poller(() => this.#update(), dueMs);
    this.#poller.wake();
  }

  get state() {
    return /** @type {State} */ (this.#state);
  }

  get error() {
    return this.#error;
  }

  get transport() {
    return this.#dialer.transport ?? "websocket";
  }

  get player() {
    return this.#player;
  }

  get status() {
    return this.#status;
  }

  get components() {
    return this.#mirror.names;
  }

  get interpolate() {
    return this.#interpolate;
  }

  set interpolate(interpolate) {
    this.#setMode(checkOptions({ interpolate, predict: this.#predict }));
  }

  get predict() {
    return this.#predict;
  }

  set predict(predict) {
    this.#setMode(checkOptions({ interpolate: this.#interpolate, predict }));
  }

  /** @type {PublicClient["bytesOf"]} */
  bytesOf(name) {
    const core = this.#core;
    const names = [this.#mirror.component(name).struct.name];
    return Number(core.withStrings(names, ([text]) => core.c.tw_client_bytes_of(core.client, text)));
  }

  poll() {
    if (this.#depth) throw new TypeError("cannot poll from a listener, a step or each()");
    this.#poller.noteFrame();
    this.#update();
    return this.state;
  }

  /** @type {PublicClient["each"]} */
  each(name, visit) {
    requireFunction(visit, "the second argument of each()");
    this.#depth++;
    try {
      this.#mirror.each(name, visit);
    } finally {
      this.#depth--;
    }
  }

  /** @type {PublicClient["single"]} */
  single(name) {
    return this.#mirror.single(name);
  }

  /** @type {PublicClient["input"]} */
  input(fields) {
    if (this.#state === "closed") return;
    const description = this.#rawStatus.input;
    if (!description) throw new TypeError("the game takes no input");
    const data = this.#mirror.structs.of(description).pass(fields);
    this.#core.c.tw_client_send_input(this.#core.client, description, data);
  }

  /** @type {PublicClient["send"]} */
  send(name, fields = {}) {
    if (this.#state === "closed") return false;
    const { c } = this.#core;
    const description = this.#findEvent(c.tw_client_event_named, name, "clients send");
    const data = this.#mirror.structs.of(description).pass(fields);
    this.#poller.wake();
    return c.tw_client_send_event(this.#core.client, description, data) !== 0;
  }

  /** @type {PublicClient["request"]} */
  async request(name, fields = {}) {
    if (this.#state === "closed") throw new TickwireError("the client is closed", "not_sent");
    const core = this.#core;
    const description = this.#findEvent(core.c.tw_client_event_named, name, "clients send");
    const data = this.#mirror.structs.of(description).pass(fields);
    const request = core.c.tw_client_send_request(core.client, description, data);
    if (!request) throw new TickwireError(this.#lastError(), "not_sent");
    this.#poller.wake();
    return this.#changes.awaitAnswer(request);
  }

  /** @type {PublicClient["spawn"]} */
  spawn(key, components) {
    if (!Number.isInteger(key)) throw new TypeError(`a key must be an integer, not ${show(key)}`);
    if (!this.#predict) throw new TypeError("spawn() needs the option predict");
    if (this.#state === "closed") return null;
    const { c, client } = this.#core;
    const parts = this.#mirror.passParts(components);
    return this.#mirror.withId(c.tw_client_predict_spawn(client, key, parts));
  }

  /** @type {PublicClient["onEvent"]} */
  onEvent(name, listener) {
    const { c } = this.#core;
    if (this.#state !== "closed")
      this.#findEvent(c.js_server_event_named, name, "the server sends");
    return this.#changes.onEvent(name, listener);
  }

  /** @param {string} kind @param {(...values: any[]) => void} listener */
  on(kind, listener) {
    return this.#changes.on(kind, listener);
  }

  close() {
    const core = this.#core;
    if (!core.client) return;
    freezeStatus(this.#status);
    core.c.tw_client_destroy(core.client);
    core.client = 0;
    this.#changes.abandonRequests();
    core.epoch++;
    this.#setState("closed");
  }

  /**
   * Gives the client a message from its connection.
   * @param {Client} client
   * @param {number} connection
   * @param {number} kind
   * @param {Uint8Array} bytes
   */
  static deliver(client, connection, kind, bytes) {
    const core = client.#core;
    if (client.#state === "closed") return;
    core.c.js_deliver(core.client, connection, kind, core.pass(bytes), bytes.length);
    client.#poller.wake();
  }

  /**
   * @param {(client: number, name: number) => number} find
   * @param {unknown} name
   * @param {string} who
   */
  #findEvent(find, name, who) {
    const core = this.#core;
    const found = core.withStrings([String(name)], ([text]) => find(core.client, text));
    if (!found) throw new TypeError(`${show(name)} is not an event that ${who}`);
    return found;
  }

  /** @param {import("../types").Options} mode */
  #setMode({ interpolate = true, predict }) {
    if (this.#mirror.stepped) throw new TypeError("a step cannot set interpolate or predict");
    this.#interpolate = interpolate;
    this.#predict = predict ?? null;
    const mode = (interpolate ? TW_INTERPOLATE : 0) | (predict ? TW_PREDICT : 0);
    this.#core.c.tw_client_set_mode(this.#core.client, mode);
  }

  #lastError() {
    return this.#core.string(this.#core.c.tw_client_error(this.#core.client));
  }

  #update() {
    if (this.#state === "closed") return;
    this.#depth++;
    try {
      // The changes of the poll that joined wait until now, when the program has its listeners.
      this.#changes.report();
      if (this.#core.client) this.#pollCore();
    } finally {
      this.#depth--;
    }
  }

  #pollCore() {
    const core = this.#core;
    const state = STATES[core.c.tw_client_poll(core.client, performance.now() / 1000)];
    core.epoch++;
    if (this.#schemas !== this.#rawStatus.schemas) this.#mirror.readSchema();
    this.#schemas = this.#rawStatus.schemas;
    this.#player = this.#rawStatus.player;
    if (state === "closed")
      this.#error = new TickwireError(this.#lastError(), CAUSES[this.#rawStatus.cause] ?? "other");
    if (this.#state !== "connecting") {
      this.#runSteps();
      this.#changes.report();
    }
    if (core.client) this.#setState(state);
  }

  #runSteps() {
    const core = this.#core;
    const predict = this.#predict;
    for (let address; (address = core.c.tw_client_next_step(core.client));) {
      const { entity, input, dt, tick, replay } = this.#step.layout.read(address);
      const inputStruct = input && this.#mirror.structs.of(this.#rawStatus.input);
      const fields = inputStruct ? inputStruct.layout.read(input) : {};
      this.#mirror.stepped = entity;
      try {
        predict?.({ entity, input: fields, dt, tick, replay: replay !== 0 });
      } catch (exception) {
        reportLater(exception);
      }
      this.#mirror.stepped = null;
      core.epoch++;
    }
  }

  /** @param {State | "connecting"} state */
  #setState(state) {
    if (state === this.#state) return;
    this.#state = state;
    if (state === "closed") this.#poller.stop();
    this.#changes.reportState(this.state);
  }
}
