"""Plays against several daemons at once for a long time, with everything switched on. Nothing may
be lost or doubled, no mirror may differ, every bot must resume, and no daemon may hold more at the
end than it did early on.

A kill frees all memory, and a reload builds each session afresh. So that a slow leak still shows,
only one daemon is killed, and one is not even reloaded."""

import argparse
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))

import growth  # noqa: E402
from hosts import Arena, Killed, Soaked  # noqa: E402

PLAY_S = 16  # in each round, before the bots rest
MIN_ROUNDS = 4  # to compare the quarters


def for_each(hosts, action):
    """Runs the action on all at once. Returns whether it succeeded on each."""
    def attempt(host):
        try:
            action(host)
            return True
        except Exception:
            print(f"{host.name}: {traceback.format_exc()}{host.stop()}", file=sys.stderr)

    with ThreadPoolExecutor(len(hosts)) as pool:
        return all(list(pool.map(attempt, hosts)))


def soak(hosts, options):
    if not for_each(hosts, lambda host: host.start()):
        return False
    start, number = time.monotonic(), 0
    end = start + 60 * options.minutes
    while time.monotonic() < end or not options.sanitized and number < MIN_ROUNDS:
        number += 1
        rest = time.monotonic() + (0 if options.sanitized else PLAY_S)
        if not for_each(hosts, lambda host: host.play_round(number, rest)):
            return False
        heaps = ["{} {heap_blocks} blocks, {resident_kib} KiB".format(host.name, **host.samples[-1])
                 for host in hosts if host.samples]
        print(f"round {number}, {time.monotonic() - start:.0f} s", *heaps, sep="; ", flush=True)
    return for_each(hosts, lambda host: host.finish())


def report(host):
    counts = [f"{count} {name}" for name, count in host.totals.items() if count]
    print(f"{host.name}:", ", ".join(counts))
    return not host.samples or growth.is_flat(host.samples)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build's folder")
    parser.add_argument("--minutes", type=float, default=60, help="60 by default")
    parser.add_argument("--bots", type=int, default=3,
                        help="that travel, on each transport of each daemon")
    parser.add_argument("--crowd", type=int, default=2, help="bots that play arena on ENet")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sanitized", action="store_true",
                        help="do not judge growth, as a sanitizer keeps memory of its own")
    options = parser.parse_args()

    # Beside the build, because the usual temporary folder may not be on a disk.
    with tempfile.TemporaryDirectory(dir=options.build.resolve()) as folder:
        where = options, Path(folder)
        hosts = [Arena("arena", *where), Killed("killed", *where)]
        if not options.sanitized:
            hosts += [Soaked("reloaded", *where), Soaked("steady", *where, reloads=False)]
        try:
            passed = soak(hosts, options) and all([report(host) for host in hosts])
        finally:
            for host in hosts:
                host.stop()
    print("The soak has passed." if passed else "The soak has FAILED.")
    return not passed


sys.exit(main())
