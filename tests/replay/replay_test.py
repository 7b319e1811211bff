"""Recording and replaying with the real programs. Usage: replay_test.py BUILD_FOLDER [CLASS]"""

import contextlib
import json
import signal
import subprocess
import sys
import tempfile
import unittest
import urllib.error
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from programs import Daemon, until

sys.path.append(str(Path(__file__).resolve().parents[1] / "wire"))

from client import Client  # noqa: E402

BUILD = Path(sys.argv.pop(1)).resolve()
GAME = Path(__file__).with_name("game.lua").resolve()


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.clients = []

    def host(self, *options, game=GAME):
        daemon = Daemon(BUILD, "--game", game, *options, cwd=self.folder)
        self.addCleanup(daemon.stop)
        return daemon

    def call(self, daemon, path="", body=None, method=None):
        return daemon.call(f"sessions/default{path}", body, method)

    def refusal(self, daemon, path, body=None, method=None):
        with self.assertRaises(urllib.error.HTTPError) as raised:
            self.call(daemon, path, body, method)
        with raised.exception as answer:
            return json.load(answer)["error"]

    def until(self, condition):
        def probe():
            for client in self.clients:
                client.poll()
            return condition()
        return until(probe)

    def await_ticks(self, daemon, count):
        goal = self.call(daemon)["tick"] + count
        self.until(lambda: self.call(daemon)["tick"] >= goal)

    def join(self, daemon, name, **options):
        client = Client(int(daemon.address.split(":")[1]), name, **options)
        self.clients.append(client)
        client.connect()
        self.until(client.player)
        return client

    def run_program(self, program, *words):
        return subprocess.run([BUILD / "bin" / program, *words], cwd=self.folder, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)

    def check(self, file, status, pattern, *options, game=GAME):
        result = self.run_program("tickwired", "--game", game, "--check-replay", file, *options)
        self.assertEqual(result.returncode, status, result.stdout)
        self.assertRegex(result.stdout, pattern)

    def changed_game(self, line):
        path = self.folder / "game.lua"
        path.write_text(GAME.read_text().replace("-- A change goes here.", line))
        return path

    def command(self, daemon, verb):
        self.call(daemon, "/events", {"name": "Command", "value": {"verb": verb}})

    def stop_recording(self, daemon):
        return self.call(daemon, "/recording", method="DELETE")


def ticks_seen(client):
    return [each["Clock"]["tick"] for each in client.world().values() if "Clock" in each]


class Recording(Case):
    def test_a_careless_game_replays_in_another_process_until_its_code_changes(self):
        daemon = self.host("--record", "--record-dir", "out")
        self.join(daemon, "Ada").input = {"walk": 1}
        self.call(daemon, "/entities", {"components": {"Position": {"x": 1}, "Red": {}}})
        self.await_ticks(daemon, 20)
        report = self.stop_recording(daemon)

        self.check(report["file"], 0, f"matches .* from tick 0 to {report['last_tick']}")
        self.check(report["file"], 1, "tick 17 differs in Mix\n",
                   game=self.changed_game("if tw.tick() == 17 then stir(1) end"))
        self.check(report["file"], 1, "tick 9 differs in the events\n",
                   game=self.changed_game('if tw.tick() == 9 then tw.send_all("Chime", {}) end'))
        self.check(report["file"], 1, "its world is of the game 'careless', not 'arena'",
                   game="arena")

        whole = (self.folder / report["file"]).read_bytes()
        (self.folder / "cut").write_bytes(whole[:-20])
        self.check("cut", 0, "The file is cut short")
        (self.folder / "damaged").write_bytes(whole[:-99] + bytes([whole[-99] ^ 1]) + whole[-98:])
        self.check("damaged", 1, "damaged after tick")
        self.check(GAME, 1, "cannot replay")
        self.check("missing", 1, "cannot replay missing: No such file")

    def test_the_game_and_an_operator_start_and_stop_it_beside_the_journal(self):
        daemon = self.host("--state-dir", "state", "--journal")
        self.join(daemon, "Ada").input = {"walk": -1}
        self.command(daemon, "record")
        self.await_ticks(daemon, 3)
        self.call(daemon, "/save", {})
        daemon.call("reload", {})
        self.await_ticks(daemon, 3)
        self.command(daemon, "stop")
        first = self.call(daemon, "/recording")
        self.assertFalse(first["recording"])
        self.assertEqual(self.refusal(daemon, "/recording", method="DELETE"),
                         "the session is not being recorded")
        self.check(first["file"], 0, f"from tick {first['first_tick']} to {first['last_tick']}")

        started = self.run_program("tickwire-ctl", "--admin", daemon.admin_address(), "record")
        self.assertIn("state/recordings/default-", started.stdout)
        self.assertNotIn(first["file"], started.stdout)

    def test_a_failure_is_recorded_and_happens_again(self):
        daemon = self.host("--record", "--record-dir", "out", game=self.changed_game(
            'if tw.tick() == 4 then error("the fourth") end'))
        daemon.expect("the recording .* ends at tick")
        file = min((self.folder / "out").iterdir())
        self.check(file, 1, "tick 4 fails: .*the fourth", game="./game.lua")

    def test_the_journal_of_a_crash_crashes_again_until_the_bug_is_mended(self):
        game = self.changed_game("""if tw.count("Blue") > 0 then
            local ffi = require "ffi"
            ffi.cdef "void abort(void);"
            ffi.C.abort()
        end""")
        daemon = self.host("--state-dir", "state", "--journal", game=game)
        self.call(daemon, "/pause", {})
        self.call(daemon, "/entities", {"components": {"Blue": {}}})
        with contextlib.suppress(OSError):
            self.call(daemon, "/resume", {})
        daemon.process.wait()

        self.host("--state-dir", "state", "--journal")
        kept = "state/default.journal-crashed"
        self.check(kept, -signal.SIGABRT, "in the system stir", game=game)
        self.check(kept, 0, "now runs to its end")
        self.check(kept, 1, "past the recording's last tick", "--replay-from", "999999")

    def test_it_ends_at_its_cap_and_the_session_plays_on(self):
        game = self.changed_game("for _ = 1, 20000 do os.clock() end")
        daemon = self.host("--record", "--record-dir", "out", "--max-recording", "1", game=game)
        daemon.expect("it has reached --max-recording, which is 1 MiB")
        self.await_ticks(daemon, 1)
        file = self.folder / self.call(daemon, "/recording")["file"]
        self.assertLessEqual(file.stat().st_size, 1 << 20)
        self.check(file, 0, "matches", game=game)

    def test_it_needs_a_folder(self):
        daemon = self.host()
        self.assertIn("no --record-dir or --state-dir", self.refusal(daemon, "/recording", {}))
        self.assertIn("only a replay has a timeline", self.refusal(daemon, "/timeline"))


class Showing(Case):
    def seen_by(self, daemon, player):
        entities = self.call(daemon, f"/entities?player={player}")["entities"]
        return {each["name"] for each in entities if each["name"]}

    def test_any_tick_and_any_view_can_be_inspected_and_watched(self):
        live = self.host("--record", "--record-dir", "out")
        ada, bob = self.join(live, "Ada"), self.join(live, "Bob")
        early = self.call(live)["tick"]
        ada.input, bob.input = {"walk": 1}, {"walk": -1}
        self.until(lambda: ada.player()["Position"]["x"] == 20 == -bob.player()["Position"]["x"])
        self.await_ticks(live, 70)
        report = self.stop_recording(live)
        self.clients.clear()

        replay = self.host("--replay", report["file"], "--replay-speed", "0")
        last = report["last_tick"]
        for tick in (last, last - 1, last - 2, early, 1, early + 1, last):
            self.assertEqual(self.call(replay, "/timeline", {"tick": tick})["tick"], tick)
            clock = self.call(replay, "/entities?name=clock")["entities"][0]["id"]
            self.assertEqual(self.call(replay, f"/entities/{clock}")["components"]["Clock"],
                             {"tick": tick})
        self.assertIsNone(self.call(replay, "/timeline")["difference"])
        self.assertEqual(self.seen_by(replay, ada.welcome["player"]),
                         {"clock", "post 15", "post 20"})
        self.assertIn("cannot be changed", self.refusal(replay, "/entities", {}))

        spectator = self.join(replay, "Bob", features=())
        self.assertEqual(spectator.welcome["player"], bob.welcome["player"])
        self.until(lambda: spectator.player()["Position"]["x"] == -20)
        epoch = spectator.welcome["epoch"]
        self.call(replay, "/timeline", {"tick": early})
        # A slow seek shows ticks from before Bob joined, in which the spectator follows Ada.
        self.until(lambda: spectator.welcome["epoch"] != epoch and ticks_seen(spectator) == [early]
                   and spectator.welcome["player"] == bob.welcome["player"])
        self.await_snapshots(spectator)
        self.call(replay, "/timeline", {"speed": 4})
        chimes = [("Chime", {"tick": tick}) for tick in range(early + 1, last + 1) if tick % 5 == 0]
        self.until(lambda: ticks_seen(spectator) == [last] and len(spectator.events) >= len(chimes))
        self.assertEqual(spectator.events, chimes)

    def await_snapshots(self, client):
        """They go on while the replay is paused."""
        goal = client.mirror.newest + 3
        self.until(lambda: client.mirror.newest >= goal)

    def record_across_a_reload(self):
        """Gives the file, which has two checkpoints, and a tick some way after each."""
        live = self.host("--record", "--record-dir", "out")
        self.await_ticks(live, 8)
        early = self.call(live)["tick"] - 1
        live.call("reload", {})
        self.await_ticks(live, 8)
        report = self.stop_recording(live)
        return report["file"], (early, report["last_tick"])

    def test_a_seek_takes_the_place_of_one_that_is_under_way(self):
        file, ticks = self.record_across_a_reload()
        slow = self.changed_game("""local ffi = require "ffi"
            ffi.cdef "int usleep(unsigned);"
            ffi.C.usleep(20000)""")
        replay = self.host("--replay", file, "--replay-speed", "0", game=slow)
        pool = ThreadPoolExecutor()
        seeks = [pool.submit(self.call, replay, "/timeline", {"tick": tick}) for tick in ticks]
        for seek in seeks:
            self.assertIn(seek.result(timeout=30)["tick"], ticks)

    def test_a_replay_makes_no_call_when_its_world_stops(self):
        file, (early, _) = self.record_across_a_reload()
        game = self.folder / "game.lua"
        game.write_text(GAME.read_text() + 'function game.stop() tw.store { "list", "scores" } end')
        replay = self.host("--replay", file, "--replay-speed", "0", game=game)
        for tick in (early, 0):
            self.call(replay, "/timeline", {"tick": tick})
        self.assertNotRegex(replay.get("metrics"), r'(?m)^tickwire_calls.*"store".* [1-9]')

    def test_a_live_match_is_shown_with_a_delay(self):
        live = self.host("--record", "--record-dir", "out")
        self.join(live, "Ada")
        file = self.call(live, "/recording")["file"]
        replay = self.host("--replay", file, "--replay-delay", "1", "--replay-speed", "8")
        spectator = self.join(replay, "anyone")
        self.await_ticks(live, 35)
        last = self.call(live, "/pause", {})["tick"]
        self.until(lambda: ticks_seen(spectator) == [last - 30])
        self.await_snapshots(spectator)
        self.assertEqual(ticks_seen(spectator), [last - 30])
        self.assertEqual(self.call(replay, "/timeline", {"tick": last})["tick"], last - 30)
        self.stop_recording(live)
        self.until(lambda: ticks_seen(spectator) == [last])


unittest.main()
