"""The C# binding against real daemons.

Usage: csharp_test.py BUILD_FOLDER [PACKAGE] [CASE]...
Without a package it uses Mono, the sources and the build's library. A .nupkg is used through
dotnet, and a Unity package (.tgz) through Mono.
"""

import os
import pathlib
import re
import sys
import tarfile
import tempfile
import unittest

from manual import code_blocks
from programs import Daemon, run
from toolchains import BINDING, ROOT, Dotnet, Mono

HERE = pathlib.Path(__file__).resolve().parent
BUILD = pathlib.Path(sys.argv.pop(1)).resolve()
PACKAGE = pathlib.Path(sys.argv.pop(1)).resolve() if "/" in "".join(sys.argv[1:2]) else None


def setUpModule():
    global FOLDER, TOOLCHAIN, UNITY
    FOLDER = pathlib.Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    UNITY = BINDING / "unity"
    if not PACKAGE:
        TOOLCHAIN = Mono(FOLDER, BINDING.glob("src/*.cs"), BUILD / "lib")
    elif PACKAGE.suffix == ".nupkg":
        TOOLCHAIN = Dotnet(FOLDER, PACKAGE)
    else:
        with tarfile.open(PACKAGE) as archive:
            archive.extractall(FOLDER)
        UNITY = FOLDER / "package"
        TOOLCHAIN = Mono(FOLDER, UNITY.glob("Runtime/Core/*.cs"), UNITY / "Plugins/Linux")


def types_of(game):
    path = pathlib.Path(tempfile.mkdtemp(dir=FOLDER)) / "Types.cs"
    run(BUILD / "bin/tickwire-ctl", "types", "csharp", "--game", game, "--output", path)
    return path


class Case(unittest.TestCase):
    def host(self, game, *options):
        daemon = Daemon(BUILD, "--game", game, *options)
        self.addCleanup(daemon.stop)
        return daemon.address


class Scenarios(Case):
    def test_they_pass(self):
        shared = ROOT / "tests/scenarios"
        driver = TOOLCHAIN.build("Driver", shared / "csharp/Driver.cs",
                                 types_of(shared / "game.lua"))
        run(sys.executable, "-B", shared / "run.py", BUILD, shared / "csharp/binding.toml", "--",
            *driver)


class Api(Case):
    def test_it_passes(self):
        game, odd_game = HERE / "game.lua", ROOT / "tests/types/game.lua"
        tests = TOOLCHAIN.build("Api", *HERE.glob("api/*.cs"), types_of(game), types_of(odd_game))
        print(run(*tests, self.host(game), self.host(odd_game)))


class Unity(Case):
    @unittest.skipUnless(PACKAGE, "the package is made by tools/dev platforms")
    def test_each_imported_file_has_an_id_of_its_own(self):
        files = [path for path in UNITY.rglob("*") if "~" not in str(path.relative_to(UNITY))]
        metas = {path for path in files if path.suffix == ".meta"}
        self.assertEqual(metas, {pathlib.Path(f"{path}.meta") for path in set(files) - metas})
        ids = {re.search(r"guid: (\w{32})\n", path.read_text())[1] for path in metas}
        self.assertEqual(len(ids), len(metas))

    def test_the_sample_plays_on_stand_ins(self):
        sample = UNITY / "Samples~/Dots"
        self.assertEqual((sample / "Types.cs").read_text(),
                         types_of(sample / "game.lua").read_text())
        program = TOOLCHAIN.build("Unity", HERE / "UnityStandIns.cs", *UNITY.glob("Runtime/*.cs"),
                                  *sample.glob("*.cs"))
        run(*program, self.host(sample / "game.lua"))


class Manual(Case):
    """The first block is a program. Each other is a type, or statements that have a `client`."""

    def setUp(self):
        self.program, *self.blocks = code_blocks("csharp.md", "csharp")
        self.types, self.address = types_of("arena"), self.host("arena", "--set", "enemies=0")

    def play(self, name, text):
        source = FOLDER / f"{name}.cs"
        source.write_text(text)
        return run(*TOOLCHAIN.build(name, source, self.types), self.address)

    def follow_instructions(self):
        project = FOLDER / "first"
        project.mkdir()
        run("bash", "-ec", code_blocks("csharp.md", "sh")[1], cwd=project, env={
            **os.environ, "PACKAGES": PACKAGE.parent, "PATH": f"{BUILD}/bin:{os.environ['PATH']}"})
        (project / "Program.cs").write_text(self.program)
        return run("dotnet", "run", "--disable-build-servers", self.address, cwd=project)

    def test_its_program_plays(self):
        is_dotnet = isinstance(TOOLCHAIN, Dotnet)
        output = self.follow_instructions() if is_dotnet else self.play("First", self.program)
        self.assertIn("Ada: hello", output)

    def test_its_prediction_is_exact_and_the_rest_compiles(self):
        def member(number, block):
            if block.startswith(("struct", "static")):
                return block
            return f"static void Block{number}(Client client) {{\n{block}}}\n"

        members = "".join(member(*each) for each in enumerate(self.blocks))
        self.play("Rest", (HERE / "Manual.cs.in").read_text().replace("// BLOCKS", members))


class Source(Case):
    def test_it_has_nothing_that_il2cpp_or_stripping_breaks(self):
        sources = "".join(path.read_text() for path in BINDING.glob("src/*.cs"))
        self.assertEqual(re.findall(
            r"Reflection|Activator|MakeGeneric|FunctionPointer|Expressions|\bdynamic\b|\.GetType\(|"
            r"PtrToStructure|StructureToPtr|MarshalAs|(?:virtual|abstract) \S+ \w+<", sources), [])

    def test_its_structs_are_those_of_the_headers(self):
        """The scenarios notice a member that has been appended."""
        headers = (ROOT / "client_lib/include/tickwire/client.h").read_text() + (
            ROOT / "protocol/include/tickwire/schema.h").read_text()
        native = (BINDING / "src/Native.cs").read_text()
        structs = re.findall(r"struct (tw_\w+)\s*{(.*?)}", native, re.S)
        self.assertGreater(len(structs), 9)
        for name, body in structs:
            in_c = re.search(rf"struct {name} {{(.*?)\n}}", headers, re.S)[1]
            if name != "tw_value":  # which has a union
                ours = members_of(body)
                self.assertEqual(ours, members_of(in_c)[:len(ours)], name)


def members_of(body):
    """Each member's name and type, where all pointers have one type."""
    same = {"uint32_t": "uint", "uint64_t": "ulong", "tw_entity": "ulong"}
    found = []
    for declaration in re.sub(r"/\*.*?\*/|\b(const|public)\b|@", "", body, flags=re.S).split(";"):
        kind, *names = re.findall(r"\w+", declaration) or [None]
        found += [(name, "*" if "*" in declaration else same.get(kind, kind)) for name in names]
    return found


unittest.main()
