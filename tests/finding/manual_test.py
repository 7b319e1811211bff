"""The recipes of docs/directory.md on a real daemon: manual_test.py BUILD C_CLIENT C_GAME"""

import json
import shutil
import sys
import tempfile
import unittest
import urllib.error
from pathlib import Path

from manual import code_blocks
from programs import BROWSER_NODE, Daemon, run, until

BUILD, C_CLIENT, C_GAME = sys.argv[1:]
HERE = Path(__file__).resolve().parent
JS_CLIENT = Path(BUILD, "share/tickwire/client/client.js")


class Manual(unittest.TestCase):
    def start(self, *options, game=None):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "game.lua").write_text("".join(code_blocks("directory.md", "lua")))
        self.daemon = Daemon(BUILD, "--game", game or self.folder / "game.lua", *options)
        self.addCleanup(self.daemon.stop)

    def open(self, name, **settings):
        self.daemon.call("sessions", {"name": name, "kept": True, "settings": settings})
        until(lambda: self.daemon.call("directory"), lambda page: name in str(page))

    def find(self, **request):
        return run(C_CLIENT, self.daemon.address, json.dumps(request))

    @unittest.skipUnless(JS_CLIENT.exists(), "the build has no browser client")
    def test_javascript_lists_hosts_and_matches_and_the_lobby_transfers(self):
        self.start("--web", "127.0.0.1:0")
        self.open("hard", title="Hard", map="cave", level=9)
        self.open("open", title="Easy", map="cave")
        (self.folder / "tickwire.mjs").write_text(f'export * from "{JS_CLIENT}";')
        menu = "".join(code_blocks("directory.md", "js"))
        (self.folder / "menu.mjs").write_text(menu.replace('"tickwire"', '"./tickwire.mjs"'))
        output = run(*BROWSER_NODE, shutil.copy(HERE / "recipes.mjs", self.folder),
                     self.daemon.web_url())
        self.assertRegex(output, "^Easy 0 4\ntell your friends the code [A-Z2-9]{6}\nthere is no")

    def test_a_client_and_a_game_in_c(self):
        self.start(game=C_GAME)
        until(lambda: self.daemon.call("directory")["sessions"])
        self.assertEqual(json.loads(self.find(list={"mode": "race"})), [
            {"session": "default", "players": 0, "max_players": 1024, "label": {"mode": "race"}}])
        self.assertRegex(self.find(create={"laps": 5}), r'^\[{"session":"\w{6}"}\]')
        self.daemon.expect(r'{"session":"default",.*"label":{"mode":"race"}}')

    def test_bots_with_tickets_take_a_quick_match(self):
        secret = Path(self.enterContext(tempfile.TemporaryDirectory()), "secret")
        secret.write_text("0123456789abcdef" * 2)
        self.start("--ticket-secret-file", secret)
        report = json.loads(run(
            f"{BUILD}/bin/tickwire-bot", self.daemon.address, "--clients", "2", "--duration", "1",
            "--ticket-secret-file", secret, "--find", '{"match": {"map": "cave"}}', "--json"))
        self.assertEqual(report["connected"], 2)

    def test_an_operator_sees_the_directory(self):
        self.start()
        self.open("first", title="<b>\n", map="cave")
        self.open("second", title="B")
        self.assertRegex(self.find(create={"level": "high", "title": "x"}),
                         "^the session did not start; the server")
        self.assertIn("no match", self.find(match={}, wait_seconds=0))
        self.daemon.call("reload", {})

        self.assertEqual(self.daemon.call("directory?limit=1")["next"], "first")
        table = run(f"{BUILD}/bin/tickwire-ctl", "--admin", self.daemon.admin_address(),
                    "directory", "--filter", '{"map": "cave"}')
        self.assertRegex(table, r'LABEL\nfirst +0 +4 +{"level":1,"map":"cave","title":"<b>\\n"}\n$')
        with self.assertRaisesRegex(urllib.error.HTTPError, "400"):
            self.daemon.call("directory?filter=[]")
        metrics = self.daemon.get("metrics")
        for line in ("sessions_listed 2", "match_requests_waiting 0",
                     "match_requests_expired_total 1"):
            self.assertIn(f"\ntickwire_{line}\n", metrics)

    def test_a_game_that_uses_none_of_it_allows_none_and_makes_no_store(self):
        state = self.enterContext(tempfile.TemporaryDirectory())
        self.start("--state-dir", state, game="arena")
        self.assertIn("client_sessions lack 'create'", self.find(create={}))
        self.assertIn("there is no session named b", self.find(session="b"))
        self.assertIn("default", self.find(session="default"))
        self.assertFalse(Path(state, "store.sqlite").exists())


unittest.main(argv=sys.argv[:1])
