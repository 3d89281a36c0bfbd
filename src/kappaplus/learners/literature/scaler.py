"""Running means and deviations, for learners that need their inputs on one scale or in bins."""

import math
from statistics import NormalDist

import numpy as np

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import State, interpreted, sized
from kappaplus.learners.core.attributes import LARGEST
from kappaplus.learners.core.row import Row

MOST_VALUES = 16  # of a nominal feature; later ones count as missing, which bounds the memory
NO_BIN = MOST_VALUES
_FARTHEST = 100.0  # deviations


class Scaler(State, dynamic=("learn",)):
    """Numbers are taken from their column's first value, so that a large offset costs no digits."""

    counts: Floats = sized("features")
    origins: Floats = sized("features")
    means: Floats = sized("features")
    scatters: Floats = sized("features")
    scales: Floats = sized("features")  # 1 / deviation; 0 until the column has varied

    def learn(self, row: Row) -> None:
        for column in range(len(row.values)):
            if row.is_nominal[column] or math.isnan(row.values[column]):
                continue
            if self.counts[column] == 0:
                self.origins[column] = self.shifted(row, column)
            value = self.shifted(row, column)
            gap = value - self.means[column]
            self.counts[column] += 1
            self.means[column] += gap / self.counts[column]
            self.scatters[column] += gap * (value - self.means[column])
            if self.scatters[column] > 1e-200:
                self.scales[column] = math.sqrt(self.counts[column] / self.scatters[column])

    def shifted(self, row: Row, column: int) -> float:
        """A missing value is taken to be the mean."""
        value = row.values[column]
        if math.isnan(value):
            return self.means[column]
        return min(max(value, -LARGEST), LARGEST) - self.origins[column]

    def standardised(self, row: Row, column: int) -> float:
        score = (self.shifted(row, column) - self.means[column]) * self.scales[column]
        return min(max(score, -_FARTHEST), _FARTHEST)

    @interpreted
    def forget(self) -> None:
        for array in self.dump().values():
            array.fill(0)


class Bins(State, dynamic=("read",)):
    """Each value as a small code. Numbers get bins that a normal distribution would fill evenly."""

    scaler: Scaler
    edges: Floats
    codes: Ints = sized("features")

    def __init__(self, count: int) -> None:
        edges = [NormalDist().inv_cdf(edge / count) for edge in range(1, count)]
        super().__init__(scaler=Scaler(), edges=np.array(edges))

    def read(self, row: Row) -> Ints:
        for column in range(len(row.values)):
            value = row.values[column]
            if row.is_nominal[column]:
                self.codes[column] = int(value) if value < MOST_VALUES else NO_BIN
            elif math.isnan(value):
                self.codes[column] = NO_BIN
            else:
                score, code = self.scaler.standardised(row, column), 0
                while code < len(self.edges) and score > self.edges[code]:
                    code += 1
                self.codes[column] = code
        return self.codes
