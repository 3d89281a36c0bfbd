"""Learns how far to trust each of several forecasts."""

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.compiled import State, inline, kernel, scratch
from kappaplus.compiled.lanes import LANES, load, multiply_add, repeat, store, total

_SUM_FADING, _POWER_RATE = 0.97, 0.002
_SLACK = 2.0  # errors may add up this much by chance before rows count for less


@kernel
@inline
def dot(left: Floats, right: Floats, length: int) -> float:
    sums = repeat(0.0)
    for start in range(0, length, LANES):
        sums = multiply_add(load(left, start), load(right, start), sums)
    return total(sums)


class WeightFilter(State):
    """The weights of a softmax, learned by an extended Kalman filter.

    Forecasts are much alike, so gradient descent would be slow to tell them apart. The filter
    keeps the covariance of the weights, and lets them wander so as to follow drift.
    """

    terms: int  # a multiple of `LANES`
    wander: float  # the variance that each weight gains with a mistake
    weights: Floats
    covariance: FloatMatrix

    rows: int
    error_sum: float
    summed_power: float = 0.25
    single_power: float = 0.25

    contrast: Floats = scratch("terms")  # the evidence for the label, less its mean for the others
    direction: Floats = scratch("terms")

    def __init__(self, weights: Floats, variances: Floats, wander: float) -> None:
        covariance = np.diag(variances)
        super().__init__(terms=len(weights), wander=wander, weights=weights, covariance=covariance)

    @inline
    def worth(self, error: float) -> float:
        """What the next row is worth beside an independent one. Rows that share a shock are worth
        less, and show it by errors that add up instead of cancelling."""
        self.error_sum = _SUM_FADING * self.error_sum + error + 1e-12
        summed = self.error_sum**2 * (1 - _SUM_FADING**2)
        rate = max(1 / (30 + self.rows), _POWER_RATE)
        self.rows += 1
        self.summed_power += rate * (summed - self.summed_power)
        self.single_power += rate * (error * error + 1e-12 - self.single_power)
        return min(1.0, _SLACK * self.single_power / self.summed_power)

    def update(self, terms: int, miss: float) -> float:
        """Learn from a row as a contest of its label with all other classes, on the first ``terms``
        of `contrast`. ``miss`` is the probability that the others had, times the row's weight.

        Returns the row's leverage on the weights.
        """
        contrast, direction = self.contrast, self.direction
        for start in range(0, terms, LANES):
            sums = repeat(0.0)
            for term in range(terms):
                sums = multiply_add(contrast[term], load(self.covariance[term], start), sums)
            store(direction, start, sums)
        # Between the true curvature, miss * (1 - miss), and the squared gradient.
        curvature = miss / 2
        damping = 1 / (1 + curvature * dot(direction, contrast, terms))
        for term in range(terms):
            self.weights[term] += miss * damping * direction[term]
            line = self.covariance[term]
            for start in range(0, terms, LANES):
                learned = curvature * damping * (direction[term] * load(direction, start))
                store(line, start, load(line, start) - learned)
            line[term] += self.wander * miss
        return 1 - damping
