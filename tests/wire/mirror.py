"""The page's "Snapshots" and "Client packets": all that a client knows since its last welcome."""

from collections import Counter
from dataclasses import dataclass, field, replace

from adaptive import BlockReader, has_precision
from bits import Reader, Writer
from leaves import Layout

OUTLINED = ("delta", "full")


@dataclass
class Version:
    id: int
    owned: bool
    tick: int = 0
    parent: int = 0
    teleports: int = 0
    blocks: dict = field(default_factory=dict)  # By component number, in order.
    takes_input: bool = False
    sequence: int = field(default=0, compare=False)  # Of the snapshot that first brought it.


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
        self.adaptive = "adaptive_coding" in welcome.get("features", [])
        self.first = self.next = 0
        self.received = set()
        self.finished_tick = None
        self.versions = {}  # For each handle, oldest first.
        self.fragments = {}
        self.partial_records = {}  # For each handle, a tick and the fragments by index.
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
            self.read_record(bits, handle, header)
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

    def read_kind(self, bits):
        if bits.bit():
            return "motion" if self.adaptive else "plain delta"
        kind = ("delta", "full", "despawned", "left")[bits.u(2)]
        if self.adaptive and kind == "left":
            return ("provisional", "delta", "fragment", "left")[bits.rank(4)]
        return "plain delta" if self.adaptive and kind == "delta" else kind

    def read_record(self, bits, handle, header):
        kind = self.read_kind(bits)
        self.seen[kind] += 1
        if kind == "fragment":
            self.read_fragment(bits, handle, header)
            return
        self.partial_records.pop(handle, None)
        kept = self.versions.get(handle, [])
        length = kind == "provisional" and bits.num(6)
        if kind in ("despawned", "left"):
            self.versions.pop(handle, None)
        elif kind == "provisional" and not kept:
            self.seen["skipped"] += 1
            bits.u(length)
        else:
            self.versions[handle] = self.read_version(bits, kind, kept, header)

    def read_fragment(self, bits, handle, header):
        tick, oldest, _ = header.tick - bits.num(2), header.sequence - bits.num(2), bits.bit()
        size, count, index = bits.u(18), bits.u(9), bits.u(9)
        each = -(-size // count)
        data = bytes(bits.u(8) for _ in range(min(each, size - each * index)))
        if self.partial_records.get(handle, (None,))[0] != tick:
            self.partial_records[handle] = tick, {}
        fragments = self.partial_records[handle][1]
        fragments[index] = header.sequence, data
        if len(fragments) == count:
            self.seen["joined from fragments"] += 1
            self.seen["joined at once" if tick == header.tick else "joined after a resend"] += 1
            sequence = max(sequence for sequence, _ in fragments.values())
            whole = Reader(b"".join(fragments[i][1] for i in range(count)))
            self.read_record(whole, handle, Header(tick, sequence, sequence - oldest, 0))

    def read_version(self, bits, kind, kept, header):
        """Returns the versions to keep, with the new one last."""
        if kind == "full":
            owned = bool(bits.bit())
            baseline = Version(bits.id(), owned)
        gap = kind != "full" and not self.adaptive and bits.num(2) + 1
        tick = header.tick - (bits.num(0) if kind in OUTLINED else 0)
        if kind == "full":
            kept = [each for each in kept if (each.id, each.owned) == (baseline.id, owned)]
        else:
            baseline = self.find_baseline(kind, kept, tick - gap, header)
            kept = [each for each in kept if each.tick >= baseline.tick - 1]

        version = replace(baseline, tick=tick, sequence=header.sequence)
        numbers = self.read_outline(bits, version, kind) if kind in OUTLINED else baseline.blocks
        before = kept[0].blocks if kept and kept[0].tick == baseline.tick - 1 else {}
        version.blocks = {
            n: self.read_block(bits, kind, self.layouts[version.owned][n], baseline.blocks.get(n),
                               before.get(n), tick - baseline.tick) for n in numbers}

        if not kept or kept[-1].tick != tick:
            kept = [each for each in kept if each.tick < tick] + [version]
        while len(kept) > 1 and kept[1].tick + 64 < self.newest:
            del kept[0]
        return kept

    def find_baseline(self, kind, kept, named_tick, header):
        if kind == "provisional":
            found = kept[:1]
        elif self.adaptive:
            found = [each for each in kept if each.sequence < header.sequence - header.unacked]
        else:
            found = [each for each in kept if each.tick == named_tick]
        if not found:
            raise ValueError(f"a delta of tick {self.newest} has no baseline")
        return found[-1]

    def read_block(self, bits, kind, layout, baseline, before, gap):
        if not self.adaptive:
            return layout.read(bits, baseline, gap)
        if kind in ("motion", "provisional") and not has_precision(layout):
            return baseline
        return BlockReader(bits, layout, baseline, before, gap, self.seen).read()

    def read_outline(self, bits, version, kind):
        if version.owned and self.predicts:
            version.takes_input = bool(bits.bit())
        if bits.bit():
            version.parent = bits.id()
        if bits.bit():
            version.teleports = bits.u(8)
        if kind != "full" and not bits.bit():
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
