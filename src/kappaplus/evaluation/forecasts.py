"""Sums over predicted probabilities, along the stream, in memory that does not grow.

The scored rows are cut into the *segments* that end at a `Tally`'s points. All sums are integers,
so they do not depend on the order in which blocks and segments were added up.
"""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatMatrix, IntCube, IntMatrix, Ints
from kappaplus.compiled import kernel
from kappaplus.evaluation.bins import BAND_BITS, BANDS, Histogram, key_of
from kappaplus.evaluation.tally import MAX_POINTS
from kappaplus.storage import archive

SQUARED_ERROR, LOG_LOSS, MISSES, FALSE_ALARMS = range(4)
UNIT = 2.0**32  # a loss of 1, in the sums of the first two

_LEAST = float(np.finfo(float).eps)  # probability, in the log loss; as in scikit-learn


class ForecastTally:
    """The sums of one predictor. Index 1 of an axis of length 2 is the rows with the event.

    Attributes:
        losses: By segment and kind of loss.
        bands: Rows by segment, label and band. Kept while there are two classes, like the next two.
        histogram: Rows by label and probability, if ``ranked``.
        places: As ``bands``, the sum of the rows' places within their band, if ``ranked``.
    """

    def __init__(self, *, blind: bool, ranked: bool) -> None:
        self.blind, self.ranked = blind, ranked
        self.stride = 1
        self.losses = np.zeros((MAX_POINTS, 4), np.int64)
        self.bands = np.zeros((MAX_POINTS, 2, BANDS), np.uint32)
        self.places = np.zeros((MAX_POINTS * ranked, 2, BANDS), np.int64)
        self.histogram = Histogram.start(ranked)

    def add(
        self,
        probabilities: FloatMatrix,
        labels: Ints,
        scored: int,
        stride: int,
        event: int,
        miss_cost: float,
    ) -> None:
        """Add rows that follow ``scored`` others. ``event`` is -1 if there are over two classes."""
        while self.stride < stride:
            self._thin(-(-scored // self.stride))
        shift, threshold = stride.bit_length() - 1, 1 / (1 + miss_cost)
        sums = self.losses, self.bands, self.places, self.histogram
        _add(probabilities, labels, scored, shift, event, threshold, self.blind, *sums)

    def _thin(self, used: int) -> None:
        self.stride *= 2
        pairs = -(-used // 2)
        for sums in (self.losses, self.bands, self.places):
            sums[:pairs] = sums[: 2 * pairs : 2] + sums[1 : 2 * pairs : 2]
            sums[pairs : 2 * pairs] = 0

    def state(self) -> archive.Arrays:
        names = "stride", "losses", "bands", "places"
        return {name: np.asarray(getattr(self, name)) for name in names} | self.histogram.dump()

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        self.stride = int(state["stride"])
        self.histogram.load(state)
        for name in ("losses", "bands", "places"):
            getattr(self, name)[...] = state[name]


@kernel
def _add(
    probabilities: FloatMatrix,
    labels: Ints,
    scored: int,
    shift: int,
    event: int,
    threshold: float,
    blind: bool,
    losses: IntMatrix,
    bands: NDArray[np.uint32],
    places: IntCube,
    histogram: Histogram,
) -> None:
    for i in range(len(labels)):
        segment, label, squared = (scored + i) >> shift, labels[i], 0.0
        for candidate in range(probabilities.shape[1]):
            squared += (probabilities[i, candidate] - (candidate == label)) ** 2
        given = probabilities[i, label]
        if blind and given == 0:
            given = 1 / (scored + i + 3)  # a class that is new to it: Laplace's rule of succession
        losses[segment, SQUARED_ERROR] += int(squared * UNIT + 0.5)
        losses[segment, LOG_LOSS] += int(0.5 - math.log(max(given, _LEAST)) * UNIT)
        if event < 0:
            continue
        chance, happened = probabilities[i, event], int(label == event)
        losses[segment, FALSE_ALARMS - happened] += (chance > threshold) != happened
        key = key_of(chance)
        bands[segment, happened, key >> BAND_BITS] += 1
        if histogram.slots:
            histogram.add(key, happened)
            places[segment, happened, key >> BAND_BITS] += key & (1 << BAND_BITS) - 1
