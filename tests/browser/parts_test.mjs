// The parts of the package and of arena's page that need no daemon: parts_test.mjs BUILD
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

const build = resolve(process.argv[2]);
const folder = `${build}/share/tickwire/client`;
const { Dialer } = await import(`${folder}/src/dialer.js`);
const { MessageReader } = await import(`${folder}/src/webtransport.js`);

test("a page downloads at most 120 kB, with each file gzipped by itself", (context) => {
  const files = ["client.js", ...readdirSync(`${folder}/src`).map((name) => `src/${name}`)];
  const sizes = files.map((name) => gzipSync(readFileSync(`${folder}/${name}`)).length);
  const total = sizes.reduce((sum, size) => sum + size);
  context.diagnostic(`${total} bytes`);
  assert.ok(files.includes("src/wasm.js"));
  assert.ok(total <= 120000, `${total} bytes`);
});

test("arena's page walks as its C does, bit for bit", async () => {
  const source = readFileSync(new URL("../../examples/arena/web/rules.js", import.meta.url));
  const { walk } = await import(`data:text/javascript;base64,${source.toString("base64")}`);
  const output = execFileSync(`${build}/tests/browser_walk`, { maxBuffer: 1 << 24 });
  const lines = String(output).trim().split("\n");
  assert.equal(lines.length, 20000);
  for (const line of lines) {
    const [x, y, move_x, move_y, dt, ...expected] = line.split(" ").map(Number);
    const position = { x, y };
    walk(position, {}, { move_x, move_y, aim: 0 }, dt);
    assert.deepEqual([position.x, position.y], expected, line);
  }
});

test("a stream gives the same messages however it is cut", () => {
  const messages = [[1, 2, 3], [], [4], Array(300).fill(5), []];
  const stream = Uint8Array.from(
    messages.flatMap((bytes) => [bytes.length % 256, bytes.length >> 8, 0, 0, ...bytes]),
  );
  for (let size = 1; size <= stream.length; size++) {
    const reader = new MessageReader();
    const found = [];
    for (let at = 0; at < stream.length; at += size) {
      reader.read(stream.subarray(at, at + size), (bytes) => found.push([...bytes]));
    }
    assert.deepEqual(found, messages);
  }
});

test("a message past the limit is refused before it has any memory", () => {
  new MessageReader().read(Uint8Array.of(16, 0, 16, 0), assert.fail);
  assert.throws(
    () => new MessageReader().read(Uint8Array.of(17, 0, 16, 0), assert.fail),
    RangeError,
  );
});

test("a silent WebTransport gives way within 2 s, and a failed one at once", async (context) => {
  const { setImmediate } = globalThis; // the real one
  context.mock.timers.enable();
  const settle = () => new Promise(setImmediate);
  let offer = { port: 1 };
  let sessionsClosed = 0;
  const sockets = [];
  context.mock.method(globalThis, "fetch", async () => ({
    ok: true,
    json: () => ({ webtransport: offer }),
  }));
  globalThis.WebTransport = class {
    ready = new Promise(() => {});
    closed = this.ready;
    close = () => sessionsClosed++;
  };
  function Socket() {
    sockets.push(this);
  }
  function dial() {
    const listener = { deliver() {}, unreachable: assert.fail };
    const dialer = new Dialer(
      new URL("http://127.0.0.1:1"),
      ["webtransport", "websocket"],
      Socket,
      listener,
    );
    dialer.connect(1);
    return dialer;
  }

  const dialer = dial();
  await settle();
  context.mock.timers.tick(1000);
  assert.equal(sockets.length, 0);
  context.mock.timers.tick(500); // which leaves time for the two round trips of its handshake
  sockets[0].onopen();
  assert.deepEqual([dialer.transport, sessionsClosed], ["websocket", 1]);

  offer = undefined;
  dial();
  await settle();
  assert.equal(sockets.length, 2);
});
