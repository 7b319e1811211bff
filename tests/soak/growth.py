"""Measures what a daemon holds, and judges whether that has grown."""

import os
import re
import struct
import subprocess
import time
from pathlib import Path

# How far the last quarter's lowest value may exceed the second quarter's, as a fraction and an
# amount, and what more growth means. In an hour, a leak of one block a round shows as 90 blocks.
# A worker that a busy machine holds up gets a spare thread, which stays, with its mappings.
ALLOWED_GROWTH = {
    "entities": (0.05, 0, "the game's worlds grew, so the rest proves nothing"),
    "heap_blocks": (0, 30, "a leak"),
    "heap_kib": (0.03, 0, "a leak, or a buffer that keeps growing"),
    "resident_kib": (0, 2048, "if the heap is flat, a leak in Lua, or the allocator's reserves"),
    "descriptors": (0, 0, "a leak"),
    "threads": (0, 3, "a leak"),
    "mappings": (0, 16, "a leak, as of old code"),
    "files": (0, 2, "the state directory keeps what is no longer needed"),
}


def gauge_environment(folder):
    """The variables that make a program count its heap in a file of this folder."""
    library = folder / "heap_gauge.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", library,
                    Path(__file__).with_name("heap_gauge.c")], check=True)
    return {"LD_PRELOAD": str(library), "HEAP_GAUGE": str(folder / "gauge")}


def read_usage(daemon, folder):
    proc = Path("/proc") / str(daemon.process.pid)
    blocks, size = struct.unpack("qq", (folder / "gauge").read_bytes())
    return {"heap_blocks": blocks, "heap_kib": size // 1024,
            "resident_kib": int(re.search(r"RssAnon:\s*(\d+)", (proc / "status").read_text())[1]),
            "descriptors": len(os.listdir(proc / "fd")),
            "threads": len(os.listdir(proc / "task")),
            "mappings": len((proc / "maps").read_text().splitlines()),
            "files": sum(len(folders + files) for _, folders, files in os.walk(folder / "state"))}


def measure(daemon, folder):
    """The least of several readings, which leaves out a save or a call that is under way."""
    readings = []
    for _ in range(5):
        time.sleep(0.15)
        readings.append(read_usage(daemon, folder))
    least = {key: min(each[key] for each in readings) for key in readings[0]}
    return {**least, "entities": daemon.call("status")["entities"]}


def is_flat(samples):
    quarter, flat = len(samples) // 4, True
    for key, (share, amount, meaning) in ALLOWED_GROWTH.items():
        early = min(each[key] for each in samples[quarter:2 * quarter])
        late = min(each[key] for each in samples[-quarter:])
        grew = late > early * (1 + share) + amount
        print(f"  {key}: {early} in the second quarter, {late} in the last",
              f"GREW: {meaning}" * grew)
        flat &= not grew
    return flat
