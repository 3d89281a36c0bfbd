"""What a network is shown of a row and of its entity's past."""

import math

import numpy as np

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, sized
from kappaplus.learners.core.attributes import LARGEST
from kappaplus.learners.core.row import Row
from kappaplus.learners.temporal.expert import hashed
from kappaplus.learners.temporal.network import Signal
from kappaplus.learners.temporal.scales import Scales, clipped

# The inputs are the bias, then those that past labels and rare nominal values are hashed to, then
# for each column: one for a missing value, its bins or first nominal values, and its views.
_HASHED, _BINS = 4096, 16
_BIN_SIZE, _GAP_SIZE = 0.3, 0.7  # beside a standard score; smaller inputs are learned more slowly
_LIMIT = 4.0  # standard deviations


class Encoder(State):
    """A row is first *described*, in its own units, and can later be *encoded* on today's scales.

    A description has a view of the values, and one of their gaps from each moving mean.
    """

    rates: Floats  # of the moving means; at 1 the mean is the value before
    lags: int
    tracks: int
    views: int
    scales: list[Scales]  # one for each view
    means: FloatCube = sized("entities", "tracks", "features", fill=math.nan)
    signal: Signal

    def __init__(self, rates: tuple[float, ...], lags: int) -> None:
        scales = [Scales() for _ in range(1 + len(rates))]
        super().__init__(rates=np.array(rates), lags=lags, signal=Signal(), scales=scales)
        self.tracks, self.views = len(rates), len(scales)

    def size_for(self, features: int) -> int:
        """Returns the number of inputs."""
        self.signal.capacity = 1 + self.lags + (1 + self.views) * features
        return self.first_input(features)

    @inline
    def first_input(self, column: int) -> int:
        return 1 + _HASHED + (1 + _BINS + self.views) * column

    @inline
    def hashed_input(self, key: int, code: int) -> int:
        return 1 + (hashed(0, key) + code) % _HASHED

    def describe(self, row: Row, description: FloatMatrix) -> None:
        for column in range(len(row.values)):
            value = description[0, column] = clipped(row.values[column], LARGEST)
            for track in range(self.tracks):
                description[1 + track, column] = value - self.means[row.entity, track, column]

    def observe(self, row: Row, description: FloatMatrix) -> None:
        for column in range(len(row.values)):
            value = description[0, column]
            if row.is_nominal[column] or math.isnan(value):
                continue
            self.scales[0].add(column, value)
            for track in range(self.tracks):
                gap = description[1 + track, column]
                self.scales[1 + track].add(column, gap)
                left = 0.0 if math.isnan(gap) else (1 - self.rates[track]) * gap
                self.means[row.entity, track, column] = value - left

    def encode(self, description: FloatMatrix, past: Ints, is_nominal: Ints) -> Signal:
        """A first nominal value, or a zero in a sparse column, is left to the biases."""
        signal, zeros = self.signal, self.scales[0].zeros
        signal.begin()
        for lag in range(self.lags):
            signal.add(self.hashed_input(-1 - lag, past[lag]), 1.0)
        for column in range(len(is_nominal)):
            value = description[0, column]
            if math.isnan(value):
                signal.add(self.first_input(column), 1.0)
            elif not is_nominal[column]:
                if zeros[column] < 0.5:
                    self.encode_number(description, column, self.views)
                elif value != 0:
                    self.encode_number(description, column, 1)
            elif value >= _BINS:
                signal.add(self.hashed_input(column, int(value)), 1.0)
            elif value > 0:
                signal.add(self.first_input(column) + 1 + int(value), 1.0)
        return signal

    @inline
    def encode_number(self, description: FloatMatrix, column: int, views: int) -> None:
        """Standard scores, and the value's bin, which makes thresholds easy to learn."""
        bins, scales = self.first_input(column) + 1, self.scales[0]
        score = (description[0, column] - scales.mean[column]) * scales.scale[column]
        score = clipped(score, _LIMIT)
        quantile = 0.5 + 0.5 * score / math.sqrt(2 + score * score)  # Student's t, 2 degrees
        self.signal.add(bins + int(quantile * _BINS), _BIN_SIZE)
        self.signal.add(bins + _BINS, score)
        for view in range(1, views):
            score = description[view, column] * self.scales[view].scale[column]
            self.signal.add(bins + _BINS + view, _GAP_SIZE * clipped(score, _LIMIT))
