"""The page's "Snapshots" and "Client packets": all that a client knows since its last welcome."""

from collections import Counter
from dataclasses import dataclass, field, replace

from bits import Reader, Writer
from leaves import Layout

OTHER_DELTA, FULL_STATE, DESPAWNED, LEFT_VIEW = range(4)


@dataclass
class Version:
    id: int
    owned: bool
    tick: int = 0
    parent: int = 0
    teleports: int = 0
    blocks: dict = field(default_factory=dict)  # By component number, in order.
    takes_input: bool = False


@dataclass
class Header:
    tick: int
    sequence: int
    unacked: int
    skip_order: int
    last: int = 1
    held_back: int = 0
    empty: int = 0
    audited: int = 0
    echo: tuple = None  # The ping, the milliseconds held, the late inputs.


class Mirror:
    def __init__(self, welcome):
        self.layouts = {owned: [Layout(each, owned) for each in welcome["schema"]["components"]]
                        for owned in (False, True)}
        self.predicts = any(each.get("predicted") for each in welcome["schema"]["components"])
        self.welcome_tick = self.newest = welcome["tick"]
        self.first = self.next = 0
        self.received = set()
        self.finished_tick = None
        self.versions = {}  # For each handle, oldest first.
        self.fragments = {}
        self.seen = Counter()  # The kinds of data received, so that a test can check coverage.

    def receive(self, payload):
        """Returns the header of the snapshot that this applied, if any."""
        bits = Reader(payload)
        if bits.bit():
            return self.on_fragment(bits, payload[8:])
        header = self.read_header(bits)
        if self.ignores(header.tick, header.sequence):
            self.seen["ignored"] += 1
            return None
        self.newest = header.tick
        self.first = header.sequence - header.unacked
        self.next = max(self.next, header.sequence + (not header.empty))
        if not header.empty:
            self.received.add(header.sequence)
        if header.last and not header.held_back:
            self.finished_tick = header.tick
        handle = -1
        while not bits.at_end():
            handle += 1 + bits.num(header.skip_order)
            self.read_record(bits, handle)
        return header

    def ignores(self, tick, sequence):
        return tick < self.newest or tick <= self.welcome_tick or sequence in self.received

    def is_complete(self):
        return (self.finished_tick == self.newest
                and self.received.issuperset(range(self.first, self.next)))

    def on_fragment(self, bits, data):
        tick, sequence = bits.near(16, self.newest), bits.near(10, self.next)
        size, count, index = bits.u(18), bits.u(9), bits.u(9)
        fragments = self.fragments.setdefault((tick, sequence), {})
        fragments[index] = data
        if len(fragments) < count:
            return None
        del self.fragments[tick, sequence]
        whole = b"".join(fragments[i] for i in range(count))
        if len(whole) != size or len(fragments[0]) != -(-size // count):
            raise ValueError("the fragments are not of the sizes that the page gives")
        self.seen["joined from fragments"] += 1
        return self.receive(whole)

    def read_header(self, bits):
        header = Header(bits.near(16, self.newest), bits.near(10, self.next), bits.num(2),
                        bits.u(4))
        if not bits.bit():
            header.last, header.held_back = bits.bit(), bits.bit()
            header.empty, header.audited = bits.bit(), bits.bit()
            if bits.bit():
                header.echo = bits.u(16), bits.u(10), bits.u(10)
        return header

    def read_record(self, bits, handle):
        plain = bits.bit()
        kind = OTHER_DELTA if plain else bits.u(2)
        self.seen["plain delta" if plain else ("delta", "full", "despawned", "left")[kind]] += 1
        if kind in (DESPAWNED, LEFT_VIEW):
            self.versions.pop(handle, None)
            return
        kept = self.versions.get(handle, [])
        if kind == FULL_STATE:
            owned = bool(bits.bit())
            baseline, gap = Version(bits.id(), owned), 0
            tick = self.newest - bits.num(0)
            kept = [each for each in kept if (each.id, each.owned) == (baseline.id, owned)]
        else:
            gap = bits.num(2) + 1
            tick = self.newest - (0 if plain else bits.num(0))
            kept = [each for each in kept if each.tick >= tick - gap]
            if not kept or kept[0].tick != tick - gap:
                raise ValueError(f"handle {handle} has no version of tick {tick - gap}")
            baseline = kept[0]

        version = replace(baseline, tick=tick)
        numbers = baseline.blocks if plain else self.read_outline(bits, version, kind)
        layouts = self.layouts[version.owned]
        version.blocks = {n: layouts[n].read(bits, baseline.blocks.get(n), gap) for n in numbers}

        kept = [each for each in kept if each.tick < tick] + [version]
        while len(kept) > 1 and kept[1].tick + 64 < self.newest:
            del kept[0]
        self.versions[handle] = kept

    def read_outline(self, bits, version, kind):
        if version.owned and self.predicts:
            version.takes_input = bool(bits.bit())
        if bits.bit():
            version.parent = bits.id()
        if bits.bit():
            version.teleports = bits.u(8)
        if kind != FULL_STATE and not bits.bit():
            return list(version.blocks)
        numbers = [-1]
        for _ in range(bits.num(1)):
            numbers.append(numbers[-1] + 1 + bits.num(0))
        return numbers[1:]

    def entities(self):
        return {kept[-1].id: kept[-1] for kept in self.versions.values()}

    def components(self, version):
        """The values at the newest tick, by the names of components and leaves."""
        layouts = self.layouts[version.owned]
        return {layouts[n].name: layouts[n].values(block, self.newest - version.tick)
                for n, block in version.blocks.items()}

    def client_packet(self, ping=None, layout=None, input_tick=0, inputs=()):
        """`ping` is a clock and a round trip. `inputs` are lags and blocks, the newest first."""
        bits = Writer()
        count = min(self.next - self.first, 128)
        bits.u(16, self.newest)
        bits.u(10, self.first)
        bits.num(2, count)
        for sequence in range(self.first, self.first + count):
            bits.bit(sequence in self.received)
        bits.bit(ping)
        for milliseconds in ping or ():
            bits.u(16, milliseconds)
        bits.bit(inputs)
        if inputs:
            bits.u(16, input_tick)
        old_lag, baseline = 0, None
        for place, (lag, block) in enumerate(inputs, 1):
            bits.signed(3, lag - old_lag)
            layout.write(bits, block, baseline)
            bits.bit(place < len(inputs))
            old_lag, baseline = lag, block
        return bits.bytes()
