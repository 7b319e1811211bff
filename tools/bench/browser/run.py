#!/usr/bin/python3 -B
"""Times how long a page takes each frame to poll, and to read the `shooter` scene's positions.
Prints a JSON array."""

import argparse
import json
import pathlib
import statistics
import sys
from collections.abc import Iterator

HERE = pathlib.Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[2] / "tests/support"))

from browsers import BROWSERS  # noqa: E402
from programs import Daemon, until  # noqa: E402

LEAST_ENTITIES = 2000


def measure(name: str, url: str, frames: int) -> Iterator[dict]:
    page = BROWSERS[name]()
    try:
        for transport in ("webtransport", "websocket"):
            page.get(url)
            until(lambda: page.execute_script("return 'measure' in window"))
            result = page.execute_script("return measure(...arguments)", transport, frames)
            if result["entities"] < LEAST_ENTITIES:
                sys.exit(f"{name} read only {result['entities']:.0f} entities a frame")
            poll, read = map(statistics.mean, zip(*result["times"]))
            yield {"name": name, "transport": transport, "poll_ms": poll, "read_ms": read}
    finally:
        page.quit()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default=HERE.parents[2] / "build", help="the build's folder")
    parser.add_argument("--frames", type=int, default=400, help="to time, within 25 s")
    options = parser.parse_args()

    daemon = Daemon(options.build, "--game", "scenes", "--set", "scene=shooter",
                    "--web", "127.0.0.1:0", "--web-root", HERE)
    try:
        url = daemon.expect(r"play in a browser at (\S+)")[1]
        print(json.dumps([row for name in BROWSERS for row in measure(name, url, options.frames)]))
    finally:
        daemon.stop()


if __name__ == "__main__":
    main()
