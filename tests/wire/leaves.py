"""The page's "Leaves and blocks".

Each kind of leaf can `read` a word and give its `value`. Those that an input may hold can also
find the `word` of a value and `write` it.
"""

import math
import struct

from bits import as_signed, nearest, to, unfold

BOOL, I8, U8, FLOAT, DOUBLE, QUATERNION, STRING, STRUCT = 1, 2, 6, 10, 11, 12, 13, 14
ANGLE, ENTITY = 1, 2
TO_OWNER = 2


class Leaf:
    zero = 0
    lists = ()  # For each list that it is in: the name of the count's leaf, and its index.

    def __init__(self, name, field):
        self.name = name
        self.type = field["type"]
        self.is_angle = field.get("as") == ANGLE
        self.precision = field.get("precision", 0)
        self.low, self.high = field.get("min", 0), field.get("max", 0)
        self.has_range = self.low < self.high

    def clamp(self, value):
        return min(max(value, self.low), self.high) if self.has_range else value

    def moved(self, word, ticks):
        return word

    def value(self, word):
        return word

    def word(self, value):
        return value


class Entity(Leaf):
    def read(self, bits, old, fresh):
        return bits.id()

    def write(self, bits, word, old, fresh):
        bits.id(word)


class Integer(Leaf):
    def __init__(self, name, field):
        super().__init__(name, field)
        size = 1 if self.type == BOOL else 8 << (self.type - I8) % 4
        self.least = -(1 << size - 1) if I8 <= self.type < U8 else 0
        if self.has_range:
            self.low, self.high = int(self.low), int(self.high)
        else:
            self.low, self.high = self.least, self.least + (1 << size) - 1
        self.has_range = True
        self.width = (self.high - self.low).bit_length()

    def read(self, bits, old, fresh):
        if self.width <= 10:
            return self.low + bits.u(self.width)
        word = old + bits.signed(4)
        return as_signed(word) if self.least else word % (1 << 64)

    def write(self, bits, word, old, fresh):
        if self.width <= 10:
            bits.u(self.width, self.clamp(word) - self.low)
        else:
            bits.signed(4, as_signed(word - old))

    value = word = Leaf.clamp


class Exact(Leaf):
    def __init__(self, name, field):
        super().__init__(name, field)
        self.size, self.format = (4, "<f") if self.type == FLOAT else (8, "<d")

    def read(self, bits, old, fresh):
        return bits.u(8 * self.size)

    def write(self, bits, word, old, fresh):
        bits.u(8 * self.size, word)

    def value(self, word):
        return self.clamp(struct.unpack(self.format, word.to_bytes(self.size, "little"))[0])

    def word(self, value):
        return int.from_bytes(struct.pack(self.format, value), "little")


class Stepped(Leaf):
    def __init__(self, name, field):
        super().__init__(name, field)
        self.step = self.precision
        reach = max(-self.low, self.high) if self.has_range else math.inf
        if self.is_angle:
            self.turn = math.ceil(math.tau / self.precision * (1 - 1e-6))
            self.step = math.tau / self.turn
            reach = math.tau - self.step
        self.order = 13 if reach > self.step * 2**40 else nearest(reach / self.step).bit_length()

    def read(self, bits, old, fresh):
        return as_signed(old + bits.signed(self.order if fresh else 5))

    def write(self, bits, word, old, fresh):
        bits.signed(self.order if fresh else 5, word - old)

    def value(self, steps):
        return steps % self.turn * self.step if self.is_angle else self.clamp(steps * self.step)

    def word(self, value):
        steps = nearest(self.clamp(value) / self.step)
        return steps % self.turn if self.is_angle else steps


class Linear(Stepped):
    zero = (0, 0)

    def moved(self, word, ticks):
        value, rate = word
        return as_signed(value + rate * ticks), rate

    def read(self, bits, old, fresh):
        def diff(g, k):
            return bits.signed(k - g) << g

        def fresh_or(k):
            return self.order + 8 if fresh else k

        v, r = old
        if not fresh and bits.bit():
            rate = to(r, 5) + diff(5, 10)
            value = v - r + rate
        elif bits.bit():
            rate = 0
            value = to(v, 8) + diff(8, fresh_or(13))
        else:
            g = 5 if bits.bit() else 0
            rate = to(r, g) + diff(g, 13 if fresh else 10)
            value = v - r + rate
            way = bits.u(2)
            if way == 1:
                value += diff(5, fresh_or(11))
            elif way == 2:
                value = to(value, 8) + diff(8, fresh_or(11))
            elif way == 3:
                value += diff(0, fresh_or(11))
        return as_signed(value), as_signed(rate)

    def value(self, word):
        return super().value(word[0] / 256)


class Quaternion(Leaf):
    def __init__(self, name, field):
        super().__init__(name, field)
        fine_enough = (w for w in range(4, 21) if 2 / self.scale(w) <= self.precision)
        self.width = next(fine_enough, None)

    @staticmethod
    def scale(width):
        return ((1 << width - 1) - 1) * math.sqrt(2)

    def read(self, bits, old, fresh):
        return bits.u(2 + 3 * self.width if self.width else 128)

    def value(self, word):
        if word == 0:
            return [0, 0, 0, 1]
        if not self.width:
            return list(struct.unpack("<4f", word.to_bytes(16, "little")))
        named, parts = word % 4, [0] * 4
        for i in range(3):
            folded = (word >> 2 + i * self.width) % (1 << self.width)
            parts[(named + 1 + i) % 4] = unfold(folded) / self.scale(self.width)
        parts[named] = math.sqrt(max(1 - sum(part * part for part in parts), 0))
        return parts[1:] + parts[:1]


class String(Leaf):
    zero = ""

    def read(self, bits, old, fresh):
        return bytes(bits.u(8) for _ in range(bits.num(3))).decode()

    def write(self, bits, word, old, fresh):
        bits.num(3, len(word.encode()))
        for byte in word.encode():
            bits.u(8, byte)


def kind_of(field):
    if field.get("as") == ENTITY:
        return Entity
    if field["type"] < FLOAT:
        return Integer
    if field["type"] == QUATERNION:
        return Quaternion
    if field["type"] == STRING:
        return String
    if not field.get("precision"):
        return Exact
    return Linear if field.get("motion") else Stepped


def flatten(fields, owned, exact, prefix="", lists=()):
    for before, field in zip([None, *fields], fields):
        if field.get("sync") == TO_OWNER and not owned:
            continue
        if exact:
            field = {**field, "precision": 0, "motion": 0}
        count = 1 if field["type"] == STRING else field["length"]
        for i in range(count):
            name = prefix + field["name"] + (f"[{i}]" if count > 1 or field.get("list") else "")
            within = (*lists, (prefix + before["name"], i)) if field.get("list") else lists
            if field["type"] == STRUCT:
                yield from flatten(field["of"]["fields"], owned, exact, name + ".", within)
            else:
                leaf = kind_of(field)(name, field)
                leaf.lists = within
                yield leaf


def in_use(leaf, values):
    """`values` has the leaves before this one by name, or at least those that are in use."""
    return all(index < values[count] for count, index in leaf.lists)


def split(group):
    span = 1
    while 8 * span < len(group):
        span *= 8
    return [group[i:i + span] for i in range(0, len(group), span)]


class Layout:
    """A struct's leaves. A block is a list of their words, and None is no baseline."""

    def __init__(self, description, owned=True):
        self.name = description["name"]
        exact = owned and description.get("predicted")
        self.leaves = list(flatten(description["fields"], owned, exact))

    def moved(self, block, ticks):
        if block is None:
            return [leaf.zero for leaf in self.leaves]
        return [leaf.moved(word, ticks) for leaf, word in zip(self.leaves, block)]

    def read(self, bits, baseline=None, gap=0):
        block = self.moved(baseline, gap)

        def read_group(group):
            if not bits.bit():
                return
            if len(group) == 1:
                i = group[0]
                block[i] = self.leaves[i].read(bits, block[i], baseline is None)
            else:
                for part in split(group):
                    read_group(part)

        if block:
            read_group(range(len(block)))
        return block

    def write(self, bits, block, baseline=None):
        old = self.moved(baseline, 0)

        def write_group(group):
            changed = any(block[i] != old[i] for i in group)
            bits.bit(changed)
            if changed and len(group) == 1:
                i = group[0]
                self.leaves[i].write(bits, block[i], old[i], baseline is None)
            elif changed:
                for part in split(group):
                    write_group(part)

        if block:
            write_group(range(len(block)))

    def block(self, values):
        return [leaf.word(values[leaf.name]) if leaf.name in values else leaf.zero
                for leaf in self.leaves]

    def values(self, block, ticks=0):
        words = self.moved(block, ticks)
        return {leaf.name: leaf.value(word) for leaf, word in zip(self.leaves, words)}
