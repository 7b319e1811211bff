// The bar at the bottom of a replay: where it is, and the controls that move it.
import { SessionApi } from "./api.js";
import { button, el, liveOptions, setText } from "./dom.js";
import { count } from "./format.js";
import { poll, showNotice } from "./poll.js";
import { currentSession, refreshStatus } from "./status.js";

const PERIOD_MS = 200;
const SPEEDS = [0.25, 0.5, 1, 2, 4, 16, 64];

/** @param {number} ticks */
function asTime(ticks) {
  const seconds = Math.floor(ticks / (currentSession()?.tick_rate || 1));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** Sends one move at a time. Those that are made meanwhile merge, so a drag queues no seeks. */
class Mover {
  /** @param {SessionApi} api @param {(state: Timeline) => void} onState */
  constructor(api, onState) {
    this.api = api;
    this.onState = onState;
    /** @type {TimelineMove | null} */
    this.waiting = null;
    /**
     * Where the moves that are under way will leave it.
     * @type {TimelineMove}
     */
    this.goal = {};
    /** @type {Promise<void> | null} */
    this.sending = null;
    this.count = 0;
  }

  /** @param {TimelineMove} move @returns {Promise<void>} Once all moves so far are over. */
  move(move) {
    this.waiting = { ...this.waiting, ...move };
    this.goal = { ...this.goal, ...move };
    this.count++;
    return (this.sending ??= this.sendAll());
  }

  /** @private */
  async sendAll() {
    let state;
    for (let next; (next = this.waiting); ) {
      this.waiting = null;
      state = await this.api.post("timeline", next).catch(showNotice);
    }
    this.sending = null;
    this.goal = {};
    if (state) this.onState(state);
    refreshStatus();
  }
}

export class TimelineBar {
  /** @param {HTMLElement} node */
  constructor(node) {
    /** @type {Timeline | null} */
    this.state = null;
    this.mover = new Mover(new SessionApi("default"), (state) => this.show(state));
    this.play = button("Play", "Play or pause the replay (Alt+P)", () => this.toggle());
    this.speed = el("select", { ariaLabel: "Speed", onchange: () => this.changeSpeed() });
    this.showOptions = liveOptions(this.speed);
    this.showSpeed(1);
    this.slider = el("input", { type: "range", ariaLabel: "Tick" });
    this.slider.oninput = () => this.mover.move({ tick: this.slider.valueAsNumber });
    this.tick = el("input", { type: "number", ariaLabel: "Go to tick", title: "Go to a tick" });
    this.tick.onchange = () => this.tick.value && this.goTo(this.tick.valueAsNumber);
    this.time = el("span", "dim");
    this.mark = el("span", "mark");
    this.finding = button("", "Go to that tick", () => this.goToFinding());
    this.finding.className = "finding";

    node.append(
      button("Back", "Go one tick back (Alt+,)", () => this.step(-1)),
      this.play,
      button("Step", "Go one tick on (Alt+.)", () => this.step(1)),
      this.speed,
      el("span", "track", this.slider, this.mark),
      this.tick,
      this.time,
      this.finding,
    );
    poll(PERIOD_MS, new AbortController().signal, () => this.refresh());
  }

  get isPlaying() {
    return Boolean(this.mover.goal.speed ?? this.state?.speed);
  }

  /** An answer from before a move would make the slider jump back. */
  async refresh() {
    const moves = this.mover.count;
    if (!currentSession()?.replay || this.mover.sending) return;
    const state = await this.mover.api.get("timeline");
    if (moves === this.mover.count) this.show(state);
  }

  /** @param {Timeline} state */
  show(state) {
    const { tick, first_tick, last_tick, speed } = (this.state = state);
    Object.assign(this.slider, { min: first_tick, max: last_tick });
    this.slider.valueAsNumber = tick;
    if (document.activeElement !== this.tick) this.tick.valueAsNumber = tick;
    setText(this.time, `${asTime(tick - first_tick)} of ${asTime(last_tick - first_tick)}`);
    setText(this.play, speed ? "Pause" : "Play");
    this.play.classList.toggle("primary", !speed);
    if (speed) this.showSpeed(speed);
    this.showFinding(state);
  }

  /** @param {number} speed The daemon takes any, so it may be a new choice. */
  showSpeed(speed) {
    const speeds = [...new Set([...SPEEDS, speed])].sort((a, b) => a - b);
    this.showOptions(
      speeds.map((each) => [String(each), `${each}×`]),
      String(speed),
    );
  }

  /** @param {Timeline} state */
  showFinding({ first_tick, last_tick, difference, crashed }) {
    const crash = crashed ? `the session crashed after tick ${count(last_tick)}` : "";
    setText(this.finding, difference?.text ?? crash);
    this.finding.hidden = this.mark.hidden = !difference && !crashed;
    const share = ((difference?.tick ?? last_tick) - first_tick) / (last_tick - first_tick || 1);
    this.mark.style.setProperty("--share", String(Math.min(share, 1)));
  }

  /** @param {number} tick */
  goTo(tick) {
    return this.mover.move({ tick: Math.max(Math.round(tick), 0), speed: 0 });
  }

  goToFinding() {
    return this.state && this.goTo(this.state.difference?.tick ?? this.state.last_tick);
  }

  /**
   * A replay that is playing stops first, since the page's tick is behind it.
   * @param {number} ticks
   */
  async step(ticks) {
    if (this.state?.speed || this.isPlaying) await this.mover.move({ speed: 0 });
    if (this.state) await this.goTo((this.mover.goal.tick ?? this.state.tick) + ticks);
  }

  toggle() {
    return this.mover.move({ speed: this.isPlaying ? 0 : Number(this.speed.value) });
  }

  changeSpeed() {
    if (this.isPlaying) this.mover.move({ speed: Number(this.speed.value) });
  }
}
