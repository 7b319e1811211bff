// The scene `rooms` on a whole Colyseus server, over WebSocket and without TLS. It needs Node.js 22,
// and logs its address and each join to standard error.
import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { ANGLE, HP, quantise, SCENES, seededRandom, walks, World, X, Y } from "./scene.mjs";

const scene = SCENES.rooms;
const STEER = 0;

const Entity = schema(
  { x: t.uint16(), y: t.uint16(), angle: t.uint16(), kind: t.uint8(), hp: t.uint8() },
  "Entity",
);
const State = schema({ entities: t.map(Entity) }, "State");

function publish(entity) {
  quantise(entity);
  const { synced, changed } = entity;
  if (changed & X) synced.x = entity.stepsX;
  if (changed & Y) synced.y = entity.stepsY;
  if (changed & ANGLE) synced.angle = entity.stepsAngle;
  if (changed & HP) synced.hp = entity.hp;
}

let rooms = 0;

class SceneRoom extends Room {
  maxClients = scene.clients;
  state = new State();
  world = new World(scene, seededRandom(++rooms));
  walkers = this.world.entities.filter(walks);

  onCreate() {
    this.world.entities.forEach((entity, index) => {
      entity.synced = new Entity().assign({ kind: entity.kind });
      publish(entity);
      this.state.entities.set(index.toString(36), entity.synced);
    });
    this.onMessage(STEER, (client, turnRate) => (client.userData.turnRate = turnRate));
    this.patchRate = null; // one patch for each tick, with no timer of its own
    this.setSimulationInterval(() => this.tick(), 1000 / scene.rate);
  }

  onJoin(client) {
    client.userData = this.world.entities[this.clients.length - 1];
    console.error(`joined as ${client.sessionId}`);
  }

  tick() {
    for (const walker of this.walkers) {
      walker.changed = 0;
      this.world.walk(walker);
      publish(walker);
    }
    this.broadcastPatch();
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("rooms", SceneRoom);
await server.listen(0, "127.0.0.1");
console.error(`listening on 127.0.0.1:${transport.server.address().port}`);
