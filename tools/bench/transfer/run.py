#!/usr/bin/python3 -B
"""Times transfers between the sessions of a real daemon, with its store on the disk. Prints one
JSON object, in ticks beyond a round trip."""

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


def measure(build: str, daemon: Daemon) -> dict[str, dict[str, float]]:
    report = json.loads(subprocess.check_output([
        f"{build}/bin/tickwire-bot", daemon.address, "--script", HERE / "bot.lua", "--clients", "4",
        "--guest-key", "hero", "--latency", "100", "--duration", "600", "--json"]))
    round_trip_ms = report["per_client"]["round_trip_ms"]["mean"]

    def to_ticks(ms: float) -> float:
        return (ms - round_trip_ms) * report["tick_rate"] / 1000

    return {name: {"median": to_ticks(timing["p50"]), "worst": to_ticks(timing["max"])}
            for name, timing in report["timings_ms"].items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default=ROOT / "build", help="the build's folder")
    build = parser.parse_args().build

    # Beside the build, because the usual temporary folder may not be on a disk.
    with tempfile.TemporaryDirectory(dir=build) as state:
        daemon = Daemon(build, "--game", HERE / "game.lua", "--state-dir", state)
        try:
            print(json.dumps(measure(build, daemon)))
        finally:
            daemon.stop()


main()
