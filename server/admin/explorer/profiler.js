// Where a session's time and bytes go. The API gives running totals, so every figure here is the
// difference between two samples.
import { colour, el, resetCanvas } from "./dom.js";
import { byteRate, bytes, nanoseconds, percent, roundUp } from "./format.js";
import { poll } from "./poll.js";
import { card, sum, table, tiles } from "./report.js";

const PERIOD_MS = 250;
const CHART_SAMPLES = 120;
const MEAN_SAMPLES = 8;

/** @typedef {{ key: string, name: string, mean: number, share: number, other: number }} Row */

/**
 * @param {string} noun
 * @param {[string, (value: number) => string]} mean
 * @param {[string, (value: number) => string]} other
 */
function costTable(noun, [meanTitle, meanFormat], [otherTitle, otherFormat]) {
  /** @type {import("./report.js").Column<Row>[]} */
  const columns = [
    { title: noun, value: (row) => row.name },
    { title: otherTitle, value: (row) => row.other, format: otherFormat, tone: () => "dim" },
    { title: meanTitle, value: (row) => row.mean, format: meanFormat, share: (row) => row.share },
  ];
  const { node, show } = table(columns, (row) => row.key, meanTitle);
  return {
    node,
    show(/** @type {Omit<Row, "key" | "share">[]} */ rows) {
      const total = sum(rows.map((row) => row.mean));
      show(rows.map((row, i) => ({ ...row, key: String(i), share: row.mean / total })));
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
  const systems = costTable("System", ["Mean a tick", nanoseconds], ["Last run", nanoseconds]);
  const components = costTable("Component", ["To all players", byteRate], ["So far", bytes]);

  /** @param {Profile} from @param {Profile} to */
  function show(from, to) {
    const rates = to.components.map(
      (_, i) => perTick(from, to, (profile) => profile.components[i].bytes) * to.tick_rate,
    );
    components.show(
      to.components.map((each, i) => ({ name: each.name, mean: rates[i], other: each.bytes })),
    );
    systems.show(
      to.systems.map(({ name, last_ns }, i) => ({
        name,
        mean: perTick(from, to, (profile) => profile.systems[i].total_ns),
        other: last_ns,
      })),
    );
    if (from === to) return;
    const { game, replication } = phases(from, to);
    const load = ((game + replication) * to.tick_rate) / 1e9;
    headline.show(nanoseconds(game), nanoseconds(replication), percent(load), byteRate(sum(rates)));
  }

  poll(PERIOD_MS, signal, async () => {
    const profile = await api.get("profile");
    const last = samples.at(-1);
    if (!last || !isComparable(last, profile)) samples = [profile];
    else if (profile.tick > last.tick) samples = [...samples.slice(-CHART_SAMPLES), profile];
    show(samples.at(-1 - MEAN_SAMPLES) ?? samples[0], samples[samples.length - 1]);
    drawChart(chart, samples);
  });
  return el(
    "div",
    "report",
    headline.node,
    card("Time for a tick", key, chart),
    el(
      "div",
      "pair",
      card("Time by system", systems.node),
      card("Bytes by component", components.node),
    ),
  );
}
