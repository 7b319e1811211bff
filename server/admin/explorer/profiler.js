// Where a session's time and bytes go. The API gives running totals, so every mean here is the
// difference between two samples.
import { colour, el, resetCanvas, setText } from "./dom.js";
import { byteRate, bytes, count, nanoseconds, percent, roundUp } from "./format.js";
import { poll } from "./poll.js";
import { card, sum, tiles } from "./report.js";
import { currentSession, onStatus } from "./status.js";
import { LiveTable } from "./table.js";

const PERIOD_MS = 250;
const CHART_SAMPLES = 120;
const MEAN_SAMPLES = 8;

/**
 * @typedef {{ name: string, cost: number, other: number }} Cost
 * @typedef {Cost & { share: number }} Row
 */

/**
 * @param {string} noun
 * @param {(value: number) => string} format
 * @param {string} title
 * @param {import("./table.js").Column<Row>} other
 */
function costTable(noun, format, title, other) {
  const list = new LiveTable({
    name: `${noun.toLowerCase()}-costs`,
    columns: [
      { title: noun, value: (row) => row.name },
      { value: (row) => row.other, ...other },
      { title, value: (row) => row.cost, format, share: (row) => row.share },
    ],
    key: (/** @type {Row} */ row) => row.name,
    sortBy: title,
  });
  return {
    node: list.node,
    show(/** @type {Cost[]} */ rows) {
      const total = sum(rows.map((row) => row.cost));
      list.show(rows.map((row) => ({ ...row, share: row.cost / total })));
    },
  };
}

/**
 * The mean growth of a total per tick. NaN if both samples are from the same tick.
 * @param {Profile} from
 * @param {Profile} to
 * @param {(profile: Profile) => number} total
 */
const perTick = (from, to, total) => (total(to) - total(from)) / (to.tick - from.tick);

/** @param {Profile} from @param {Profile} to */
const phases = (from, to) => ({
  game: perTick(from, to, (profile) => profile.game_ns),
  replication: perTick(from, to, (profile) => profile.replication_ns),
});

/**
 * Whether two samples can be compared. A reload resets the totals, and may change the systems.
 * @param {Profile} from
 * @param {Profile} to
 */
const isComparable = (from, to) =>
  to.tick >= from.tick &&
  to.game_ns >= from.game_ns &&
  to.systems.length === from.systems.length &&
  to.components.length === from.components.length;

/** @param {HTMLCanvasElement} canvas @param {Profile[]} samples */
function drawChart(canvas, samples) {
  const context = resetCanvas(canvas);
  const bars = samples.slice(1).map((sample, i) => phases(samples[i], sample));
  const top = roundUp(Math.max(1000, ...bars.map((bar) => bar.game + bar.replication)));
  const [left, floor] = [56, canvas.clientHeight - 8];
  const pitch = (canvas.clientWidth - left) / CHART_SAMPLES;
  const heightOf = (/** @type {number} */ ns) => (ns / top) * (floor - 8);

  context.textAlign = "right";
  for (const ns of [0, top / 2, top]) {
    context.fillStyle = colour("line");
    context.fillRect(left, Math.round(floor - heightOf(ns)), canvas.clientWidth, 1);
    context.fillStyle = colour("dim");
    context.fillText(ns ? nanoseconds(ns) : "0", left - 8, floor - heightOf(ns) + 4);
  }
  const [gameColour, replicationColour] = [colour("accent"), colour("second")];
  bars.forEach(({ game, replication }, i) => {
    const x = canvas.clientWidth - (bars.length - i) * pitch;
    context.fillStyle = gameColour;
    context.fillRect(x, floor, pitch * 0.8, -heightOf(game));
    context.fillStyle = replicationColour;
    context.fillRect(x, floor - heightOf(game), pitch * 0.8, -heightOf(replication));
  });
}

/** @param {Profile} from @param {Profile} to @returns {Cost[]} */
const systemCosts = (from, to) =>
  to.systems.map(({ name, worst_tick_ns }, i) => ({
    name,
    cost: worst_tick_ns,
    other: perTick(from, to, (profile) => profile.systems[i].total_ns),
  }));

/** @param {Profile} from @param {Profile} to @returns {Cost[]} */
const componentCosts = (from, to) =>
  to.components.map(({ name, bytes: total }, i) => ({
    name,
    cost: perTick(from, to, (profile) => profile.components[i].bytes) * to.tick_rate,
    other: total,
  }));

/** @param {Profile} from @param {Profile} to */
function headlines(from, to) {
  if (from === to) return ["–", "–", "–", "–"];
  const { game, replication } = phases(from, to);
  const load = ((game + replication) * to.tick_rate) / 1e9;
  const rate = sum(componentCosts(from, to).map(({ cost }) => cost));
  return [nanoseconds(game), nanoseconds(replication), percent(load), byteRate(rate)];
}

/** @param {Profile} profile */
function describeWorstTick({ worst_tick, systems }) {
  const time = nanoseconds(sum(systems.map((system) => system.worst_tick_ns)));
  return worst_tick ? `Worst recent tick: ${count(worst_tick)}, with ${time}` : "";
}

/**
 * A tick that has not ended is in no total, so the times of the others would mislead.
 * @param {HTMLElement} times
 * @param {AbortSignal} signal
 */
function stuckWarning(times, signal) {
  const node = el("p", "banner");
  const show = () => {
    const session = currentSession();
    const stalled = session?.isStalled ? "The session has not finished its tick yet." : "";
    setText(node, session?.stuck ? `The session is stuck ${session.stuck_where}.` : stalled);
    times.hidden = Boolean(node.textContent);
  };
  onStatus(show, signal);
  show();
  return node;
}

/** @type {View} */
export function profilerView(api, signal) {
  /** @type {Profile[]} */
  let samples = [];
  const headline = tiles(
    "Game, a tick",
    "Replication, a tick",
    "Of the tick's time",
    "Values sent",
  );
  const chart = el("canvas", { className: "chart", ariaLabel: "Time for a tick, of late" });
  const key = el("p", "key", el("span", "game", "Game"), el("span", "replication", "Replication"));
  const worst = el("span", "dim");
  const systems = costTable("System", nanoseconds, "In the worst tick", {
    title: "Mean a tick",
    format: nanoseconds,
  });
  const components = costTable("Component", byteRate, "To all players", {
    title: "So far",
    format: bytes,
  });

  poll(PERIOD_MS, signal, async () => {
    const profile = await api.get("profile");
    const last = samples.at(-1);
    if (!last || !isComparable(last, profile)) samples = [profile];
    else if (profile.tick > last.tick) samples = [...samples.slice(-CHART_SAMPLES), profile];
    const recent = samples.at(-1 - MEAN_SAMPLES) ?? samples[0];
    const newest = samples[samples.length - 1];
    headline.show(...headlines(recent, newest));
    components.show(componentCosts(recent, newest));
    systems.show(systemCosts(samples[0], newest));
    setText(worst, describeWorstTick(newest));
    drawChart(chart, samples);
  });
  const times = card("Time by system", worst, systems.node);
  return el(
    "div",
    "report",
    stuckWarning(times, signal),
    headline.node,
    card("Time for a tick", key, chart),
    el("div", "pair", times, card("Bytes by component", components.node)),
  );
}
