#!/usr/bin/env python3
"""Lists what a build offers to scripts and to programs in other languages than C. For a release,
this writes the lists into the new version's folder: offered.py FOLDER_OF_PROGRAMS VERSION"""

import contextlib
import json
import re
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BINDINGS = ROOT / "client_lib/bindings"


def output(*words):
    return subprocess.check_output(words, text=True, stderr=subprocess.STDOUT)


def command_line(programs, command):
    """Its words, and its options with "=" if they take a value, from the parser's own table."""
    program, *rest = command.split()
    text = output(programs / program, *rest, "--help")
    words = re.match(r"Usage: .*\[OPTION\]\.\.\.(.*)", text)[1].split()
    options = re.findall(r"^  (--[a-z-]+) (\S?)", text, re.M)
    return words, {name + ("=" if value else "") for name, value in options}


def commands(programs):
    ctl = re.findall(r"^  ([a-z][a-z-]*) ", output(programs / "tickwire-ctl", "--help"), re.M)
    for command in ("tickwired", "tickwire-bot", "tickwire-view", "tickwire-test", "tickwire-ctl",
                    *(f"tickwire-ctl {each}" for each in ctl)):
        words, options = command_line(programs, command)
        yield f"{command}: {' '.join(words + sorted(options))}"


@contextlib.contextmanager
def daemon(programs, *options):
    """Gives what it has logged up to its port."""
    with subprocess.Popen([programs / "tickwired", "--listen", "127.0.0.1:0", "--admin",
                           "127.0.0.1:0", *options], stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            while "listening on" not in log:
                log += next(process.stderr)
            yield log
        finally:
            process.terminate()


def shapes(value, path=""):
    """A line "PATH TYPE" for each value in the JSON."""
    yield f"{path} {type(value).__name__}"
    if isinstance(value, dict):
        for key, member in value.items():
            yield from shapes(member, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from shapes(item, f"{path}[]")


def bot_report(programs):
    """The search's first step holds and its second finds the server full, so no list is empty."""
    with daemon(programs, "--max-players", "1") as log:
        return shapes(json.loads(subprocess.check_output(
            [programs / "tickwire-bot", re.search(r"listening on ([0-9.:]+)", log)[1], "--clients",
             "2", "--step", "1", "--duration", "1.5", "--min-ticks", "0", "--json"])))


def metrics(programs):
    with tempfile.TemporaryDirectory() as state, \
            daemon(programs, "--state-dir", state, "--journal") as log:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(re.search(r"http://\S+/", log)[0] + "metrics") as page:
            return re.findall(r"^# TYPE (.*)", page.read().decode(), re.M)


def routes(_):
    """From the admin API's description, which tests/admin holds the daemon to."""
    api = json.loads((ROOT / "server/admin/openapi.json").read_text())

    def keys(node, seen):
        """The names of its parameters and properties, at any depth."""
        if isinstance(node, dict) and node.get("$ref") and node["$ref"] not in seen:
            seen.add(node["$ref"])
            _, _, kind, name = node["$ref"].split("/")
            node = api["components"][kind][name]
        if isinstance(node, dict):
            yield from node.get("properties", ())
            yield from [node["name"]] if "in" in node else ()
            node = list(node.values())
        for child in node if isinstance(node, list) else ():
            yield from keys(child, seen)

    for path, methods in api["paths"].items():
        for method in sorted(methods.keys() - {"parameters"}):
            yield f"{method.upper()} {path}: {' '.join(sorted(set(keys(methods[method], set()))))}"


def lua(programs):
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        print('local tw = require "tickwire" tw.game { name = "names" }',
              'for name in pairs(tw) do io.write("tw.", name, " ") end', file=script, flush=True)
        names = re.findall(r"tw\.(\w+)",
                           output(programs / "tickwired", "--game", script.name, "--check-config"))
    yield f"tw: {' '.join(sorted(set(names)))}"
    for title, folder in (("client", BINDINGS / "lua"), ("bot", ROOT / "tools/bot/script"),
                          ("test", ROOT / "server/harness/lua/modules")):
        source = "".join(path.read_text() for path in folder.rglob("*.lua"))
        names = re.findall(r"^function (?:[A-Z]\w+|methods|test)[.:]([a-z]\w*)", source, re.M)
        yield f"{title}: {' '.join(sorted(set(names)))}"


def javascript(_):
    text = (BINDINGS / "js/types.d.ts").read_text()
    for kind, name, body in re.findall(r"^export (\w+) (\w+)(.*\n(?: .*\n|\n(?= ))*)", text, re.M):
        members = re.findall(r"^  (?:readonly )?(\w+)[?(<:]", body, re.M)
        yield f"{name}: {kind} {' '.join(sorted(set(members)) if kind != 'function' else ())}"


def godot(_):
    for path in sorted(BINDINGS.glob("godot/addon/*.gd")):
        text = path.read_text()
        names = re.findall(r"^(?:@\S+ |static )?(?:signal|func|var|const|enum) ([a-zA-Z]\w*)", text,
                           re.M)
        for owner in re.findall(r"^class_name (\w+)", text, re.M):
            yield f"{owner}: {' '.join(sorted(names))}"


def csharp(_):
    with tempfile.TemporaryDirectory() as folder:
        output("mcs", "-langversion:7.2", "-unsafe", f"-out:{folder}/list.exe", HERE / "ListApi.cs",
               *BINDINGS.glob("csharp/src/*.cs"))
        return sorted(output("mono", f"{folder}/list.exe").splitlines())


# A line of the first kind is "OWNER: NAME...", and may gain names. One of the second stays whole.
NAME_LISTS = {each.__name__: each for each in (routes, lua, javascript, godot)}
LINE_LISTS = {each.__name__: each for each in (bot_report, metrics, csharp)}

if __name__ == "__main__":
    version = HERE / f"v{sys.argv[2]}"
    version.mkdir()
    for title, lister in {"commands": commands, **NAME_LISTS, **LINE_LISTS}.items():
        # The report's keys under .components are the game's, and depend on how the run went.
        lines = dict.fromkeys(line.rstrip() for line in lister(Path(sys.argv[1]))
                              if not line.startswith(".components."))
        (version / f"{title}.txt").write_text("".join(f"{line}\n" for line in lines))
