"""Rules files in a real daemon, and the routes that edit them: daemon_test.py BUILD_FOLDER"""

import json
import re
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from urllib.error import HTTPError

from manual import code_blocks
from programs import Daemon, until

BUILD = sys.argv.pop(1)
ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = (ROOT / "examples/blocks/game.json").read_text()
COUNTER = ["component", "Counter", "nobody", [["field", "n", "whole number"]]]


def counting(step):
    return [COUNTER, ["on start", [["spawn", "it", [["with", "Counter"]]]]],
            ["each tick for", "count", "it", "Counter", "", "", [["set", "Counter.n", "it", step]]]]


class Rules(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file = self.folder / "game.json"

    def start(self, text, *options, game="game.json"):
        self.file.write_bytes(text.encode())
        self.daemon = Daemon(BUILD, "--game", game, *options, cwd=self.folder)
        self.addCleanup(self.daemon.stop)

    def apply(self, rules, revision=None):
        revision = revision or self.daemon.call("rules")["revision"]
        return self.daemon.call("rules", {"rules": rules, "revision": revision}, "PUT")

    def refusal(self, action, *arguments):
        before = self.file.read_bytes()
        with self.assertRaises(HTTPError) as caught:
            action(*arguments)
        self.assertEqual(self.file.read_bytes(), before)
        self.assertEqual(list(self.folder.glob("game.json?*")), [])
        return f"{caught.exception.code} {json.load(caught.exception)['error']}"

    def values(self, name):
        found = self.daemon.call(f"sessions/default/entities?with={name}&values=true")["entities"]
        return [entity["components"][name] for entity in found]

    def test_the_bot_verifies_the_example_which_is_as_the_editor_writes_it(self):
        self.start("\ufeff" + EXAMPLE.replace("\n", "\r\n"), "--edit-rules")
        bot = subprocess.run([f"{BUILD}/bin/tickwire-bot", self.daemon.address, "--clients", "5",
                              "--duration", "2", "--verify", "--json"], stdout=subprocess.PIPE)
        self.assertEqual(json.loads(bot.stdout)["mismatches"], 0)
        self.assertGreater(json.loads(bot.stdout)["verified"], 0)
        self.apply(self.daemon.call("rules")["rules"])
        self.assertEqual(self.file.read_text(), EXAMPLE)
        self.assertNotIn("dropped a call", self.daemon.output())

    def test_the_lua_that_is_shown_runs_as_a_game(self):
        self.start(EXAMPLE)
        (self.folder / "game.lua").write_text(self.daemon.call("rules/check", {})["lua"])
        subprocess.run([f"{BUILD}/bin/tickwire-test", ROOT / "examples/blocks/test.lua", "--game",
                        self.folder / "game.lua"], check=True, stdout=subprocess.DEVNULL)

    def test_editing_is_off_by_default(self):
        self.start("{}")
        self.assertFalse(self.daemon.call("rules")["editable"])
        self.assertRegex(self.refusal(self.apply, []), "403 .*--edit-rules")

    def test_rules_that_fail_are_not_written_and_the_old_ones_run_on(self):
        self.start(json.dumps({"rules": counting(1)}), "--edit-rules")
        first = self.daemon.call("rules")["revision"]
        self.apply(counting(2))
        until(lambda: self.values("Counter") == [{"n": 2}])
        unreached = ["on leave", "player", [["set", "Counter.m", "player", 1]]]
        for rules, expected in (
            (counting(0.5), r"409 .*rules as Lua:\d+: Counter.n must be a whole number"),
            (counting(3) + [unreached], r"409 .*rules as Lua:\d+: there is no field Counter.m"),
            ([["lua", "os.exit()"]], "409 .*at /rules/0: .*none is named 'lua'"),
            ("os.exit()", "400 .*must be a list"),
            ([["on start", [["log", 1]] * 70000]], "400 .*larger than"),
        ):
            self.assertRegex(self.refusal(self.apply, rules), expected)
        self.assertRegex(self.refusal(self.apply, counting(3), first), "412 ")
        body = {"rules": [], "revision": first, "library": "arena"}
        self.assertRegex(self.refusal(self.daemon.call, "rules", body, "PUT"), "400 .*library")

        self.file.chmod(0o444)
        self.assertRegex(self.refusal(self.apply, counting(3)), "409 .*is read-only")
        self.file.chmod(0o644)
        self.file.write_text(json.dumps({"rules": counting(4)}))
        self.assertRegex(self.refusal(self.apply, counting(3)), "409 .*changed on the disk")
        self.assertEqual(self.values("Counter"), [{"n": 2}])

    def test_a_replay_refuses_other_rules(self):
        self.start(json.dumps({"rules": counting(1)}), "--record", "--record-dir", "out")
        file = self.daemon.call("sessions/default/recording", method="DELETE")["file"]
        self.start(self.file.read_text(), "--replay", file, "--edit-rules")
        self.assertRegex(self.refusal(self.apply, counting(2)), "409 a replay keeps its code")

    def test_watch_follows_the_rules_but_not_the_editor_or_other_json(self):
        self.start(json.dumps({"rules": counting(1)}), "--watch", "--edit-rules")
        self.daemon.expect("watching")
        self.apply(counting(3))
        (self.folder / "report.json").write_text("{}")
        time.sleep(0.6)
        self.assertNotIn("reloading", self.daemon.output())
        self.file.write_text(json.dumps({"rules": counting(2)}))
        until(lambda: self.values("Counter") == [{"n": 2}])

    def test_a_later_error_is_reported_with_its_rule(self):
        self.start(json.dumps({"rules": counting(["math", 1, "/", ["tick"]])}))
        rules = until(lambda: self.daemon.call("sessions/default/rules")["rules"],
                      lambda all: any(rule["error"] for rule in all))
        places = self.daemon.call("rules/check", {})["places"]
        by_place = {places[rule["line"] - 1]: rule for rule in rules}
        self.assertEqual((by_place["/1"]["runs"], by_place["/1"]["error"]), (1, None))
        line = re.match(r"rules as Lua:(\d+): Counter.n must be", by_place["/2"]["error"])[1]
        self.assertEqual(places[int(line) - 1], "/2/6/0")
        self.assertGreater(by_place["/2"]["total_ns"], 0)

    def test_a_game_starts_without_the_rules_whose_names_are_gone(self):
        rules = counting(1) + [["each tick for", "a", "it", "Gone", "", "", []],
                               ["on event", "it", "Gone", []],
                               ["on start", [["spawn", "it", [["with", "Counter"]]],
                                             ["add", "Gone", "it"]]]]
        self.start(json.dumps({"rules": rules}), "--edit-rules")
        until(lambda: self.values("Counter"), [{"n": 1}].__eq__)
        self.assertEqual(self.daemon.output().count("a rule is left out"), 3)
        self.assertEqual(self.daemon.call("rules")["rules"], rules)
        self.assertRegex(self.refusal(self.apply, rules), '409 .*no component "Gone"')

    def test_the_manuals_rules_add_to_a_game_in_c(self):
        self.start(code_blocks("rules.md", "json")[0], "--edit-rules")
        self.assertEqual(self.daemon.call("status")["game"], "arena")
        self.apply([])
        self.assertEqual(json.loads(self.file.read_text()),
                         {"format": 1, "library": "arena", "rules": []})

    def test_rules_run_after_the_handlers_of_a_game_in_lua(self):
        script = code_blocks("rules.md", "lua")[0]
        (self.folder / "game.lua").write_text(script + '''
            tw.component("Log", { text = "string" })
            tw.event "Poke"
            function game.start() tw.spawn { Log = { text = "a" } } end
            tw.on("Poke", function() tw.single "Log".Log.text = tw.single "Log".Log.text .. "c" end)
        ''')

        def append(text):
            value = ["join", ["get", "Log.text", "log"], text]
            return [["for each", "log", "Log", "", "", [["set", "Log.text", "log", value]]]]

        (self.folder / "rules.json").write_text(json.dumps({"rules": [
            ["on start", append("b")], ["on event", "player", "Poke", append("d")]]}))
        self.start("", game="game.lua")
        self.daemon.call("sessions/default/events", {"name": "Poke"})
        until(lambda: self.values("Log"), [{"text": "abcd"}].__eq__)

    def test_only_the_rules_of_a_game_in_lua_survive_their_errors(self):
        (self.folder / "game.lua").write_text("""local tw = require "tickwire"
            tw.game { name = "a", rules = "rules.json" }
            tw.event "Break"
            tw.on("Break", error)""")
        (self.folder / "rules.json").write_text(json.dumps({"rules": counting(0.5) + [
            ["event", "Poke", []], ["on event", "nobody", "Poke", [["despawn", "nobody"]]]]}))
        self.start("", game="game.lua")
        self.daemon.call("sessions/default/events", {"name": "Poke"})
        self.daemon.expect("dropped a call of a hook of Poke")
        self.daemon.expect("dropped a call of the system count_rule")
        self.daemon.call("sessions/default/events", {"name": "Break"})
        self.daemon.expect("session default failed")


unittest.main()
