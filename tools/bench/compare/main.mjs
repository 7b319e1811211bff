// Runs every benchmark, or the groups that are named, and prints each figure beside its target.
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import * as daemon from "./daemon.mjs";
import { browser, store, transfer } from "./features.mjs";
import { journal, recovery } from "./journal.mjs";
import { Programs, stopAll } from "./programs.mjs";
import * as replication from "./replication.mjs";
import * as table from "./table.mjs";
import { ecs, saves, scaling, spatial } from "./world.mjs";

const GROUPS = {
  ...daemon.GROUPS,
  ...replication.GROUPS,
  ...{ scaling, browser, store, transfer, saves, journal, recovery, ecs, spatial },
};

const USAGE = `Usage: tools/dev bench [GROUP]... [OPTION]...

Prints each figure beside its target. Exits with 1 if one is missed, or cannot be measured.

Groups, of which all run by default:
  ${Object.keys(GROUPS).join(" ").replace(/(.{60,}?) /g, "$1\n  ")}

  --rounds N    Times to run each timed pair (3 if it is close to its target, or else 1)
  --seconds S   How long the daemon is measured in each run, from 5 to 600 (6)
  --seed N      For the scenes (1)
  --chart FILE  Write the peers group as an SVG
  --node FILE   Node.js 22 or later, for the Colyseus server (build/node/bin/node)
  --build DIR   The build to measure (build)`;

function readCommand() {
  const inBuild = (path) => fileURLToPath(new URL(`../../../build${path}`, import.meta.url));
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      rounds: { type: "string" },
      seconds: { type: "string", default: "6" },
      seed: { type: "string", default: "1" },
      chart: { type: "string" },
      node: { type: "string", default: inBuild("/node/bin/node") },
      build: { type: "string", default: inBuild("") },
      help: { type: "boolean", short: "h" },
    },
  });
  const whole = (name, min, max) => {
    const value = Number(values[name]);
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    throw new Error(`--${name} must be a whole number from ${min} to ${max}`);
  };
  const unknown = positionals.find((name) => !Object.hasOwn(GROUPS, name));
  if (unknown) throw new Error(`there is no group "${unknown}" (see --help)`);
  return {
    ...values,
    rounds: values.rounds === undefined ? undefined : whole("rounds", 1, 99),
    seconds: whole("seconds", 5, 600),
    seed: whole("seed", 0, 2 ** 31 - 1),
    groups: positionals.length ? positionals : Object.keys(GROUPS),
  };
}

// A group that fails costs only its own rows.
async function measure(options) {
  const programs = new Programs(options.build);
  table.begin();
  for (const name of options.groups) {
    try {
      await GROUPS[name](programs, options);
    } catch (problem) {
      table.row(`The group ${name}`, NaN);
      table.note(`${name}: ${problem.message}`);
      await stopAll();
    }
  }
  return table.end();
}

let options;
try {
  options = readCommand();
} catch (problem) {
  console.error(`tools/dev bench: ${problem.message}`);
  process.exit(2);
}
if (options.help) console.log(USAGE);
else process.exitCode = (await measure(options)) ? 0 : 1;
