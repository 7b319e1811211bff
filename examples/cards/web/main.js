// Logs in, and shows the lobby or the table: whichever the mirror has.
import { connect } from "/tickwire/client.js";
import { byId, input, notify } from "./dom.js";
import { drawLobby, openLobby } from "./lobby.js";
import { drawClock, drawTable } from "./table.js";

/** @param {import("./cards").Client} client */
function run(client) {
  let stale = true;
  client.on("added", () => (stale = true));
  client.on("changed", () => (stale = true));
  client.on("state", (state) => notify(state === "resuming" ? "Reconnecting…" : ""));
  openLobby(client);

  requestAnimationFrame(function frame() {
    if (client.poll() === "closed") {
      document.body.dataset.screen = "login";
      return notify(client.error?.message ?? "");
    }
    const lobby = client.single("Lobby")?.get("Lobby");
    const match = client.single("Match")?.get("Match");
    if (lobby && stale) drawLobby(client, lobby);
    if (match && stale) drawTable(client, match);
    if (match) drawClock(client, match);
    stale = false;
    requestAnimationFrame(frame);
  });
}

/**
 * Each name is another player of this browser, so two tabs can play each other.
 * @param {string} name
 */
async function logIn(name) {
  localStorage.secret ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
  sessionStorage.player = name;
  byId("login").inert = true;
  try {
    run(await connect("/", { name, guestKey: `${localStorage.secret} ${name}` }));
    notify("");
  } catch (error) {
    notify(/** @type {Error} */ (error).message);
  }
  byId("login").inert = false;
}

byId("login").onsubmit = (event) => {
  event.preventDefault();
  logIn(input("name").value.trim());
};

// After a reload the same player logs in, and the server takes them back to their seat.
if (sessionStorage.player) logIn((input("name").value = sessionStorage.player));
