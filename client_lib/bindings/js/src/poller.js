// Polls a client whenever the program does not: in a hidden tab, on a loading screen, or in a
// program without frames. A browser slows a hidden tab's timers but not its sockets, so there it is
// each message that leads to a poll.

/** A program that has polled within this time is taken to have frames. */
const FRAME_TIMEOUT_MS = 100;

export class Poller {
  #poll;
  #dueMs;
  #lastFrameMs = -Infinity;
  #timer = 0;
  #isQueued = false;
  #isStopped = false;

  /** @param {() => void} poll @param {() => number} dueMs When the client next needs a poll. */
  constructor(poll, dueMs) {
    this.#poll = poll;
    this.#dueMs = dueMs;
  }

  /** The program has polled. */
  noteFrame() {
    this.#lastFrameMs = performance.now();
  }

  /** There is something to receive or to send. */
  wake() {
    if (this.#isQueued || this.#hasFrames()) return;
    this.#isQueued = true;
    queueMicrotask(this.#run);
  }

  stop() {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  #hasFrames() {
    return performance.now() < this.#lastFrameMs + FRAME_TIMEOUT_MS;
  }

  #run = () => {
    this.#isQueued = false;
    clearTimeout(this.#timer);
    if (!this.#isStopped && !this.#hasFrames()) this.#poll();
    if (this.#isStopped) return;
    const nextMs = this.#hasFrames() ? this.#lastFrameMs + FRAME_TIMEOUT_MS : this.#dueMs();
    this.#timer = setTimeout(this.#run, Math.max(1, Math.ceil(nextMs - performance.now())));
  };
}
