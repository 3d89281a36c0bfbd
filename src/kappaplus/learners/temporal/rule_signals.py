"""The signals that a label may be a rule on: an input's value, set against its own past."""

from typing import NamedTuple

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints

SMALLEST_MEAN = 1e-30  # that a ratio divides by

# The forms of signal. The window is the rows before this one. Saved models hold these numbers.
DEVIATION = 0  # the value less the window's mean
RATIO = 1  # the same, as a share of that mean
PAST_MEAN = 2  # the window's mean
MEAN = 3  # the mean of the window and the value together
LAGGED = 4  # the window's first value
CHANGE = 5  # the value less that one


class Signal(NamedTuple):
    column: int
    window: int
    form: int


def group_rows(entities: Ints) -> tuple[Ints, Ints]:
    """An order that keeps each entity's rows together, and where each row's entity then starts."""
    order = np.argsort(entities, kind="stable")
    return order, np.searchsorted(entities[order], entities[order])


class Series:
    """One column's values, in the order that `group_rows` gives."""

    def __init__(self, values: Floats, starts: Ints) -> None:
        known = ~np.isnan(values)
        self.values, self._starts = values, starts
        # Centred, so that a column far from zero loses no digits in the running sum.
        self._centre = float(values[known.argmax()])
        self._sums = np.append(0.0, np.where(known, values - self._centre, 0.0).cumsum())
        self._counts = np.append(0, known.cumsum())
        self._rounding = 1e-13 * np.abs(self._sums).max()

    def signal(self, form: int, window: int, rows: Ints) -> Floats:
        return self.signals(form, np.array([window]), rows)[0]

    def signals(self, form: int, windows: Ints, rows: Ints) -> FloatMatrix:
        """One line for each window. Where the past is missing, the value stands in for it."""
        begins, values = np.maximum(rows - windows[:, None], self._starts[rows]), self.values[rows]
        if form in (LAGGED, CHANGE):
            lagged = self.values[begins]
            lagged = np.where(np.isnan(lagged), values, lagged)
            return lagged if form == LAGGED else values - lagged
        counts = self._counts[rows] - self._counts[begins]
        excess = counts * (values - self._centre) - (self._sums[rows] - self._sums[begins])
        # A value that equals the mean must not fall to either side of it by rounding.
        excess[np.abs(excess) <= self._rounding] = 0.0
        deviation = excess / np.maximum(counts + (form == MEAN), 1)
        if form == RATIO:
            return deviation / np.maximum(np.abs(values - deviation), SMALLEST_MEAN)
        return deviation if form == DEVIATION else values - deviation
