"""Runs the real programs of version 1.0 together with today's: both_versions.py OLD_CHECKOUT [TEST]

Each checkout has its build in the folder build. tools/dev compat makes both."""

import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "tests/support"), str(ROOT / "tests/csharp")]

from manual import code_blocks  # noqa: E402
from programs import Daemon, run, until  # noqa: E402
from toolchains import BINDING, Mono  # noqa: E402

OLD, NEW = Path(sys.argv.pop(1)).resolve(), ROOT
CROSSINGS = (OLD, NEW), (NEW, OLD)  # a client's version, and a daemon's
OLD_ARENA = OLD / "build/lib/tickwire/games/arena.so"
OLD_SCRIPT = OLD / "examples/lua/game.lua"
FROZEN = ROOT / "tests/compat/v1"


def program(version, name):
    return version / "build/bin" / name


def with_library(version):
    return {**os.environ, "LD_LIBRARY_PATH": str(version / "build/lib")}


def names(**versions):
    return {role: "1.0" if version == OLD else "new" for role, version in versions.items()}


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def host(self, version, *options):
        daemon = Daemon(version / "build", "--workers", "2", *options)
        self.addCleanup(daemon.stop)
        return daemon

    def shut_down(self, daemon):
        daemon.process.terminate()
        self.assertEqual(daemon.process.wait(), 0, daemon.output())
        self.assertNotRegex(daemon.output(), r"(?m)^\S+ (error|warning (?!.*keep up))")

    def ctl(self, version, daemon, *words):
        return run(program(version, "tickwire-ctl"), *words, "--admin", daemon.admin_address())

    def play(self, version, daemon, *options, clients=6):
        """The bot's exit status says that all have played to the end, with correct mirrors."""
        output = run(program(version, "tickwire-bot"), daemon.address, "--clients", str(clients),
                     "--duration", "3", "--latency", "20-80", "--loss", "3", "--timeout", "20",
                     "--verify", "--json", *options)
        report, _ = json.JSONDecoder().raw_decode(output, output.index("{"))
        self.assertGreater(report["verified"], 0)


class Games(Case):
    def test_old_games_run_on_the_new_daemon_for_both_bots_and_reload(self):
        for game in OLD_ARENA, OLD_SCRIPT:
            with self.subTest(game=game.name):
                daemon = self.host(NEW, "--game", game)
                self.play(OLD, daemon)
                daemon.call("reload", {})
                self.play(NEW, daemon)
                self.shut_down(daemon)

    def test_each_bot_plays_and_chats_in_the_other_version_s_arena(self):
        for bot, server in CROSSINGS:
            with self.subTest(**names(bot=bot, daemon=server)):
                daemon = self.host(server)
                self.play(bot, daemon, "--event", "Say=1", "--sessions", "2")
                self.shut_down(daemon)

    def test_tickets_work_across_versions(self):
        secret = self.folder / "secret"
        secret.write_text("no secret, as this is only a test\n")
        for client, server in CROSSINGS:
            with self.subTest(**names(client=client, daemon=server)):
                daemon = self.host(server, "--ticket-secret-file", secret)
                ticket = run(program(client, "tickwire-ctl"), "ticket", "ann",
                             "--ticket-secret-file", secret)
                self.play(client, daemon, "--ticket", ticket.strip(), clients=1)
                self.shut_down(daemon)


class Files(Case):
    def test_the_old_config_file_works_with_each_of_its_options_switched_on(self):
        text = (OLD / "tools/packaging/tickwired.conf").read_text()
        config = self.folder / "tickwired.conf"
        config.write_text(re.sub(r"(?m)^;(?=\w)", "", text).replace("= 1024", "= 77"))
        daemon = self.host(NEW, "--config", config)
        self.assertEqual(daemon.call("status")["max_players"], 77)
        self.play(OLD, daemon)
        self.shut_down(daemon)

    def read_state(self, daemon):
        """What no system changes while nobody plays."""
        sessions = sorted(each["name"] for each in daemon.call("sessions")["sessions"])
        coins = daemon.call("sessions/cave/entities?with=Coin&values=true")["entities"]
        marker = daemon.call("sessions/default/entities?name=marker&values=true")["entities"]
        return sessions, *([(each["id"], each["components"]) for each in found]
                           for found in (coins, marker))

    def test_the_old_state_opens_whole_and_can_go_back(self):
        options = "--game", OLD_SCRIPT, "--state-dir", self.folder
        daemon = self.host(OLD, *options)
        daemon.call("sessions", {"name": "cave", "kept": True, "settings": {"coins": "7"}})
        daemon.call("sessions/default/entities", {"name": "marker", "components": {
            "Player": {"name": "Zoë", "wins": 4000000000}}})
        self.play(OLD, daemon)
        saved = until(lambda: self.read_state(daemon), lambda state: len(state[1]) == 7)
        self.shut_down(daemon)
        run(program(NEW, "tickwired"), *options, "--check-saves")
        for version in NEW, OLD:
            with self.subTest(**names(daemon=version)):
                daemon = self.host(version, *options)
                self.play(OLD, daemon)
                self.assertEqual(self.read_state(daemon), saved)
                self.shut_down(daemon)

    def test_the_new_arena_goes_on_from_the_old_one_s_save(self):
        daemon = self.host(OLD, "--state-dir", self.folder)
        self.play(OLD, daemon)
        tick = daemon.call("sessions/default")["tick"]
        self.shut_down(daemon)
        daemon = self.host(NEW, "--state-dir", self.folder)
        self.assertGreaterEqual(int(daemon.expect(r"restored at tick (\d+)")[1]), tick)
        self.play(NEW, daemon)
        self.shut_down(daemon)


class Ctl(Case):
    def try_each_command(self, version, daemon):
        def expect(part, *words):
            self.assertIn(part, self.ctl(version, daemon, *words), words)

        spawned = self.ctl(version, daemon, "spawn", '{"Position": {"x": 12.5}}', "--name", "cub",
                           "--json")
        entity = json.loads(spawned)["id"]
        expect("cave", "create", "cave", "--kept", "--set", "coins=3")
        expect("cave", "sessions")
        expect("arena", "status")
        expect("cave", "save")
        expect("cave", "pause", "cave")
        expect("cave", "step", "cave", "--ticks", "2")
        expect("cave", "resume", "cave")
        expect("ended", "end", "cave")
        expect("cub", "entities", "--name", "cub")
        expect("12.5", "entity", entity)
        expect("7.25", "edit", entity, '{"Position": {"y": 7.25}}')
        expect("despawned", "despawn", entity)
        expect("event", "event", "Say", '{"text": "hello"}')
        expect("Position", "schema")
        expect("Position", "tables")
        expect("move", "profile")
        expect("reloaded", "reload")

        bot = self.enterContext(subprocess.Popen(
            [program(version, "tickwire-bot"), daemon.address, "--clients=1", "--duration=60"],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        self.addCleanup(bot.kill)
        player = until(lambda: daemon.call("sessions/default/players")["players"])[0]["id"]
        expect("bot-1", "players")
        expect("kicked", "kick", player)
        expect("draining", "drain")
        self.assertEqual(daemon.process.wait(30), 0)

    def test_each_operates_the_other_version_s_daemon(self):
        for ctl, server in CROSSINGS:
            with self.subTest(**names(ctl=ctl, daemon=server)):
                state = tempfile.mkdtemp(dir=self.folder)
                self.try_each_command(ctl, self.host(server, "--state-dir", state))


class Clients(Case):
    def compile(self, version, output, *words):
        folders = [f"-I{each}" for each in version.glob("*/**/include") if each.relative_to(
            version).parts[0] in ("protocol", "client_lib", "server")]
        run("cc", "-O1", "-ffp-contract=off", *folders, "-o", self.folder / output, *words, "-lm")
        return self.folder / output

    def test_a_program_of_either_version_plays_with_either_library_and_daemon(self):
        game = self.compile(OLD, "mine.so", "-shared", "-fPIC", FROZEN / "game.c")
        for headers in OLD, NEW:
            client = self.compile(headers, "client", FROZEN / "client.c", FROZEN / "miner.c",
                                  f"-L{headers}/build/lib", "-ltickwire_client")
            for library, server in itertools.product((OLD, NEW), repeat=2):
                with self.subTest(**names(headers=headers, library=library, daemon=server)):
                    self.assertIn(f"{library}/build/lib/libtickwire_client",
                                  run("ldd", client, env=with_library(library)))
                    daemon = self.host(server, "--game", game)
                    run(client, daemon.address, env=with_library(library))

    def run_lua(self, binding, library, server):
        daemon = self.host(server, "--game", OLD_SCRIPT)
        return run("luajit", Path(__file__).with_name("coin_client.lua"), daemon.address, env={
            **with_library(library),
            "LUA_PATH": f"{binding}/client_lib/bindings/lua/?.lua;{OLD_SCRIPT.parent}/?.lua"})

    def test_lua_clients_play(self):
        for binding, library, server in (OLD, OLD, NEW), (OLD, NEW, NEW), (NEW, NEW, OLD):
            with self.subTest(**names(binding=binding, library=library, daemon=server)):
                self.assertIn("saw a blast", self.run_lua(binding, library, server))

    def run_csharp(self, library, server):
        """The manual's first program, with the types of the old game."""
        sources = self.folder / "Program.cs", self.folder / "Types.cs"
        sources[0].write_text(code_blocks("csharp.md", "csharp")[0])
        run(program(NEW, "tickwire-ctl"), "types", "csharp", "--game", OLD_ARENA,
            "--output", sources[1])
        mono = Mono(self.folder, sorted(BINDING.glob("src/**/*.cs")), library / "build/lib")
        return run(*mono.build("Program", *sources), self.host(server).address)

    def test_the_csharp_client_plays_on_the_old_daemon(self):
        self.assertIn("Ada: hello", self.run_csharp(NEW, OLD))

    def test_the_new_bindings_say_that_the_old_library_is_too_old(self):
        with self.subTest("Lua"), self.assertRaisesRegex(AssertionError, "library is too old"):
            self.run_lua(NEW, OLD, OLD)
        with self.subTest("C#"), self.assertRaisesRegex(AssertionError, "library is too old"):
            self.run_csharp(OLD, OLD)


unittest.main(verbosity=2)
