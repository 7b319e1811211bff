#!/usr/bin/python3 -B
"""Measures how much later ticks reach a client while the game writes to the store, and how long a
rank takes on a large leaderboard. Prints one JSON object."""

import argparse
import contextlib
import json
import pathlib
import random
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time

ROOT = pathlib.Path(__file__).resolve().parents[3]
sys.path.append(str(ROOT / "tests/support"))

from programs import Daemon, until  # noqa: E402

TICK_RATE = 30
SETTLING_TICKS = 3  # of a second without writes, in which the last replies may still come
RANKS = 41

# Through the store, a million writes would take minutes. The scores have many ties.
FILL = """
    WITH RECURSIVE players(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM players WHERE n + 1 < {0})
    INSERT INTO entries SELECT 'points', 'p' || n, n + 2, -(n * 7919 % 100), n + 2, 'null'
    FROM players;
    INSERT INTO rank_ranges
    SELECT 'points', iif(n, minus_score, -1 << 63), scored_at * (n > 0), min(1024, {0} - n) FROM (
        SELECT minus_score, scored_at, row_number() OVER (ORDER BY minus_score, scored_at) - 1 AS n
        FROM entries WHERE collection = 'points' AND minus_score IS NOT NULL)
    WHERE n % 1024 = 0;
    UPDATE serial SET last = {0} + 2;
"""

PLAIN_RANK = """
    SELECT count(*) FROM entries WHERE collection = 'points' AND minus_score IS NOT NULL
    AND (minus_score, scored_at) <= (
        SELECT minus_score, scored_at FROM entries WHERE collection = 'points' AND key = ?)
"""


def make_store(build: str, path: str, scores: int) -> None:
    daemon = Daemon(build, "--game", "store_load", "--store", f"sqlite:{path}")
    try:
        daemon.call("store")
    finally:
        daemon.stop()
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(FILL.format(scores))


def measure_ticks(build: str, daemon: Daemon, seconds: int) -> dict[str, float]:
    """A tick's delay is counted from the schedule on which the most punctual one arrived."""
    client = [f"{build}/tools/bench/store/tick_arrivals", daemon.address,
              str((seconds + 1) * TICK_RATE)]
    lines = subprocess.check_output(client, text=True).splitlines()[TICK_RATE:]
    offsets = {int(tick): float(at) - int(tick) / TICK_RATE for tick, at in map(str.split, lines)}
    earliest = min(offsets.values())
    quiet, writing = [], []
    for tick, offset in offsets.items():
        second, within = divmod(tick, TICK_RATE)
        if second % 2 or within >= SETTLING_TICKS:
            (writing if second % 2 else quiet).append((offset - earliest) * 1000)
    return {"median": statistics.median(writing) - statistics.median(quiet),
            "worst": max(writing) - max(quiet)}


def measure_writes(daemon: Daemon) -> dict[str, float]:
    page = daemon.get("metrics")
    pattern = r'tickwire_calls?_\w*total\{service="store".*\} (\S+)'
    succeeded, failed, unknown, seconds = map(float, re.findall(pattern, page))
    if failed or unknown or not succeeded:
        sys.exit(f"not every write succeeded:\n{daemon.output()[-1000:]}")
    return {"write_ms": seconds / succeeded * 1000,
            "dropped_ticks": daemon.call("sessions/default")["dropped_ticks"]}


def measure_ranks(daemon: Daemon, path: str, scores: int) -> dict[str, float]:
    daemon.call("sessions/default/step", {})  # and then it pauses
    until(lambda: daemon.call("calls")["count"] == 0)
    ours, plain = [], []
    with contextlib.closing(sqlite3.connect(path)) as database:
        for player in random.Random(1).choices(range(scores), k=RANKS):
            start = time.perf_counter()
            rank = daemon.call(f"store/value?collection=points&key=p{player}")["rank"]
            middle = time.perf_counter()
            counted, = database.execute(PLAIN_RANK, [f"p{player}"]).fetchone()
            ours.append((middle - start) * 1000)
            plain.append((time.perf_counter() - middle) * 1000)
            if rank != counted:
                sys.exit(f"p{player} has rank {rank}, but a plain count gives {counted}")
    return {"rank_ms": statistics.median(ours), "plain_rank_ms": statistics.median(plain)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", default=ROOT / "build", help="the build's folder")
    parser.add_argument("--seconds", type=int, default=30, help="half of them have writes")
    parser.add_argument("--writes", type=int, default=1000, help="in each such second")
    parser.add_argument("--scores", type=int, default=1000000, help="on the leaderboard")
    options = parser.parse_args()

    # Beside the build, because the usual temporary folder may not be on a disk.
    with tempfile.TemporaryDirectory(dir=options.build) as folder:
        path = f"{folder}/store.sqlite"
        make_store(options.build, path, options.scores)
        daemon = Daemon(options.build, "--game", "store_load", "--store", f"sqlite:{path}",
                        "--set", f"writes={options.writes}", "--set", f"scores={options.scores}")
        try:
            delay = measure_ticks(options.build, daemon, options.seconds)
            print(json.dumps({"added_delay_ms": delay, **measure_writes(daemon),
                              **measure_ranks(daemon, path, options.scores)}))
        finally:
            daemon.stop()


main()
