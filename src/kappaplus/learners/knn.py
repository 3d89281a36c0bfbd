"""Nearest neighbours among the latest rows."""

import math

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import inline, scratch, sized
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import fill
from kappaplus.learners.base import Learner
from kappaplus.learners.core.attributes import LARGEST
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.core.window import Window
from kappaplus.recipes.parameters import parameter


class KNN(Learner):
    """A vote of the ``k`` nearest of the latest ``window`` rows (Bifet et al., SAC 2013).

    As in MOA, numbers are scaled by their range in the window, a missing value is as far away as
    it could be, rows that tie with the farthest neighbour vote too, and weights are ignored.

    Args:
        k: How many neighbours vote.
        window: How many of the latest rows are kept.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.KNN(k=3)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    k: int = parameter(10, kw_only=False, at_least=1, at_most=10_000)
    window: int = parameter(1000, at_least=1, at_most=1_000_000)

    def build(self, seed: Seed) -> Classifier:
        return NeighboursModel(window=Window(self.window, self.k))


class NeighboursModel(Classifier):
    window: Window
    voted_stamp: int = scratch()
    clipped: Floats = scratch("features")

    # Each column's extremes in the window, and how many rows hold them. Only when the last such
    # row leaves is the column read again.
    low: Floats = sized("features", fill=math.inf)
    high: Floats = sized("features", fill=-math.inf)
    at_low: Ints = sized("features")
    at_high: Ints = sized("features")
    votes: Floats = scratch("classes")

    def vote(self, row: Row) -> Floats:
        if row.stamp != self.voted_stamp:
            self.voted_stamp = row.stamp
            window = self.window
            window.begin()
            for column in range(len(row.values)):
                self.compare(column, self.clip(row.values[column]), row.is_nominal[column] != 0)
            window.search(math.inf)
            fill(self.votes, 0.0)
            for neighbour in range(window.found):
                self.votes[window.labels[window.found_slots[neighbour]]] += 1
        return self.votes

    @inline
    def clip(self, value: float) -> float:
        return math.copysign(LARGEST, value) if abs(value) > LARGEST else value

    @inline
    def compare(self, column: int, value: float, nominal: bool) -> None:
        low, high = self.low[column], self.high[column]
        if high < low or self.at_low[column] == self.window.filled:
            return  # the column is equally far from every row
        scale = 1 / max(high - low, 1 / LARGEST) if high > low else 0.0
        if nominal:
            self.window.compare(column, value, 1.0, 0.0, 1.0)
        elif not math.isnan(value):
            place = (value - low) * scale
            self.window.compare(column, value, scale, 0.0, max(place, 1 - place))
        elif high > low:  # max(z, 1 - z) is 1/2 + |z - 1/2|
            self.window.compare(column, (low + high) / 2, scale, 0.5, 1.0)

    def learn(self, row: Row, label: int, weight: float) -> None:
        window = self.window
        for column in range(len(row.values)):
            value = self.clipped[column] = self.clip(row.values[column])
            self.include(column, value)
            if window.filled == window.size:
                leaving = window.value(window.next_slot, column)
                self.at_low[column] -= leaving == self.low[column]
                self.at_high[column] -= leaving == self.high[column]
        window.add(self.clipped, label)
        for column in range(len(row.values)):
            gone = self.at_low[column] == 0 or self.at_high[column] == 0
            if gone and self.low[column] <= self.high[column]:
                self.forget_extremes(column)
                for slot in range(window.filled):
                    self.include(column, window.value(slot, column))
        self.voted_stamp = 0

    @inline
    def include(self, column: int, value: float) -> None:
        if value < self.low[column]:
            self.low[column], self.at_low[column] = value, 0
        if value > self.high[column]:
            self.high[column], self.at_high[column] = value, 0
        self.at_low[column] += value == self.low[column]
        self.at_high[column] += value == self.high[column]

    @inline
    def forget_extremes(self, column: int) -> None:
        self.low[column], self.high[column] = math.inf, -math.inf
        self.at_low[column] = self.at_high[column] = 0

    def reset(self) -> None:
        self.window.clear()
        self.voted_stamp = 0
        for column in range(len(self.low)):
            self.forget_extremes(column)
