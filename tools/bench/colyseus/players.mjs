// Players for server.mjs. Each sends an input on every tick, and counts its patches without decoding
// them, as a light bot does. Prints one JSON object.
//
//   node players.mjs HOST:PORT CLIENTS SECONDS
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { SCENES } from "./scene.mjs";

const [address, ...numbers] = process.argv.slice(2);
const [clients, seconds] = numbers.map(Number);

// Colyseus's message codes, which are the low bits of the first byte.
const [JOIN_ROOM, ROOM_DATA, STATE_PATCH, CODE_MASK] = [10, 13, 15, 31];
const STEER_LEFT = Buffer.of(ROOM_DATA, 0, 1);

let patches = 0;

async function join() {
  const response = await fetch(`http://${address}/matchmake/joinOrCreate/rooms`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: "{}",
  });
  const { processId, roomId, sessionId } = await response.json();
  const socket = new WebSocket(`ws://${address}/${processId}/${roomId}?sessionId=${sessionId}`);
  await once(socket, "message");
  socket.send(Buffer.of(JOIN_ROOM));
  return socket.on("message", (data) => (patches += (data[0] & CODE_MASK) === STATE_PATCH));
}

const sockets = [];
while (sockets.length < clients) sockets.push(await join());
setInterval(() => sockets.forEach((socket) => socket.send(STEER_LEFT)), 1000 / SCENES.rooms.rate);

const [before, start] = [patches, performance.now()];
await sleep(1000 * seconds);
const elapsed = (performance.now() - start) / 1000;
console.log(JSON.stringify({ clients, ticks_per_second: (patches - before) / clients / elapsed }));
process.exit(0);
