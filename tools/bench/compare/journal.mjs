// The groups that measure --journal: what it costs while nothing happens, and after a crash.
import { mkdtempSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { FULL_RATE, lightBots, microsecondsPerPlayerTick } from "./daemon.mjs";
import { stop } from "./programs.mjs";
import { alternate } from "./rounds.mjs";
import { atMost, ratioRow, row, show } from "./table.mjs";

const SCENES = [
  { scene: "plaza", clients: 1000 },
  { scene: "rooms", clients: 1600 },
];

// In the build, since the system's temporary folder may be in memory.
async function withStateDirectory(programs, use) {
  const directory = mkdtempSync(`${programs.build}/state-`);
  return use(["--state-dir", directory]).finally(() => rmSync(directory, { recursive: true }));
}

async function metrics(admin, ...names) {
  const page = await (await fetch(`${admin}/metrics`)).text();
  return names.map((name) => Number(page.match(new RegExp(`^tickwire_${name} (.*)`, "m"))[1]));
}

export async function journal(programs, options) {
  const target = atMost(1.05);
  for (const { scene, clients } of SCENES) {
    const plan = { scene, clients, seconds: options.seconds, bot: lightBots(scene, clients) };
    const play = (args) => () =>
      withStateDirectory(programs, (state) => programs.play({ ...plan, daemon: [...state, ...args] }));
    const runs = [play(["--journal"]), play([])];
    const both = await alternate(options, runs, microsecondsPerPlayerTick, target);
    const name = `${scene}, ${show(clients)} bots with the journal`;
    ratioRow(`${name}: CPU over that without`, both.map(microsecondsPerPlayerTick), "µs", target);
    row(`${name}: ticks a second`, both[0].ticks_per_second, FULL_RATE);
  }
}

// Plays for a minute with no save, kills the daemon, and starts it again under the same bots.
async function crashAfterAMinute(programs, { scene, clients }, state) {
  const daemon = [...state, "--journal", "--autosave", 3600, "--admin", "127.0.0.1:0"];
  const plan = { scene, clients, seconds: 72, bot: lightBots(scene, clients), daemon };
  const first = await programs.host(plan);
  const load = programs.load(first.target, plan);
  await Promise.race([first.joined, load]);
  const [before] = await metrics(first.admin, "journal_bytes_total");
  await Promise.race([sleep(60000), load]);
  const [after] = await metrics(first.admin, "journal_bytes_total");
  await stop(first.server, "SIGKILL");

  const start = performance.now();
  const second = await programs.host({ ...plan, daemon: [...daemon, "--listen", first.target] });
  const seconds = (performance.now() - start) / 1000;
  const [checkpoints, partial] = await metrics(
    second.admin,
    "journal_bytes_total",
    "partial_recoveries_total",
  );
  await load;
  await stop(second.server);
  return { seconds, partial, bytes: after - before + checkpoints };
}

export async function recovery(programs) {
  for (const each of SCENES) {
    const { seconds, partial, bytes } = await withStateDirectory(programs, (state) =>
      crashAfterAMinute(programs, each, state),
    );
    const name = `${each.scene}, ${show(each.clients)} bots with the journal`;
    row(`${name}: seconds to recover a minute`, seconds, atMost(10));
    row(`${name}: sessions that lost ticks`, partial, atMost(0));
    row(`${name}: kB for each player-hour`, (60 * bytes) / each.clients / 1000);
  }
}
