// Polls the daemon without overloading it, and shows notices.
import { byId, setText } from "./dom.js";

/** A poll waits this many times as long as its last run took, so it slows down on a large world. */
const DELAY_FACTOR = 2;
const MAX_DELAY_MS = 5000;
const RETRY_MS = 1000;
const NOTICE_MS = 5000;

/** @type {Map<unknown, { text: string, isError: boolean }>} */
const notices = new Map();

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} source @param {unknown} [notice] Omit it to clear the source's notice. */
function report(source, notice) {
  if (notice) notices.set(source, { text: messageOf(notice), isError: notice instanceof Error });
  else notices.delete(source);
  const newest = [...notices.values()].pop();
  const node = byId("notice", HTMLElement);
  setText(node, newest?.text ?? "");
  node.classList.toggle("error", newest?.isError ?? false);
}

/**
 * Shows the outcome of a user's action for a few seconds.
 * @param {unknown} outcome An error, or a sentence.
 */
export function showNotice(outcome) {
  const source = Symbol();
  report(source, outcome);
  setTimeout(() => report(source), NOTICE_MS);
}

/**
 * Repeats a task until the signal aborts. Runs never overlap, and stop while the tab is hidden.
 * @param {number} periodMs
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} task
 * @param {number} maxDelayMs How far a slow run may delay the next.
 * @returns {() => void} Runs the task as soon as possible.
 */
export function poll(periodMs, signal, task, maxDelayMs = MAX_DELAY_MS) {
  let timer = 0;
  let isRunning = false;
  let isWanted = false;

  async function run() {
    isWanted = isRunning;
    if (isRunning || signal.aborted || document.hidden) return;
    clearTimeout(timer);
    isRunning = true;
    const start = performance.now();
    const error = await task().catch((failure) => failure);
    const took = performance.now() - start;
    isRunning = false;
    report(task, !signal.aborted && error);
    const delay = Math.max(periodMs - took, Math.min(took * DELAY_FACTOR, maxDelayMs));
    timer = setTimeout(run, error ? RETRY_MS : isWanted ? 0 : delay);
  }

  document.addEventListener("visibilitychange", run, { signal });
  signal.addEventListener("abort", () => report(task));
  timer = setTimeout(run);
  return run;
}
