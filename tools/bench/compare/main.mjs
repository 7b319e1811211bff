// Runs Tickwire and its peers in turn, and prints a Markdown table of figures and targets.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { chart } from "./chart.mjs";
import { DAEMON_GROUPS } from "./daemon.mjs";
import { journal, recovery } from "./journal.mjs";
import { colyseus, Programs } from "./programs.mjs";
import { atLeast, atMost, line, medianRound, ratioRow, row, show } from "./table.mjs";

const alternate = (runs, time) =>
  medianRound(
    options.rounds,
    async () => [await runs[0](), await runs[1]()],
    ([above, below]) => time(above) / time(below),
  );

const replication =
  (...args) =>
  () =>
    programs.bench("replication", ...args, "--seed", options.seed);
const perUpdate = (result) => result.ns_per_update;
const wholeTick = (result) => result.ms_per_tick + result.game_ms_per_tick;

async function peers() {
  const scenes = [
    { scene: "plaza", bytes: 1, ticks: 120, peerTicks: 30, speedUp: 60 },
    { scene: "shooter", bytes: 0.22, ticks: 600, peerTicks: 600, speedUp: 2 },
    { scene: "rooms", bytes: 0.95, ticks: 300, peerTicks: 300, speedUp: 1.2 },
  ];
  const sizes = { title: "Bytes per update", pairs: [] };
  const times = { title: "Nanoseconds per update", pairs: [] };
  for (const { scene, bytes, ticks, peerTicks, speedUp } of scenes) {
    const peer = (...args) =>
      colyseus(scene, "--ticks", peerTicks, "--seed", options.seed, ...args);
    const [theirs, ours] = await alternate([peer, replication(scene, "--ticks", ticks)], perUpdate);
    const packed = await peer("--packed", "--check");
    ratioRow(
      `${scene}: time per update, Colyseus over Tickwire`,
      [theirs, ours].map(perUpdate),
      "ns",
      atLeast(speedUp),
    );
    row(
      `${scene}: bytes per update`,
      ours.bytes_per_update,
      atMost(bytes),
      ` (Colyseus ${show(packed.bytes_per_update)})`,
    );
    row(`${scene}: wire bytes per update`, ours.wire_bytes_per_update);
    row(`${scene}: p99 staleness in ticks`, ours.staleness_p99_ticks, atMost(1));
    row(`${scene}: mismatches`, ours.mismatches, atMost(0));
    sizes.pairs.push({ scene, ours: ours.bytes_per_update, peer: packed.bytes_per_update });
    times.pairs.push({ scene, ours: perUpdate(ours), peer: perUpdate(theirs) });
  }
  if (options.chart) writeFileSync(options.chart, chart([sizes, times], show));
}

async function sleepy() {
  const [large, plaza] = await alternate([replication("sleepy"), replication("plaza")], wholeTick);
  const idleBytes = (large.server_bytes - plaza.server_bytes) / (large.entities - plaza.entities);
  ratioRow(
    "sleepy: time for a whole tick, over plaza's",
    [large, plaza].map(wholeTick),
    "ms",
    atMost(1.2),
  );
  row("sleepy: bytes for each idle entity", idleBytes, atMost(200));
  row(
    "plaza: KiB for each client in the session",
    plaza.server_bytes_per_client / 1024,
    atMost(64),
  );
  row("plaza: allocations in a steady tick", plaza.server_allocations_per_tick, atMost(0));
}

async function crowd() {
  const result = await replication("crowd", "--ticks", 300)();
  row(
    "crowd: most bytes to a client in any second",
    result.peak_bytes_per_second,
    atMost(result.budget_bytes_per_second),
  );
  row("crowd: longest wait for an entity, in seconds", result.longest_wait_seconds, atMost(2));
  row("crowd: p99 position error within 20 m, in metres", result.position_error_near_p99);
  row("crowd: p99 position error beyond 50 m, in metres", result.position_error_far_p99);
}

async function scale() {
  const runs = [replication("plaza", "--scale", 10, "--ticks", 30), replication("plaza")];
  ratioRow(
    "plaza at ten times the size: time per update, over plaza's",
    (await alternate(runs, perUpdate)).map(perUpdate),
    "ns",
    atMost(1.5),
  );
}

async function jitter() {
  const runs = [replication("jitter"), replication("jitter", "--stepped")];
  const both = await alternate(runs, perUpdate);
  ratioRow(
    "jitter: bytes per update, TW_LINEAR over TW_STEP",
    both.map((run) => run.bytes_per_update),
    "B",
    atMost(1),
  );
  ratioRow(
    "jitter: time per update, TW_LINEAR over TW_STEP",
    both.map(perUpdate),
    "ns",
    atMost(1.2),
  );
}

async function motion() {
  for (const scene of ["steering", "physics", "orbits"]) {
    for (const roundTrip of [0, 100, 150]) {
      const plan = [scene, "--ticks", 600, "--round-trip", roundTrip];
      const ours = await replication(...plan)();
      const stepped = await replication(...plan, "--stepped")();
      const name = `${scene} at ${roundTrip} ms`;
      const over = (peer, bytes, limit) =>
        ratioRow(`${name}: bytes over ${peer}`, [ours.bytes_per_update, bytes], "B", atMost(limit));
      over("TW_STEP", stepped.bytes_per_update, 1);
      if (roundTrip !== 100) continue;
      over("hand-packed", ours.hand_packed_bytes_per_update, 0.8);
      row(`${name}: wire bytes per update`, ours.wire_bytes_per_update);
      row(`${name}: p99 staleness in ticks`, ours.staleness_p99_ticks, atMost(1));
    }
  }
}

const GROUPS = { ...DAEMON_GROUPS, journal, recovery, motion, peers, sleepy, crowd, scale, jitter };

const USAGE = `Usage: node tools/bench/compare/main.mjs [GROUP...] [OPTION...]

Groups, of which all run by default: ${Object.keys(GROUPS).join(", ")}

  --rounds N    Times to run each timed pair (3)
  --seconds S   How long the daemon is measured in each run, from 5 to 600 (6)
  --seed N      For the scenes (1)
  --chart FILE  Write the peers group as an SVG
  --node FILE   Node.js 22 or later, for the Colyseus server (build/node/bin/node)
  --bin DIR     Where the programs are (build/bin)`;

function readCommand() {
  const text = (preset) => ({ type: "string", default: preset });
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      rounds: text("3"),
      seconds: text("6"),
      seed: text("1"),
      chart: text(""),
      bin: text(fileURLToPath(new URL("../../../build/bin", import.meta.url))),
      node: text(fileURLToPath(new URL("../../../build/node/bin/node", import.meta.url))),
      help: { type: "boolean" },
    },
  });
  const whole = (name, min, max) => {
    const value = Number(values[name]);
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    throw new Error(`--${name} must be a whole number from ${min} to ${max}`);
  };
  const unknown = positionals.find((name) => !Object.hasOwn(GROUPS, name));
  if (unknown) throw new Error(`there is no group "${unknown}"`);
  return {
    ...values,
    rounds: whole("rounds", 1, 99),
    seconds: whole("seconds", 5, 600),
    seed: whole("seed", 0, 2 ** 31 - 1),
    groups: positionals.length ? positionals : Object.keys(GROUPS),
  };
}

function fail(problem, status) {
  console.error(`compare: ${problem.message}`);
  process.exit(status);
}

let options;
try {
  options = readCommand();
} catch (problem) {
  fail(problem, 2);
}
const programs = new Programs(options.bin);

if (options.help) {
  console.log(USAGE);
} else {
  line("Figure", "Measured", "Target", "");
  line("---", "---", "---", "---");
  for (const name of options.groups)
    await GROUPS[name](programs, options).catch((problem) => fail(problem, 1));
}
