"""One input column as a time series for each entity, and the quantities a rule can test."""

from typing import Literal, NamedTuple

import numpy as np

from kappaplus.common.arrays import Floats, Ints

Form = Literal["category", "value", "change", "trailing_mean"]


class Quantity(NamedTuple):
    """A column's value, or its excess over the value, or the mean, of ``window`` earlier rows."""

    form: Form
    window: int = 0


def group_rows(entities: Ints) -> tuple[Ints, Ints]:
    """An order that keeps each entity's rows together, and their ages: the rows before each."""
    order = np.argsort(entities, kind="stable")
    grouped = entities[order]
    return order, np.arange(len(order)) - np.searchsorted(grouped, grouped)


class Series:
    """``values`` and ``ages`` are in the order that `group_rows` gives."""

    def __init__(self, values: Floats, ages: Ints) -> None:
        self.values, self.ages = values, ages
        known = ~np.isnan(values)
        # Centred, so that a column far from zero loses no digits in the running sum.
        self._centred = values - (values[known.argmax()] if known.any() else 0)
        self._sums = np.concatenate(([0], np.cumsum(np.where(known, self._centred, 0))))
        self._counts = np.concatenate(([0], np.cumsum(known)))

    def measure(self, quantity: Quantity, rows: Ints) -> Floats:
        """The quantity at each of ``rows``: NaN if the value is missing or the window not full."""
        if not quantity.window:
            return self.values[rows]
        full = self.ages[rows] >= quantity.window
        starts = np.where(full, rows - quantity.window, rows)
        if quantity.form == "change":
            return np.where(full, self.values[rows] - self.values[starts], np.nan)
        counts = self._counts[rows] - self._counts[starts]
        counts = np.where(counts > 0, counts, np.nan)
        excess = self._centred[rows] - (self._sums[rows] - self._sums[starts]) / counts
        # A value that equals the mean must not fall to either side by rounding.
        rounding = 1e-13 * (np.abs(self._sums[rows]) + np.abs(self._centred[rows]))
        return np.where(np.abs(excess) <= rounding, 0, excess)
