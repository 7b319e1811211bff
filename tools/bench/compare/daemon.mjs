// The groups that measure a whole daemon with bots, by the kernel's count of its CPU time.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { FailedRun, stop, usage } from "./programs.mjs";
import { alternate, medianRound } from "./rounds.mjs";
import { atLeast, atMost, ratioRow, row, show } from "./table.mjs";

const TICK_RATE = 30;
const PLAYERS_IN_A_ROOM = 8;
const BAD_LINK = ["--latency", "30-150", "--loss", 1];

export const FULL_RATE = atLeast(TICK_RATE - 0.2);

// Bots that are behind when their measuring starts count more ticks than the daemon ran.
const ticksPerSecond = (run) => Math.min(run.ticks_per_second, run.tick_rate ?? TICK_RATE);
export const microsecondsPerPlayerTick = (run) =>
  (1e4 * run.daemon_cpu_percent) / run.clients / ticksPerSecond(run);

const spreadOf = (scene, clients) =>
  scene === "rooms" ? ["--sessions", Math.ceil(clients / PLAYERS_IN_A_ROOM)] : [];

export const lightBots = (scene, clients) => ["--light", ...BAD_LINK, ...spreadOf(scene, clients)];

function playLight(programs, scene, clients, seconds, tickRate = TICK_RATE) {
  return programs.play({ scene, clients, seconds, tickRate, bot: lightBots(scene, clients) });
}

async function overFloor(programs, options, scene, target) {
  const costs = ([run, floor]) => [microsecondsPerPlayerTick(run), floor.us_per_client_per_tick];
  const both = await medianRound(
    options,
    async () => {
      const run = await playLight(programs, scene, 1000, options.seconds);
      return [run, await programs.floor(run, TICK_RATE, options.seconds)];
    },
    (pair) => costs(pair)[0] / costs(pair)[1],
    target,
  );
  const [run] = both;
  const name = `${scene}, 1,000 bots`;
  const cpu = [run.bot_cpu_percent, run.daemon_cpu_percent];
  ratioRow(`${name}: CPU for a player's tick over the kernel's floor`, costs(both), "µs", target);
  ratioRow(`${name}: the light bot's CPU over the daemon's`, cpu, "%", atMost(1));
  row(`${name}: ticks a second`, run.ticks_per_second, FULL_RATE);
  row(`${name}: the daemon's KiB for each`, run.daemon_bytes_per_client / 1024, atMost(64));
}

const rooms = (programs, options) => overFloor(programs, options, "rooms", atMost(1.5));
const plaza = (programs, options) => overFloor(programs, options, "plaza", atMost(1.8));

// Whole clients. --verify needs memory that real players do not, so it gets a separate run.
async function mirrors(programs, { seconds }) {
  const plan = { scene: "plaza", clients: 1000 };
  const played = await programs.play({ ...plan, seconds, bot: BAD_LINK });
  const verified = await programs.play({ ...plan, seconds: 60, bot: [...BAD_LINK, "--verify"] });
  const name = "plaza, 1,000 bots with mirrors";
  row(`${name}: the bot's KiB for each`, played.bot_bytes_per_client / 1024, atMost(256));
  row(`${name}: ticks a second, for a minute`, verified.ticks_per_second, FULL_RATE);
  const mismatches = verified.verified ? verified.mismatches : NaN;
  row(`${name}: mismatches`, mismatches, atMost(0), ` of ${show(verified.verified)}`);
}

// Colyseus has one thread, which holds this many on a slow core.
async function colyseus(programs, options) {
  const { node, seconds } = options;
  const [clients, target] = [480, atLeast(3.2)];
  if (!existsSync(node)) throw new Error(`the Colyseus server needs Node.js 22 at ${node}`);
  const runs = [
    () => programs.colyseusServer(node, clients, seconds),
    () => playLight(programs, "rooms", clients, seconds),
  ];
  const both = await alternate(options, runs, microsecondsPerPlayerTick, target);
  const name = `rooms, ${clients} players`;
  const costs = both.map(microsecondsPerPlayerTick);
  ratioRow(`${name}: CPU of a whole Colyseus server over the daemon's`, costs, "µs", target);
  const slowest = Math.min(...both.map((run) => run.ticks_per_second));
  row(`${name}: ticks a second, of the slower server`, slowest, atLeast(TICK_RATE - 1));
}

async function tenThousand(programs, { seconds }) {
  const tickRate = 5;
  const many = await playLight(programs, "rooms", 10000, seconds, tickRate);
  const name = `rooms, 10,000 bots at ${tickRate} Hz`;
  for (const rate of [tickRate, TICK_RATE]) {
    const few = await playLight(programs, "rooms", 1000, seconds, rate);
    const costs = [many, few].map(microsecondsPerPlayerTick);
    ratioRow(`${name}: CPU for a player's tick over 1,000 at ${rate} Hz`, costs, "µs", atMost(1.3));
  }
  row(`${name}: ticks a second`, many.ticks_per_second, atLeast(0.98 * tickRate));
}

// The bot shares the machine, so a daemon that has it alone holds more.
async function capacity(programs, { seconds }) {
  const [step, most] = [500, 16000];
  const holds = (run) =>
    run.ticks_per_second >= TICK_RATE - 0.5 &&
    run.per_client.snapshots_per_second.mean >= 0.95 * TICK_RATE &&
    run.late_inputs_percent <= 5;
  let [best, low, high] = [undefined, 0, most + step];
  while (high - low > step) {
    const middle = step * Math.round((low + high) / 2 / step);
    const clients = Math.min(middle, 2 * low || 4 * step);
    const run = await playLight(programs, "rooms", clients, seconds).catch((problem) => {
      if (!(problem instanceof FailedRun)) throw problem;
    });
    if (run && holds(run)) [best, low] = [run, clients];
    else high = clients;
  }
  const detail = best && ` (on ${show(best.daemon_cpu_percent / 100)} cores)`;
  row(`rooms: the most players at ${TICK_RATE} Hz, beside their bot`, low, undefined, detail);
}

// In `rooms` the game and its replication cost little, so the transport's share is at its largest.
async function transports(programs, { seconds }) {
  const clients = 500;
  for (const scene of ["plaza", "rooms"]) {
    const plan = { scene, clients, seconds, bot: [...BAD_LINK, ...spreadOf(scene, clients)] };
    const enet = await programs.play(plan);
    for (const transport of ["WebSocket", "WebTransport"]) {
      const run = await programs.play({ ...plan, transport });
      const name = `${scene}, ${clients} bots on ${transport}`;
      const cpu = [run, enet].map((each) => each.daemon_cpu_percent);
      ratioRow(`${name}: the daemon's CPU over ENet's`, cpu, "%", atMost(2));
      row(`${name}: ticks a second`, run.ticks_per_second, FULL_RATE);
      row(`${name}: the daemon's KiB for each`, run.daemon_bytes_per_client / 1024);
    }
  }
}

// The growth of resident memory, with sessions that tick and have no players.
async function idle(programs) {
  const sessions = 200;
  for (const plan of [{ scene: "rooms" }, { game: "arena" }]) {
    const { server, admin } = await programs.host({ ...plan, daemon: ["--admin", "127.0.0.1:0"] });
    const before = usage(server).bytes;
    for (let i = 0; i < sessions; i++) {
      const body = JSON.stringify({ name: `idle${i}`, kept: true });
      const answer = await fetch(`${admin}/v1/sessions`, { method: "POST", body });
      const text = await answer.text();
      if (!answer.ok) throw new Error(`the daemon refused a session: ${text}`);
    }
    await sleep(3000);
    const each = (usage(server).bytes - before) / sessions;
    await stop(server);
    row(`${plan.scene ?? plan.game}: KiB for an idle session`, each / 1024, atMost(256));
  }
}

export const GROUPS = {
  rooms,
  plaza,
  colyseus,
  "ten-thousand": tenThousand,
  capacity,
  mirrors,
  idle,
  transports,
};
