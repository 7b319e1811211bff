#!/usr/bin/python3 -B
"""Drops the addon into projects outside the checkout, and runs them headless.

godot_test.py BUILD GODOT ADDON_ZIP [TEST]...
"""

import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import unittest

HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.append(str(HERE.parent / "support"))

from manual import code_blocks  # noqa: E402
from programs import Daemon  # noqa: E402

BUILD, GODOT, ADDON_ZIP = (str(pathlib.Path(path).resolve()) for path in sys.argv[1:4])
ODD_NAME = 'the "dots" é'


class Projects(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
            os.environ[name] = str(cls.scratch / "home")
        cls.game = cls.scratch / ODD_NAME
        subprocess.run([f"{BUILD}/bin/tickwire-ctl", "new", cls.game, "--client", "godot"],
                       check=True, stdout=subprocess.DEVNULL)
        cls.dots = cls.prepare(cls.game / "godot")

    @classmethod
    def prepare(cls, project):
        for script in [*HERE.glob("*.gd"), ROOT / "tests/scenarios/godot/driver.gd"]:
            shutil.copy(script, project)
        # A headless Godot crashes as it quits, if it has only just found an extension.
        (project / ".godot").mkdir()
        (project / ".godot/extension_list.cfg").write_text(
            "res://addons/tickwire/tickwire.gdextension\n")
        cls.godot(project, "--import")
        return project

    @staticmethod
    def godot(project, *words):
        command = ["timeout", "180", GODOT, "--headless", "--path", project, *words]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert done.returncode == 0, f"Godot exited with {done.returncode}:\n{done.stdout}"
        return done.stdout

    def play(self, project, script, *options):
        daemon = Daemon(BUILD, *options)
        self.addCleanup(daemon.stop)
        output = self.godot(project, "--script", script, "--", daemon.address, "ada")
        self.assertEqual(re.findall(r"finished (\w+)", output),
                         re.findall(r"func (test_\w+)", (HERE / script).read_text()), output)
        self.assertNotRegex(output, "leaked|still in use")

    def test_the_shared_scenarios(self):
        folder = ROOT / "tests/scenarios"
        subprocess.run([sys.executable, "-B", folder / "run.py", BUILD,
                        folder / "godot/binding.toml", "--", GODOT, "--headless",
                        "--path", self.dots, "--script", "driver.gd"], check=True)

    def test_the_nodes_and_their_misuse(self):
        self.play(self.dots, "api_test.gd", "--game", HERE / "game.lua")

    def test_the_manuals_game_is_short_and_plays(self):
        game = code_blocks("godot.md", "gdscript")[0]
        self.assertEqual(game, (self.dots / "main.gd").read_text())
        self.assertLess(len(game.splitlines()), 40)
        self.play(self.dots, "dots_test.gd", "--game", self.game / "game.lua")

    def test_the_rest_of_the_manual_compiles(self):
        blocks = code_blocks("godot.md", "gdscript")[1:]
        script = "\n".join(["extends Node\nvar client: TickwireClient", *blocks])
        (self.dots / "manual.gd").write_text(script)
        self.assertNotIn("ERROR", self.godot(self.dots, "--check-only", "--script", "manual.gd"))

    def test_the_example_plays_arena(self):
        project = shutil.copytree(ROOT / "examples/godot", self.scratch / "arena")
        shutil.unpack_archive(ADDON_ZIP, project)
        self.play(self.prepare(project), "arena_test.gd", "--game", "arena", "--set", "enemies=0")

    def test_the_card_game_plays(self):
        game = ROOT / "examples/cards"
        project = shutil.copytree(game / "godot", self.scratch / "cards")
        shutil.unpack_archive(ADDON_ZIP, project)
        self.play(self.prepare(project), "cards_test.gd", "--game", game / "game.lua")


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]])
