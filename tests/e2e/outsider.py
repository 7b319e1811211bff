"""A client that shares no code with ours: docs/security.md in PyNaCl, with tickets from PyJWT.

Usage: outsider.py FOLDER_OF_PROGRAMS
"""

import base64
import ctypes
import ctypes.util
import re
import socket
import struct
import subprocess
import sys
import tempfile
import time
import unittest
from hashlib import blake2b

import jwt
import msgpack
from nacl import bindings as sodium
from nacl.exceptions import CryptoError

PROGRAMS = sys.argv.pop(1)
SECRET = "an example secret, long enough for HS256"
CONNECT, RECEIVE = 1, 3  # ENet's events
FLAGS = (1, 2)  # ENet's, for each channel: reliable, unsequenced

enet = ctypes.CDLL(ctypes.util.find_library("enet"))
Pointer, Size = ctypes.c_void_p, ctypes.c_size_t


class Packet(ctypes.Structure):
    _fields_ = [("references", Size), ("flags", ctypes.c_uint32), ("data", Pointer), ("size", Size)]


class Event(ctypes.Structure):
    _fields_ = [("type", ctypes.c_int), ("peer", Pointer), ("channel", ctypes.c_uint8),
                ("data", ctypes.c_uint32), ("packet", ctypes.POINTER(Packet))]


for function in enet.enet_host_create, enet.enet_host_connect, enet.enet_packet_create:
    function.restype = Pointer


def H(data, key=b""):
    return blake2b(data, key=key, digest_size=32).digest()


class Refused(Exception):
    pass


class Client:
    """Returns once it has been welcomed."""

    def __init__(self, port, psk, shown):
        address = socket.inet_aton("127.0.0.1") + struct.pack("Hxx", port)
        self.host = Pointer(enet.enet_host_create(None, Size(1), Size(2), 0, 0))
        self.peer = Pointer(enet.enet_host_connect(self.host, address, Size(2), 0))
        self.await_event(lambda event: event.type == CONNECT)

        public, secret = sodium.crypto_box_keypair()
        offer = msgpack.packb({"type": "offer", "version": 1, "key": public, **shown})
        self.send(0, offer)
        answer = self.receive(0)
        shared = sodium.crypto_scalarmult(secret, self.expect("answer", answer)["key"])
        root = H(shared + H(offer) + H(answer), key=psk)
        self.client_key, self.server_key, self.resume_key = (
            H(b"tickwire " + purpose, key=root) for purpose in (b"client", b"server", b"resume"))
        self.sent, self.opened = [0, 0], 0

        self.send_sealed(0, msgpack.packb({"type": "hello", "session": "", "name": "outsider"}))
        self.resume_pass = self.expect("pass", self.receive_message())["pass"]
        self.welcome = self.expect("welcome", self.receive_message())
        self.send_sealed(0, msgpack.packb({"type": "ready", "tick": self.welcome["tick"]}))

    @staticmethod
    def expect(kind, data):
        message = msgpack.unpackb(data)
        if message["type"] != kind:
            raise Refused(message["reason"])
        return message

    def await_event(self, wanted):
        event, deadline = Event(), time.monotonic() + 30
        while time.monotonic() < deadline:
            if enet.enet_host_service(self.host, ctypes.byref(event), 100) > 0 and wanted(event):
                return event
        raise TimeoutError

    def send(self, channel, data):
        packet = Pointer(enet.enet_packet_create(data, Size(len(data)), FLAGS[channel]))
        enet.enet_peer_send(self.peer, channel, packet)
        enet.enet_host_flush(self.host)

    def receive(self, channel):
        packet = self.await_event(lambda e: e.type == RECEIVE and e.channel == channel).packet[0]
        enet.enet_host_flush(self.host)
        return ctypes.string_at(packet.data, packet.size)

    def send_sealed(self, channel, plain):
        number = self.sent[channel]
        self.sent[channel] += 1
        sealed = sodium.crypto_aead_chacha20poly1305_ietf_encrypt(
            plain, None, struct.pack("<IQ", channel, number), self.client_key)
        self.send(channel, (struct.pack("<H", number) if channel else b"") + sealed)

    def open(self, channel, number, sealed):
        return sodium.crypto_aead_chacha20poly1305_ietf_decrypt(
            sealed, None, struct.pack("<IQ", channel, number), self.server_key)

    def receive_message(self):
        data = self.receive(0)
        try:
            plain = self.open(0, self.opened, data)
        except CryptoError:
            raise Refused(msgpack.unpackb(data)["reason"]) from None
        self.opened += 1
        return plain

    def receive_snapshot(self):
        data = self.receive(1)
        return self.open(1, int.from_bytes(data[:2], "little"), data[2:])

    def quit(self):
        self.send_sealed(1, b"")


def issue(secret=SECRET, algorithm="HS256", **claims):
    claims = {"sub": "ann", "aud": "eu-1", "exp": int(time.time()) + 600, **claims}
    return jwt.encode(claims, secret, algorithm=algorithm)


class Tickets(unittest.TestCase):
    def setUp(self):
        secret_file = self.enterContext(tempfile.NamedTemporaryFile("w"))
        print(SECRET, file=secret_file, flush=True)
        self.secret_path = secret_file.name
        self.daemon = self.enterContext(subprocess.Popen(
            [f"{PROGRAMS}/tickwired", "--listen", "127.0.0.1:0", "--admin", "off",
             "--name", "eu-1", "--ticket-secret-file", self.secret_path],
            stderr=subprocess.PIPE, text=True))
        self.addCleanup(self.daemon.kill)
        self.port = int(self.await_log(r"listening on 127.0.0.1:(\d+)")[1])

    def await_log(self, pattern):
        for line in self.daemon.stderr:
            self.assertNotIn(SECRET, line)
            if found := re.search(pattern, line):
                return found
        self.fail(f"the daemon exited before it logged {pattern}")

    def join(self, ticket):
        shown, signature = ticket.rsplit(".", 1)
        psk = base64.urlsafe_b64decode(signature + "==").ljust(32, b"\0")[:32]
        return Client(self.port, psk, {"ticket": shown.encode()})

    def run_bot(self, *options):
        return subprocess.run(
            [f"{PROGRAMS}/tickwire-bot", f"127.0.0.1:{self.port}", "--duration", "0.3", *options],
            capture_output=True, text=True, check=False)

    def test_the_written_protocol_joins_resumes_and_quits(self):
        first = self.join(issue(session="finals"))
        self.await_log("joined as 'outsider' in session finals")
        self.assertTrue(first.receive_snapshot())

        with self.assertRaisesRegex(Refused, "pass is wrong"):
            Client(self.port, bytes(32), {"pass": first.resume_pass})
        second = Client(self.port, first.resume_key, {"pass": first.resume_pass})
        self.assertEqual(second.welcome["player"], first.welcome["player"])
        second.quit()
        self.await_log(" left$")

    def test_bad_tickets_are_refused_by_name(self):
        used = issue()
        self.join(used).quit()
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
            with self.subTest(cause), self.assertRaisesRegex(Refused, cause):
                self.join(ticket)

    def test_the_client_library_joins_with_a_ticket_and_not_without(self):
        self.assertEqual(self.run_bot("--ticket", issue() + "\r\n").returncode, 0)
        self.assertIn("signature is wrong", self.run_bot("--ticket", issue(SECRET * 2)).stderr)
        self.assertIn("no HS256 signature", self.run_bot("--ticket", issue(None, "none")).stderr)
        self.assertIn("needs a ticket", self.run_bot().stderr)

    def test_the_bot_issues_its_own(self):
        bot = self.run_bot("--ticket-secret-file", self.secret_path, "--audience", "eu-1",
                           "--sessions", "2", "--churn", "10")
        self.assertEqual(bot.returncode, 0, bot.stderr)
        self.await_log("in session bots-2")


unittest.main()
