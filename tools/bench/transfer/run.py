#!/usr/bin/python3 -B
"""Times transfers between the sessions of a real daemon, with its store on the disk."""

import argparse
import json
import pathlib
import subprocess
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parents[2]
sys.path.append(str(ROOT / "tests/support"))

from programs import Daemon  # noqa: E402

ROW = "{:<48}{:>8}{:>8}{:>8}"


def measure(build: str, daemon: Daemon) -> None:
    report = json.loads(subprocess.check_output([
        f"{build}/bin/tickwire-bot", daemon.address, "--script", HERE / "bot.lua", "--clients", "4",
        "--guest-key", "hero", "--latency", "100", "--duration", "600", "--json"]))
    round_trip_ms = report["per_client"]["round_trip_ms"]["mean"]
    title = f"ticks beyond a round trip of {round_trip_ms:.0f} ms"
    print(ROW.format(title, "median", "p99", "worst"))
    for name, timing in report["timings_ms"].items():
        ticks = [(timing[key] - round_trip_ms) * report["tick_rate"] / 1000
                 for key in ("p50", "p99", "max")]
        print(ROW.format(f"{name}, {timing['count']} transfers", *(f"{n:.1f}" for n in ticks)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default=ROOT / "build", help="the build's folder")
    build = parser.parse_args().build

    # Beside the build, because the usual temporary folder may not be on a disk.
    with tempfile.TemporaryDirectory(dir=build) as state:
        daemon = Daemon(build, "--game", HERE / "game.lua", "--state-dir", state)
        try:
            measure(build, daemon)
        finally:
            daemon.stop()


main()
