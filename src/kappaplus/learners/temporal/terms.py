"""Chooses the terms that a round of trees may split on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import State, sized
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.temporal.expert import WIDE
from kappaplus.learners.temporal.memory import FIRST_HINT, HINTS, NUMBER, VIEWS, Memory, places_of
from kappaplus.learners.temporal.trees import FIRST, SECOND, SLOPE

_MOST_PROVEN, _MOST_PAIRS, _KEPT_PAIRS = 32, 16, 6
_FADING = 0.8  # of a place's importance, at each round
_PAIR_FADING = 0.6

# Among many terms some fit by chance, so the gains of the less likely ones are discounted.
_UNPROVEN, _DERIVED, _PAIRED, _SLANTED = 0.4, 0.6, 0.85, 0.7


class Offer(NamedTuple):
    terms: FloatMatrix  # a line for each, like a split without its cut
    favours: Floats  # what the gain of each is multiplied by


class Terms(State):
    """Offers the places of a description that have served best, the others in turn, and a few
    products and differences of two columns, on which thresholds often lie."""

    width: int
    importance: Floats = sized("width")  # the faded gain of each place
    turn: int  # the place from which unproven ones are next offered
    pairs: FloatMatrix  # those that have served best, the best first
    pair_gains: Floats

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        super().__init__(pairs=np.zeros((0, 4)), pair_gains=np.zeros(0))

    def resize(self, sizes: Layout) -> None:
        self.width = self._memory.width
        super().resize(sizes)

    def offer(self, random: np.random.Generator, count: int, classes: int) -> Offer:
        memory, scales = self._memory, self._memory.scales[0]
        seen, varied = scales.seen[: memory.columns], scales.scale[: memory.columns] > 0
        numeric = memory.numeric[varied[memory.numeric]]
        values = places_of(np.flatnonzero((seen > 2) & (varied | (seen < memory.arrived))))
        gaps = places_of(numeric[numeric < WIDE])[:, None] + np.arange(1, VIEWS)
        hints = FIRST_HINT + np.arange(min(classes, HINTS) if classes > 2 else 1)
        derived = np.r_[NUMBER:FIRST_HINT, hints, gaps.ravel()]

        pairs = self._pairs(random, numeric, min(count // 4, _MOST_PAIRS))
        places = self._some_of(np.r_[values, derived], count - len(pairs))
        terms = np.r_[np.c_[places, places, np.zeros((len(places), 2))], pairs]
        kinds = np.r_[
            np.where(np.isin(places, derived), _DERIVED, 1.0),
            np.where(_slanted(pairs), _SLANTED, _PAIRED),
        ]
        proof = self.importance[_places(terms)].min(axis=1) / (self.importance.max() + 1e-9)
        return Offer(terms, kinds * (_UNPROVEN + (1 - _UNPROVEN) * proof**0.25))

    def _some_of(self, places: Ints, count: int) -> Ints:
        if len(places) <= count:
            return places
        ranked = places[np.argsort(-self.importance[places], kind="stable")]
        best = ranked[: min(count * 3 // 5, _MOST_PROVEN)]
        proven = best[self.importance[best] > 0]
        others = np.sort(ranked[len(proven) :])
        others = np.roll(others, -np.searchsorted(others, self.turn))[: count - len(proven)]
        self.turn = others[-1] + 1
        return np.concatenate([proven, others])

    def _pairs(self, random: np.random.Generator, columns: Ints, count: int) -> FloatMatrix:
        """Those that were kept, a few of them tilted, and new ones from the important columns."""
        if len(columns) < 2:
            return self.pairs
        new, scales = max(count - len(self.pairs), count // 2), self._memory.scales[0]
        appeal = np.sqrt(self.importance[places_of(columns)]) + 1e-3
        waits = random.exponential(size=(new, len(columns))) / appeal
        first, second = columns[np.argpartition(waits, 1, axis=1)[:, :2]].T
        ratio = scales.mean[first] / np.where(scales.mean[second], scales.mean[second], np.inf)
        slopes = (
            0.0,  # for a product
            -1.0,  # a difference
            -ratio * np.exp(random.normal(0, 0.5, new)),  # a threshold on a ratio
            scales.scale[second] / scales.scale[first] * np.tan(random.uniform(-1.25, 1.25, new)),
        )
        kind = random.integers(len(slopes), size=new)
        drawn = np.c_[places_of(first), places_of(second), kind == 0, np.choose(kind, slopes)]
        tilted = self.pairs[_slanted(self.pairs)][:2]
        tilted[:, SLOPE] *= np.exp(random.normal(0, 0.15, len(tilted)))
        return np.concatenate([self.pairs, tilted, drawn])

    def credit(self, terms: FloatMatrix, gains: Floats) -> None:
        self.importance[:] *= _FADING
        np.add.at(self.importance, _places(terms), gains[:, None])
        paired = terms[:, FIRST] != terms[:, SECOND]
        pairs, gains = terms[paired], gains[paired]
        gains[: len(self.pairs)] += _PAIR_FADING * self.pair_gains
        best: dict[tuple[float, ...], int] = {}  # one of each kind for any two places
        for index in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains)]:
            first, second, product, slope = pairs[index]
            best.setdefault((*sorted((first, second)), product, slope == -1), index)
        kept = [*best.values()][:_KEPT_PAIRS]
        self.pairs, self.pair_gains = pairs[kept], gains[kept]


def _slanted(pairs: FloatMatrix) -> NDArray[np.bool_]:
    """Which pairs have a slope that was drawn at random."""
    return ~np.isin(pairs[:, SLOPE], (0.0, -1.0))


def _places(terms: FloatMatrix) -> Ints:
    return terms[:, [FIRST, SECOND]].astype(np.int64)
