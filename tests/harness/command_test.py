"""What tickwire-test prints and returns: command_test.py PROGRAM FAILING_LIBRARY"""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from manual import code_blocks

PROGRAM, FAILING_LIBRARY = sys.argv[1:]
HERE = Path(__file__).resolve().parent
PREAMBLE = 'local test = require "tickwire.test"\n'


class Command(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_tests(self, *words):
        done = subprocess.run([PROGRAM, *words], cwd=self.folder, text=True, timeout=120,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return done.returncode, done.stdout

    def run_lua(self, source, *words):
        (self.folder / "test.lua").write_text(PREAMBLE + source)
        return self.run_tests("--game", HERE / "game.lua", *words)

    def expect_failure(self, result, *patterns):
        self.assertEqual(result[0], 1, result[1])
        for pattern in patterns:
            self.assertRegex(result[1], pattern)

    def test_the_manual_passes_also_with_a_bom_and_crlf(self):
        for block in code_blocks("testing.md", "lua"):
            name, code = re.fullmatch(r"-- (\w+\.lua)\n(.*)", block, re.S).groups()
            (self.folder / name).write_text(code, encoding="utf-8-sig", newline="\r\n")
        status, output = self.run_tests()
        self.assertEqual(status, 0, output)
        self.assertRegex(output, r"^TAP version 13\n(ok \d - .*\n){3}1\.\.3\n")

    def test_each_failure_in_c_is_named_and_stops_no_other_test(self):
        self.expect_failure(
            self.run_tests(FAILING_LIBRARY),
            r"not ok 1 - check\n(#.*\n)*# .*failing.c:17: this is false: tw_world_tick",
            r"warning .*has client_events, but no `event` callback",
            r"not ok 2 - await\n(#.*\n)*# .*failing.c:22: this never became true",
            r"not ok 3 - crash\n(#.*\n)*# .*in the callback join.*\n(#.*\n)*# .*signal: Aborted",
            r"not ok 4 - destroyed_client\n(#.*\n)*# .*has been destroyed",
            r"not ok 5 - own_crash\n(#.*\n)*# .*the test crashed with SIGABRT",
            r"\nok 6 - passes\n1\.\.6\n")

    def test_source_in_c_is_to_be_compiled(self):
        self.assertIn("compile test.c and the game", self.run_tests("test.c")[1])

    def test_each_failure_in_lua_has_its_line(self):
        source = '''test("a # SKIP\\nok", function() test.equal(1, 2) end)
            test("b", function(server) server:await(function() end) end)
            test("c", function(server) server:join():send "Fail" server:step(9) end)
            test("d", { settings = { mop = 1 } }, function() end)'''
        self.expect_failure(
            self.run_lua(source),
            r"not ok 1 - a \\# SKIP.ok\n(#.*\n)*# test.lua:2: expected 2\n#  but got 1",
            r"\n# what the test waits for did not happen within 60 s .*\n#     at test.lua:3\n",
            r"the rules are wrong(.*\n)*# a session has failed.*\n#     at test.lua:4\n",
            r"not ok 4 - d\n(#.*\n)*# .*mop")

    def test_a_wait_that_fails_says_why(self):
        source = '''test("a", function(server) server:await(server:join():player()) end)
            test("b", function(server)
                local ada = server:join()
                ada:request "Count"
                server:step(30)
                server:await_event(ada, "Typo")
            end)'''
        self.expect_failure(self.run_lua(source), "await takes a function",
                            r"the event Typo never came; the client has: event Told, unanswered")

    def test_a_test_that_exits_has_not_passed(self):
        self.expect_failure(self.run_lua('test("a", function() os.exit(0) end)'), "exited before")

    def test_an_error_that_the_game_survives_fails_the_test(self):
        (self.folder / "game.lua").write_text("""local tw = require "tickwire"
            tw.game { name = "a", on_error = "log", join = function() error "oops" end }""")
        (self.folder / "test.lua").write_text(PREAMBLE + 'test("a", function(s) s:join() end)')
        self.expect_failure(self.run_tests(), "oops", "the game has had an error")

    def test_an_error_in_a_callback_that_a_rule_sets_off_is_the_games_own(self):
        (self.folder / "rules.json").write_text(
            '{"rules": [["event", "Go", []], ["on event", "p", "Go", [["despawn", "p"]]]]}')
        (self.folder / "game.lua").write_text("""local tw = require "tickwire"
            tw.game { name = "a", rules = "rules.json", depart = function() error "oops" end }""")
        (self.folder / "test.lua").write_text(
            PREAMBLE + 'test("a", function(s) s:join():send "Go" s:step(9) end)')
        self.expect_failure(self.run_tests(), "oops", "a session has failed")

    def test_an_endless_test_is_stopped(self):
        self.expect_failure(self.run_lua('test("a", function() while true do end end)',
                                         "--timeout", "1"), "took more than 1 s")

    def test_nothing_to_run_is_a_failure(self):
        self.expect_failure(self.run_tests(), "cannot open test.lua")
        self.expect_failure(self.run_lua(""), "has no tests")
        self.expect_failure(self.run_tests(HERE / "game.lua"), "this is a game")
        self.expect_failure(self.run_lua("test("), "test.lua:2")
        self.expect_failure(self.run_lua('test("a", print)', "--filter", "b"), "No test matches")
        self.expect_failure(self.run_tests(), "cannot find the game")

    def test_a_folder_is_not_a_game(self):
        (self.folder / "dots").mkdir()
        (self.folder / "dots/game.lua").touch()
        for game in "dots", "dots/":
            self.expect_failure(self.run_lua('test("a", print)', "--game", game),
                                "is a folder: give the path of its game.lua")

    def test_a_seed_gives_one_run(self):
        source = '''test("a", function(server)
            local ada = server:join { loss_percent = 30, jitter_ms = 50, latency_ms = 100 }
            ada:send "Enter"
            ada:send "Count"
            server:step(200)
            print("result", ada:status().session, ada:status().bytes_received)
        end)'''
        first, again, other = (
            re.search("result.*", self.run_lua(source, "--verbose", "--seed", seed)[1])[0]
            for seed in "112")
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)


unittest.main(argv=sys.argv[:1])
