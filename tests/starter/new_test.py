"""Installs a build, and runs what its `tickwire-ctl new` writes: new_test.py BUILD [TEST]..."""

import html
import json
import os
import pathlib
import pty
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest

from programs import Daemon, Program, run, until

BUILD = pathlib.Path(sys.argv[1]).resolve()
HERE = pathlib.Path(__file__).resolve().parent
ODD_NAME = "it's \"<b>\" & \\n $HOME %s é"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class New(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.prefix = scratch / "prefix"
        run("cmake", "--install", BUILD, "--prefix", cls.prefix, "--component=main")
        os.environ["PATH"] = f"{cls.prefix}/bin:{os.environ['PATH']}"

        # An interpreter can load a library that has ASan only if ASan's own library comes first.
        library = next(cls.prefix.rglob("libtickwire_client.so"))
        asan = re.findall(r"/\S+/libasan\S+", run("ldd", library))
        cls.for_interpreters = {**os.environ, "LD_LIBRARY_PATH": str(library.parent),
                                "LD_PRELOAD": "".join(asan), "ASAN_OPTIONS": "detect_leaks=0"}

    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory())) / "a/dots"

    def call(self, *words, **options):
        return run(*words, **{"cwd": self.folder, **options})

    def new(self, *options, status=0):
        output = self.call("tickwire-ctl", "new", self.folder, "--json", *options, status=status,
                           cwd="/")
        return output if status else json.loads(output)

    def host(self, steps):
        options = shlex.split(steps["host"].replace(":8080", ":0"))[1:]
        daemon = Daemon(self.prefix, *options, cwd=self.folder)
        self.addCleanup(daemon.stop)
        return daemon

    def run_tests_and_bots(self, steps):
        self.assertIn("2 passed, 0 failed", self.call(*steps["test"].split()))
        daemon = self.host(steps)
        bots = Program(*steps["bots"].replace("127.0.0.1", daemon.address).split(), "--clients=2",
                       "--duration=60", cwd=self.folder)
        self.addCleanup(bots.stop)
        start = until(lambda: self.positions(daemon), lambda found: len(found) == 2)
        until(lambda: self.positions(daemon),
              lambda now: all(now[player] != at for player, at in start.items()))

    def positions(self, daemon):
        world = "sessions/default/entities"
        players = daemon.call(f"{world}?with=Position")["entities"]
        return {each["id"]: daemon.call(f"{world}/{each['id']}")["components"]["Position"]
                for each in players}

    def check_types(self, game):
        self.assertEqual(
            self.call("tickwire-ctl", "types", "csharp", "--game", game, "--namespace", "Game"),
            (self.prefix / "share/tickwire/starter/csharp/Types.cs").read_text())

    def test_the_default_game(self):
        """tests/browser plays its page."""
        self.run_tests_and_bots(self.new())

    def test_a_game_in_c_with_a_client_for_love(self):
        self.folder = self.folder.with_name("my game")
        steps = self.new("--language", "c", "--client", "love")
        self.call("sh", "-c", steps["build"])
        self.check_types("game.so")
        self.call("luajit", HERE / "love.lua", self.host(steps).address, cwd=self.folder / "love",
                  env=self.for_interpreters)
        self.run_tests_and_bots(steps)

    def test_a_client_in_csharp(self):
        daemon = self.host(self.new("--client", "csharp"))
        self.check_types("game.lua")
        self.call("mcs", "-unsafe", "-langversion:7.2", "-warnaserror", "-recurse:*.cs",
                  "-out:client.exe", cwd=self.folder / "csharp")
        user, terminal = pty.openpty()
        self.addCleanup(os.close, user)
        client = subprocess.Popen(["mono", "csharp/client.exe", daemon.address], cwd=self.folder,
                                  stdin=terminal, stdout=terminal,
                                  env={**self.for_interpreters, "TERM": "xterm"})
        os.close(terminal)
        self.addCleanup(client.wait)
        self.addCleanup(client.kill)

        def columns():
            return [int(each) for each in re.findall(rb";(\d+)H@", os.read(user, 65536))]

        start = until(columns)[0]
        os.write(user, b"d")
        until(columns, lambda drawn: drawn and drawn[-1] > start + 10)

    def test_an_odd_name_stays_text(self):
        self.folder = self.folder.with_name(ODD_NAME + "\n" + "é" * 100)
        daemon = self.host(self.new())
        name = (ODD_NAME + "?" + "é" * 100).encode()[:63].decode(errors="ignore")
        self.assertEqual(daemon.call("status")["game"], name)
        page = (self.folder / "web/index.html").read_text()
        self.assertEqual(html.unescape(re.search("<title>([^<]*)</title>", page)[1]), name)

    def test_nothing_is_overwritten(self):
        (self.folder / "web").mkdir(parents=True)
        (self.folder / "notes.txt").write_text("mine")
        (self.folder / "web/index.html").write_text("mine")
        before = contents(self.folder)
        self.assertIn("web/index.html' exists already", self.new(status=1))
        self.assertEqual(contents(self.folder), before)

        (self.folder / "web/index.html").unlink()
        self.new()
        self.assertEqual((self.folder / "notes.txt").read_text(), "mine")

    def test_a_missing_addon_is_named(self):
        shutil.rmtree(self.prefix / "lib/tickwire/godot", ignore_errors=True)
        self.assertIn("lacks the Godot addon", self.new("--client", "godot", status=1))
        self.assertFalse(self.folder.parent.exists())


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
