"""The page's test vectors against the Python client. Usage: vectors_test.py PAGE"""

import re
import sys
import unittest
from pathlib import Path

import msgpack

from bits import Reader, Writer
from leaves import Layout
from mirror import Mirror, Version
from cipher import RELIABLE, UNSEQUENCED, Cipher, public_key

PAGE = Path(sys.argv.pop(1)).read_text(encoding="utf-8").split("\n## Test vectors\n")[1]
VECTORS = {name: bytes.fromhex(digits)
           for name, digits in re.findall(r"^(\w+) += (\w+(?:\n +\w+)*)", PAGE, re.MULTILINE)}
WELCOME = msgpack.unpackb(VECTORS["welcome"])
SPOT, CARD = map(Layout, WELCOME["schema"]["components"])


class Vectors(unittest.TestCase):
    def read(self, name, layout, baseline=None, gap=0):
        bits = Reader(VECTORS[name])
        block = layout.read(bits, baseline, gap)
        self.assertTrue(bits.at_end())
        return block

    def test_numbers(self):
        bits = Reader(VECTORS["numbers"])
        self.assertEqual([bits.u(3), *(bits.num(2) for _ in range(4)), bits.signed(4), bits.id()],
                         [5, 0, 3, 4, 100, -3, 2**32 + 7])
        self.assertTrue(bits.at_end())

    def test_blocks(self):
        first, second = [7, -300, "Ada"], [7, -299, "Ada"]
        for name, block, baseline in ("block", first, None), ("block_delta", second, first):
            self.assertEqual(self.read(name, CARD, baseline), block)
            bits = Writer()
            CARD.write(bits, block, baseline)
            self.assertEqual(bits.bytes(), VECTORS[name])

    def test_trajectories(self):
        first = self.read("trajectory", SPOT)
        self.assertEqual(first, [(38400, 512)])
        self.assertAlmostEqual(SPOT.values(first, 1)["x"], 1.52)
        self.assertEqual(self.read("trajectory_delta", SPOT, first, 3), [(39168, -256)])

    def test_snapshots_and_their_client_packet(self):
        mirror, id, parent = Mirror(WELCOME), 2**32 + 9, 2**32 + 7
        for name, tick, spot, score in [("snapshot", 101, (38400, 512), -300),
                                        ("snapshot_delta", 104, (39168, -256), -299)]:
            mirror.receive(VECTORS[name])
            self.assertEqual(mirror.versions[2][-1],
                             Version(id, False, tick, parent, 0, {0: [spot], 1: [7, score, "Ada"]}))
        stick = Layout(WELCOME["schema"]["input"])
        self.assertEqual(mirror.client_packet((1000, 50), stick, 108, [(64, [1]), (60, [-1])]),
                         VECTORS["client_packet"])

    def test_an_event(self):
        self.assertEqual(msgpack.unpackb(VECTORS["event"]),
                         {"type": "events", "first": 0, "list": [[0, 104, "hi"]]})

    def test_keys_and_encrypted_packets(self):
        secret, offer, answer = b"\1" * 32, VECTORS["offer"], VECTORS["answer"]
        self.assertEqual(msgpack.unpackb(offer)["key"], public_key(secret))
        cipher = Cipher(secret, msgpack.unpackb(answer)["key"], offer, answer)
        for name in "client_key", "server_key", "resume_key":
            self.assertEqual(getattr(cipher, name), VECTORS[name])
        cipher.sent[UNSEQUENCED] = 258
        self.assertEqual(cipher.encrypt(RELIABLE, VECTORS["event"]), VECTORS["encrypted_event"])
        self.assertEqual(cipher.encrypt(UNSEQUENCED, VECTORS["client_packet"]),
                         VECTORS["encrypted_packet"])


if __name__ == "__main__":
    unittest.main()
