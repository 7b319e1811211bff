// Plays the JavaScript of docs/directory.md, which is in menu.mjs: recipes.mjs URL
import assert from "node:assert/strict";
import { host, joinFriend, joinOpenGame, quickMatch } from "./menu.mjs";
import { connect } from "./tickwire.mjs";

const url = process.argv[2];
const sessionOf = (client) => client.status.session;

assert.equal(sessionOf(await joinOpenGame(url)), "open");

const code = sessionOf(await host(url));
assert.equal(sessionOf(await joinFriend(url, code.toLowerCase())), code);
assert.equal(await joinFriend(url, "ZZZZZZ"), null);

const visitor = await connect(url);
visitor.send("Enter", { code });
await new Promise((resolve) => visitor.on("transferred", resolve));
assert.equal(sessionOf(visitor), code);

await joinFriend(url, code); // the last of four seats
const late = await connect(url);
late.send("Enter", { code });
assert.match((await new Promise((resolve) => late.onEvent("Sorry", resolve))).reason, /is full/);

const waiter = await connect(url);
waiter.send("Queue");
waiter.send("Cancel");
await assert.rejects(connect(url, { find: { match: { map: "cave" }, wait_seconds: 1 } }), {
  cause: "not_found",
});

waiter.send("Queue");
const moved = new Promise((resolve) => waiter.on("transferred", resolve));
const [rival] = await Promise.all([quickMatch(url, 10), moved]);
assert.equal(sessionOf(waiter), sessionOf(rival));
process.exit(0);
