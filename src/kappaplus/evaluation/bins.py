"""Probabilities as integers that keep their order, and a histogram of them that stays small.

A probability's *key* rises with it, in equal steps of the logarithm of -log(min(p, 1 - p)). So keys
tell 0.5 from 0.50000001, and 1e-200 from 1e-201. A *band* is a fixed range of keys.
"""

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.compiled import State, inline, interpreted, kernel, sized

_KEY_BITS, BAND_BITS = 30, 26
_MIDDLE = 10 << _KEY_BITS  # the logarithm doubles ten times between 0.5 and either end
BANDS = 2 * _MIDDLE >> BAND_BITS

_MANTISSA_BITS = 52
_ONE, _FIRST = (int(np.float64(value).view(np.int64)) for value in (1.0, 2.0**_MANTISSA_BITS))

_MOST_BINS = 1 << 14
_SLOTS = 2 * _MOST_BINS
_SCATTER = 0x1E3779B1  # odd, and small enough that a key times it fits in 64 bits


@kernel
@inline
def key_of(probability: float) -> int:
    """A float's bits, read as an integer, are its logarithm, near enough and far sooner."""
    nearer_end = abs(min(probability, 1 - probability))
    logarithm = _ONE - np.float64(nearer_end).view(np.int64)
    depth = int(np.float64(logarithm).view(np.int64) - _FIRST) >> (_MANTISSA_BITS - _KEY_BITS)
    depth = min(max(depth, 0), _MIDDLE - 1)  # which also keeps NaN among the bands
    return _MIDDLE + depth if probability > 0.5 else _MIDDLE - 1 - depth


def probabilities_at(keys: Ints) -> Floats:
    """The probability at which each key begins."""
    depth = np.abs(keys - _MIDDLE)
    logarithm = ((depth << (_MANTISSA_BITS - _KEY_BITS)) + _FIRST).view(np.float64)
    nearer_end = np.maximum(_ONE - logarithm.astype(np.int64), 0).view(np.float64)
    return np.where(keys >= _MIDDLE, 1 - nearer_end, nearer_end)


class Histogram(State):
    """Rows without and with the event, by key, in a hash table.

    Each key has a bin of its own until there are too many. Then neighbouring keys share one.
    """

    shift: int  # a bin holds 2 ** shift keys
    used: int
    slots: int
    table: IntMatrix = sized("slots", 3)  # a bin's number plus 1, then its two counts

    @classmethod
    def start(cls, kept: bool) -> "Histogram":
        histogram = cls(slots=_SLOTS * kept)
        histogram.grow()
        return histogram

    @inline
    def add(self, key: int, happened: int) -> None:
        self.table[self.slot(key >> self.shift), 1 + happened] += 1
        while self.used > _MOST_BINS:
            self.widen()

    @inline
    def slot(self, number: int) -> int:
        slot = (number & (1 << 32) - 1) * _SCATTER >> 15 & _SLOTS - 1
        while self.table[slot, 0] != number + 1:
            if self.table[slot, 0] == 0:
                self.table[slot, 0] = number + 1
                self.used += 1
            else:
                slot = slot + 1 & _SLOTS - 1
        return slot

    @interpreted
    def widen(self) -> None:
        bins = self.table[self.table[:, 0] > 0]
        self.table[:], self.used, self.shift = 0, 0, self.shift + 1
        _merge_pairs(self, bins)

    @property
    def bins(self) -> tuple[Ints, FloatMatrix]:
        """The middle key of each bin that is not empty, in order, and its rows by label."""
        bins = self.table[self.table[:, 0] > 0]
        bins = bins[bins[:, 0].argsort()]
        return (2 * bins[:, 0] - 1 << self.shift) >> 1, bins[:, 1:].T.astype(float)


@kernel
def _merge_pairs(histogram: Histogram, bins: IntMatrix) -> None:
    for i in range(len(bins)):
        slot = histogram.slot(bins[i, 0] - 1 >> 1)
        histogram.table[slot, 1] += bins[i, 1]
        histogram.table[slot, 2] += bins[i, 2]
