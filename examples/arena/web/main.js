// Arena in a browser. This file joins the game and runs the frames; the others read the controls
// and draw. The page's query may give name, session, ticket, transport, latency, jitter, loss and
// verify, as in /?name=ada&latency=150.
import { connect } from "/tickwire/client.js";
import { startChat } from "./chat.js";
import { readControls, watchControls } from "./controls.js";
import { predictBeam, watchEffects } from "./effects.js";
import { showClosed, updateHud } from "./hud.js";
import { updateNetGraph } from "./netgraph.js";
import { fire, fly, walk } from "./rules.js";
import { drawWorld, handOver } from "./world.js";

const PANEL_INTERVAL_MS = 100;

/** @type {import("./arena").Client} */
let client;

/**
 * Runs one tick of the player or of one of their bullets, ahead of the server.
 * @param {import("./arena").Step} step
 */
function predict(step) {
  const position = step.entity.predicted("Position");
  const heading = step.entity.predicted("Heading");
  if (!position || !heading || step.entity.newest("Dead")) return;
  if (step.entity.has("Bullet")) return fly(position, heading, step.dt);
  if (!step.replay) predictBeam(step, position);
  walk(position, heading, step.input, step.dt);

  const shots = step.entity.predicted("Shots");
  if (shots && fire(shots, step))
    client.spawn(shots.count, { Bullet: {}, Position: position, Heading: heading });
}

/** @returns {Promise<import("./arena").Client>} */
function join() {
  const query = new URLSearchParams(location.search);
  // With the same key, a reloaded page gets its player back.
  sessionStorage.secret ??= crypto.getRandomValues(new Uint32Array(4)).join();
  return connect(location.origin, {
    name: query.get("name") ?? `guest-${Math.floor(100 + Math.random() * 900)}`,
    guestKey: `${sessionStorage.secret} ${query.get("name")}`,
    session: query.get("session") ?? undefined,
    ticket: query.get("ticket") ?? undefined,
    transport: /** @type {any} */ (query.get("transport") ?? undefined),
    latencyMs: Number(query.get("latency")),
    jitterMs: Number(query.get("jitter")),
    lossPercent: Number(query.get("loss")),
    verify: query.has("verify"),
    predict,
  });
}

function play() {
  // A press is sent at once as well as in each frame, so that no short click is lost.
  watchControls(() => client.input(readControls()));
  watchEffects(client);
  client.on("confirmed", handOver);
  startChat(client);

  let panelsDue = 0;
  requestAnimationFrame(function frame(now) {
    client.input(readControls());
    if (client.poll() === "closed") return showClosed(client.error?.message ?? "You have left");
    drawWorld(client, now / 1000);
    if (now >= panelsDue) {
      panelsDue = now + PANEL_INTERVAL_MS;
      updateHud(client);
      updateNetGraph(client, now / 1000);
    }
    requestAnimationFrame(frame);
  });
}

try {
  client = await join();
  Object.assign(window, { client }); // to look at from the console
  play();
} catch (problem) {
  showClosed(/** @type {Error} */ (problem).message);
}
