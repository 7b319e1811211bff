// The bar at the top, and the view beneath it.
import { getFromDaemon, SessionApi } from "./api.js";
import { byId, el, liveOptions, setText } from "./dom.js";
import { count } from "./format.js";
import { linkTo, nav, navigate, onNavigate } from "./navigation.js";
import { playersView } from "./players.js";
import { showError, poll } from "./poll.js";
import { profilerView } from "./profiler.js";
import { sessionsView, stateOf } from "./sessions.js";
import { tablesView } from "./tables.js";
import { worldView } from "./world.js";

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
const showOptions = liveOptions(picker);

/** @type {Session[] | null} */
let sessions = null;
let mounted = { key: "", controller: new AbortController() };

const current = () => sessions?.find(({ name }) => name === nav.session);

function showBar() {
  const session = current();
  const names = new Set([...(sessions ?? []).map(({ name }) => name), nav.session]);
  showOptions(
    [...names].map((name) => [name, name]),
    nav.session,
  );
  [...VIEWS.keys()].forEach((view, i) => {
    tabs[i].href = linkTo({ view });
    tabs[i].ariaCurrent = view === nav.view ? "page" : null;
  });
  document.title = `${nav.session} · Tickwire`;
  pause.disabled = step.disabled = !session;
  setText(pause, session?.paused ? "Resume" : "Pause");
  pause.classList.toggle("primary", session?.paused ?? false);
  const state = session ? stateOf(session) : "";
  clock.className = state;
  setText(clock, session ? `${state} · tick ${count(session.tick)}` : "");
}

/** @type {View} */
const missingSessionView = () =>
  el(
    "p",
    "empty",
    `There is no session named “${nav.session}” now. `,
    el("a", { href: linkTo({ view: "sessions" }) }, "See those that there are."),
  );

function showView() {
  const view = VIEWS.get(nav.view) ?? worldView;
  const shown = current() || view === sessionsView ? view : missingSessionView;
  const key = `${shown.name} ${nav.session}`;
  if (!sessions || key === mounted.key) return;
  mounted.controller.abort();
  mounted = { key, controller: new AbortController() };
  byId("view", HTMLElement).replaceChildren(
    shown(new SessionApi(nav.session), mounted.controller.signal),
  );
}

function show() {
  showBar();
  showView();
}

const refresh = poll(250, new AbortController().signal, async () => {
  ({ sessions } = await getFromDaemon("sessions"));
  show();
});

/** @param {"pause" | "resume" | "step"} action */
const command = (action) => new SessionApi(nav.session).post(action).then(refresh, showError);

byId("tabs", HTMLElement).append(...tabs);
picker.onchange = () => navigate({ session: picker.value });
pause.onclick = () => command(current()?.paused ? "resume" : "pause");
step.onclick = () => command("step");
addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
  const isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  if (isTyping || ctrlKey || metaKey || altKey) return;
  if (key.toLowerCase() === "p") pause.click();
  if (key === ".") step.click();
});
onNavigate(show);
