#!/usr/bin/env python3
"""The state directories of released versions open whole: state_test.py BUILD

Each version's is from its `cards`, killed in the middle of matches. Its state.json says what was in
the store, in the saves, and in the journals, which go on from the saves. For a release, this makes
both files: state_test.py BUILD --make VERSION
"""

import contextlib
import json
import subprocess
import sys
import tarfile
import tempfile
import time
import unittest
import urllib.parse
from pathlib import Path

from programs import Daemon, Program, until

HERE = Path(__file__).resolve().parent
BUILD = Path(sys.argv[1])
PATIENT = "turn_seconds=600"  # so that a match stands still without its players


def host(version, state, *options):
    return Daemon(BUILD, "--game", version / "cards/game.lua", "--set", PATIENT, "--state-dir",
                  state, "--autosave", "3600", "--guest-days", "0", *options)


def read_matches(daemon):
    """By session, the values of each match that waits for a card, but for who is away."""
    matches = {}
    for name in (each["name"] for each in daemon.call("sessions")["sessions"]):
        entities = daemon.call(f"sessions/{name}/entities?values=true")["entities"]
        values = [each["components"][component] for each in entities
                  for component in ("Match", "Hand") if component in each["components"]]
        for seat in (seat for each in values for seat in each.get("seats", ())):
            del seat["away"]
        if any(each.get("phase") == "turn" for each in values):
            matches[name] = values
    return matches


def read_store(daemon):
    ratings = daemon.call("store/ranks?collection=ratings")["rows"]
    characters = [daemon.call(f"store/character?id={urllib.parse.quote(row['key'])}")["value"]
                  for row in ratings]
    return {"results": daemon.call("store/values?collection=results")["rows"], "ratings": ratings,
            "characters": characters}


def make(version):
    with tempfile.TemporaryDirectory() as state, contextlib.ExitStack() as cleanup:
        daemon = host(version, state, "--journal", "--record")
        cleanup.callback(daemon.process.kill)
        bots = Program(BUILD / "bin/tickwire-bot", daemon.address, "--clients", "4", "--guest-key",
                       "player", "--script", version / "cards/bot.lua", "--duration", "600")
        cleanup.callback(bots.process.kill)

        def stand_still():
            bots.freeze()
            time.sleep(2)  # for a trick to be taken
            return read_matches(daemon)

        while len(read_store(daemon)["results"]) < 2 or len(read_matches(daemon)) < 2:
            time.sleep(1)
        expected = {"saves": stand_still()}
        for session in daemon.call("sessions")["sessions"]:
            daemon.call(f"sessions/{session['name']}/save", {})
        bots.thaw()
        time.sleep(8)
        expected |= {"journals": stand_still(), "store": read_store(daemon)}
        cleanup.close()
        daemon.process.wait()
        assert expected["saves"].keys() == expected["journals"].keys()
        assert all(expected["saves"][name] != now for name, now in expected["journals"].items())
        (version / "state.json").write_text(json.dumps(expected, sort_keys=True) + "\n")
        subprocess.run(["tar", "--create", "--xz", "--owner=0", "--group=0", "--file",
                        version / "state.tar.xz", "--directory", state, "."], check=True)


class State(unittest.TestCase):
    def versions(self):
        """Each with a copy of its state directory, and what that should hold."""
        archives = sorted(HERE.glob("v*/state.tar.xz"))
        self.assertTrue(archives)
        for archive in archives:
            state = Path(self.enterContext(tempfile.TemporaryDirectory()))
            with tarfile.open(archive) as files:
                files.extractall(state)
            yield archive.parent, state, json.loads(archive.with_name("state.json").read_text())

    def open(self, *arguments):
        daemon = host(*arguments)
        self.addCleanup(daemon.stop)
        return daemon

    def test_the_saves_and_the_store_open(self):
        for version, state, expected in self.versions():
            daemon = self.open(version, state)
            until(lambda: read_matches(daemon), expected["saves"].__eq__)
            self.assertEqual(read_store(daemon), expected["store"])

    def test_the_journals_are_recovered_to_their_ends(self):
        for version, state, expected in self.versions():
            daemon = self.open(version, state, "--journal")
            until(lambda: read_matches(daemon), expected["journals"].__eq__)
            self.assertNotRegex(daemon.output(), r"Z error ")

    def test_the_recordings_replay(self):
        for version, state, _ in self.versions():
            recordings = sorted(state.glob("recordings/*"))
            self.assertGreater(len(recordings), 2)
            for recording in recordings:
                said = subprocess.check_output(
                    [BUILD / "bin/tickwired", "--game", version / "cards/game.lua",
                     "--check-replay", recording], text=True, stderr=subprocess.STDOUT)
                self.assertIn("The replay matches", said)


if sys.argv[2:3] == ["--make"]:
    make(HERE / f"v{sys.argv[3]}")
else:
    unittest.main(argv=sys.argv[:1])
