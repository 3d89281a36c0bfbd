"""Rows as standard scores or as bins, for learners that need their inputs on one scale."""

import math
from statistics import NormalDist

import numpy as np

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import State, inline, interpreted, lean_kernel, scratch, sized
from kappaplus.learners.core.attributes import LARGEST
from kappaplus.learners.core.row import Row
from kappaplus.learners.core.scales import RunningScales, clipped
from kappaplus.storage.migration import Saved

MOST_VALUES = 16  # of a nominal feature; later ones count as missing, which bounds the memory
NO_BIN = MOST_VALUES
_FARTHEST = 100.0  # deviations


@lean_kernel
@inline
def fill_gaps(scales: RunningScales, values: Floats, filled: Floats) -> None:
    """Copy the values, with its column's mean for each that is missing."""
    for column in range(len(values)):
        value = clipped(values[column], LARGEST)
        filled[column] = scales.mean[column] if math.isnan(value) else value


class Scaler(RunningScales, version=2):
    """Numbers are taken from their column's first value, so that a large offset costs no digits."""

    origins: Floats = sized("features")

    def upgrade(self, saved: Saved, version: int) -> None:
        saved["variance"] = saved["scatters"] / np.maximum(saved["counts"], 1)
        for old, new in ("counts", "seen"), ("means", "mean"), ("scales", "scale"):
            saved.rename(old, new)
        saved.start_new("memory", "outlier")

    def learn(self, row: Row) -> None:
        for column in range(len(row.values)):
            if row.is_nominal[column] or math.isnan(row.values[column]):
                continue
            if self.seen[column] == 0:
                self.origins[column] = clipped(row.values[column], LARGEST)
            self.add(column, self.shifted(row, column))

    def shifted(self, row: Row, column: int) -> float:
        """A missing value is taken to be the mean."""
        value = row.values[column]
        if math.isnan(value):
            return self.mean[column]
        return clipped(value, LARGEST) - self.origins[column]

    def standardised(self, row: Row, column: int) -> float:
        score = (self.shifted(row, column) - self.mean[column]) * self.scale[column]
        return clipped(score, _FARTHEST)

    @interpreted
    def forget(self) -> None:
        self.clear()
        self.origins.fill(0)


class Bins(State, dynamic=("read",)):
    """Each value as a small code. Numbers get bins that a normal distribution would fill evenly."""

    scaler: Scaler
    edges: Floats
    codes: Ints = scratch("features")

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
