"""Plays examples/dungeon on three daemons, under Nomad and with PostgreSQL. It kills one daemon,
freezes another past its lease, restarts the database and rolls out an update, and after each it
checks that every character is in exactly one place."""

import argparse
import contextlib
import json
import os
import re
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/support"))

import load  # noqa: E402
from characters import audit  # noqa: E402
from nomad import Agent, Daemon, await_true, enter_private_network  # noqa: E402
from postgres import Server  # noqa: E402
from programs import Program  # noqa: E402

DAEMONS, LEASE_SECONDS = 3, 10

# A replacement takes its predecessor's port, so a bot that must log in again can find the fleet.
ADDRESS = "127.0.0.1:777{}"


def say(text: str) -> None:
    print(f"==> {text}", flush=True)


def check_logs(daemons: list[Daemon]) -> None:
    """Nomad restarts a daemon that crashes, so the game alone would not show it."""
    for daemon in daemons:
        faults = re.findall(r".*(?:crashed with|session \S+ failed|\.lua:\d).*", daemon.log())
        assert not faults, faults[0]


def check_nobody_left(reports: list[dict]) -> None:
    for report in reports:
        assert not report["failures"], report["failures"]
        assert report["connected"] == report["clients"] and not report["rejoins"]


class Fleet:
    def __init__(self, build: Path, folder: Path, database: Server, agent: Agent) -> None:
        self.build, self.folder, self.database, self.agent = build, folder, database, agent
        self.bots: list[Program] = []
        self.players = self.characters = 0
        self.versions: dict[str, int] = {}

    def deploy(self, version: int, *options: str) -> None:
        """Each version is a copy of the programs and the game, which `nobody` can read."""
        release = self.folder / f"version-{version}"
        shutil.copytree(ROOT / "examples/dungeon", release)
        shutil.copy(self.build / "bin/tickwired", release)
        address = ADDRESS.format("${NOMAD_ALLOC_INDEX}")
        self.agent.deploy(count=DAEMONS, postgres=True, program=f"{release}/tickwired",
                          game=f"{release}/game.lua", listen=address, advertise=address,
                          cpu_mhz=500, options=["--max-sessions=1024", *options])

    def number(self, sql: str) -> int:
        return int(load.query(self.database, f"SET search_path = tickwire; SELECT {sql}")[0])

    def members(self) -> set[str]:
        return set(load.query(self.database, "SELECT id FROM tickwire.daemons"))

    def count_transfers(self) -> int:
        pattern = r'calls_total{service="transfers",outcome="succeeded"} (\S+)'
        return sum(int(float(re.search(pattern, daemon.get("metrics"))[1]))
                   for daemon in self.agent.daemons())

    def count_players(self) -> int:
        return sum(daemon.call("status")["players"] for daemon in self.agent.daemons())

    # The bots.

    def start_bots(self, count: int, stay_seconds: int, *options: str) -> None:
        self.players = count // DAEMONS * DAEMONS
        self.characters += self.players
        self.bots = [
            Program(f"{self.build}/bin/tickwire-bot", ADDRESS.format(index), "--script",
                    ROOT / "examples/dungeon/bot.lua", "--clients", str(count // DAEMONS),
                    "--ticket-secret-file", self.agent.secret_file, "--seed", str(index + 1),
                    "--timeout", "60", "--duration", "1000000", "--json", *options,
                    env={**os.environ, "DUNGEON_STAY_SECONDS": str(stay_seconds)})
            for index in range(DAEMONS)]

    def stop_bots(self) -> list[dict]:
        reports = []
        for program in self.bots:
            program.process.terminate()
        for program in self.bots:
            program.process.wait()
            output = program.output()
            report = json.JSONDecoder().raw_decode(output[output.index("{"):])[0]
            assert not report["script_errors"] and not report["mismatches"], output
            for name in "nothing is lost", "nothing is doubled":
                assert not report["checks"][name]["failed"], f"{name}: {report['checks'][name]}"
            reports.append(report)
        return reports

    def play(self) -> None:
        """Until all daemons and bots are there, and have made a transfer for each bot."""
        await_true("three daemons are ready", lambda: len(self.members()) == DAEMONS == sum(
            daemon.get("readyz") == "ok\n" for daemon in self.agent.daemons()))
        await_true("every bot plays", lambda: self.count_players() == self.players)
        wanted = self.count_transfers() + self.players
        await_true("the bots have travelled", lambda: self.count_transfers() >= wanted)

    # The checks.

    def audit(self) -> None:
        check_logs(self.agent.daemons())
        for program in self.bots:
            program.freeze()
        await_true("every session is restored",
                   lambda: not self.number("count(*) FROM owners WHERE run = 0"))
        ids = load.query(self.database, "SELECT id FROM tickwire.characters")
        assert len(ids) == self.characters, f"{len(ids)} characters, not {self.characters}"
        places = audit(self.agent.daemons(), ids)
        for program in self.bots:
            program.thaw()
        items = 0
        for id, place in places.items():
            heroes = [each["Hero"] for each in place.entities if "Hero" in each]
            numbers = [each["Item"]["number"] for each in place.entities if "Item" in each]
            expected = sum(hero["found"] - hero["sold"] for hero in heroes)
            assert len(numbers) == len(set(numbers)) == expected, f"{id} has a wrong bag: {place}"
            assert place.version >= self.versions.get(id, 0), f"{id} went back in time"
            self.versions[id] = place.version
            items += len(numbers)
        in_worlds = sum(place.session is not None for place in places.values())
        print(f"    each of {len(places)} characters is in one place ({in_worlds} in a world),"
              f" with its {items} items in all")

    def towns_daemon(self) -> Daemon:
        return await_true("the town runs", lambda: [
            daemon for daemon in self.agent.daemons()
            if any(each["name"] == "default" for each in daemon.call("sessions")["sessions"])])[0]

    def lose(self, daemon: Daemon, signal_name: str) -> None:
        before = self.members()
        sessions = daemon.call("status")["sessions"]
        daemon.signal(signal_name)
        await_true("its lease is revoked", lambda: before - self.members())
        print(f"    its lease is revoked, and it had {sessions} sessions")


def survive_lost_daemons(fleet: Fleet, bots: int) -> None:
    fleet.start_bots(bots, 8, "--verify", "--rejoin")
    fleet.play()
    fleet.audit()

    say("Killing the daemon that has the town")
    killed = fleet.towns_daemon()
    fleet.lose(killed, "SIGKILL")
    fleet.play()
    fleet.audit()

    say("Freezing another past its lease")
    frozen = max((each for each in fleet.agent.daemons() if each.allocation != killed.allocation),
                 key=lambda each: each.call("status")["players"])
    fleet.lose(frozen, "SIGSTOP")
    frozen.signal("SIGCONT")
    assert await_true("it has exited", frozen.exit_codes) == [1]
    assert "the lease was revoked" in frozen.log()
    fleet.play()
    fleet.audit()
    rejoins = sum(report["rejoins"] for report in fleet.stop_bots())
    print(f"    the bots logged in again {rejoins} times")


def log_nobody_out(fleet: Fleet, bots: int, options: list[str]) -> None:
    say("Starting bots that never log in again")
    await_true("the first bots have gone", lambda: fleet.count_players() == 0)
    fleet.start_bots(bots, 8, "--verify")
    fleet.play()
    before = fleet.members()

    say("Crashing and restarting the database")
    fleet.database.stop(signal.SIGQUIT)
    time.sleep(2)
    fleet.database.start()
    fleet.play()
    assert fleet.members() == before, "a daemon lost its lease"
    fleet.audit()

    say("Rolling out an update")
    old = fleet.agent.daemons()
    fleet.deploy(2, *options)
    check_logs(old)
    assert not fleet.members() & before and all(each.exit_codes()[-1] == 0 for each in old)
    fleet.play()
    fleet.audit()
    check_nobody_left(fleet.stop_bots())
    print(f"    none of {fleet.players} bots was logged out")


def measure(fleet: Fleet, bots: int, seconds: float) -> None:
    load.query(fleet.database, "CREATE EXTENSION pg_stat_statements")
    fleet.start_bots(bots, 60, "--ramp", "30")
    fleet.play()
    say(f"Counting for {seconds:g} s")
    load.query(fleet.database, "SELECT pg_stat_statements_reset()")

    def read() -> dict[str, float]:
        return {"transfers": fleet.count_transfers(), **load.read_counters(fleet.database)}

    before, start = read(), time.monotonic()
    time.sleep(seconds)
    after, scale = read(), 1000 / fleet.players / (time.monotonic() - start)
    print(f"For each 1,000 players, in a second, from {fleet.players} players"
          f" in {fleet.number('count(*) FROM owners')} sessions:")
    for name, count in after.items():
        print(f"{(count - before[name]) * scale:12.1f} {name}")
    print("\nThe costliest statements:", *load.costliest_statements(fleet.database), sep="\n")
    check_logs(fleet.agent.daemons())
    check_nobody_left(fleet.stop_bots())


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev fleet", description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build's folder")
    parser.add_argument("--bots", type=int, default=90, help="from 3 to 999")
    parser.add_argument("--measure", type=float, metavar="S",
                        help="break nothing, and count the database's load for this long")
    options = parser.parse_args()
    if not DAEMONS <= options.bots < 1000:
        parser.error("--bots must be from 3 to 999, since the town has 1,000 seats")
    enter_private_network()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))

    os.umask(0o022)
    folder = Path(tempfile.mkdtemp(prefix="tickwire-fleet-"))
    folder.chmod(0o755)
    say(f"Starting PostgreSQL, Nomad and three daemons; after a failure, see the logs in {folder}")
    with contextlib.ExitStack() as stack:
        database = stack.enter_context(Server(options.build, *load.SETTINGS))
        database.start()
        agent = Agent(folder)
        stack.callback(agent.stop)
        agent.store_secrets(f"{database.url}/postgres")
        stack.callback(agent.keep_logs)
        fleet = Fleet(options.build.resolve(), folder, database, agent)
        stack.callback(lambda: [program.stop() for program in fleet.bots])
        if options.measure:
            fleet.deploy(1)
            measure(fleet, options.bots, options.measure)
        else:
            hurried = [f"--lease={LEASE_SECONDS}", "--autosave=5"]
            fleet.deploy(1, *hurried)
            survive_lost_daemons(fleet, options.bots)
            log_nobody_out(fleet, options.bots, hurried)
    shutil.rmtree(folder)
    say("All went as it should")


main()
