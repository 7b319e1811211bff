"""The feature `payloads`, from docs/protocol.md alone."""

import struct

WHOLE = 2**32 - 1
WINDOW = 2048


def is_chunk(packet: bytes) -> bool:
    return len(packet) >= 8 and bool(packet[0] & 1 and packet[7] & 128)


class Payloads:
    def __init__(self) -> None:
        self.whole: list[tuple[str, bytes]] = []
        self.header: dict | None = None  # The last announcement.
        self.chunks: dict[int, bytes] = {}

    def is_under_way(self) -> bool:
        return self.header is not None and self.header["number"] == len(self.whole)

    def announce(self, header: dict) -> None:
        if header != self.header:
            self.chunks = {}
        self.header = header
        self.finish()

    def add_chunk(self, packet: bytes) -> None:
        number, index = struct.unpack_from("<II", packet)
        if self.is_under_way() and number >> 1 == self.header["number"]:
            self.chunks[index - 2**31] = packet[8:]
            self.finish()

    def finish(self) -> None:
        if self.is_under_way() and sum(map(len, self.chunks.values())) == self.header["size"]:
            joined = b"".join(chunk for _, chunk in sorted(self.chunks.items()))
            self.whole.append((self.header["name"], joined))

    def receipt(self, tick: int) -> dict:
        first, bits = WHOLE, 0
        if self.is_under_way():
            first = min(set(range(len(self.chunks) + 1)) - set(self.chunks))
            bits = sum(1 << i - first for i in self.chunks if first <= i < first + WINDOW)
        return {"number": self.header["number"], "first": first, "tick": tick,
                "received": bits.to_bytes((bits.bit_length() + 7) // 8, "little")}
