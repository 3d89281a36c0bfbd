"""Sums over predicted probabilities, along the stream, in memory that does not grow.

The scored rows are cut into the *segments* that end at a `Tally`'s points. All sums are integers,
so they do not depend on the order in which blocks and segments were added up.

With two classes, each probability of the event also falls in a *bin*. Bins are equally wide in the
logarithm of -log(min(p, 1 - p)), so they tell 0.5001 from 0.5002, and 1e-200 from 1e-201.
"""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatMatrix, Floats, IntCube, IntMatrix, Ints
from kappaplus.compiled import inline, kernel
from kappaplus.evaluation.tally import MAX_POINTS
from kappaplus.storage import archive

SQUARED_ERROR, LOG_LOSS, MISSES, FALSE_ALARMS = range(4)
UNIT = 2.0**32  # a loss of 1, in the sums of the first two

_BIN_BITS, BAND_BITS = 13, 9  # a *band* is 2 ** 9 neighbouring bins
BINS = 20 << _BIN_BITS  # ten doublings of the logarithm on either side of 0.5
BANDS = BINS >> BAND_BITS

_MANTISSA_BITS = 52
_ONE, _FIRST = (int(np.float64(value).view(np.int64)) for value in (1.0, 2.0**_MANTISSA_BITS))
_LEAST = float(np.finfo(float).eps)  # probability, in the log loss; as in scikit-learn


class ForecastTally:
    """The sums of one predictor. Index 1 of an axis of length 2 is the rows with the event.

    Attributes:
        losses: By segment and kind of loss.
        bands: Rows by segment, label and band. Kept while there are two classes, like the next two.
        bins: Rows by label and bin, if ``ranked``.
        places: As ``bands``, the sum of the rows' places within their band, if ``ranked``.
    """

    def __init__(self, *, blind: bool, ranked: bool) -> None:
        self.blind, self.ranked = blind, ranked
        self.stride = 1
        self.losses = np.zeros((MAX_POINTS, 4), np.int64)
        self.bands = np.zeros((MAX_POINTS, 2, BANDS), np.uint32)
        self.places = np.zeros((MAX_POINTS * ranked, 2, BANDS), np.int64)
        self.bins = np.zeros((2 * ranked, BINS), np.int64)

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
        sums = self.losses, self.bands, self.places, self.bins
        _add(probabilities, labels, scored, shift, event, threshold, self.blind, *sums)

    def _thin(self, used: int) -> None:
        self.stride *= 2
        pairs = -(-used // 2)
        for sums in (self.losses, self.bands, self.places):
            sums[:pairs] = sums[: 2 * pairs : 2] + sums[1 : 2 * pairs : 2]
            sums[pairs : 2 * pairs] = 0

    def state(self) -> archive.Arrays:
        names = "stride", "losses", "bands", "places", "bins"
        return {name: np.asarray(getattr(self, name)) for name in names}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        self.stride = int(state["stride"])
        for name in ("losses", "bands", "places", "bins"):
            getattr(self, name)[...] = state[name]


@kernel
@inline
def _bin_of(probability: float) -> int:
    """A float's bits, read as an integer, are its logarithm, near enough and far sooner."""
    nearer_end = abs(min(probability, 1 - probability))
    logarithm = _ONE - np.float64(nearer_end).view(np.int64)
    depth = (np.float64(logarithm).view(np.int64) - _FIRST) >> (_MANTISSA_BITS - _BIN_BITS)
    depth = min(max(depth, 0), BINS // 2 - 1)  # which also keeps NaN inside the array
    return BINS // 2 + depth if probability > 0.5 else BINS // 2 - 1 - depth


def bin_starts(bins: Ints) -> Floats:
    """The probability at which each of these bins begins."""
    upper = bins >= BINS // 2
    depth = np.abs(bins - BINS // 2)
    logarithm = ((depth << (_MANTISSA_BITS - _BIN_BITS)) + _FIRST).view(np.float64)
    nearer_end = np.maximum(_ONE - logarithm.astype(np.int64), 0).view(np.float64)
    return np.where(upper, 1 - nearer_end, nearer_end)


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
    bins: IntMatrix,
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
        place = _bin_of(chance)
        bands[segment, happened, place >> BAND_BITS] += 1
        if len(bins):
            bins[happened, place] += 1
            places[segment, happened, place >> BAND_BITS] += place & (1 << BAND_BITS) - 1
