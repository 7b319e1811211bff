// The groups that measure a whole daemon with bots, by the kernel's count of its CPU time.
import { existsSync } from "node:fs";
import { atLeast, atMost, medianRound, ratioRow, row, show } from "./table.mjs";

const TICK_RATE = 30;
const PLAYERS_IN_A_ROOM = 8;
const BAD_LINK = ["--latency", "30-150", "--loss", 1];

export const lostClients = (run) => run.clients - run.connected + run.dropped;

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

async function overFloor(programs, { rounds, seconds }, scene, target) {
  const [played, floor] = await medianRound(
    rounds,
    async () => {
      const run = await playLight(programs, scene, 1000, seconds);
      return [run, await programs.floor(run, TICK_RATE, seconds)];
    },
    ([run, bare]) => microsecondsPerPlayerTick(run) / bare.us_per_client_per_tick,
  );
  const cpu = played.daemon_cpu_percent;
  ratioRow(
    `${scene}, 1,000 bots: daemon's CPU over the kernel's floor`,
    [microsecondsPerPlayerTick(played), floor.us_per_client_per_tick],
    "us",
    atMost(target),
  );
  row("The same: daemon's CPU, % of a core", cpu);
  ratioRow(
    "The same: light bot's CPU over the daemon's",
    [played.bot_cpu_percent, cpu],
    "%",
    atMost(1),
  );
  row("The same: ticks a second", played.ticks_per_second, atLeast(TICK_RATE - 0.2));
  row("The same: clients that failed or dropped", lostClients(played), atMost(0));
  row("The same: context switches a second", played.daemon_switches_per_second);
  row(
    "The same: KiB for each client in the daemon",
    played.daemon_bytes_per_client / 1024,
    atMost(64),
  );
}

const rooms = (programs, options) => overFloor(programs, options, "rooms", 1.5);
const plaza = (programs, options) => overFloor(programs, options, "plaza", 1.8);

// Whole clients. --verify adds work that real players do not cause, so it gets a separate run.
async function mirrors(programs, { seconds }) {
  const play = (...bot) => programs.play({ scene: "plaza", clients: 1000, seconds, bot });
  const played = await play(...BAD_LINK);
  const verified = await play(...BAD_LINK, "--verify");
  row("plaza, 1,000 bots with mirrors: daemon's CPU, % of a core", played.daemon_cpu_percent);
  const lost = lostClients(played) + lostClients(verified);
  row("The same: clients that failed or dropped", lost, atMost(0));
  row("The same: mismatches", verified.mismatches, atMost(0), ` of ${show(verified.verified)}`);
  row("The same: KiB for each client in the bot", played.bot_bytes_per_client / 1024, atMost(256));
  row("The same: bot's CPU, % of a core", played.bot_cpu_percent);
  row("The same: late inputs, %", played.late_inputs_percent);
  row("The same: bytes a second to each client", played.down_bytes_per_client_per_second);
}

// Colyseus has one thread, which holds this many on a slow core.
async function colyseus(programs, { rounds, seconds, node }) {
  const clients = 480;
  if (!existsSync(node)) {
    console.error(`compare: skipping the Colyseus server, which needs Node.js 22 at ${node}`);
    return;
  }
  const both = await medianRound(
    rounds,
    async () => [
      await programs.colyseusServer(node, clients, seconds),
      await playLight(programs, "rooms", clients, seconds),
    ],
    ([theirs, ours]) => microsecondsPerPlayerTick(theirs) / microsecondsPerPlayerTick(ours),
  );
  ratioRow(
    `rooms, ${clients} players: a whole Colyseus server over Tickwire`,
    both.map(microsecondsPerPlayerTick),
    "us",
    atLeast(3.2),
  );
  const slowest = Math.min(...both.map((run) => run.ticks_per_second));
  row("The same: ticks a second, of the slower", slowest, atLeast(TICK_RATE - 1));
}

async function tenThousand(programs, { seconds }) {
  const tickRate = 5;
  const many = await playLight(programs, "rooms", 10000, seconds, tickRate);
  const few = await playLight(programs, "rooms", 1000, seconds, tickRate);
  const usual = await playLight(programs, "rooms", 1000, seconds);
  ratioRow(
    `rooms at ${tickRate} Hz: CPU for a player's tick, 10,000 over 1,000`,
    [many, few].map(microsecondsPerPlayerTick),
    "us",
    atMost(1.3),
  );
  ratioRow(
    `The same, over 1,000 at ${TICK_RATE} Hz`,
    [many, usual].map(microsecondsPerPlayerTick),
    "us",
    atMost(1.3),
  );
  row("The 10,000: ticks a second", many.ticks_per_second, atLeast(0.98 * tickRate));
  row("The 10,000: clients that failed or dropped", lostClients(many), atMost(0));
}

// The bot shares the machine, so a daemon that has it alone holds more.
async function capacity(programs, { seconds }) {
  const [step, most] = [500, 16000];
  const holds = (run) =>
    !lostClients(run) &&
    run.ticks_per_second >= TICK_RATE - 0.5 &&
    run.per_client.snapshots_per_second.mean >= 0.95 * TICK_RATE &&
    run.late_inputs_percent <= 5;
  let [best, low, high] = [undefined, 0, most + step];
  while (high - low > step) {
    const middle = step * Math.round((low + high) / 2 / step);
    const clients = Math.min(middle, 2 * low || 4 * step);
    const { exitCode } = process; // a run that breaks is expected here
    const run = await playLight(programs, "rooms", clients, seconds);
    process.exitCode = exitCode;
    if (holds(run)) [best, low] = [run, clients];
    else high = clients;
  }
  row(`rooms: the most players held at ${TICK_RATE} Hz, beside their bot`, low);
  if (!best) return;
  row("The same: daemon's CPU, % of a core", best.daemon_cpu_percent);
  row("The same: bot's CPU, % of a core", best.bot_cpu_percent);
}

// In `rooms` the game and its replication cost little, so the transport's share is at its largest.
async function transports(programs) {
  const [clients, seconds] = [500, 10];
  for (const scene of ["plaza", "rooms"]) {
    const bot = [...BAD_LINK, ...spreadOf(scene, clients)];
    let enet;
    for (const transport of ["ENet", "WebSocket", "WebTransport"]) {
      const run = await programs.play({ transport, scene, clients, seconds, bot });
      const name = `${scene}, 500 bots on ${transport}`;
      enet ??= run;
      row(`${name}: ticks a second`, run.ticks_per_second, atLeast(29.8));
      row("The same: clients that failed or dropped", lostClients(run), atMost(0));
      const cpu = [run, enet].map((each) => each.daemon_cpu_percent);
      if (run !== enet) ratioRow("The same: daemon's CPU, over ENet's", cpu, "%", atMost(2));
      row("The same: KiB for each client in the daemon", run.daemon_bytes_per_client / 1024);
      row("The same: bot's CPU, % of a core", run.bot_cpu_percent);
    }
  }
}

export const DAEMON_GROUPS = {
  rooms,
  plaza,
  mirrors,
  colyseus,
  "ten-thousand": tenThousand,
  capacity,
  transports,
};
