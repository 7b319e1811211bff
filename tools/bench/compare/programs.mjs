// Runs Tickwire's programs and their peers, and returns what each reports.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { note } from "./table.mjs";

const LIMIT_MS = 20 * 60 * 1000; // for any one program
const JOINS_PER_SECOND = 500;
const WARM_UP_SECONDS = 2;

const benchDirectory = fileURLToPath(new URL("..", import.meta.url));
const colyseusDirectory = `${benchDirectory}colyseus`;

const children = new Set();
process.on("exit", () => children.forEach((child) => child.kill()));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

function track(child) {
  if (child.pid) children.add(child.on("close", () => children.delete(child)));
  return child;
}

export async function stop(child, signal = "SIGTERM") {
  if (!children.has(child)) return;
  child.kill(signal);
  await once(child, "close");
}

export const stopAll = () => Promise.all([...children].map((child) => stop(child)));

// The program ran, and found a fault: the bot lost a client, say, or a mirror was wrong.
export class FailedRun extends Error {}

async function report(program, ...args) {
  const running = promisify(execFile)(program, args.map(String), { timeout: LIMIT_MS });
  track(running.child);
  const { stdout, stderr } = await running.catch((failure) => {
    throw failure.code === 1 ? new FailedRun(failure.message) : failure;
  });
  note(stderr);
  return JSON.parse(stdout);
}

function installColyseus() {
  if (!existsSync(`${colyseusDirectory}/node_modules/@colyseus/core`))
    execFileSync("npm", ["install", "--no-audit", "--no-fund", "--ignore-scripts"], {
      cwd: colyseusDirectory,
      stdio: "pipe",
    });
}

export function colyseusEncoder(scene, ...args) {
  installColyseus();
  return report(process.execPath, `${colyseusDirectory}/run.mjs`, scene, ...args);
}

export function usage({ pid }) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return {
    seconds: performance.now() / 1000,
    cpuSeconds: (Number(fields[11]) + Number(fields[12])) / 100, // utime and stime, in USER_HZ
    bytes: 1024 * Number(status.match(/VmRSS:\s*(\d+)/)[1]),
  };
}

// Calls the listener with each line that the program logs.
function startServer(program, args, onLine) {
  const server = track(spawn(program, args.map(String), { stdio: ["ignore", "ignore", "pipe"] }));
  return new Promise((resolve, reject) => {
    let last = "";
    createInterface({ input: server.stderr }).on("line", (line) => {
      onLine((last = line));
      const address = line.match(/listening on (127\.0\.0\.1:\d+)/)?.[1];
      if (address) resolve({ server, address });
    });
    server.on("error", reject).on("close", () => reject(new Error(`${program} ended: ${last}`)));
  });
}

// The load's report, plus what the server used from a warm-up after the last join.
async function measure(server, load, joined, { clients, seconds }) {
  const empty = usage(server);
  const wait = (duration) => Promise.race([sleep(1000 * duration), load]);
  await Promise.race([joined, load]);
  await wait(WARM_UP_SECONDS);
  const start = usage(server);
  await wait(seconds);
  const end = usage(server);
  return {
    ...(await load),
    daemon_cpu_percent: (100 * (end.cpuSeconds - start.cpuSeconds)) / (end.seconds - start.seconds),
    daemon_bytes_per_client: (end.bytes - empty.bytes) / clients,
  };
}

// `joined` resolves once `count` has been given a line of the log for each client's join.
function countJoins(clients) {
  let count;
  const joined = new Promise((resolve) => {
    count = (line) => line.includes("joined as") && --clients === 0 && resolve();
  });
  return { joined, count };
}

const playSeconds = (measured) => WARM_UP_SECONDS + measured + 0.5;

export class Programs {
  constructor(build) {
    this.build = build;
  }

  bench(...args) {
    return report(`${this.build}/bin/tickwire-bench`, ...args, "--json");
  }

  script(folder) {
    return report(`${benchDirectory}${folder}/run.py`, "--build", this.build);
  }

  // A daemon that is listening. `joined` resolves once it has all its clients.
  async host({ transport = "ENet", game = "scenes", scene, clients = 1, tickRate, daemon = [] }) {
    const { joined, count } = countJoins(clients);
    let web, admin;
    const { server, address } = await startServer(
      `${this.build}/bin/tickwired`,
      [
        ...["--game", game, "--listen", "127.0.0.1:0", "--admin", "off"],
        ...["--max-players", clients, "--max-sessions", 4096],
        ...(scene ? ["--set", `scene=${scene}`] : []),
        ...(tickRate ? ["--set", `rate=${tickRate}`] : []),
        ...(transport === "ENet" ? [] : ["--web", "127.0.0.1:0"]),
        ...daemon,
      ],
      (line) => {
        web ??= line.match(/in a browser at http:\/\/(127\.0\.0\.1:\d+)/)?.[1];
        admin ??= line.match(/admin API at (http:\/\/127\.0\.0\.1:\d+)/)?.[1];
        count(line);
      },
    );
    const target = { ENet: address, WebSocket: `ws://${web}`, WebTransport: `https://${web}` };
    return { server, joined, admin, target: target[transport] };
  }

  // The bot's report on such a daemon. It fails if a client does not join, or is dropped.
  load(target, { clients, seconds, bot }) {
    return report(
      `${this.build}/bin/tickwire-bot`,
      target,
      ...["--clients", clients, "--duration", playSeconds(seconds), "--ramp", JOINS_PER_SECOND],
      ...["--timeout", 20, "--json", ...bot],
    );
  }

  // The bot's report on a scene, plus the daemon's CPU and memory.
  async play(plan) {
    const { server, joined, target } = await this.host(plan);
    return measure(server, this.load(target, plan), joined, plan).finally(() => stop(server));
  }

  // The same for `rooms` on a whole Colyseus server.
  async colyseusServer(node, clients, seconds) {
    installColyseus();
    const { joined, count } = countJoins(clients);
    const { server, address } = await startServer(node, [`${colyseusDirectory}/server.mjs`], count);
    const script = `${colyseusDirectory}/players.mjs`;
    const load = report(node, script, address, clients, playSeconds(seconds));
    return measure(server, load, joined, { clients, seconds }).finally(() => stop(server));
  }

  // The kernel's floor for the traffic that the bots saw.
  floor(bots, tickRate, seconds) {
    const received = bots.per_client.snapshots_per_second.mean;
    const sent = received / (1 - bots.per_client.loss_percent.mean / 100);
    return this.bench(
      "floor",
      ...["--clients", bots.clients, "--rate", tickRate, "--duration", seconds],
      ...["--down-packets", sent / bots.ticks_per_second],
      ...["--down-bytes", Math.round(bots.down_bytes_per_client_per_second / received)],
      ...["--up-bytes", Math.round(bots.up_bytes_per_client_per_second / bots.ticks_per_second)],
    );
  }
}
