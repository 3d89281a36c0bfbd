"""Seeds, and the generator that kernels draw from."""

import hashlib
import math
from typing import NamedTuple

import numpy as np

from kappaplus.common.arrays import Floats
from kappaplus.compiled import State, inline, kernel
from kappaplus.compiled.lanes import LANES, count, load, padded

_MULTIPLIER, _INCREMENT, _MASK = 0x5DEECE66D, 11, 2**48 - 1
_MIXER, _KEY_MASK = 0x2C1B3C6D, 2**31 - 1


class Seed(NamedTuple):
    """The user's seed, and a place within a model, so that no two parts share their draws."""

    value: int = 1
    place: tuple[int, ...] = ()

    def child(self, index: int) -> "Seed":
        return Seed(self.value, (*self.place, index))

    def unless_set(self, recipe: object) -> "Seed":
        """A ``seed`` parameter replaces the value but not the place, so members still differ."""
        own = getattr(recipe, "seed", None)
        return self if own is None else Seed(own, self.place)

    def number(self) -> int:
        if not self.place:
            return self.value & _MASK
        return int.from_bytes(hashlib.sha256(repr(tuple(self)).encode()).digest()[:6])


class Random(State):
    """The 48-bit generator that Java documents, so that seed 1 gives the draws that MOA makes."""

    start: int
    state: int

    def __init__(self, seed: Seed) -> None:
        start = seed.number() ^ _MULTIPLIER
        super().__init__(start=start, state=start)

    def restart(self) -> None:
        self.state = self.start

    @inline
    def bits(self, wanted: int) -> int:
        self.state = (self.state * _MULTIPLIER + _INCREMENT) & _MASK
        return self.state >> (48 - wanted)

    @inline
    def uniform(self) -> float:
        return ((self.bits(26) << 27) + self.bits(27)) * 2.0**-53

    def below(self, bound: int) -> int:
        """A whole number from 0 to ``bound - 1``."""
        if bound & (bound - 1) == 0:
            return (bound * self.bits(31)) >> 31
        return self.bits(31) % bound

    @inline
    def poisson(self, cumulative: Floats) -> int:
        """A draw by inversion, from a table that `poisson_table` made."""
        u = self.uniform()
        draw = 0
        for start in range(0, len(cumulative), LANES):
            draw += count(load(cumulative, start) <= u)
        return draw

    def poisson_of(self, mean: float) -> int:
        """A draw for a mean that changes too often for a table. It must be below 700."""
        draw, chance = 0, math.exp(-mean)
        remaining = self.uniform() - chance
        while remaining >= 0 and chance > 0:
            draw += 1
            chance *= mean / draw
            remaining -= chance
        return draw


def poisson_table(mean: float) -> Floats:
    """The distribution function, as far as leaves less than one draw in a billion."""
    cumulative = [term := math.exp(-mean)]
    while cumulative[-1] < 1 - 1e-9 or len(cumulative) != padded(len(cumulative)):
        term *= mean / len(cumulative)
        cumulative.append(cumulative[-1] + term)
    return np.array(cumulative)


@kernel
@inline
def hashed(key: int, number: int) -> int:
    """A key of 31 bits for a key followed by a number."""
    key = ((key * 1021 + number + 1) & _KEY_MASK) * _MIXER & _KEY_MASK
    return key ^ (key >> 15)
