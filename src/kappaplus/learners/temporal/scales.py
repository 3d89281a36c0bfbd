"""Running means and spreads, which put columns in any unit on one scale."""

import math

from kappaplus.common.arrays import Floats
from kappaplus.compiled import State, inline, kernel, sized
from kappaplus.learners.core.attributes import LARGEST
from kappaplus.learners.temporal.expert import TINY

_MEMORY = 5000  # rows
_OUTLIER = 10.0  # standard deviations


@kernel
@inline
def clipped(value: float, limit: float) -> float:
    """A missing value stays missing."""
    return math.copysign(limit, value) if abs(value) > limit else value


class Scales(State):
    seen: Floats = sized("features")
    mean: Floats = sized("features")
    variance: Floats = sized("features")
    scale: Floats = sized("features")  # 1 / the standard deviation, or 0 for a constant
    zeros: Floats = sized("features")  # their share of the values

    @inline
    def add(self, column: int, value: float) -> None:
        if math.isnan(value):
            return
        self.seen[column] += 1
        rate = 1 / min(self.seen[column], _MEMORY)
        gap = clipped(value, LARGEST) - self.mean[column]
        if self.scale[column] > 0 and abs(gap) * self.scale[column] > _OUTLIER:
            gap = math.copysign(_OUTLIER / self.scale[column], gap)  # or it would flatten the rest
        self.mean[column] += rate * gap
        variance = self.variance[column] = (1 - rate) * (self.variance[column] + rate * gap * gap)
        self.scale[column] = 1 / math.sqrt(variance) if variance > LARGEST**-2 else 0.0
        self.zeros[column] += rate * ((value == 0) + TINY - self.zeros[column])
