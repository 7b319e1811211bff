"""The page's "Keys" and "Encryption", as a client sees them."""

import struct
from hashlib import blake2b

from nacl import bindings as sodium
from nacl.exceptions import CryptoError

RELIABLE, UNSEQUENCED = 0, 1
NO_PSK = bytes(32)


def digest(data, key=b""):
    return blake2b(data, digest_size=32, key=key).digest()


def public_key(secret):
    return sodium.crypto_scalarmult_base(secret)


class Cipher:
    def __init__(self, secret, server_public, offer, answer, psk=NO_PSK):
        shared = sodium.crypto_scalarmult(secret, server_public)
        self.root = digest(shared + digest(offer) + digest(answer), psk)
        self.client_key = digest(b"tickwire client", self.root)
        self.server_key = digest(b"tickwire server", self.root)
        self.resume_key = digest(b"tickwire resume", self.root)
        self.sent = [0, 0]
        self.seen = [set(), set()]

    def encrypt(self, channel, payload):
        number = self.sent[channel]
        self.sent[channel] += 1
        encrypted = sodium.crypto_aead_chacha20poly1305_ietf_encrypt(
            payload, None, struct.pack("<IQ", channel, number), self.client_key)
        return encrypted if channel == RELIABLE else struct.pack("<H", number % 65536) + encrypted

    def decrypt(self, channel, packet):
        """Returns None if the packet fails to decrypt."""
        seen = self.seen[channel]
        number = len(seen)
        if channel == UNSEQUENCED:
            least = max(max(seen, default=0) - 255, 0)
            number = least + (int.from_bytes(packet[:2], "little") - least) % 65536
            packet = packet[2:]
        if number in seen:
            return None
        try:
            payload = sodium.crypto_aead_chacha20poly1305_ietf_decrypt(
                packet, None, struct.pack("<IQ", channel, number), self.server_key)
        except CryptoError:
            return None
        seen.add(number)
        return payload
