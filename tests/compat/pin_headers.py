#!/usr/bin/env python3
"""For a release: copies today's headers into the new version's folder, and writes its api.c. That
lists each symbol, constant and layout that the earlier versions' lists lack."""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

# A game's or a client's own code makes these, and no size travels with them.
FIXED = {"tw_profile", "tw_spawn_key"}
# A program may rely on at least so much. The other limits are also the sizes of arrays.
LIMITS = {"TW_MAX_LOGIN_TOKEN", "TW_MAX_PAYLOAD", "TW_TEST_PATIENCE_SECONDS"}


def pin(text: str, *numbers: str) -> str:
    """A statement that prints the line, with the value of a C expression for each %lld."""
    return f'printf("{text};\\n"{"".join(f", (long long)({each})" for each in numbers)});'


def pins_of(node: dict[str, Any]) -> Iterator[str]:
    name, inner = node.get("name", ""), node.get("inner", [])
    if node["kind"] == "EnumDecl":
        for constant in (each["name"] for each in inner if each.get("name", "")[:3] == "TW_"):
            check = "LIMIT" if constant in LIMITS else "CONSTANT"
            yield pin(f"{check}({constant}, %lld)", constant)
    elif not name.startswith("tw_") or node.get("storageClass") == "static":
        return
    elif node["kind"] == "RecordDecl" and node.get("completeDefinition"):
        yield pin(f"{'FIXED' if name in FIXED else 'MAY_GROW'}({name}, %lld)", f"sizeof({name})")
        for member in (each["name"] for each in inner if each["kind"] == "FieldDecl"):
            if member != "reserved":
                yield pin(f"MEMBER({name}, {member}, %lld, %lld)", f"offsetof({name}, {member})",
                          f"sizeof((({name} *)0)->{member})")
    elif node["kind"] == "FunctionDecl":
        result, parameters = re.findall(r"^(.*?) ?\((.*?)\)(?: __attr.*)?$",
                                        node["type"]["qualType"].replace("_Bool", "bool"))[0]
        yield pin(f"FUNCTION({result}, {name}, {parameters})")
    elif node["kind"] == "VarDecl":
        yield pin(f"OBJECT({node['type']['qualType']}, {name})")


def macros_in(include: Path) -> set[str]:
    """One whose name ends in an underscore is private."""
    return {name for header in include.glob("*/*") for name in
            re.findall(r"^#define ((?:tw|TW)_\w*[^\W_])\b", header.read_text(), re.M)}


def list_api(include: Path) -> list[str]:
    headers = "".join(f"#include <tickwire/{each.name}>\n" for each in sorted(include.glob("*/*")))
    clang = ["clang", "-std=c11", "-I", str(include), "-x", "c", "-"]
    tree = json.loads(subprocess.check_output(
        [*clang, "-fsyntax-only", "-Xclang", "-ast-dump=json"], input=headers, text=True))
    body = "\n".join(each for node in tree["inner"] for each in pins_of(node))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*clang, "-o", f"{folder}/list"], text=True, check=True,
                       input=f"#include <stdio.h>\n{headers}int main(void) {{ {body} }}")
        return subprocess.check_output([f"{folder}/list"], text=True).splitlines()


def subject(line: str) -> str:
    """What a line pins. Only a struct that may grow is pinned again, at its new size."""
    text = re.sub(r"\s", "", line)
    if text.startswith("FUNCTION"):
        return text.split(",")[1]
    return re.sub(r"^(LIMIT|CONSTANT)\((\w+).*", r"\2", text).replace("FIXED", "MAY_GROW")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", help="such as 1.2")
    version = parser.parse_args().version
    folder = HERE / f"v{version}"
    (folder / "include/tickwire").mkdir(parents=True)
    for pattern in "*/include/tickwire/*.h", "server/*/include/tickwire/*.h":
        for header in ROOT.glob(pattern):
            shutil.copy(header, folder / "include/tickwire")

    lists = "".join(path.read_text() for path in HERE.glob("v*/api.c") if path.parent != folder)
    earlier = {subject(line) for line in re.findall(r"^[A-Z_]+\([^;]*;", lists, re.M)}
    added = [line for line in list_api(folder / "include") if subject(line) not in earlier]
    macros = " || ".join(f"!defined({name})" for name in sorted(macros_in(folder / "include")))
    (folder / "api.c").write_text("\n".join([
        f"/* Every symbol, constant and layout that version {version} added, and all macros. */",
        '#include "tests/compat/pins.h"\n', *dict.fromkeys(added),
        f'\n#if {macros}\n#error "a macro has gone"\n#endif\n']))
    subprocess.run(["clang-format", "-i", folder / "api.c"], check=True)


if __name__ == "__main__":
    main()
