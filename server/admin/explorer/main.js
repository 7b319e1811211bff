// The bar at the top, and the view beneath it.
import { getOfDaemon, SessionApi } from "./api.js";
import { byId, el, liveChoices, setText } from "./dom.js";
import { count } from "./format.js";
import { go, linkTo, onMove, place } from "./place.js";
import { playersView } from "./players.js";
import { complain, poll } from "./poll.js";
import { profilerView } from "./profiler.js";
import { sessionsView } from "./sessions.js";
import { tablesView } from "./tables.js";
import { worldView } from "./world.js";

/**
 * A view keeps itself fresh until the signal.
 * @typedef {(api: SessionApi, signal: AbortSignal) => HTMLElement} View
 */

/** @type {Map<string, View>} */
const VIEWS = new Map([
  ["world", worldView],
  ["players", playersView],
  ["profiler", profilerView],
  ["tables", tablesView],
  ["sessions", sessionsView],
]);

const picker = byId("session", HTMLSelectElement);
const pause = byId("pause", HTMLButtonElement);
const step = byId("step", HTMLButtonElement);
const clock = byId("clock", HTMLElement);
const tabs = [...VIEWS.keys()].map((view) => el("a", {}, view));
const showChoices = liveChoices(picker);

/** @type {Session[] | null} */
let sessions = null;
let mounted = { key: "", life: new AbortController() };

const current = () => sessions?.find(({ name }) => name === place.session);

function showBar() {
  const session = current();
  const names = new Set([...(sessions ?? []).map(({ name }) => name), place.session]);
  showChoices(
    [...names].map((name) => [name, name]),
    place.session,
  );
  [...VIEWS.keys()].forEach((view, i) => {
    tabs[i].href = linkTo({ view });
    tabs[i].ariaCurrent = view === place.view ? "page" : null;
  });
  document.title = `${place.session} · Tickwire`;
  pause.disabled = step.disabled = !session;
  setText(pause, session?.paused ? "Resume" : "Pause");
  pause.classList.toggle("primary", session?.paused ?? false);
  const state = session?.stuck ? "stuck" : session?.paused ? "paused" : "running";
  clock.className = session ? state : "";
  setText(clock, session ? `${state} · tick ${count(session.tick)}` : "");
}

/** @type {View} */
const absentView = () =>
  el(
    "p",
    "empty",
    `There is no session named “${place.session}” now. `,
    el("a", { href: linkTo({ view: "sessions" }) }, "See those that there are."),
  );

function showView() {
  const view = VIEWS.get(place.view) ?? worldView;
  const shown = current() || view === sessionsView ? view : absentView;
  const key = `${shown.name} ${place.session}`;
  if (!sessions || key === mounted.key) return;
  mounted.life.abort();
  mounted = { key, life: new AbortController() };
  byId("view", HTMLElement).replaceChildren(
    shown(new SessionApi(place.session), mounted.life.signal),
  );
}

function show() {
  showBar();
  showView();
}

const refresh = poll(250, new AbortController().signal, async () => {
  ({ sessions } = await getOfDaemon("sessions"));
  show();
});

/** @param {"pause" | "resume" | "step"} action */
const command = (action) => new SessionApi(place.session).post(action).then(refresh, complain);

byId("tabs", HTMLElement).append(...tabs);
picker.onchange = () => go({ session: picker.value });
pause.onclick = () => command(current()?.paused ? "resume" : "pause");
step.onclick = () => command("step");
addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
  const isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  if (isTyping || ctrlKey || metaKey || altKey) return;
  if (key.toLowerCase() === "p") pause.click();
  if (key === ".") step.click();
});
onMove(show);
