// The daemon's sessions, and whether what the page shows of them is still true.
import { getFromDaemon } from "./api.js";
import { naturalOrder } from "./format.js";
import { isAskingForToken } from "./login.js";
import { nav } from "./navigation.js";
import { poll } from "./poll.js";

const PERIOD_MS = 250;
const ANSWER_MS = 1000;

/**
 * @typedef {"unknown" | "starting" | "stuck" | "paused" | "stalled" | "running" | "replay"} State
 * @typedef {Session & { advancedAt: number, isStalled: boolean }} WatchedSession
 */

const events = new EventTarget();
const notify = () => events.dispatchEvent(new Event("status"));

/**
 * In natural order. Null until the first answer.
 * @type {Map<string, WatchedSession> | null}
 */
export let sessions = null;

/** Whether the last request failed, or its answer is overdue. */
export let isStale = false;

export let hasRules = false;

export const currentSession = () => sessions?.get(nav.session);

/**
 * For how long a session may not tick, or a client not send, before the page says so.
 * @param {Session} session
 */
export const patienceMs = ({ tick_rate }) => Math.max(1000, 3000 / tick_rate);

/** @param {WatchedSession} session @returns {State} */
export function stateOf({ stuck, tick_rate, paused, replay, isStalled }) {
  if (isStale) return "unknown";
  if (stuck) return "stuck";
  if (!tick_rate) return "starting";
  return paused ? "paused" : replay ? "replay" : isStalled ? "stalled" : "running";
}

/** @param {WatchedSession} session */
export const describeState = (session) =>
  stateOf(session) === "stuck" ? `stuck ${session.stuck_where}` : stateOf(session);

/**
 * The daemon takes seconds to call a session stuck, but its tick stands still at once.
 * @param {Session} session
 * @param {number} askedAt
 * @returns {WatchedSession}
 */
function watch(session, askedAt) {
  const before = sessions?.get(session.name);
  const isStill = before?.tick === session.tick && !before.paused && !before.replay;
  const advancedAt = isStill ? before.advancedAt : performance.now();
  return { ...session, advancedAt, isStalled: askedAt - advancedAt > patienceMs(session) };
}

function markStale() {
  isStale = true;
  notify();
}

async function read() {
  const askedAt = performance.now();
  const overdue = setTimeout(() => isAskingForToken() || markStale(), ANSWER_MS);
  try {
    const all = (await getFromDaemon("sessions")).sessions;
    if (!sessions || isStale) hasRules = (await getFromDaemon("status")).has_rules;
    all.sort((a, b) => naturalOrder.compare(a.name, b.name));
    sessions = new Map(all.map((session) => [session.name, watch(session, askedAt)]));
  } catch (error) {
    markStale();
    throw error;
  } finally {
    clearTimeout(overdue);
  }
  isStale = false;
  notify();
}

export const refreshStatus = poll(PERIOD_MS, new AbortController().signal, read, PERIOD_MS);

/** @param {() => void} listener @param {AbortSignal} [signal] */
export const onStatus = (listener, signal) =>
  events.addEventListener("status", listener, { signal });
