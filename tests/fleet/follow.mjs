// The JavaScript client is redirected as it joins, and again as it plays: follow.mjs CLIENT URL
import assert from "node:assert/strict";

const { connect } = await import(process.argv[2]);
const client = await connect(process.argv[3], { session: "cave", name: "js" });
const next = (kind) => new Promise((resolve) => client.on(kind, resolve));

/** Shows that the client plays there, in both directions. */
async function earn(session, gold) {
  assert.equal(client.status.session, session);
  client.send("Earn");
  const goldNow = () => client.player.get("Purse")?.gold;
  while (goldNow() !== gold) await Promise.race([next("added"), next("changed")]);
}

client.on("state", () => assert.ifError(client.error));
await earn("cave", 1);
client.send("Order", { verb: "move", to: "default" });
await next("transferred");
await earn("default", 2);
client.close();
