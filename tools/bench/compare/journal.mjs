// The groups that measure --journal: what it costs while nothing happens, and after a crash.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { lightBots, lostClients, microsecondsPerPlayerTick } from "./daemon.mjs";
import { atLeast, atMost, medianRound, ratioRow, row } from "./table.mjs";

const SCENES = [
  { scene: "plaza", clients: 1000 },
  { scene: "rooms", clients: 1600 },
];

// Beside the programs, since the system's temporary folder may be in memory.
async function withStateDirectory(programs, use) {
  const directory = mkdtempSync(`${programs.directory}/state-`);
  return use(["--state-dir", directory]).finally(() => rmSync(directory, { recursive: true }));
}

async function metrics(admin, ...names) {
  const page = await (await fetch(`${admin}/metrics`)).text();
  return names.map((name) => Number(page.match(new RegExp(`^tickwire_${name} (.*)`, "m"))[1]));
}

export async function journal(programs, { rounds, seconds }) {
  for (const { scene, clients } of SCENES) {
    const plan = { scene, clients, seconds, bot: lightBots(scene, clients) };
    const play = (...options) =>
      withStateDirectory(programs, (state) =>
        programs.play({ ...plan, daemon: [...state, ...options] }),
      );
    const both = await medianRound(
      rounds,
      async () => [await play("--journal"), await play()],
      ([kept, bare]) => microsecondsPerPlayerTick(kept) / microsecondsPerPlayerTick(bare),
    );
    ratioRow(
      `${scene}, ${clients} bots: daemon's CPU with the journal, over without`,
      both.map(microsecondsPerPlayerTick),
      "us",
      atMost(1.05),
    );
    row("The same: ticks a second", both[0].ticks_per_second, atLeast(29.8));
  }
}

// Plays for a minute with no save, kills the daemon, and starts it again under the same bots.
async function crashAfterAMinute(programs, { scene, clients }, state) {
  const daemon = [...state, "--journal", "--autosave", 3600, "--admin", "127.0.0.1:0"];
  const plan = { scene, clients, seconds: 80, bot: lightBots(scene, clients), daemon };
  const first = await programs.host(plan);
  const load = programs.load(first.target, plan);
  await Promise.race([first.joined, load]);
  const [before] = await metrics(first.admin, "journal_bytes_total");
  await sleep(60000);
  const [after] = await metrics(first.admin, "journal_bytes_total");
  first.server.kill("SIGKILL");
  await once(first.server, "close");

  const start = performance.now();
  const second = await programs.host({ ...plan, daemon: [...daemon, "--listen", first.target] });
  const seconds = (performance.now() - start) / 1000;
  const [checkpoints, partial] = await metrics(
    second.admin,
    "journal_bytes_total",
    "partial_recoveries_total",
  );
  const played = await load;
  second.server.kill();
  await once(second.server, "close");
  return { seconds, partial, played, bytes: after - before + checkpoints };
}

export async function recovery(programs) {
  for (const each of SCENES) {
    const { seconds, partial, played, bytes } = await withStateDirectory(programs, (state) =>
      crashAfterAMinute(programs, each, state),
    );
    row(`${each.scene}, ${each.clients} bots: seconds to recover a minute`, seconds, atMost(10));
    row("The same: sessions that lost ticks", partial, atMost(0));
    row("The same: clients that failed or dropped", lostClients(played), atMost(0));
    row("The same: kB of journal for each player-hour", (60 * bytes) / each.clients / 1000);
  }
}
