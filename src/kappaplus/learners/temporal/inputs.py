"""Turns the description of a row into the inputs of a network."""

import math

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import State, inline, scratch
from kappaplus.compiled.random import hashed
from kappaplus.learners.core.scales import clipped
from kappaplus.learners.temporal.expert import WIDE
from kappaplus.learners.temporal.memory import PAST, Memory, place_of
from kappaplus.learners.temporal.network import Signal

# The inputs are the bias, then those that past labels and rare nominal values are hashed to, then
# for each column: one for a missing value, its bins or first nominal values, and its views.
# Columns beyond `WIDE` have only the first of these and their value.
HASHED, BINS = 4096, 16
_BIN_SIZE, _GAP_SIZE = 0.3, 0.7  # beside a standard score; smaller inputs are learned more slowly
_LIMIT = 4.0  # standard deviations


class NetworkInputs(State):
    memory: Memory = scratch()
    views: int
    lags: int
    signal: Signal = scratch()

    def __init__(self, memory: Memory, views: int, lags: int) -> None:
        super().__init__(memory=memory, views=views, lags=lags, signal=Signal())

    def size_for(self, features: int) -> int:
        """Returns the number of inputs."""
        self.signal.capacity = 1 + self.lags + features + self.views * min(features, WIDE)
        return self.first_input(features)

    @inline
    def first_input(self, column: int) -> int:
        return 1 + HASHED + 2 * column + (BINS + self.views - 1) * min(column, WIDE)

    @inline
    def hashed_input(self, key: int, code: int) -> int:
        return 1 + (hashed(0, key) + code) % HASHED

    def encode(self, description: Floats, is_nominal: Ints) -> Signal:
        """What is usual is left to the biases: a first nominal value, and a zero or a gap in a
        column that mostly has those. So the cost follows the values that are present."""
        signal, zeros, seen = self.signal, self.memory.zeros, self.memory.scales[0].seen
        signal.begin()
        for lag in range(self.lags):
            signal.add(self.hashed_input(-1 - lag, int(description[PAST + lag])), 1.0)
        for column in range(len(is_nominal)):
            value = description[place_of(column)]
            if math.isnan(value):
                if 2 * seen[column] > self.memory.arrived:
                    signal.add(self.first_input(column), 1.0)
            elif not is_nominal[column]:
                if value != 0 or zeros[column] < 0.5:
                    self.encode_number(
                        description, column, self.views if zeros[column] < 0.5 else 1
                    )
            elif value > 0 or 2 * seen[column] < self.memory.arrived:
                own = self.first_input(column) + (column < WIDE) + int(value)
                fits = value < BINS if column < WIDE else value == 1
                signal.add(own if fits else self.hashed_input(column, int(value)), 1.0)
        return signal

    @inline
    def encode_number(self, description: Floats, column: int, views: int) -> None:
        """Standard scores, and the value's bin, which makes thresholds easy to learn."""
        scales, first, place = self.memory.scales, self.first_input(column) + 1, place_of(column)
        score = (description[place] - scales[0].mean[column]) * scales[0].scale[column]
        score = clipped(score, _LIMIT)
        if column >= WIDE:
            rare = 2 * scales[0].seen[column] < self.memory.arrived
            self.signal.add(first, 1 + _BIN_SIZE * score if rare else score)
            return
        quantile = 0.5 + 0.5 * score / math.sqrt(2 + score * score)  # Student's t, 2 degrees
        self.signal.add(first + int(quantile * BINS), _BIN_SIZE)
        self.signal.add(first + BINS, score)
        for view in range(1, views):
            score = description[place + view] * scales[view].scale[column]
            self.signal.add(first + BINS + view, _GAP_SIZE * clipped(score, _LIMIT))
