#!/usr/bin/python3 -B
"""Times how long a page takes each frame to poll, and to read the `shooter` scene's positions."""

import argparse
import pathlib
import statistics
import sys

HERE = pathlib.Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[2] / "tests/support"))

from browsers import BROWSERS  # noqa: E402
from programs import Daemon, until  # noqa: E402

ROW = "{:<10}{:<14}{:>10}{:>10}{:>10}{:>10}{:>10}"


def measure(name: str, url: str, frames: int) -> None:
    page = BROWSERS[name]()
    try:
        for transport in ("webtransport", "websocket"):
            page.get(url)
            until(lambda: page.execute_script("return 'measure' in window"))
            result = page.execute_script("return measure(...arguments)", transport, frames)
            poll, read = map(statistics.mean, zip(*result["times"]))
            p99 = statistics.quantiles(map(sum, result["times"]), n=100)[-1]
            times = (f"{ms:.2f}" for ms in (poll, read, poll + read, p99))
            print(ROW.format(name, transport, round(result["entities"]), *times), flush=True)
    finally:
        page.quit()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default=HERE.parents[2] / "build", help="the build's folder")
    parser.add_argument("--frames", type=int, default=600, help="to time, within 25 s")
    options = parser.parse_args()

    daemon = Daemon(options.build, "--game", "scenes", "--set", "scene=shooter",
                    "--web", "127.0.0.1:0", "--web-root", HERE)
    try:
        url = daemon.expect(r"play in a browser at (\S+)")[1]
        print(ROW.format("browser", "transport", "entities", "poll ms", "read ms", "both", "p99"))
        for name in BROWSERS:
            measure(name, url, options.frames)
    finally:
        daemon.stop()


if __name__ == "__main__":
    main()
