// The JavaScript client against a real daemon, which hosts game.lua: api_test.mjs BUILD
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, copyFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

const build = resolve(process.argv[2]);
const { connect, TickwireError } = await import(`${build}/share/tickwire/client/client.js`);

async function until(probe) {
  for (const deadline = Date.now() + 30000; Date.now() < deadline; await sleep(10)) {
    const result = probe();
    if (result) return result;
  }
  assert.fail(`gave up waiting for ${probe}`);
}

/** Each test has a daemon of its own. */
async function host(context, source = "game.lua") {
  const folder = mkdtempSync(`${tmpdir()}/tickwire-`);
  const game = `${folder}/game.lua`;
  copyFileSync(new URL(source, import.meta.url), game);
  const ports = ["--listen", "--admin", "--web"].flatMap((option) => [option, "127.0.0.1:0"]);
  const daemon = spawn(`${build}/bin/tickwired`, ["--game", game, ...ports]);
  let log = "";
  daemon.stderr.on("data", (text) => (log += text));
  context.after(() => {
    daemon.kill("SIGKILL");
    rmSync(folder, { recursive: true });
  });
  const [, url] = await until(() => log.match(/play in a browser at (http:\S+)/));
  const join = async (options) => {
    const client = await connect(url, options);
    context.after(() => client.close());
    return client;
  };
  return { url, game, daemon, join, log: () => log };
}

const play = async (context, options) => (await host(context)).join(options);

function count(client, name) {
  let found = 0;
  client.each(name, () => found++);
  return found;
}

const nextEvent = (client, name) => new Promise((resolve) => client.onEvent(name, resolve));

/** The library reports a callback's exception as uncaught, which would fail the test. */
function catchReports(context) {
  const reports = [];
  process.setUncaughtExceptionCaptureCallback((exception) => reports.push(exception));
  context.after(() => process.setUncaughtExceptionCaptureCallback(null));
  return reports;
}

test("every type crosses both ways, in an event and in a component", async (context) => {
  const client = await play(context, { verify: true });
  const sent = {
    flag: true,
    i8: -128,
    u8: 255,
    i16: -32768,
    u16: 65535,
    i32: -(2 ** 31),
    u32: 2 ** 32 - 1,
    i64: -(2 ** 53) + 1,
    u64: 2n ** 64n - 1n,
    f32: 0.5,
    f64: Math.PI,
    who: client.player,
    turn: { x: 0, y: 1, z: 0, w: 0 },
    text: "\ufeffé€",
    list: [1, -2, 3],
    items: [
      { kind: 7, worn: false },
      { kind: 0, worn: true },
    ],
  };
  assert.equal(client.send("Echo", sent), true);
  const echo = await nextEvent(client, "Echo");
  assert.deepEqual(echo, sent);
  assert.equal(echo.who, client.player);

  const view = await until(() => client.player.get("Everything"));
  assert.deepEqual(client.player.newest("Everything"), sent);
  assert.deepEqual(
    {
      ...view,
      turn: { ...view.turn },
      list: [...view.list],
      items: view.items.map((item) => ({ ...item })),
    },
    sent,
  );
  assert.equal(JSON.stringify(view.list), "[1,-2,3]");

  client.send("Echo", { ...view, text: "new", list: [9] });
  await until(() => view.text === "new");
  assert.deepEqual([...view.list], [9, 0, 0]);
  await until(() => client.status.verified);
  assert.equal(client.status.mismatches, 0);
});

test("a list has its own length, in events, views and predictions", async (context) => {
  let seen;
  const predict = ({ entity }) => {
    const items = entity.predicted("Bag")?.items;
    if (seen || items?.length !== 2) return;
    items.push({ kind: 3, marks: [4] });
    assert.throws(() => items.push({}), /Bag.items holds at most 3 elements/);
    items.shift();
    items[0].marks.length = 1;
    seen = JSON.stringify(items);
  };
  const [client, watcher] = await host(context).then(({ join }) =>
    Promise.all([join({ predict }), join()]),
  );
  const sent = { items: [{ kind: 1, marks: [-7, 8] }, { kind: 2, marks: [] }] };
  client.input({ x: 0 });
  client.send("Pack", sent);
  assert.deepEqual(await nextEvent(client, "Pack"), sent);
  assert.throws(() => client.send("Pack", { items: [{}, {}, {}, {}] }), /at most 3/);
  assert.equal(await until(() => seen), '[{"kind":2,"marks":[0]},{"kind":3,"marks":[4]}]');

  watcher.send("Pack", sent);
  const view = await until(() => watcher.player.get("Bag"));
  assert.equal(JSON.stringify(view), JSON.stringify(sent));
  watcher.send("Pack", { items: [] });
  await until(() => view.items.length === 0);
  assert.equal(view.items[0], undefined);
});

test("listeners that are added after the join miss nothing", async (context) => {
  const client = await play(context, { name: "Åda", interpolate: false });
  const spawned = new Promise((resolve) => client.on("spawned", resolve));
  assert.deepEqual(await nextEvent(client, "Greeting"), { name: "Åda" });
  assert.equal(await spawned, client.player);
  assert.deepEqual(
    [client.state, client.transport, client.error],
    ["connected", "websocket", null],
  );
});

test("changes tell an entity's life in order", async (context) => {
  const client = await play(context);
  await until(() => client.player.has("Position"));
  const seen = [];
  let marker;
  client.on("spawned", (entity) => (marker = entity));
  for (const kind of ["spawned", "added", "removed", "despawned"]) {
    client.on(kind, (entity, ...rest) => entity === marker && seen.push([kind, ...rest]));
  }
  const stop = client.on("spawned", () => seen.push("stopped listening"));
  stop();

  client.send("Order", { verb: "spawn", count: 1 });
  const position = await until(() => marker?.get("Position"));
  assert.deepEqual([marker.parent === client.player, marker.owned, position.x], [true, false, 1]);
  client.send("Order", { verb: "despawn" });
  await until(() => !marker.has("Marker"));
  assert.deepEqual(
    seen.map(([kind]) => kind),
    ["spawned", "added", "added", "removed", "removed", "despawned"],
  );
  assert.deepEqual(seen.find(([kind, name]) => kind === "removed" && name === "Position")[2], {
    x: 1,
    y: 0,
  });
  assert.equal(marker.get("Position"), null);
  assert.throws(() => position.x, /no longer has it/);

  const teleported = new Promise((resolve) => client.on("teleported", resolve));
  client.send("Order", { verb: "teleport", count: 50 });
  assert.equal(await teleported, client.player);
});

test("iteration reuses its objects, which outlive the memory's growth", async (context) => {
  const client = await play(context);
  const own = await until(() => client.player.get("Position"));
  client.send("Order", { verb: "spawn", count: 5000 });
  await until(() => count(client, "Marker") === 5000);
  const views = new Map();
  client.each("Position", (entity, position) => views.set(entity, position));
  assert.throws(() => views.get(client.player).x, /entity.get\(\) gives one to keep/);
  client.poll();
  let sum = 0;
  client.each("Position", (entity, position) => {
    assert.equal(views.get(entity), position);
    if (!sum) client.each("Position", (_, inner) => assert.notEqual(inner, position));
    assert.equal(position.x, entity.get("Position").x);
    sum += position.x;
  });
  assert.equal(sum, (5000 * 5001) / 2);
  assert.equal(client.player.get("Position"), own);

  const gone = new WeakRef([...views.keys()].find((entity) => !entity.owned));
  views.clear();
  client.send("Order", { verb: "despawn" });
  await until(() => count(client, "Marker") === 0 && count(client, "Position") === 1);
  await until(() => (globalThis.gc(), !gone.deref()));
});

test("a step runs ahead of the server, and a wrong one is corrected", async (context) => {
  let speed = 3;
  let kept;
  let replays = 0;
  const predict = ({ entity, input, dt, replay }) => {
    kept = entity.predicted("Position");
    kept.x = kept.x + speed * input.x * dt;
    replays += replay;
  };
  const client = await play(context, { predict, latencyMs: 200 });
  const { player, status } = client;
  client.input({ x: 1 });
  await until(() => player.get("Position")?.x > player.newest("Position")?.x + 0.3);
  assert.throws(() => (kept.x = 0), /its step is over/);

  // A loaded machine makes inputs late, which is a reason for a correction.
  let mark = { ...status };
  await until(() => {
    if (status.corrections > mark.corrections) mark = { ...status };
    return status.predicted > mark.predicted + 30;
  });
  speed = 4;
  await until(() => status.corrections > mark.corrections + 5 && replays > 5);
});

test("misuse throws, names the cause, and changes nothing", async (context) => {
  const { join } = await host(context);
  const [client, other] = [await join(), await join()];
  const position = await until(() => client.player.get("Position"));
  const echo = (fields) => () => client.send("Echo", fields);
  for (const [misuse, message] of [
    [() => client.each("Postion", () => {}), /no component "Postion"; it syncs .*Position/],
    [() => client.each("Position"), /must be a function, not undefined/],
    [() => client.each("Position", () => client.poll()), /cannot poll from/],
    [() => client.player.get(), /no component undefined/],
    [() => client.player.predicted("Position"), /only for the entity of a step/],
    [() => (position.x = 1), /cannot set Position.x/],
    [() => (position.z = 1), /not extensible/],
    [() => client.input(), /Stick must be an object, not undefined/],
    [() => client.input({ y: 1 }), /Stick has no field y; it has x/],
    [() => client.input({ x: 0.5 }), /Stick.x must be a whole number from -128 to 127, not 0.5/],
    [() => client.send("Greeting", {}), /"Greeting" is not an event that clients send/],
    [() => client.onEvent("Shout", () => {}), /"Shout" is not an event that the server sends/],
    [() => client.on("Echo", () => {}), /onEvent\(\) takes the game's events/],
    [() => client.bytesOf("Postion"), /no component "Postion"/],
    [() => (client.predict = true), /predict must be a function, not true/],
    [() => client.single("Plcae"), /syncs no component "Plcae"/],
    [() => client.on("added"), /a listener must be a function/],
    [echo({ u8: 256 }), /from 0 to 255/],
    [echo({ u64: 2n ** 64n }), /from 0 to 18446744073709551615/],
    [echo({ f32: NaN }), /Echo.f32 cannot hold NaN/],
    [echo({ f32: 1e39 }), /cannot hold 1e\+39/],
    [echo({ f64: "1" }), /must be a number, not "1"/],
    [echo({ flag: 1 }), /true or false, not 1/],
    [echo({ text: "1234567é" }), /at most 8 bytes/],
    [echo({ text: "a\0b" }), /no NUL/],
    [echo({ list: [1, 2, 3, 4] }), /an array of at most 3, not an array of 4/],
    [echo({ items: [{}, { kind: -1 }] }), /Echo.items\[1\].kind must be/],
    [echo({ who: other.player }), /an entity of this client/],
  ]) {
    assert.throws(misuse, message);
  }
  client.send("Echo", { u8: 1 });
  assert.equal((await nextEvent(client, "Echo")).u8, 1);
  assert.equal(position.x, 0);
});

test("wrong arguments reject the connect", async () => {
  const url = "http://127.0.0.1:1";
  await assert.rejects(connect("localhost:8080"), /must be a URL such as/);
  globalThis.location = { href: url };
  await assert.rejects(connect("127.0.0.1:8080"), /must be a URL such as/);
  delete globalThis.location;
  await assert.rejects(connect({ url }), /must be a URL such as/);
  await assert.rejects(connect(url, { nmae: "ada" }), /there is no option nmae/);
  await assert.rejects(connect(url, { timeoutMs: -1 }), /timeoutMs must be a whole number/);
  await assert.rejects(connect(url, { name: "é".repeat(32) }), /at most 63 bytes/);
  await assert.rejects(connect(url, { ticket: "nonsense" }), { cause: "ticket" });
});

test("a failed join has its cause", async (context) => {
  const { url, join, daemon } = await host(context);
  await assert.rejects(join({ name: "mallory" }), {
    name: "TickwireError",
    cause: "refused",
    message: /not you/,
  });
  daemon.kill();
  await once(daemon, "exit");
  await assert.rejects(connect(url), { cause: "unreachable", message: /cannot reach.*websocket/ });
});

test("a server that never answers meets the timeout, or the signal", async (context) => {
  const server = createServer((socket) => context.after(() => socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close());
  const url = `ws://127.0.0.1:${server.address().port}`;
  await assert.rejects(connect(url, { timeoutMs: 200 }), {
    cause: "unreachable",
    message: /0.2 s/,
  });
  await assert.rejects(connect(url, { signal: AbortSignal.timeout(100) }), {
    name: "TimeoutError",
  });
});

test("a kick closes the client, and leaves its mirror", async (context) => {
  const client = await play(context);
  await until(() => client.player.has("Position"));
  client.send("Order", { verb: "kick" });
  assert.equal(await new Promise((resolve) => client.on("state", resolve)), "closed");
  assert.ok(client.error instanceof TickwireError);
  assert.deepEqual(
    [client.error.cause, client.poll(), client.send("Order")],
    ["kicked", "closed", false],
  );
  assert.match(client.error.message, /goodbye/);
  assert.equal(count(client, "Position"), 1);
});

test("closing from a callback leaves at once, and empties the mirror", async (context) => {
  const { join } = await host(context);
  const [client, watcher] = [await join(), await join()];
  await until(() => count(client, "Position") === 2 && count(watcher, "Position") === 2);
  const position = client.player.get("Position");
  let visits = 0;
  client.each("Position", () => (visits++, client.close()));
  assert.deepEqual(
    [visits, client.state, client.error, client.status.game],
    [1, "closed", null, "sampler"],
  );
  assert.deepEqual([count(client, "Position"), client.player.newest("Position")], [0, null]);
  assert.throws(() => position.x, /no longer has it/);
  await until(() => count(watcher, "Position") === 1 || assert.ok(watcher.status.tick < 25 * 30));
});

test("a callback that throws is reported, and loses no event", async (context) => {
  const reports = catchReports(context);
  const client = await play(context, { predict: () => assert.fail("in a step") });
  const heard = [];
  client.onEvent("Echo", () => assert.fail("in a listener"));
  client.onEvent("Echo", ({ u8 }) => heard.push(u8));
  for (const u8 of [1, 2, 3]) client.send("Echo", { u8 });
  await until(() => heard.length === 3 && reports.some(({ message }) => message === "in a step"));
  client.close();
  await sleep(0);
  assert.deepEqual(heard, [1, 2, 3]);
  assert.equal(reports.filter(({ message }) => message === "in a listener").length, 3);
});

test("a program that was stopped plays on, and loses no event", async (context) => {
  const client = await play(context);
  client.send("Echo", { u8: 7 });
  const echo = nextEvent(client, "Echo");
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2500); // past the limit on silence
  client.poll();
  assert.equal((await echo).u8, 7);
  await until(() => client.state === "connected");
});

test("sending fails while 256 events wait", async (context) => {
  const client = await play(context);
  const results = Array.from({ length: 257 }, () => client.send("Order"));
  assert.equal(results.indexOf(false), 256);
});

test("a reload that changes the structs brings new layouts", async (context) => {
  const { join, game, daemon } = await host(context);
  const client = await join();
  const old = await until(() => client.player.get("Position"));
  appendFileSync(
    game,
    `tw.component("Added", { n = "u8" }, { sync = "all" })
     tw.system("add", { with = "Stick", without = "Added" }, function(e) e.Added = { n = 5 } end)`,
  );
  daemon.kill("SIGHUP");
  await until(() => client.status.schemas === 2);
  assert.equal((await until(() => client.player.get("Added"))).n, 5);
  client.input({ x: 1 });
  await until(() => client.player.get("Position").x > 0);
  assert.throws(() => old.x, /no longer has it/);
});

test("single gives an entity only while no other has the component", async (context) => {
  const client = await play(context);
  assert.equal(client.single("Marker"), null);
  client.send("Order", { verb: "spawn", count: 1 });
  assert.equal((await until(() => client.single("Marker"))).parent, client.player);
  assert.equal(client.single("Position"), null);
});

test("the types list what the objects have", async (context) => {
  let step;
  const client = await play(context, { predict: (given) => (step = given) });
  await until(() => step);
  const types = readFileSync(`${build}/share/tickwire/client/types.d.ts`, "utf8");
  for (const [name, object] of Object.entries({
    Client: client,
    Entity: client.player,
    Status: client.status,
    Step: step,
  })) {
    const [body] = types.match(new RegExp(`^export interface ${name}\\b[^]*?^}`, "m"));
    const declared = Array.from(body.matchAll(/^ {2}(?:readonly )?(\w+)/gm), (found) => found[1]);
    const inherited = Object.getOwnPropertyNames(Object.getPrototypeOf(object));
    const present = [...Object.keys(object), ...inherited].filter(
      (key) => !(key in {}) && key !== "toJSON",
    );
    assert.deepEqual(present.sort(), declared.sort(), name);
    for (const [, key, type] of body.matchAll(/^ {2}(?:readonly )?(\w+): ([a-z]+);/gm)) {
      assert.equal(typeof object[key], type, key);
    }
  }
});

const playMessages = async (context, options) =>
  (await host(context, "../lua/games/messages.lua")).join(options);

test("a request is a promise that always settles", async (context) => {
  const client = await playMessages(context, { name: "Ada" });
  const ask = (verb, number = 0) => client.request("Ask", { verb, number });
  const ignored = assert.rejects(ask("ignore"), { name: "TickwireError", cause: "unanswered" });
  assert.deepEqual(await Promise.all([ask("later"), ask("double", 21)]), [
    { name: null, fields: {} },
    { name: "Ask", fields: { verb: "doubled", number: 42 } },
  ]);
  await assert.rejects(ask("fly"), { message: "cannot fly", cause: "refused" });
  await assert.rejects(client.request("Thrown"), /not an event that clients send/);
  const profile = await until(() => client.player.get("tw_profile"));
  assert.deepEqual([profile.name, profile.away], ["Ada", false]);
  client.close();
  await ignored;
  await assert.rejects(ask("double"), { cause: "not_sent" });
});

test("a payload arrives whole under loss, with progress", async (context) => {
  const client = await playMessages(context, { lossPercent: 10 });
  const progress = [];
  const payloads = new Map();
  client.on("progress", (...values) => progress.push(values));
  client.on("payload", (name, bytes) => payloads.set(name, bytes));
  client.send("Ask", { verb: "download", number: 100000 });
  await until(() => payloads.has("empty"));
  assert.deepEqual(progress[0], ["map", 0, 100000]);
  assert.deepEqual(
    payloads.get("map"),
    Uint8Array.from({ length: 100000 }, (_, i) => i % 7),
  );
});

test("a predicted spawn is confirmed or withdrawn", async (context) => {
  const client = await playMessages(context, { predict() {} });
  const ends = new Map();
  client.on("confirmed", (standIn, successor) => ends.set(standIn, successor));
  client.on("withdrawn", (standIn) => ends.set(standIn, null));
  await until(() => client.status.complete);
  const unmatched = client.spawn(1000, { Dart: { x: 3 }, tw_profile: { name: "ghost" } });
  client.poll();
  assert.deepEqual([unmatched.get("Dart").x, unmatched.get("tw_profile").name], [3, "ghost"]);
  await until(() => ends.get(unmatched) === null);

  // On a busy machine the request may be so late that its stand-in is withdrawn first.
  for (let key = 0; ; key++) {
    const standIn = client.spawn(key, { Dart: {} });
    const { dart } = (await client.request("Ask", { verb: "throw", number: key })).fields;
    await until(() => ends.has(standIn));
    if (ends.get(standIn) === dart) break;
    assert.ok(key < 20);
  }
  assert.throws(() => client.spawn(1, { Drat: {} }), /syncs no component "Drat"/);
  assert.throws(() => client.spawn({ Dart: {} }), /a key must be an integer/);
});
