#!/usr/bin/python3 -B
"""Writes the tarball that Unity's Package Manager takes: unity_package.py VERSION NATIVE FOLDER

NATIVE has the libraries as NuGet lays them out, and their licences.
"""

import json
import pathlib
import shutil
import sys
import tempfile
import uuid

BINDING = pathlib.Path(__file__).resolve().parents[2] / "client_lib/bindings/csharp"

# By the editor's name for a system: NuGet's name for it, and that of Unity's build target.
SYSTEMS = {"Windows": ("win-x64", "Win64"), "Linux": ("linux-x64", "Linux64")}

PLUGIN = """PluginImporter:
  serializedVersion: 2
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {{}}
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: x86_64
        DefaultValueInitialized: true
        OS: {system}
  - first:
      Standalone: {target}
    second:
      enabled: 1
      settings:
        CPU: x86_64
"""


def write_meta(package: pathlib.Path, path: pathlib.Path) -> None:
    """Unity ignores a packaged file without one. Scenes keep the id, so it must never change."""
    guid = uuid.uuid5(uuid.NAMESPACE_URL, f"com.tickwire.client/{path.relative_to(package)}")
    text = f"fileFormatVersion: 2\nguid: {guid.hex}\n"
    system = path.parent.name
    if path.is_dir():
        text += "folderAsset: yes\n"
    elif system in SYSTEMS:
        text += PLUGIN.format(system=system, target=SYSTEMS[system][1])
    path.with_name(f"{path.name}.meta").write_text(text)


def lay_out(package: pathlib.Path, version: str, native: pathlib.Path) -> None:
    shutil.copytree(BINDING / "unity", package)
    shutil.copytree(BINDING / "src", package / "Runtime/Core")
    shutil.copytree(native / "licenses", package / "Licenses~")
    shutil.copy(BINDING / "README.md", package)
    for system, (runtime, _) in SYSTEMS.items():
        shutil.copytree(native / "runtimes" / runtime / "native", package / "Plugins" / system)
    manifest = json.loads((package / "package.json").read_text())
    (package / "package.json").write_text(json.dumps({**manifest, "version": version}, indent=2))

    # Unity imports nothing from a folder whose name ends in a tilde.
    for path in list(package.rglob("*")):
        if not path.relative_to(package).parts[0].endswith("~"):
            write_meta(package, path)


def main(version: str, native: str, folder: str) -> None:
    with tempfile.TemporaryDirectory() as work:
        lay_out(pathlib.Path(work, "package"), version, pathlib.Path(native))
        archive = shutil.make_archive(f"{work}/unity", "gztar", work, "package")
        shutil.copy(archive, f"{folder}/com.tickwire.client-{version}.tgz")


if __name__ == "__main__":
    main(*sys.argv[1:])
