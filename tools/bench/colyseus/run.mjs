// Runs a scene on @colyseus/schema in one process, driving its Encoder as the Colyseus server does,
// with no sockets, loss or acknowledgements. Prints one JSON object.
//
//   node run.mjs plaza|shooter|rooms [--seed N] [--ticks N] [--packed] [--check]
//
// Timed, as process CPU: assigning fields, spawns and despawns, changes of view, and encoding.
// --packed packs the fields into fewer integers, which a client would have to unpack by itself.
// --check decodes a few clients' packets and compares. It is off for timing, since the decoders
// share the encoder's heap and its JIT feedback.
import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { createPool, Decoder, Encoder, schema, StateView, t } from "@colyseus/schema";
import { ANGLE, HP, NEW, SCENES, seededRandom, walks, World, X, Y } from "./scene.mjs";

const {
  values: options,
  positionals: [name],
} = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "1" },
    ticks: { type: "string", default: "120" },
    packed: { type: "boolean" },
    check: { type: "boolean" },
  },
});
const scene = SCENES[name];
assert(scene, `the scene must be one of ${Object.keys(SCENES).join(", ")}`);

// Centimetres and 1,024ths of a turn, in the smallest integers that hold them.
const narrow = scene.side * 100 < 2 ** 16;
const coordinate = narrow ? t.uint16 : t.uint32;
const plain = {
  fields: { x: coordinate(), y: coordinate(), angle: t.uint16() },
  write(synced, entity) {
    if (entity.changed & X) synced.x = entity.stepsX;
    if (entity.changed & Y) synced.y = entity.stepsY;
    if (entity.changed & ANGLE) synced.angle = entity.stepsAngle;
  },
};

// The low 16 bits of both coordinates in one field, and the rest with the angle in another.
const packed = {
  fields: { low: t.uint32(), high: t.uint16() },
  write(synced, { changed, stepsX, stepsY, stepsAngle }) {
    if (changed & (X | Y)) synced.low = ((stepsX << 16) | (stepsY & 0xffff)) >>> 0;
    if (!narrow || changed & ANGLE)
      synced.high = ((stepsX >> 16) << 12) | ((stepsY >> 16) << 10) | stepsAngle;
  },
};

const { fields, write: writePose } = options.packed ? packed : plain;
const Entity = schema({ ...fields, kind: t.uint8(), hp: t.uint8() }, "Entity");
const State = schema({ entities: scene.radius ? t.map(Entity).view() : t.map(Entity) }, "State");
const pool = createPool(Entity);
Encoder.BUFFER_SIZE = { plaza: 16 << 20, shooter: 256 << 10, rooms: 16 << 10 }[name];

const AFTER_MESSAGE_CODE = 1;

class Room {
  state = new State();
  encoder = new Encoder(this.state);
  nextKey = 0;

  constructor(world, checked) {
    this.world = world;
    this.clients = world.views.map((visibility, index) => ({
      visibility,
      view: scene.radius ? new StateView() : null,
      decoder: checked && index % Math.ceil(scene.clients / 3) === 0 && new Decoder(new State()),
      packet: null,
    }));
  }

  // Returns the objects of the entities that are gone.
  assignFields() {
    const map = this.state.entities;
    const gone = [];
    for (const entity of this.world.entities) {
      if (!entity.changed) continue;
      if (entity.changed & NEW) {
        if (entity.synced) {
          map.delete(entity.key);
          gone.push(entity.synced);
        }
        entity.synced = pool.acquire();
        entity.synced.kind = entity.kind;
      }
      writePose(entity.synced, entity);
      if (entity.changed & HP) entity.synced.hp = entity.hp;
      if (entity.changed & NEW)
        map.set((entity.key = (this.nextKey++).toString(36)), entity.synced);
    }
    return gone;
  }

  // All that Colyseus does in a tick. Returns the bytes that it hands to its transport.
  replicate() {
    const gone = this.assignFields();
    for (const { visibility, view } of this.clients) {
      for (const entity of visibility.left) view.remove(entity.synced);
      for (const entity of visibility.entered) view.add(entity.synced);
    }
    const cursor = { offset: AFTER_MESSAGE_CODE };
    const shared = this.encoder.encode(cursor);
    const sharedEnd = cursor.offset;
    let bytes = 0;
    for (const client of this.clients) {
      const packet = client.view ? this.encoder.encodeView(client.view, sharedEnd, cursor) : shared;
      if (client.decoder) client.packet = packet;
      bytes += packet.length;
    }
    this.encoder.discardChanges();
    for (const synced of gone) pool.release(synced);
    return bytes;
  }

  check() {
    for (const { visibility, decoder, packet } of this.clients.filter((client) => client.decoder)) {
      decoder.decode(packet, { offset: AFTER_MESSAGE_CODE });
      const visible = this.world.entities.filter((_, index) => visibility.seen[index]);
      assert.equal(decoder.state.entities.size, visible.length);
      for (const entity of visible) {
        const wanted = { kind: entity.kind, hp: walks(entity) ? entity.hp : undefined };
        writePose(wanted, { ...entity, changed: X | Y | (walks(entity) ? ANGLE : 0) });
        const mirrored = decoder.state.entities.get(entity.key);
        for (const field in wanted) assert.equal(mirrored[field], wanted[field], field);
      }
    }
  }
}

const random = seededRandom(Number(options.seed));
const rooms = Array.from(
  { length: scene.rooms },
  (_, index) => new Room(new World(scene, random), options.check && index < 2),
);
const ticks = Number(options.ticks);
const firstTick = -2 * scene.rate; // the first two seconds are not counted
const total = { updates: 0, bytes: 0, ns: 0 };

for (let tick = firstTick; tick < ticks; tick++) {
  if (tick > firstTick) rooms.forEach((room) => room.world.step());
  const updates = rooms.reduce((sum, room) => sum + room.world.observe(), 0);
  const start = process.cpuUsage();
  const bytes = rooms.reduce((sum, room) => sum + room.replicate(), 0);
  const { user, system } = process.cpuUsage(start);
  if (options.check) rooms.forEach((room) => room.check());
  if (tick < 0) continue;
  total.updates += updates;
  total.bytes += bytes;
  total.ns += (user + system) * 1000;
}

console.log(
  JSON.stringify({
    ticks,
    updates: total.updates,
    bytes_per_update: total.bytes / total.updates,
    ns_per_update: total.ns / total.updates,
    ms_per_tick: total.ns / ticks / 1e6,
  }),
);
