"""`tickwire-ctl types`: each language's own tool checks its output, and a real client uses it.

Usage: types_test.py BUILD_FOLDER [CASE]...
ASAN_LIBRARY names that library, if the build needs it.
"""

import json
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import unittest

from programs import BROWSER_NODE, Daemon

BUILD = pathlib.Path(sys.argv.pop(1)).resolve()
HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parents[1]
GAME = HERE / "game.lua"
PRELOAD = os.environ.get("ASAN_LIBRARY", "")
INTERPRETER = ("env", f"LD_PRELOAD={PRELOAD}", "ASAN_OPTIONS=detect_leaks=0")


def setUpModule():
    global DAEMON
    DAEMON = Daemon(BUILD, "--game", GAME, "--web", "127.0.0.1:0")
    unittest.addModuleCleanup(DAEMON.stop)


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *words, status=0):
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, timeout=200)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stderr if status else done.stdout

    def types(self, *words, status=0):
        return self.call(BUILD / "bin/tickwire-ctl", "types", *words, status=status)


class Command(Case):
    def test_a_daemon_gives_what_its_file_does(self):
        text = self.types("c", "--game", GAME)
        self.assertEqual(self.types("c", "--admin", DAEMON.admin_address()), text)
        self.assertEqual(json.loads(self.types("c", "--game", GAME, "--json")), {"text": text})
        for private in ("Hidden", "secret", "this is no type"):
            self.assertNotIn(private, text)

    def test_arenas_page_has_the_current_types(self):
        self.assertEqual((ROOT / "examples/arena/web/arena.d.ts").read_text(),
                         self.types("typescript", "--game", "arena"))

    def test_an_enum_is_its_integer(self):
        text = self.types("csharp", "--game", BUILD / "tests/enums.so")
        self.assertIn("public uint Team;", text)
        self.assertIn("public int[] Ways;", text)

    def test_a_name_for_two_structs_works_where_roles_are_apart(self):
        game = ("--game", BUILD / "tests/name_twice.so")
        self.assertIn("Unit: Unit_;", self.types("typescript", *game))
        self.assertIn("two different structs named Unit", self.types("c", *game, status=1))

    def test_a_mistake_is_named_and_leaves_the_file_alone(self):
        output = self.folder / "types.h"
        output.write_text("old")
        for status, complaint, *words in (
            (1, "cannot find the game", "--game", "absent.so"),
            (1, "the size is too large", "--game", GAME, "--set", "size=9"),
            (1, "bad --namespace", "--game", GAME, "--namespace", "A;B"),
            (1, "nowhere", "--admin", DAEMON.admin_address(), "--session", "nowhere"),
            (2, "--set needs --game", "--set", "size=1"),
        ):
            self.assertIn(complaint, self.types("c", "--output", output, *words, status=status))
            self.assertEqual(output.read_text(), "old")
        self.assertIn("cannot write", self.types("c", "--game", GAME, "--output", ".", status=1))

    def test_only_generated_files_are_replaced(self):
        output = self.folder / "replaced"
        output.write_text("mine")
        self.assertIn("not replaced", self.types("c", "--game", GAME, "--output", output, status=1))
        self.assertEqual(output.read_text(), "mine")
        output.write_text("")
        for language in ("c", "csharp", "typescript", "lua", "c"):
            self.types(language, "--game", GAME, "--output", output)
        self.assertEqual(output.read_text(), self.types("c", "--game", GAME))


class C(Case):
    def test_a_client_plays(self):
        self.types("c", "--game", GAME, "--output", "types.h")
        self.types("c", "--game", GAME, "--output", "prefixed.h", "--namespace", "Net")
        flags = ("-Wall", "-Wextra", "-Wpedantic", "-Werror", "-I.", "-includeprefixed.h",
                 f"-I{ROOT}/protocol/include", f"-I{ROOT}/client_lib/include")
        source = HERE / "clients/client.c.in"
        self.call("c++", *flags, "-fsyntax-only", "-xc++", source)
        self.call("cc", *flags, "-xc", source, f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib",
                  "-ltickwire_client", *(["-fsanitize=address,undefined"] if PRELOAD else []))
        self.call("./a.out", DAEMON.address)


class TypeScript(Case):
    def test_a_client_plays(self):
        package = self.folder / "node_modules/tickwire"
        shutil.copytree(BUILD / "share/tickwire/client", package)
        shutil.copy(package / "client.js", package / "node.js")  # which needs nothing from npm
        shutil.copy(HERE / "clients/client.ts", self.folder)
        (self.folder / "package.json").write_text('{ "type": "module" }')
        self.types("typescript", "--game", GAME, "--output", "types.d.ts")
        self.call("tsc", "--strict", "--target", "es2022", "--module", "es2022",
                  "--moduleResolution", "node", "--skipDefaultLibCheck", "client.ts")
        self.call(*BROWSER_NODE, "client.js", DAEMON.web_url())


class Lua(Case):
    def test_a_client_plays(self):
        self.types("lua", "--game", GAME, "--output", "types.lua")
        self.call(*INTERPRETER, f"LUA_PATH={ROOT}/client_lib/bindings/lua/?.lua", "luajit",
                  "-e", "dofile 'types.lua'", HERE / "clients/client.lua", DAEMON.address,
                  BUILD / "lib/libtickwire_client.so")


class LuaLanguageServer(Case):
    """Debian lacks that program, so `tools/dev platforms` runs this."""

    def test_it_finds_the_mistakes_and_nothing_else(self):
        self.types("lua", "--game", GAME, "--output", "types.lua")
        client = pathlib.Path(shutil.copy(HERE / "clients/client.lua", self.folder))
        (self.folder / ".luarc.json").write_text('{ "runtime.version": "LuaJIT" }')
        log = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.call("lua-language-server", "--check=.", "--check_format=json", f"--logpath={log}",
                  f"--metapath={log}", status=1)
        report = json.loads((log / "check.json").read_text())
        found = {(path.rsplit("/")[-1], each["range"]["start"]["line"])
                 for path, problems in report.items() for each in problems}
        wanted = {("client.lua", number)
                  for number, line in enumerate(client.read_text().splitlines())
                  if re.search("-- wrong$", line)}
        self.assertEqual(found, wanted, report)


unittest.main()
