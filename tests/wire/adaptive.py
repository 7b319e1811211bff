"""The page's "The adaptive coding": groups, vectors and rotations."""

import math
from itertools import groupby

from bits import as_signed, to, unfold
from leaves import Linear, Quaternion, Stepped, split

# For a vector that is fresh, at rest, and moving.
FORMS = [
    ["points", "even points", "lines", "fine rates", "coarse rates", "even trend"],
    ["even trend", "even points", "fine rates", "points", "lines", "coarse rates"],
    ["lines", "coarse rates", "even points", "fine rates", "points", "even trend"],
]


def is_rotation(leaf):
    return isinstance(leaf, Quaternion) and leaf.width


def has_precision(layout):
    return any(isinstance(leaf, Stepped) or is_rotation(leaf) for leaf in layout.leaves)


def root(x):
    return math.isqrt(max(x, 0))


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def read_mask(bits, count):
    if count == 1 or bits.bit():
        return [1] * count
    mask = [bits.bit() for _ in range(count - 1)]
    return mask + [1 - mask[0] if len(set(mask)) == 1 else bits.bit()]


class BlockReader:
    """`before` is the block that gives the baseline a trend. `seen` counts the forms read."""

    def __init__(self, bits, layout, baseline, before, gap, seen):
        self.bits, self.leaves, self.seen = bits, layout.leaves, seen
        self.baseline, self.before, self.gap = baseline, before, gap
        self.fresh = baseline is None
        self.block = layout.moved(baseline, gap)

    def read(self):
        if self.block:
            self.read_group(range(len(self.block)))
        return self.block

    def read_group(self, group):
        if not self.bits.bit():
            return
        if len(group) > 8:
            for part in split(group):
                self.read_group(part)
            return
        chosen = [i for i, bit in zip(group, read_mask(self.bits, len(group))) if bit]
        for _, run in groupby(chosen, self.run_key):
            i, *others = run
            leaf = self.leaves[i]
            if isinstance(leaf, Stepped):
                self.read_vector([i, *others])
            elif is_rotation(leaf) and not self.fresh:
                self.block[i] = self.read_rotation(i, leaf.width)
            else:
                self.block[i] = leaf.read(self.bits, self.block[i], self.fresh)

    def run_key(self, i):
        leaf = self.leaves[i]
        return (type(leaf), leaf.step) if isinstance(leaf, Stepped) else i

    def expected_width(self, i):
        return self.leaves[i].order + 1 if self.fresh else 1 + min(self.gap, 7).bit_length()

    def read_vector(self, run):
        if not isinstance(self.leaves[run[0]], Linear):
            words = self.read_points(run, 0, not self.fresh and self.bits.bit(), lambda word: word)
        else:
            moving = any(self.block[i][1] for i in run)
            form = FORMS[0 if self.fresh else 1 + moving][self.bits.rank(6)]
            self.seen[form] += 1
            words = self.read_linear(run, form)
        for i, word in zip(run, words):
            self.block[i] = word

    def read_linear(self, run, form):
        if form in ("lines", "fine rates", "coarse rates"):
            coarse = self.bits.bit() if form == "lines" else form == "coarse rates"
            return self.read_lines(run, coarse, form == "lines")
        trend = not self.fresh and self.bits.bit() if form == "points" else form == "even trend"
        values = self.read_points(run, 8 if form == "points" else 9, trend, lambda word: word[0])
        return [(value, 0) for value in values]

    def read_points(self, run, g, trend, value_of):
        def guess(i):
            if not trend:
                return value_of(self.block[i])
            b, p = value_of(self.baseline[i]), value_of(self.before[i])
            return b + (b - p) * self.gap

        residuals = self.bits.residuals(len(run), self.expected_width(run[0]), g)
        return [as_signed(to(guess(i), g) + residual) for i, residual in zip(run, residuals)]

    def read_lines(self, run, coarse, has_errors):
        bits, old = self.bits, [self.block[i] for i in run]
        e, g = (6, 5) if coarse else (13, 0)
        rates = [to(r, g) + change for (_, r), change in zip(old, bits.residuals(len(run), e, g))]
        knee = bits.num(1) if has_errors and not self.fresh else 0
        values = [value + (rate - r) * (knee + 1) for (value, r), rate in zip(old, rates)]
        way = bits.u(2) if has_errors else 0
        if way:
            w = self.expected_width(run[0]) + 8 if self.fresh else 9
            g = {1: 5, 2: 8, 3: 0}[way]
            values = [(to(value, 8) if way == 2 else value) + error
                      for value, error in zip(values, bits.residuals(len(run), w - g, g))]
        return [(as_signed(value), as_signed(rate)) for value, rate in zip(values, rates)]

    def read_rotation(self, i, width):
        bits, unit = self.bits, 2 * ((1 << width - 1) - 1) ** 2

        def parts_of(word):
            parts = [0] * 4
            for k in range(3):
                parts[(word + 1 + k) % 4] = unfold((word >> 2 + k * width) % (1 << width))
            parts[word % 4] = root(unit - dot(parts, parts))
            return parts

        guess = parts_of(self.baseline[i])
        self.seen["rotation"] += 1
        if bits.bit():
            self.seen["rotation with a trend"] += 1
            p = parts_of(self.before[i])
            sign = -1 if dot(guess, p) < 0 else 1
            guess = [b + (b - sign * before) * self.gap for b, before in zip(guess, p)]
            if length := root(dot(guess, guess)):
                guess = [abs(part) * root(unit) // length * (-1 if part < 0 else 1)
                         for part in guess]
        if bits.bit():
            named, g = max(range(4), key=lambda k: abs(guess[k])), 1
        else:
            named, g = bits.u(2), bits.bit()
        sign = -1 if guess[named] < 0 else 1
        word = named
        for k, residual in enumerate(bits.residuals(3, self.expected_width(i), g)):
            part = to(sign * guess[(named + 1 + k) % 4], g) + residual
            word |= (2 * part if part >= 0 else -2 * part - 1) << 2 + k * width
        return word
