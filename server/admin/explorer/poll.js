// Keeping the page fresh without wearing out the daemon, and saying when that fails.
import { byId, setText } from "./dom.js";

/** A poll rests this many times as long as its answer took, so a large world slows it down. */
const REST = 2;
const MAX_REST_MS = 5000;
const RETRY_MS = 1000;
const NOTICE_MS = 5000;

/** @type {Map<unknown, string>} */
const problems = new Map();

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} source @param {unknown} [error] None once the source works again. */
function report(source, error) {
  if (error) problems.set(source, messageOf(error));
  else problems.delete(source);
  setText(byId("notice", HTMLElement), [...problems.values()].pop() ?? "");
}

/**
 * Shows for a while why something that the user asked for failed.
 * @param {unknown} error
 */
export function complain(error) {
  report(error, error);
  setTimeout(() => report(error), NOTICE_MS);
}

/**
 * Runs a task again and again until the signal: never two at once, and never in a hidden tab.
 * @param {number} periodMs
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} task
 * @returns {() => void} Brings the next run forward.
 */
export function poll(periodMs, signal, task) {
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
    const rest = Math.max(periodMs - took, Math.min(took * REST, MAX_REST_MS));
    timer = setTimeout(run, error ? RETRY_MS : isWanted ? 0 : rest);
  }

  document.addEventListener("visibilitychange", run, { signal });
  signal.addEventListener("abort", () => report(task));
  timer = setTimeout(run);
  return run;
}
