// The driver of the JavaScript binding: driver.mjs BUILD. See ../README.md.
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

const { connect } = await import(resolve(process.argv[2], "share/tickwire/client/client.js"));

const CHANGES = "spawned reparented teleported despawned leftView transferred confirmed withdrawn";
const players = new Map();

const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const snakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const showItems = ({ items }) => items.map(({ kind, count }) => `${kind}:${count}`).join();

const showValues = (values) =>
  Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${snakeCase(key)}=${typeof value === "boolean" ? +value : value}`);

class Player {
  #speed = 3;
  #requests = 0;
  #step = ({ entity, input, dt }) => {
    if (entity !== this.client?.player) return;
    entity.predicted("Position").x += this.#speed * input.x * dt;
  };

  constructor(id) {
    this.note = (...words) => console.log([id, ...words].join("\t"));
  }

  connect(...words) {
    const { address, ...options } = Object.fromEntries(words.map((word) => this.#option(word)));
    connect(`ws://${address}`, options).then(
      (client) => this.#listen(client),
      (error) => this.note("state", "closed", error.cause, error.message),
    );
  }

  #option(word) {
    const [, key, value] = word.match(/(.*?)=(.*)/);
    if (key === "predict") return [key, +value ? this.#step : null];
    if (key === "find") return [key, JSON.parse(value)];
    if (key === "verify" || key === "interpolate") return [key, value === "1"];
    return [camelCase(key), /_ms$|^loss_percent$|^seed$/.test(key) ? +value : value];
  }

  #listen(client) {
    const { note } = this;
    this.client = client;
    assert.ok(client.components.includes("Marker"));
    note("state", client.state);
    client.on("state", (state) =>
      note("state", state, ...(client.error ? [client.error.cause, client.error.message] : [])),
    );
    for (const kind of CHANGES.split(" "))
      client.on(kind, (...entities) => note(snakeCase(kind), ...entities.map(({ id }) => id)));
    for (const kind of ["added", "changed", "removed"])
      client.on(kind, (entity, name) => note(kind, entity.id, name));
    client.on("progress", (...values) => note("progress", ...values));
    client.on("payload", (name, bytes) =>
      note("payload", name, bytes.length, bytes.reduce((sum, byte) => sum + byte, 0)),
    );
    client.onEvent("Notice", ({ text, number }) => note("event", "Notice", text, number));
    client.onEvent("Pack", (pack) => note("event", "Pack", showItems(pack)));
    client.onEvent("Sample", (sample) => client.send("Sample", sample));
  }

  close() {
    this.client?.close();
  }

  mode(interpolate, predict) {
    this.client.interpolate = !!+interpolate;
    this.client.predict = +predict ? this.#step : null;
  }

  input(x) {
    this.client.input({ x: +x });
  }

  speed(speed) {
    this.#speed = +speed;
  }

  send(verb, number) {
    assert.ok(this.client.send("Order", { verb, number: +number }));
  }

  request(verb, number) {
    const request = ++this.#requests;
    this.client.request("Order", { verb, number: +number }).then(
      ({ name, fields }) =>
        this.note("answered", request, ...(name ? [fields.text, fields.number] : [])),
      (error) => this.note(error.cause, request, error.message),
    );
  }

  pack(text) {
    const pairs = [...text.matchAll(/(\d+):(\d+)/g)];
    const items = pairs.map(([, kind, count]) => ({ kind: +kind, count: +count }));
    assert.ok(this.client.send("Pack", { items }));
  }

  spawn(key) {
    this.note("stand_in", this.client.spawn(+key, { Position: {} }).id);
  }

  look() {
    this.client.each("Position", (entity, { x }) => {
      const values = {
        x,
        newestX: entity.newest("Position")?.x,
        owned: entity.owned,
        parent: entity.parent?.id,
        marker: entity.get("Marker")?.number,
        bag: entity.has("Bag") ? showItems(entity.get("Bag")) : undefined,
      };
      this.note("entity", entity.id, ...showValues(values));
    });
  }

  status() {
    const { client } = this;
    const more = {
      player: client.player.id,
      cause: client.error?.cause ?? "other",
      positionBytes: client.bytesOf("Position"),
    };
    this.note("status", ...showValues({ ...client.status, ...more }));
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const [verb, id, ...words] = line.split("\t");
  if (verb === "connect") players.set(id, new Player(id));
  if (verb === "poll") players.forEach(({ client }) => client?.poll());
  else players.get(id)[verb](...words);
  console.log("done");
}
players.forEach((player) => player.close());
