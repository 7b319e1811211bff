// The chat and the list of kills.
import { colourOf, GOLD, RED } from "./colours.js";
import { byId, textElement } from "./dom.js";

const MAX_LINES = 6;

const draft = /** @type {HTMLInputElement} */ (byId("draft"));

/** @param {string} feed @param {string} who @param {string} colour @param {string} text */
function addLine(feed, who, colour, text) {
  const list = byId(feed);
  const line = list.appendChild(document.createElement("li"));
  line.append(textElement("bdi", who, colour), " ", textElement("bdi", text));
  line.onanimationend = () => line.remove();
  if (list.children.length > MAX_LINES) list.children[0].remove();
}

/** @param {import("./arena").Client} client */
function sendDraft(client) {
  try {
    if (draft.value.trim()) client.send("Say", { text: draft.value });
    draft.value = "";
    draft.blur();
  } catch {
    // The limit is in bytes, and some characters take several.
    draft.setCustomValidity("This is too long for one line");
    draft.reportValidity();
  }
}

/** @param {import("./arena").Client} client */
export function startChat(client) {
  client.onEvent("Chat", ({ name, text }) =>
    addLine("lines", name || "[host]", name ? colourOf(client, name) : GOLD, text),
  );
  client.onEvent("Kill", ({ killer, victim }) =>
    addLine(
      "kills",
      killer || "An enemy",
      killer ? colourOf(client, killer) : RED,
      `shot ${victim}`,
    ),
  );

  const hasKeyboard = !matchMedia("(pointer: coarse)").matches;
  draft.placeholder = hasKeyboard
    ? "WASD move · click fire · right click beam · Enter chat"
    : "Chat";
  draft.oninput = () => draft.setCustomValidity("");
  byId("chat").onsubmit = (event) => {
    event.preventDefault();
    sendDraft(client);
  };
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") draft.blur();
    if (event.key !== "Enter" || event.target !== document.body) return;
    event.preventDefault();
    draft.focus();
  });
}
