"""The runner's side of a binding's driver. README.md gives the commands and the notes."""

import collections
import contextlib
import itertools
import subprocess
import threading
import time

from programs import until

FRAME_SECONDS = 0.015


class Driver:
    """Any thread may give commands. A thread of its own has the driver poll."""

    def __init__(self, command):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        encoding="utf-8", errors="replace")
        self.lock, self.stopping = threading.RLock(), threading.Event()
        self.notes = collections.defaultdict(list)  # by client
        self.seen = set()  # as header.py names things
        self.ids = itertools.count(1)
        self.polled = 0
        self.poller = threading.Thread(target=self.poll_until_stopped)
        self.poller.start()

    def poll_until_stopped(self):
        with contextlib.suppress(AssertionError, BrokenPipeError):  # the scenarios report its end
            while not self.stopping.wait(FRAME_SECONDS):
                self.poll()

    def poll(self):
        with self.lock:
            self.exchange("poll")
            self.polled = time.monotonic()

    def command(self, *words):
        """On a busy machine the queue for the lock is long, and the clients cannot wait for it."""
        with self.lock:
            if time.monotonic() > self.polled + 2 * FRAME_SECONDS:
                self.poll()
            return self.exchange(*words)

    def exchange(self, *words):
        """Returns the notes that came before the command was done."""
        notes = []
        print(*words, sep="\t", file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            client, *note = line.rstrip("\n").split("\t")
            if note:
                self.record(client, tuple(note))
                notes.append(note)
            elif client == "done":
                return notes
        raise AssertionError(f"the driver ended with status {self.process.wait()} at {words}")

    def record(self, client, note):
        kind, *words = note
        if kind == "status":
            self.seen |= {f"status.{name}" for name in read_values(words)}
        elif kind == "state":
            self.seen |= {f"{group}.{word}" for group, word in zip(("state", "cause"), words)}
        else:
            self.seen.add(f"change.{kind}")
        if kind not in ("status", "entity"):
            self.notes[client].append(note)

    def stop(self):
        """Returns the driver's exit status."""
        self.stopping.set()
        self.poller.join()
        self.process.communicate()
        return self.process.returncode


def read_values(words):
    return dict(word.split("=", 1) for word in words)


class Client:
    def __init__(self, driver, options):
        self.driver, self.id = driver, str(next(driver.ids))
        self.notes = driver.notes[self.id]
        self.command("connect", *(f"{name}={value}" for name, value in options.items()))
        with driver.lock:
            driver.seen |= {f"options.{name}" for name in options}

    def command(self, verb, *words):
        return self.driver.command(verb, self.id, *words)

    def order(self, verb, number=0):
        self.command("send", verb, number)

    def found(self, *start):
        """The rest of each note so far that starts with these words."""
        start = tuple(map(str, start))
        return [note[len(start):] for note in self.notes if note[:len(start)] == start]

    def until(self, probe, passes=bool):
        """As programs.until, but it gives up as soon as the client has closed."""
        def passes_or_closed(result):
            assert not closed or passes(result), f"closed with {closed[0]}"
            return passes(result)

        def probe_after_state():
            closed[:] = self.found("state", "closed")
            assert self.driver.process.poll() is None, "the driver has ended"
            return probe()

        closed = []
        return until(probe_after_state, passes_or_closed)

    def expect(self, *start):
        """Waits for a note that starts with these words, and returns its rest."""
        return self.until(lambda: self.found(*start))[0]

    def look(self):
        return {entity: read_values(words)
                for kind, entity, *words in self.command("look") if kind == "entity"}

    def status(self):
        return next(read_values(words) for kind, *words in self.command("status")
                    if kind == "status")

    def figure(self, name):
        return float(self.status()[name])

    def player(self):
        """What `look` says of the player, once that is in the mirror."""
        return self.until(lambda: self.look().get(self.status()["player"]))

    def markers(self):
        return sorted(int(each["marker"]) for each in self.look().values() if "marker" in each)
