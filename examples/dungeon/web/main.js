// Dungeon in a browser. This file logs in and runs the frames. The client follows each transfer by
// itself, so the page only draws whichever session it is in. The page's query may give name,
// ticket, transport and latency, as in /?name=Ada&latency=150.
import { connect } from "/tickwire/client.js";
import { readControls } from "./controls.js";
import { byId, inputById } from "./dom.js";
import { walk, watchMap } from "./map.js";
import { showNotice, startPanels, updatePanels } from "./panels.js";
import { drawWorld, watchEffects } from "./world.js";

const query = new URLSearchParams(location.search);

/** @param {string} name @returns {Promise<import("./dungeon").Client>} */
function logIn(name) {
  // The same key gives the same player, and so the same character.
  localStorage.secret ??= crypto.getRandomValues(new Uint32Array(4)).join();
  return connect(location.origin, {
    name,
    guestKey: `${localStorage.secret} ${name}`,
    ticket: query.get("ticket") ?? undefined,
    transport: /** @type {any} */ (query.get("transport") ?? undefined),
    latencyMs: Number(query.get("latency")),
    predict: walk,
  });
}

/**
 * Returns once the client has closed.
 * @param {import("./dungeon").Client} client
 */
async function play(client) {
  Object.assign(window, { client }); // to look at from the console
  watchMap(client);
  watchEffects(client);
  startPanels(client);
  while (client.state !== "closed") {
    updatePanels(client);
    drawWorld(client, performance.now() / 1000);
    await new Promise(requestAnimationFrame);
    client.input(readControls());
    client.poll();
  }
}

async function visit() {
  byId("login").inert = true;
  showNotice("");
  try {
    localStorage.name = inputById("name").value;
    const client = await logIn(localStorage.name);
    await play(client);
    showNotice(client.error?.message ?? "You have left", Infinity);
  } catch (problem) {
    showNotice(/** @type {Error} */ (problem).message, Infinity);
  }
  document.body.dataset.place = "nowhere";
  byId("login").inert = false;
}

inputById("name").value = query.get("name") ?? localStorage.name ?? "";
byId("login").onsubmit = (event) => {
  event.preventDefault();
  visit();
};
if (query.has("name")) visit();
