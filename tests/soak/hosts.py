"""A daemon of the soak with its bots, and what is done to it in each round."""

import collections
import contextlib
import functools
import json
import os
import random
import re
import signal
import socket
import subprocess
import time
import urllib.error
import urllib.parse
from pathlib import Path

import growth
import programs
from characters import audit
from programs import Daemon, Program

HERE = Path(__file__).resolve().parent
CLIENT_TIMEOUT_S = 2
BAG_SIZE = 4  # as in game.lua
BOT_OPTIONS = ("--latency", "20-80", "--loss", "2", "--verify", "--json", "--timeout", "20")
BOT_FAULTS = "failed", "dropped", "mismatches", "script_errors"
LOG_FAULTS = r"(?m)Sanitizer|ssertion|\.lua:\d|^\S+ error "

# It outlasts bot.lua's patience, so that a bot which is stuck says where.
until = functools.partial(programs.until, pause=0.2, timeout=90)


def free_address():
    """Its port is below those that the system hands out, so it stays free during a restart."""
    while True:
        address = "127.0.0.1", random.randrange(20000, 32000)
        with contextlib.suppress(OSError), socket.socket() as tcp, \
                socket.socket(type=socket.SOCK_DGRAM) as udp:
            tcp.bind(address)
            udp.bind(address)
            return "{}:{}".format(*address)


def last_words(program):
    """Of one that has ended: its faults, and the last few of its other lines."""
    lines = [line for line in program.output().splitlines()
             if not re.match(r' *["{}\]]', line) or re.search('"(headline|reason)"', line)]
    faults = [line for line in lines[:-8] if not re.match(r"\S+ (info|rests) |.*keep up", line)]
    name = f"{Path(program.process.args[0]).name} {program.process.args[1]}"
    return "\n".join([f"\n{name} ended with {program.process.wait()}", *faults[-80:], *lines[-8:]])


class Host:
    """Bots stay throughout on each transport, and visitors come and go. Each round has resumes,
    sessions that start, sleep and end, saves, admin requests and a reload."""

    def __init__(self, name, options, folder, *, reloads=True):
        self.name, self.options, self.folder, self.reloads = name, options, folder / name, reloads
        self.folder.mkdir()
        self.random = random.Random(f"{options.seed} {name}")
        self.totals, self.samples = collections.Counter(), []
        self.daemon, self.residents, self.visitors = None, [], []
        self.udp, self.web, self.admin = free_address(), free_address(), free_address()
        self.servers = [self.udp, f"ws://{self.web}", f"https://{self.web}"]
        self.environment = {**os.environ, "no_proxy": "127.0.0.1",
                            **({} if options.sanitized else growth.gauge_environment(self.folder))}
        self.bot_options = [*BOT_OPTIONS]
        self.daemon_options = [
            "--listen", self.udp, "--web", self.web, "--admin", self.admin, "--workers", "2",
            "--state-dir", self.folder / "state", "--journal", "--autosave", "5",
            "--empty-timeout", "1", "--client-timeout", str(CLIENT_TIMEOUT_S)]

    # The programs.

    def start_daemon(self):
        def is_ready():
            with contextlib.suppress(urllib.error.HTTPError):
                return self.daemon.get("readyz") is not None

        self.daemon = Daemon(self.options.build, *self.daemon_options, env=self.environment)
        until(is_ready)

    def start_bots(self, server, *options):
        return Program(f"{self.options.build}/bin/tickwire-bot", server, *self.bot_options,
                       *map(str, options), env={**os.environ, "SOAK_FOLDER": str(self.folder)})

    def start(self):
        self.start_daemon()
        for server in self.servers:
            self.residents.append(self.start_bots(
                server, "--duration", 1000000, *self.resident_options(server)))

    def collect(self, bots):
        """A bot's own verdict also fails a server that is slow, which this test must allow."""
        bots.process.wait()
        output = bots.output()
        assert "{" in output, last_words(bots)
        report, _ = json.JSONDecoder().raw_decode(output, output.index("{"))
        faults = [key for key in BOT_FAULTS if report[key]]
        assert not faults and "Sanitizer" not in output, last_words(bots)
        self.totals.update({key: report[key] for key in ("resumes", "verified")})
        self.totals.update({f"checks that {name}": counts["passed"]
                            for name, counts in report["checks"].items()})
        bots.stop()

    def count_metrics(self):
        metrics = dict(re.findall(r"(?m)^tickwire_(\S+) (\d+)$", self.daemon.get("metrics")))
        failures = {key: count for key, count in metrics.items()
                    if re.search("failures|partial", key) and int(count)}
        assert not failures, failures
        for key in "joins", "saves", "reloads":
            self.totals[key] += int(metrics[f"{key}_total"])
        for key in "transfers", "store", "http":
            self.totals[f"calls to {key}"] += int(
                metrics[f'calls_total{{service="{key}",outcome="succeeded"}}'])

    def end_daemon(self, number, status):
        self.daemon.process.send_signal(number)
        assert self.daemon.process.wait() == status, f"it ended with {self.daemon.process.poll()}"
        assert not re.search(LOG_FAULTS, self.daemon.output()), "its log has an error"
        self.daemon.stop()
        self.daemon = None

    def finish(self):
        for bots in self.residents:
            bots.process.terminate()
        while self.residents:
            self.collect(self.residents.pop())
        self.count_metrics()
        self.end_daemon(signal.SIGTERM, 0)
        assert self.totals["resumes"] and self.totals["verified"], self.totals

    def stop(self):
        """Returns the last words of the programs that were still running."""
        running = [each for each in (*self.visitors, *self.residents, self.daemon) if each]
        for each in running:
            each.thaw()
            each.process.terminate()
            try:
                each.process.wait(10)
            except subprocess.TimeoutExpired:
                each.process.kill()
        return "".join(map(last_words, running))

    # A round.

    def send_admin_requests(self, name):
        session = f"sessions/{name}"
        self.daemon.call("sessions", {"name": name, "kept": True})
        self.daemon.call(f"{session}/entities", {"name": "marker"})
        for page in "entities?values=true", "map", "players", "tables":
            self.daemon.call(f"sessions/default/{page}")
        self.daemon.call(f"{session}/save", {})
        if self.reloads:
            self.daemon.call("reload", {})
        self.daemon.call(session, method="DELETE")

    def disturb(self, number):
        """In some rounds the reload comes before the frozen bots time out, and in others after."""
        self.visitors.append(self.start_bots(
            self.servers[number % 3], "--clients", 4, "--churn", 2, "--duration", 5,
            "--session", f"side-{number % 2}", "--seed", number))
        frozen, delay = self.residents[(number + 1) % 3], self.random.uniform(0, 3)
        frozen.freeze()
        time.sleep(delay)
        self.send_admin_requests(f"brief-{number}")
        time.sleep(CLIENT_TIMEOUT_S + 1 - delay)
        frozen.thaw()
        self.collect(self.visitors.pop())

    def settle(self, number):
        """Brings the daemon to the same state after each round."""
        until(lambda: self.daemon.call("sessions")["sessions"], lambda found: len(found) == 1)
        if not self.options.sanitized:
            self.samples.append(growth.measure(self.daemon, self.folder))

    def play_round(self, number, end):
        self.disturb(number)
        time.sleep(max(0, end - time.monotonic()))
        self.settle(number)


class Arena(Host):
    """A game in C, under TLS. Over 64 players have their snapshots written by several workers."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        # Arena adds coins up to 1,000, so with them all its world keeps its size.
        self.daemon_options += [] if self.options.sanitized else ["--set", "coins=1000"]
        programs.make_certificate(self.folder)
        self.daemon_options += ["--web-cert-file", self.folder / "cert.pem",
                                "--web-key-file", self.folder / "key.pem"]
        self.bot_options += ["--ca-file", self.folder / "cert.pem"]
        self.servers[1] = f"wss://{self.web}"

    def resident_options(self, server):
        return "--clients", self.options.crowd if server == self.udp else 1

    def start(self):
        super().start()
        until(lambda: self.daemon.call("status")["players"], (self.options.crowd + 2).__eq__)


class Soaked(Host):
    """Plays game.lua. After each round the bots rest, and what they were told is audited."""

    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.daemon_options += ["--game", HERE / "game.lua",
                                "--set", f"backend=http://{self.admin}/healthz"]

    def resident_options(self, server):
        return ("--clients", self.options.bots, "--script", HERE / "bot.lua", "--rejoin",
                "--guest-key", server, "--seed", self.random.randrange(1 << 30))

    def start(self):
        super().start()
        self.await_rest(0)
        (self.folder / "rest").unlink()

    def await_rest(self, number):
        def find_resting():
            printed = "".join(bots.output() for bots in self.residents)
            return re.findall(rf"rests {number} (\S+) (\d+) (\d+)\n", printed)

        (self.folder / "rest").write_text(f"{number}\n")
        return until(find_resting, lambda found: len(found) == 3 * self.options.bots)

    def audit(self, told):
        places = audit([self.daemon], [id for id, _, _ in told])
        assert len(places) == len(told), f"there are characters of nobody: {places}"
        for id, minted, points in told:
            own, *children = places[id].entities
            bag = sorted(each["Item"]["number"] for each in children)
            row = self.daemon.call(f"store/value?collection=points&key={urllib.parse.quote(id)}")
            expected = int(minted), list(range(1, int(minted) + 1))[-BAG_SIZE:], int(points)
            found = own["Purse"]["minted"], bag, int(row["score"])
            assert found == expected, f"{id} was told {expected}, and has {found}"
        self.totals["characters audited"] += len(told)

    def settle(self, number):
        self.audit(self.await_rest(number))
        super().settle(number)
        (self.folder / "rest").unlink()


class Killed(Soaked):
    """The same, with SIGKILL in place of the visitors and the freezing."""

    def kill(self):
        """A third of the kills come during a reload."""
        time.sleep(self.random.uniform(0, 2))
        self.count_metrics()
        if self.random.random() < 1 / 3:
            self.daemon.process.send_signal(signal.SIGHUP)
            time.sleep(self.random.uniform(0, 0.3))
        self.end_daemon(signal.SIGKILL, -signal.SIGKILL)
        self.totals["kills"] += 1
        self.start_daemon()

    def disturb(self, number):
        """A second kill may come before the bots have resumed from the first."""
        self.send_admin_requests(f"brief-{number}")
        for _ in range(1 + number % 2):
            self.kill()
        self.send_admin_requests(f"brief-{number}")
