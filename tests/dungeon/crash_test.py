"""Kills the daemon with SIGKILL, again and again, while bots go between the dungeon's town and its
crypts. After each restart it audits every character. The bots check at each arrival that they still
have what they have carried through a transfer."""

import argparse
import collections
import json
import math
import os
import pathlib
import random
import re
import sys
import tempfile
import time
import urllib.error

ROOT = pathlib.Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/support"))

from characters import audit  # noqa: E402
from programs import Daemon, Program, until  # noqa: E402

EXAMPLE = ROOT / "examples/dungeon"


def metric(daemon, name):
    found = re.search(rf"^tickwire_{re.escape(name)} (\S+)$", daemon.get("metrics"), re.MULTILINE)
    return int(float(found[1]))


def count_transfers(daemon):
    return metric(daemon, 'calls_total{service="transfers",outcome="succeeded"}')


def is_ready(daemon):
    try:
        return daemon.get("readyz") is not None
    except urllib.error.HTTPError:
        return False


def check_bag(id, place):
    """The hero's own counts say how many items it must have."""
    heroes = [each["Hero"] for each in place.entities if "Hero" in each]
    numbers = [each["Item"]["number"] for each in place.entities if "Item" in each]
    expected = sum(hero["found"] - hero["sold"] for hero in heroes)
    assert len(numbers) == len(set(numbers)) == expected, f"{id} has a wrong bag: {place}"


class Run:
    def __init__(self, options, state):
        self.options = options
        self.random = random.Random(options.seed)
        self.totals = collections.Counter()
        self.places = {}
        self.daemon_options = [
            "--game", EXAMPLE / "game.lua", "--state-dir", state, "--autosave", "2",
            "--max-sessions", "1000", *options.daemon_options]
        self.daemon = Daemon(options.build, *self.daemon_options)
        self.daemon_options += ["--listen", self.daemon.address]
        self.bots = Program(
            f"{options.build}/bin/tickwire-bot", self.daemon.address, "--script",
            EXAMPLE / "bot.lua", "--clients", str(options.bots), "--seed", str(options.seed),
            "--guest-key", "hero", "--rejoin", "--verify", "--timeout", "30", "--duration",
            "1000000", "--json", env={**os.environ, "DUNGEON_STAY_SECONDS": "4"})

    def row_of(self, id):
        return self.daemon.call(f"store/character?id={id}")

    def find_ids(self):
        def list_ids():
            self.ids |= set(re.findall(r"guest:[0-9a-f]{32}", json.dumps(
                self.daemon.call("sessions/default/players?limit=500"))))
            return len(self.ids)

        self.ids = set()
        until(list_ids, self.options.bots.__eq__)

    def await_transfers(self, wanted):
        while (done := count_transfers(self.daemon)) < wanted:
            until(lambda: count_transfers(self.daemon), done.__lt__)

    def await_loot(self):
        """So that the first crashes have something to lose."""
        def has_loot(id):
            return "Item" in (self.row_of(id)["value"] or "")

        while 10 * sum(map(has_loot, self.ids)) < self.options.bots:
            self.await_transfers(count_transfers(self.daemon) + self.options.bots / 2)

    def play_until_a_random_moment(self):
        """It counts transfers and not seconds, so a slow machine is tested as thoroughly. Most
        rounds are short, and a few have two transfers for each bot."""
        self.await_transfers(1 + 2 * self.options.bots * self.random.random() ** 5)
        time.sleep(self.random.uniform(0, 0.1))
        self.totals["transfers"] += count_transfers(self.daemon)
        under_way = metric(self.daemon, 'calls_under_way{service="transfers"}')
        self.totals["kills during a transfer"] += under_way > 0

    def kill(self, daemon):
        daemon.process.kill()
        daemon.process.wait()
        problems = re.findall(r".*(?:Sanitizer|ssertion|failed:|\.lua:\d).*", daemon.output())
        assert daemon.process.returncode == -9 and not problems, daemon.output()[-3000:]
        daemon.log.close()
        self.totals["kills"] += 1

    def kill_while_starting(self):
        daemon = Program(f"{self.options.build}/bin/tickwired", "--admin", "off",
                         *self.daemon_options)
        time.sleep(self.random.uniform(0, 0.5))
        self.kill(daemon)
        self.totals["kills while starting"] += 1

    def audit(self):
        for id, place in audit([self.daemon], self.ids).items():
            check_bag(id, place)
            assert place.version >= self.places.get(id, place).version, f"{id} went back in time"
            self.places[id] = place
            self.totals["found in a world" if place.session else "found in the store"] += 1

    def crash(self):
        self.play_until_a_random_moment()
        self.kill(self.daemon)
        if self.random.random() < 0.1 and self.totals["kills"] < self.options.kills:
            self.kill_while_starting()
        self.bots.freeze()
        self.daemon = Daemon(self.options.build, *self.daemon_options)
        until(lambda: is_ready(self.daemon))
        self.audit()
        self.bots.thaw()

    def finish(self):
        """Each bot checks its character once more, as it logs in and before it travels on."""
        for id, place in self.places.items():
            while self.row_of(id)["version"] < place.version + 3:
                self.await_transfers(count_transfers(self.daemon) + 1)
        self.bots.process.terminate()
        self.bots.process.wait()
        output = self.bots.output()
        report, _ = json.JSONDecoder().raw_decode(output[output.index("{"):])
        assert not report["script_errors"] and not report["mismatches"], output
        for name in "nothing is lost", "nothing is doubled":
            assert not report["checks"][name]["failed"], f"{name}: {report['checks'][name]}"
            self.totals[f"checks that {name}"] = report["checks"][name]["passed"]
        self.audit()
        self.totals["items found"] = sum(each["Hero"]["found"] for place in self.places.values()
                                         for each in place.entities if "Hero" in each)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default=ROOT / "build", help="the build's folder")
    parser.add_argument("--bots", type=int, default=200, help="up to 500")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--minutes", type=float, default=math.inf, help="stop killing after these")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("daemon_options", nargs="*", help="after --, as in -- --journal")
    options = parser.parse_args()

    # Beside the build, because the usual temporary folder may not be on a disk.
    with tempfile.TemporaryDirectory(dir=options.build) as state:
        run, deadline = Run(options, state), time.monotonic() + 60 * options.minutes
        try:
            run.find_ids()
            run.await_loot()
            while run.totals["kills"] < options.kills and time.monotonic() < deadline:
                run.crash()
                print(f"after {run.totals['kills']} kills and {run.totals['transfers']} transfers, "
                      "each character is in one place", flush=True)
            run.finish()
        finally:
            run.bots.stop()
            run.daemon.stop()
    for name, count in run.totals.items():
        print(f"{count:8} {name}")


main()
