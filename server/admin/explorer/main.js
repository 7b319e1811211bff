// The bar at the top, and the view beneath it.
import { SessionApi } from "./api.js";
import { byId, el, liveOptions, setText } from "./dom.js";
import { count } from "./format.js";
import { link, linkTo, nav, navigate, onNavigate } from "./navigation.js";
import { playersView } from "./players.js";
import { showNotice } from "./poll.js";
import { profilerView } from "./profiler.js";
import { rulesView } from "./rules/view.js";
import { sessionsView } from "./sessions.js";
import * as status from "./status.js";
import { storeView } from "./store.js";
import { tablesView } from "./tables.js";
import { TimelineBar } from "./timeline.js";
import { worldView } from "./world.js";

/** @type {Map<string, View>} */
const VIEWS = new Map([
  ["world", worldView],
  ["rules", rulesView],
  ["players", playersView],
  ["profiler", profilerView],
  ["tables", tablesView],
  ["sessions", sessionsView],
  ["store", storeView],
]);

/** These show the daemon, and need no session. */
const DAEMON_VIEWS = ["sessions", "store"];

const picker = byId("session", HTMLSelectElement);
const pause = byId("pause", HTMLButtonElement);
const step = byId("step", HTMLButtonElement);
const clock = byId("clock", HTMLElement);
const timelineNode = byId("timeline", HTMLElement);
const timeline = new TimelineBar(timelineNode);
const tabs = [...VIEWS.keys()].map((view) => el("a", {}, view));
const showOptions = liveOptions(picker);

let mounted = { key: "", controller: new AbortController() };

function showBar() {
  const session = status.currentSession();
  const names = new Set([...(status.sessions?.keys() ?? []), nav.session]);
  showOptions(
    [...names].map((name) => [name, name]),
    nav.session,
  );
  [...VIEWS.keys()].forEach((view, i) => {
    tabs[i].href = linkTo({ view });
    tabs[i].hidden = view === "rules" && !status.hasRules;
    tabs[i].ariaCurrent = view === nav.view ? "page" : null;
  });
  document.title = `${nav.session} · Tickwire`;
  timelineNode.hidden = !session?.replay;
  pause.hidden = step.hidden = !timelineNode.hidden && !session?.paused;
  pause.disabled = step.disabled = !session || status.isStale;
  setText(pause, session?.paused ? "Resume" : "Pause");
  pause.classList.toggle("primary", session?.paused ?? false);
}

function showState() {
  const session = status.currentSession();
  const state = status.isStale ? "unknown" : session ? status.stateOf(session) : "";
  const text = session ? `${status.describeState(session)} · tick ${count(session.tick)}` : "";
  clock.className = state;
  clock.title = status.isStale ? "stale · the daemon does not answer" : text;
  setText(clock, clock.title);
  const isFrozen = !DAEMON_VIEWS.includes(nav.view) && (state === "stuck" || state === "stalled");
  document.body.classList.toggle("stale", status.isStale || isFrozen);
}

/** @type {View} */
const missingSessionView = () =>
  el(
    "p",
    "empty",
    `There is no session named “${nav.session}” now. `,
    link("See those that there are.", { view: "sessions" }),
  );

function showView() {
  const view = VIEWS.get(nav.view) ?? worldView;
  const shown =
    status.currentSession() || DAEMON_VIEWS.includes(nav.view) ? view : missingSessionView;
  const key = `${shown.name} ${nav.session}`;
  if (!status.sessions || key === mounted.key) return;
  mounted.controller.abort();
  mounted = { key, controller: new AbortController() };
  const { signal } = mounted.controller;
  byId("view", HTMLElement).replaceChildren(shown(new SessionApi(nav.session, signal), signal));
}

function show() {
  showBar();
  showState();
  showView();
}

/** @param {"pause" | "resume" | "step"} action */
const command = (action) =>
  new SessionApi(nav.session).post(action).then(status.refreshStatus, showNotice);

/** @type {Record<"live" | "replay", Map<string, () => unknown>>} */
const SHORTCUTS = {
  live: new Map([
    ["KeyP", () => pause.click()],
    ["Period", () => step.click()],
  ]),
  replay: new Map([
    ["KeyP", () => timeline.toggle()],
    ["Period", () => timeline.step(1)],
    ["Comma", () => timeline.step(-1)],
  ]),
};

/**
 * A shortcut changes the session for all its players, so it takes two keys.
 * @param {KeyboardEvent} event
 */
function onShortcut(event) {
  const { code, target, altKey, ctrlKey, metaKey } = event;
  const action = SHORTCUTS[pause.hidden ? "replay" : "live"].get(code);
  const isTyping = target instanceof HTMLInputElement && target.type !== "range";
  if (!action || !altKey || ctrlKey || metaKey || isTyping) return;
  event.preventDefault();
  if (!event.repeat || code !== "KeyP") action();
}

/** A clicked button or checkbox would keep the focus, and a later Space would press it again. */
function releaseFocus() {
  const focused = document.activeElement;
  if (focused instanceof HTMLElement && focused.matches("button, [type=checkbox]")) focused.blur();
}

byId("tabs", HTMLElement).append(...tabs);
picker.onchange = () => navigate({ session: picker.value });
pause.onclick = () => command(status.currentSession()?.paused ? "resume" : "pause");
step.onclick = () => command("step");
addEventListener("keydown", onShortcut);
addEventListener("pointerup", () => setTimeout(releaseFocus));
onNavigate(show);
status.onStatus(show);
