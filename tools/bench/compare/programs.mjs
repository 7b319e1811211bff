// Runs Tickwire's programs and their peers, and returns what each reports.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const LIMIT_MS = 20 * 60 * 1000; // for any one program
const JOINS_PER_SECOND = 250;
const WARM_UP_SECONDS = 2;

const colyseusDirectory = fileURLToPath(new URL("../colyseus", import.meta.url));

const children = new Set();
process.on("exit", () => children.forEach((child) => child.kill()));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

function track(child) {
  children.add(child.on("exit", () => children.delete(child)));
  return child;
}

// A program that exits with an error may still print its report, which then shows the problem.
async function report(program, ...args) {
  const running = promisify(execFile)(program, args.map(String), { timeout: LIMIT_MS });
  track(running.child);
  const { stdout, stderr, message } = await running.catch((failure) => failure);
  if (!stdout) throw new Error(message);
  if (message) process.exitCode = 1;
  process.stderr.write(stderr);
  return JSON.parse(stdout);
}

export function colyseus(scene, ...args) {
  if (!existsSync(`${colyseusDirectory}/node_modules/@colyseus/schema`))
    execFileSync("npm", ["install", "--no-audit", "--no-fund", "--ignore-scripts"], {
      cwd: colyseusDirectory,
      stdio: ["ignore", 2, 2],
    });
  return report(process.execPath, `${colyseusDirectory}/run.mjs`, scene, ...args);
}

function usage({ pid }) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return {
    seconds: performance.now() / 1000,
    cpuSeconds: (Number(fields[11]) + Number(fields[12])) / 100, // utime and stime, in USER_HZ
    bytes: 1024 * Number(status.match(/VmRSS:\s*(\d+)/)[1]),
  };
}

// Where the bots reach the daemon, by each transport.
function listeningAddresses(daemon) {
  return new Promise((resolve, reject) => {
    let last = "";
    let web = "";
    createInterface({ input: daemon.stderr }).on("line", (line) => {
      web ||= line.match(/in a browser at http:\/\/(127\.0\.0\.1:\d+)/)?.[1] ?? "";
      const found = (last = line).match(/listening on (127\.0\.0\.1:\d+)/);
      if (found)
        resolve({ ENet: found[1], WebSocket: `ws://${web}`, WebTransport: `https://${web}` });
    });
    daemon.on("error", reject).on("close", () => reject(new Error(`tickwired ended: ${last}`)));
  });
}

export class Programs {
  constructor(directory) {
    this.directory = directory;
  }

  bench(...args) {
    return report(`${this.directory}/tickwire-bench`, ...args, "--json");
  }

  play(...args) {
    return this.playOn("ENet", ...args);
  }

  // The bot's report on a scene, plus the daemon's CPU and memory after the warm-up.
  async playOn(transport, scene, clients, seconds, ...args) {
    const daemon = track(
      spawn(
        `${this.directory}/tickwired`,
        [
          ...["--game", "scenes", "--set", `scene=${scene}`, "--listen", "127.0.0.1:0"],
          ...["--admin", "off", "--max-players", String(clients), "--max-sessions", "600"],
          ...(transport === "ENet" ? [] : ["--web", "127.0.0.1:0"]),
        ],
        { stdio: ["ignore", "ignore", "pipe"] },
      ),
    );
    const address = (await listeningAddresses(daemon))[transport];
    const empty = usage(daemon);
    const watch = async () => {
      await sleep(1000 * (clients / JOINS_PER_SECOND + WARM_UP_SECONDS));
      const start = usage(daemon);
      await sleep(1000 * (seconds - WARM_UP_SECONDS));
      return [start, usage(daemon)];
    };
    const [bots, [start, end]] = await Promise.all([
      report(
        `${this.directory}/tickwire-bot`,
        address,
        "--clients",
        clients,
        "--duration",
        seconds,
        "--ramp",
        JOINS_PER_SECOND,
        "--latency",
        "30-150",
        "--loss",
        1,
        "--json",
        ...args,
      ),
      watch(),
    ]);
    daemon.kill();
    await once(daemon, "close");
    return {
      ...bots,
      daemon_cpu_percent:
        (100 * (end.cpuSeconds - start.cpuSeconds)) / (end.seconds - start.seconds),
      daemon_bytes_per_client: (end.bytes - empty.bytes) / clients,
    };
  }

  // A bare ENet server with the traffic that the bots saw.
  floor(bots, tickRate, seconds) {
    const received = bots.per_client.snapshots_per_second.mean;
    const sent = received / (1 - bots.per_client.loss_percent.mean / 100);
    return this.bench(
      "floor",
      "--clients",
      bots.clients,
      "--rate",
      tickRate,
      "--duration",
      seconds,
      "--down-packets",
      sent / bots.ticks_per_second,
      "--down-bytes",
      Math.round(bots.down_bytes_per_client_per_second / received),
      "--up-bytes",
      Math.round(bots.up_bytes_per_client_per_second / bots.ticks_per_second),
    );
  }
}
