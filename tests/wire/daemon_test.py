"""The Python client against the real daemon. Usage: daemon_test.py TICKWIRED [CLASS]"""

import base64
import math
import re
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import jwt

from adaptive import FORMS
from client import FEATURES, Client
from leaves import FLOAT, QUATERNION, Integer, Layout, Linear, Quaternion, Stepped

TICKWIRED = Path(sys.argv.pop(1))
SECRET = "an example secret, long enough for HS256"


def agrees(leaf, mirrored, true):
    if isinstance(leaf, Integer):
        return mirrored % 2**64 == true
    if isinstance(leaf, Quaternion):
        # A quaternion and its negative are the same rotation.
        true = true if any(true) else [0, 0, 0, 1]
        return any(all(abs(a - sign * b) <= leaf.precision for a, b in zip(mirrored, true))
                   for sign in (1, -1))
    if isinstance(leaf, Stepped):
        error = math.remainder(mirrored - true, math.tau) if leaf.is_angle else mirrored - true
        allowed = leaf.step if isinstance(leaf, Linear) else leaf.step / 2
        return abs(error) <= allowed + abs(true) * 2**-23
    return mirrored == true


class Hosted(unittest.TestCase):
    def host(self, *options):
        daemon = subprocess.Popen(
            [TICKWIRED, "--listen", "127.0.0.1:0", "--admin", "off", "--seed", "1", *options],
            stderr=subprocess.PIPE, text=True)
        self.addCleanup(self.stop, daemon)
        self.daemon, self.clients, self.log = daemon, [], ""
        self.port = int(self.await_log(r"listening on \S+:(\d+)")[1])

    def await_log(self, pattern):
        for line in self.daemon.stderr:
            self.log += line
            if found := re.search(pattern, line):
                return found
        self.fail(f"the daemon exited before it logged {pattern}:\n{self.log}")

    def stop(self, daemon):
        # The daemon waits for its clients to acknowledge the goodbye.
        daemon.terminate()
        try:
            self.until(lambda: daemon.poll() is not None)
        finally:
            daemon.kill()
        with daemon:
            log = self.log + daemon.stderr.read()
        self.assertEqual(daemon.returncode, 0, log)
        self.assertNotIn(SECRET, log)
        self.assertNotRegex(log, r"Z error ")

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            self.assertLess(time.monotonic(), deadline, [each.goodbye for each in self.clients])
            for client in self.clients:
                client.poll()

    def connect(self, name, loss=0, features=FEATURES, **credential):
        client = Client(self.port, name, loss=loss, seed=len(self.clients), features=features)
        self.clients.append(client)
        client.connect(**credential)
        return client

    def join(self, name, loss=0, **credential):
        client = self.connect(name, loss, **credential)
        self.until(client.player)
        return client

    def refusal(self, **credential):
        client = self.connect("Eve", **credential)
        self.until(lambda: client.goodbye)
        return client.goodbye["reason"]

    def check_audits(self, client):
        """Checks an audit taken under loss, and every one up to that of a complete mirror."""
        self.until(lambda: client.audits)
        client.loss = 0
        self.until(lambda: any(complete for _, _, complete in client.audits))
        for audit, view, complete in client.audits:
            if complete and audit["whole"]:
                self.assertEqual(set(view), {entity[0] for entity in audit["entities"]})
            for id, tick, parent, owned, components in audit["entities"]:
                version = view.get(id)
                if not complete and (not version or version.tick != tick):
                    continue
                self.assertEqual((version.tick, version.parent, version.owned, [*version.blocks]),
                                 (tick, parent, owned, [each[0] for each in components]))
                for number, *truth in components:
                    layout = client.mirror.layouts[version.owned][number]
                    values = layout.values(version.blocks[number], audit["tick"] - tick).values()
                    for leaf, value, true in zip(layout.leaves, values, truth, strict=True):
                        self.assertTrue(agrees(leaf, value, true), (leaf.name, value, true))


class Arena(Hosted):
    def test_a_player_mirrors_moves_and_chats_under_loss(self):
        self.host("--game", "arena")
        ada, bob = self.join("Ada", loss=0.2), self.join("Bob")
        start = ada.player()["Position"]["x"]
        ada.input = {"move_x": -1}
        self.until(lambda: ada.player()["Position"]["x"] < start - 2)
        ada.send_event("Say", {"text": "héllo"})
        chat = ("Chat", {"name": "Ada", "text": "héllo"})
        self.until(lambda: chat in ada.events and chat in bob.events and not ada.unacked)
        self.check_audits(ada)
        self.assertGreater(ada.dropped, 0)
        self.assertIsNotNone(ada.round_trip_ms)

    def test_another_version_is_told_so_in_the_clear(self):
        self.host("--game", "arena")
        self.assertEqual(self.refusal(version=2),
                         "the client speaks protocol version 2, the server 1")


class AllTypes(Hosted):
    def setUp(self):
        self.host("--game", Path(__file__).with_name("all_types.lua"))

    def check_kinds(self, features, *kinds):
        ada = self.join("Ada", loss=0.2, features=features)
        self.assertEqual(set(ada.welcome.get("features", ())), set(features))
        kinds = {"plain delta", "delta", "full", "despawned", "left", "joined from fragments",
                 *kinds}
        self.until(lambda: kinds <= set(ada.mirror.seen))
        self.check_audits(ada)
        self.assertTrue(any(version.parent for _, view, _ in ada.audits
                            for version in view.values()))

    def test_every_kind_of_leaf_and_record_is_mirrored_under_loss(self):
        self.check_kinds(())

    def test_so_is_every_form_of_the_adaptive_coding(self):
        self.check_kinds(FEATURES, *FORMS[0], "motion", "provisional", "skipped", "rotation",
                         "rotation with a trend", "joined after a resend")

    def test_only_the_owner_gets_owners_fields_and_exact_values(self):
        ada, bob = self.join("Ada"), self.join("Bob")
        self.until(lambda: ada.welcome["player"] in bob.world())
        own, seen = ada.player(), bob.world()[ada.welcome["player"]]
        self.assertEqual((own["Purse"]["coins"], own["Sample"]["slots[0].worth"]), (12, -7))
        self.assertAlmostEqual(own["Position"]["x"], 1 / 3, places=7)
        self.assertNotIn("Purse", seen)
        self.assertNotIn("slots[0].worth", seen["Sample"])
        self.assertEqual(seen["Sample"]["slots[0].kind"], 1)
        self.assertAlmostEqual(seen["Position"]["x"], 0.33)

    def test_inputs_and_events_come_back_as_they_were_sent(self):
        ada = self.join("Ada", loss=0.2)
        layout = ada.input_layout
        for sign in (1, -1):
            ada.input = {"flag": sign > 0, "i8": 100 * sign, "i64": 2**62 * sign, "wide": 2999,
                         "narrow": 499 * sign, "float": 0.1, "ranged": 9.9 * sign,
                         "angle": sign, "text": f"é{sign}"}
            expected = layout.values(layout.block(ada.input))
            self.until(lambda: ada.player()["Applied"] == expected)
        parcel = {**ada.player()["Sample"], "flag": True, "i64": -2**63, "u64": 2**64 - 1,
                  "stepped": math.pi, "who": ada.welcome["player"], "rough": [0.5] * 4}
        ada.send_event("Parcel", parcel)
        self.until(lambda: ada.events)
        self.assertEqual(ada.events, [("Parcel", parcel)])

    def test_a_list_in_an_event_is_trimmed_only_for_a_client_with_the_feature(self):
        ada, old = self.join("Ada"), self.connect("Old")
        old.hello["features"] = []
        self.until(old.player)
        loot = {"items_count": 1, "items[0].amount": 9, "items[0].at": 0.5,
                "items[0].facing": [0.5] * 4, "items[0].marks_count": 1, "items[0].marks[0]": -3}
        layout = next(Layout(one) for one in old.schema["client_events"] if one["name"] == "Loot")
        ada.send_event("Loot", loot)
        zeros = {leaf.name: {FLOAT: 0.0, QUATERNION: [0.0] * 4}.get(leaf.type, 0)
                 for leaf in layout.leaves}
        old.send_event("Loot", {**zeros, **loot})
        self.until(lambda: ada.events and old.events)
        self.assertEqual(ada.events, [("Loot", loot)])
        self.assertEqual(old.events, [("Loot", {**zeros, **loot})])


class Messages(Hosted):
    def setUp(self):
        self.host("--game", Path(__file__).parent / "../lua/games/messages.lua")
        self.ada = Client(self.port, "Ada", loss=0.2)
        self.ada.hello["features"] = ["requests", "payloads"]
        self.clients.append(self.ada)
        self.ada.connect()
        self.until(self.ada.player)

    def test_requests_are_answered_once_across_a_resume(self):
        ada = self.ada
        for request, verb in enumerate(["double", "fly", "later"], start=7):
            ada.send_event("Ask", {"verb": verb, "number": 21}, request)
        ada.host.flush()
        ada.resume()
        self.until(lambda: len(ada.answers) == 3)
        self.assertEqual(ada.answers, [(7, ("Ask", {"verb": "doubled", "number": 42})),
                                       (8, "cannot fly"), (9, None)])
        self.assertEqual([each.get("after_state") for each in ada.schema["server_events"]],
                         [None, 1])

    def test_a_payload_crosses_a_resume_and_a_client_without_the_feature_gets_none(self):
        ada, old = self.ada, self.join("Old")
        ada.send_event("Ask", {"verb": "download", "number": 140000})
        self.until(lambda: len(ada.payloads.chunks) > 10)
        ada.resume()
        self.until(lambda: len(ada.payloads.whole) == 2)
        self.assertEqual(ada.payloads.whole, [("map", bytes(range(7)) * 20000), ("empty", b"")])
        self.assertIsNone(old.payloads.header or old.goodbye)
        self.assertEqual(old.player()["tw_profile"], {"away": False, "name": "Old"})


def issue(secret=SECRET, algorithm="HS256", **claims):
    claims = {"sub": "ann", "aud": "eu-1", "exp": int(time.time()) + 600, **claims}
    return jwt.encode(claims, secret, algorithm=algorithm)


def credential_of(ticket):
    credential, signature = ticket.rsplit(".", 1)
    psk = base64.urlsafe_b64decode(signature + "==").ljust(32, b"\0")[:32]
    return {"ticket": credential.encode(), "psk": psk}


class Tickets(Hosted):
    """The tickets come from PyJWT, as a backend's would."""

    def setUp(self):
        self.secret_file = self.enterContext(tempfile.NamedTemporaryFile("w"))
        print(SECRET, file=self.secret_file, flush=True)
        self.host("--name", "eu-1", "--ticket-secret-file", self.secret_file.name)

    def run_bot(self, *options):
        return subprocess.run(
            [TICKWIRED.with_name("tickwire-bot"), f"127.0.0.1:{self.port}", "--duration", "0.3",
             *options], capture_output=True, text=True, check=False)

    def test_a_player_joins_resumes_and_quits(self):
        ada = self.join("Ada", **credential_of(issue(session="finals")))
        self.await_log("joined as 'Ada' in session finals")
        self.assertIn("pass is wrong", self.refusal(**{"pass": ada.resume_token}))
        before = ada.welcome
        ada.resume()
        self.until(ada.player)
        self.assertEqual((ada.welcome["player"], ada.welcome["epoch"]),
                         (before["player"], before["epoch"]))
        ada.quit()
        self.await_log(" left$")

    def test_bad_tickets_are_refused_by_name(self):
        used = issue()
        self.join("Ada", **credential_of(used)).quit()
        altered = issue(sub="boss").rsplit(".", 1)[0] + "." + issue(sub="bob").rsplit(".", 1)[1]
        for ticket, cause in [
            (used, "used already"),
            (altered, "signature is wrong"),
            (issue(secret=SECRET + "!"), "signature is wrong"),
            (issue(exp=int(time.time()) - 1), "expired"),
            (issue(aud="us-1"), "another audience"),
            (issue(secret=None, algorithm="none"), "alg is not HS256"),
            (issue(algorithm="HS512"), "alg is not HS256"),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(**credential_of(ticket)))

    def test_the_client_library_joins_with_a_ticket_and_not_without(self):
        self.assertEqual(self.run_bot("--ticket", issue() + "\r\n").returncode, 0)
        self.assertIn("signature is wrong", self.run_bot("--ticket", issue(SECRET * 2)).stderr)
        self.assertIn("no HS256 signature", self.run_bot("--ticket", issue(None, "none")).stderr)
        self.assertIn("needs a ticket", self.run_bot().stderr)

    def test_the_bot_issues_its_own(self):
        bot = self.run_bot("--ticket-secret-file", self.secret_file.name, "--audience", "eu-1",
                           "--sessions", "2", "--churn", "10")
        self.assertEqual(bot.returncode, 0, bot.stderr)
        self.await_log("in session bots-2")


if __name__ == "__main__":
    unittest.main()
