// The lobby. Each of its buttons is a request, which is answered as the player is moved.
import { byId, element, input, report } from "./dom.js";

/** @param {boolean} waiting */
function showWaiting(waiting) {
  byId("queue").hidden = waiting;
  byId("cancel").hidden = !waiting;
}

/** @param {import("./cards").Client} client */
export function openLobby(client) {
  byId("queue").onclick = async () => {
    showWaiting(true);
    await report(client.request("Queue", {}));
    showWaiting(false);
  };
  byId("cancel").onclick = () => client.send("Cancel", {});
  byId("host").onclick = () => report(client.request("Host", {}));
  byId("enter").onsubmit = (event) => {
    event.preventDefault();
    report(client.request("Enter", { code: input("code").value }));
  };
}

/**
 * @param {import("./cards").Client} client
 * @param {import("./cards").Lobby} lobby
 */
export function drawLobby(client, lobby) {
  const member = client.player?.get("Member");
  if (!member?.rating) return;
  document.body.dataset.screen = "lobby";
  const rank = member.rank ? `number ${member.rank}` : "not ranked yet";
  byId("member").textContent = `${input("name").value} · ${member.rating} · ${rank}`;

  const leaders = lobby.leaders.map(({ name, rating }, i) =>
    element("li", {}, `${i + 1}. ${name}`, element("b", {}, `${rating}`)),
  );
  const matches = lobby.matches.map(({ session, title }) => {
    const onclick = () => report(client.request("Watch", { session }));
    return element("li", {}, title, element("button", { onclick }, "Watch"));
  });
  byId("leaders").replaceChildren(...leaders);
  byId("matches").replaceChildren(...matches);
}
