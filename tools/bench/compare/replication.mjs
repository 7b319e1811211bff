// The groups that measure replication alone, in one process over simulated links.
import { writeFileSync } from "node:fs";
import { chart } from "./chart.mjs";
import { colyseusEncoder } from "./programs.mjs";
import { alternate } from "./rounds.mjs";
import { atLeast, atMost, ratioRow, row, show } from "./table.mjs";

const perUpdate = (run) => run.ns_per_update;
const wholeTick = (run) => run.ms_per_tick + run.game_ms_per_tick;

function trial(programs, { seed }, ...plan) {
  return () => programs.bench("replication", ...plan, "--seed", seed);
}

const PEER_SCENES = [
  { scene: "plaza", ticks: 120, peerTicks: 30, speedUp: atLeast(60), bytes: atMost(1) },
  { scene: "shooter", ticks: 600, peerTicks: 600, speedUp: atLeast(2), bytes: atMost(0.22) },
  { scene: "rooms", ticks: 300, peerTicks: 300, speedUp: atLeast(1.2), bytes: atMost(0.95) },
];

async function peers(programs, options) {
  const sizes = { title: "Bytes per update", pairs: [] };
  const times = { title: "Nanoseconds per update", pairs: [] };
  for (const { scene, ticks, peerTicks, speedUp, bytes } of PEER_SCENES) {
    const peer = (...args) =>
      colyseusEncoder(scene, "--ticks", peerTicks, "--seed", options.seed, ...args);
    const runs = [peer, trial(programs, options, scene, "--ticks", ticks)];
    const [theirs, ours] = await alternate(options, runs, perUpdate, speedUp);
    const packed = await peer("--packed", "--check");
    const both = [theirs, ours].map(perUpdate);
    ratioRow(`${scene}: time per update, Colyseus over Tickwire`, both, "ns", speedUp);
    const beside = ` (Colyseus ${show(packed.bytes_per_update)})`;
    row(`${scene}: bytes per update`, ours.bytes_per_update, bytes, beside);
    row(`${scene}: wire bytes per update`, ours.wire_bytes_per_update);
    row(`${scene}: p99 staleness, ticks`, ours.staleness_p99_ticks, atMost(1));
    sizes.pairs.push({ scene, ours: ours.bytes_per_update, peer: packed.bytes_per_update });
    times.pairs.push({ scene, ours: perUpdate(ours), peer: perUpdate(theirs) });
  }
  if (options.chart) writeFileSync(options.chart, chart([sizes, times], show));
}

// Bytes do not depend on the machine, so these runs need not take turns.
async function motion(programs, options) {
  for (const scene of ["steering", "physics", "orbits"]) {
    for (const roundTrip of [0, 100, 150]) {
      const run = (...args) =>
        trial(programs, options, scene, "--ticks", 600, "--round-trip", roundTrip, ...args)();
      const [ours, stepped] = await Promise.all([run(), run("--stepped")]);
      const name = `${scene} at ${roundTrip} ms`;
      const over = (peer, bytes, target) =>
        ratioRow(`${name}: bytes over ${peer}`, [ours.bytes_per_update, bytes], "B", target);
      over("TW_STEP", stepped.bytes_per_update, atMost(1));
      if (roundTrip !== 100) continue;
      over("hand-packed", ours.hand_packed_bytes_per_update, atMost(0.8));
      row(`${name}: wire bytes per update`, ours.wire_bytes_per_update);
      row(`${name}: p99 staleness, ticks`, ours.staleness_p99_ticks, atMost(1));
    }
  }
}

async function jitter(programs, options) {
  const runs = [[], ["--stepped"]].map((args) => trial(programs, options, "jitter", ...args));
  const target = atMost(1.2);
  const both = await alternate(options, runs, perUpdate, target);
  const bytes = both.map((run) => run.bytes_per_update);
  ratioRow("jitter: bytes over TW_STEP", bytes, "B", atMost(1));
  ratioRow("jitter: time per update over TW_STEP", both.map(perUpdate), "ns", target);
}

async function sleepy(programs, options) {
  const runs = ["sleepy", "plaza"].map((scene) => trial(programs, options, scene));
  const target = atMost(1.2);
  const [large, plaza] = await alternate(options, runs, wholeTick, target);
  const idleBytes = (large.server_bytes - plaza.server_bytes) / (large.entities - plaza.entities);
  ratioRow("sleepy: time for a whole tick over plaza's", [large, plaza].map(wholeTick), "ms", target);
  row("sleepy: bytes for each idle entity", idleBytes, atMost(200));
  row("plaza: the session's KiB for each client", plaza.server_bytes_per_client / 1024, atMost(64));
  row("plaza: allocations in a steady tick", plaza.server_allocations_per_tick, atMost(0));
}

async function scale(programs, options) {
  const runs = [["--scale", 10, "--ticks", 30], []].map((args) =>
    trial(programs, options, "plaza", ...args),
  );
  const target = atMost(1.5);
  const both = (await alternate(options, runs, perUpdate, target)).map(perUpdate);
  ratioRow("plaza at ten times the size: time per update over plaza's", both, "ns", target);
}

async function crowd(programs, options) {
  const run = await trial(programs, options, "crowd", "--ticks", 300)();
  const budget = atMost(run.budget_bytes_per_second);
  row("crowd: most bytes to a client in any second", run.peak_bytes_per_second, budget);
  row("crowd: longest wait for an entity, s", run.longest_wait_seconds, atMost(2));
  row("crowd: p99 position error within 20 m, m", run.position_error_near_p99);
  row("crowd: p99 position error beyond 50 m, m", run.position_error_far_p99);
}

export const GROUPS = { peers, motion, jitter, sleepy, scale, crowd };
