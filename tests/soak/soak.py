#!/usr/bin/env python3
"""Plays against one daemon for a long time, and checks that it holds no more at the end than it did
early on. Each round has joins, leaves, resumes, sessions that start, sleep and end, saves, a reload
and admin requests, while some resident bots stay and verify throughout."""

import argparse
import contextlib
import http.client
import json
import os
import re
import signal
import statistics
import struct
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

CLIENT_TIMEOUT_S = 2
ROUND_S = 12
BOT_OPTIONS = ["--latency", "20-80", "--loss", "2", "--verify", "--json"]

# Arena adds coins until it has this many. Starting with them all keeps its worlds a constant size.
MAX_COINS = 1000

# How far the last quarter's median may exceed the second quarter's, as a fraction and an amount,
# and what more growth means. In 30 minutes, a leak of one block a round shows as 75 blocks.
ALLOWED_GROWTH = {
    "entities": (0.05, 0, "the game's worlds grew, so the rest proves nothing"),
    "heap_blocks": (0, 30, "a leak"),
    "heap_kib": (0.03, 0, "a leak, or a buffer that keeps growing"),
    "resident_kib": (0.05, 0, "if the heap is flat, the allocator keeps ever more for itself"),
    "descriptors": (0, 0, "a leak"),
    "threads": (0, 0, "a leak"),
    "mappings": (0, 4, "a leak, as of old code"),
}


def gauge_environment(gauge):
    """The environment of a program that is to count its heap in this file."""
    library = gauge.with_suffix(".so")
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", library,
                    Path(__file__).with_name("heap_gauge.c")], check=True)
    return {**os.environ, "LD_PRELOAD": str(library), "HEAP_GAUGE": str(gauge)}


class Daemon:
    def __init__(self, options, folder, cleanup):
        self.programs, self.cleanup = options.programs, cleanup
        self.reloads = not options.no_reloads
        self.log, self.gauge = folder / "log", folder / "gauge"
        self.gauge.write_bytes(bytes(16))
        full_worlds = [] if options.sanitized else ["--set", f"coins={MAX_COINS}"]
        with self.log.open("w") as log:
            self.process = self.start(
                "tickwired", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--workers", 2,
                "--state-dir", folder / "state", "--autosave", 5, "--empty-timeout", 1,
                "--web", "127.0.0.1:0", "--client-timeout", CLIENT_TIMEOUT_S, *full_worlds,
                stderr=log, env=None if options.sanitized else gauge_environment(self.gauge))
        addresses = re.compile(r"http://(\S+)/.*browser at http://(\S+)/.*listening on (\S+)\n",
                               re.S)
        while not (found := addresses.search(self.read_log())):
            if self.process.poll() is not None:
                sys.exit(self.read_log())
            time.sleep(0.1)
        self.admin, web, address = found.groups()
        self.servers = [address, f"ws://{web}", f"https://{web}"]

    def start(self, program, *arguments, **streams):
        process = subprocess.Popen([self.programs / program, *map(str, arguments)], **streams)
        self.cleanup.callback(process.kill)
        return process

    def bots(self, *arguments, turn=0):
        """The transports take turns, beginning with ENet."""
        return self.start("tickwire-bot", self.servers[turn % len(self.servers)], *BOT_OPTIONS,
                          *arguments, stdout=subprocess.PIPE)

    def read_log(self):
        return self.log.read_text(errors="replace")

    def request(self, method, path, **body):
        with contextlib.closing(http.client.HTTPConnection(self.admin, timeout=60)) as link:
            link.request(method, path, json.dumps(body) if body else None)
            response = link.getresponse()
            text = response.read().decode()
        if response.status >= 400:
            sys.exit(f"{method} {path}: {response.status} {text}")
        return text

    def resource_usage(self):
        proc = Path("/proc") / str(self.process.pid)
        blocks, size = struct.unpack("qq", self.gauge.read_bytes())
        return {"heap_blocks": blocks, "heap_kib": size // 1024,
                "resident_kib": int(re.search(r"VmRSS:\s*(\d+)", (proc / "status").read_text())[1]),
                "descriptors": len(list((proc / "fd").iterdir())),
                "threads": len(list((proc / "task").iterdir())),
                "mappings": len((proc / "maps").read_text().splitlines()),
                # Last, so that its connection is not counted.
                "entities": json.loads(self.request("GET", "/v1/status"))["entities"]}


def collect(bots, totals):
    text = bots.communicate()[0].decode()
    if bots.returncode:
        sys.exit(f"the bots failed with status {bots.returncode}: {text}")
    report = json.loads(text)
    for key in "connected", "rejoins", "resumes", "verified", "mismatches":
        totals[key] = totals.get(key, 0) + report[key]


def send_admin_requests(daemon, name):
    session = f"/v1/sessions/{name}"
    daemon.request("POST", "/v1/sessions", name=name, kept=True)
    daemon.request("POST", f"{session}/entities", name="marker")
    for page in "entities?values=true", "map", "players", "tables":
        daemon.request("GET", f"/v1/sessions/default/{page}")
    daemon.request("POST", f"{session}/save")
    if daemon.reloads:
        daemon.request("POST", "/v1/reload")
    daemon.request("DELETE", session)


def play_round(daemon, number, totals):
    churning = daemon.bots("--clients", 6, "--churn", 2, "--duration", 7, "--seed", number,
                           turn=number)
    frozen = daemon.bots("--clients", 4, "--session", f"side-{number % 3}", "--duration", 11,
                         turn=number - 1)
    time.sleep(2)
    frozen.send_signal(signal.SIGSTOP)
    # A timer continues them on time, however long the admin requests below wait for the disk.
    threading.Timer(CLIENT_TIMEOUT_S + 1, frozen.send_signal, [signal.SIGCONT]).start()
    # In some rounds the reload comes before the frozen bots time out, and in others after.
    time.sleep(number % 4)
    send_admin_requests(daemon, f"brief-{number}")
    collect(churning, totals)
    collect(frozen, totals)


def check_growth(samples):
    quarter, flat = len(samples) // 4, True
    for key, (share, amount, meaning) in ALLOWED_GROWTH.items():
        early = statistics.median(each[key] for each in samples[quarter:2 * quarter])
        late = statistics.median(each[key] for each in samples[-quarter:])
        grew = late > early * (1 + share) + amount
        print(f"{key}: {early:g} in the second quarter, {late:g} in the last",
              f"GREW: {meaning}" * grew)
        flat &= not grew
    return flat


def soak(daemon, seconds, resident_count):
    totals, samples, start = {}, [], time.monotonic()
    residents = daemon.bots("--clients", resident_count, "--duration", seconds)
    while (elapsed := time.monotonic() - start) < seconds:
        play_round(daemon, len(samples) + 1, totals)
        time.sleep(max(0, start + elapsed + ROUND_S - time.monotonic()))
        samples.append(daemon.resource_usage())
        print(f"{time.monotonic() - start:.0f} s: {samples[-1]}", flush=True)
    collect(residents, totals)
    metrics = daemon.request("GET", "/metrics")
    for name, count in re.findall(r"^tickwire_(\w+)_total (\d+)$", metrics, re.M):
        totals[name] = int(count)
    print(f"{len(samples)} rounds in {time.monotonic() - start:.0f} s: {totals}")
    if not totals["resumes"] or any(totals[key] for key in totals if "failures" in key):
        sys.exit("nobody resumed, or a session, a save or a reload failed")
    return samples


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of tickwired and tickwire-bot")
    parser.add_argument("--minutes", type=float, default=30, help="30 by default")
    parser.add_argument("--residents", type=int, default=8,
                        help="bots that stay throughout; over 64 are spread over the workers")
    parser.add_argument("--no-reloads", action="store_true",
                        help="a reload builds each session afresh, which hides growth within one")
    parser.add_argument("--sanitized", action="store_true",
                        help="do not judge growth, as a sanitizer keeps memory of its own")
    options = parser.parse_args()
    if not options.minutes >= (0.1 if options.sanitized else 1):
        parser.error("--minutes is at least 1, or 0.1 with --sanitized")

    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as cleanup:
        daemon = Daemon(options, Path(folder), cleanup)
        try:
            samples = soak(daemon, options.minutes * 60, options.residents)
        finally:
            daemon.process.terminate()
            status = daemon.process.wait(60)
            print(re.sub(r"(?m)^\S+ info .*\n", "", daemon.read_log()), end="")
    if status:
        sys.exit(f"the daemon's exit status was {status}")
    sys.exit(0 if options.sanitized or check_growth(samples) else 1)


if __name__ == "__main__":
    main()
