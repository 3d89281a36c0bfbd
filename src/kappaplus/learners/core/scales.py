"""Running means and variances, which put columns in any unit on one scale."""

import math

from kappaplus.common.arrays import Floats
from kappaplus.compiled import State, inline, kernel, sized
from kappaplus.learners.core.attributes import LARGEST


@kernel
@inline
def clipped(value: float, limit: float) -> float:
    """The value, brought to within ``limit`` of 0. A missing value stays missing."""
    return math.copysign(limit, value) if abs(value) > limit else value


class RunningScales(State):
    """Each column's mean and variance, by Welford's update. By default nothing is forgotten."""

    memory: float = math.inf  # beyond this many values, the older ones fade
    outlier: float = math.inf  # in standard deviations; a value farther out counts as this far

    seen: Floats = sized("features")
    mean: Floats = sized("features")
    variance: Floats = sized("features")
    scale: Floats = sized("features")  # 1 / the standard deviation, or 0 for a constant

    @inline
    def add(self, column: int, value: float) -> float:
        """Take in a value, unless it is missing. Returns its share of the new mean."""
        if math.isnan(value):
            return 0.0
        self.seen[column] += 1
        rate = 1 / min(self.seen[column], self.memory)
        gap = clipped(value, LARGEST) - self.mean[column]
        if abs(gap) * self.scale[column] > self.outlier:
            gap = math.copysign(self.outlier / self.scale[column], gap)
        self.mean[column] += rate * gap
        variance = self.variance[column] = (1 - rate) * (self.variance[column] + rate * gap * gap)
        self.scale[column] = 1 / math.sqrt(variance) if variance > LARGEST**-2 else 0.0
        return rate

    def clear(self) -> None:
        for column in range(len(self.seen)):
            self.seen[column] = self.mean[column] = self.variance[column] = self.scale[column] = 0.0
