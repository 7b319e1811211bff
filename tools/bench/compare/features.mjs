// The groups that a script measures on a real daemon, each from the folder of its name.
import { atMost, row, show } from "./table.mjs";

export async function browser(programs) {
  for (const { name, transport, poll_ms, read_ms } of await programs.script("browser")) {
    const detail = ` (${show(poll_ms)} + ${show(read_ms)})`;
    row(`${name} on ${transport}: ms to poll and read`, poll_ms + read_ms, atMost(1), detail);
  }
}

export async function store(programs) {
  const run = await programs.script("store");
  const { median, worst } = run.added_delay_ms;
  row("store: the most that writes hold up a tick, ms", worst, atMost(1), ` (median ${show(median)})`);
  row("store: dropped ticks", run.dropped_ticks, atMost(0));
  row("store: until a write is on the disk, ms", run.write_ms);
  const beside = ` (a plain count ${show(run.plain_rank_ms)})`;
  row("store: a rank among a million, ms", run.rank_ms, undefined, beside);
}

export async function transfer(programs) {
  for (const [span, { median, worst }] of Object.entries(await programs.script("transfer"))) {
    const figure = `transfer: most ticks beyond a round trip, ${span}`;
    row(figure, worst, atMost(3), ` (median ${show(median)})`);
  }
}
