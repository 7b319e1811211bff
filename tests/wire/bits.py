"""The page's "Bits": streams that fill each byte from its lowest bit."""

import math

WORD = 1 << 64


def as_signed(word):
    return (word + WORD // 2) % WORD - WORD // 2


def unfold(number):
    return -(number + 1) // 2 if number % 2 else number // 2


def nearest(x):
    """The page's round(); Python's own takes halves to the even neighbour."""
    return int(math.copysign(math.floor(abs(x) + 0.5), x))


def to(x, g):
    return (x + (1 << g) // 2) >> g << g


class Reader:
    def __init__(self, data):
        self.rest = int.from_bytes(data, "little")
        self.left = 8 * len(data)

    def at_end(self):
        return self.left < 8 and self.rest == 0

    def u(self, n):
        if n > self.left:
            raise ValueError("the payload ends too soon")
        value = self.rest & ((1 << n) - 1)
        self.rest >>= n
        self.left -= n
        return value

    def bit(self):
        return self.u(1)

    def near(self, n, x):
        least = x - (1 << (n - 1))
        return least + (self.u(n) - least) % (1 << n)

    def num(self, k):
        zeros = 0
        while not self.bit():
            zeros += 1
        if zeros == 0:
            return self.u(k)
        width = k + zeros - 1
        return (1 << width) + self.u(width)

    def signed(self, k):
        return unfold(self.num(k))

    def rank(self, n):
        zeros = 0
        while zeros < n - 1 and not self.bit():
            zeros += 1
        return zeros

    def residuals(self, count, e, g):
        width = e - self.signed(1)
        return [unfold(self.u(width)) << g for _ in range(count)]

    def id(self):
        return self.num(10) + (self.num(2) << 32)


class Writer:
    def __init__(self):
        self.value = 0
        self.length = 0

    def bytes(self):
        return self.value.to_bytes((self.length + 7) // 8, "little")

    def u(self, n, value):
        self.value |= (value % (1 << n)) << self.length
        self.length += n

    def bit(self, value):
        self.u(1, int(bool(value)))

    def num(self, k, value):
        zeros = max(value.bit_length() - k, 0)
        self.u(zeros + 1, 1 << zeros)
        self.u(k + zeros - 1 if zeros else k, value)

    def signed(self, k, value):
        self.num(k, 2 * value if value >= 0 else -2 * value - 1)

    def id(self, value):
        self.num(10, value % (1 << 32))
        self.num(2, value >> 32)
