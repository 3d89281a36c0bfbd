"""The row that a model is asked about."""

import math

import numpy as np

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import State, inline, scratch, sized
from kappaplus.learners.core.attributes import Attributes
from kappaplus.learners.core.layout import Layout


class Row(State):
    """One row, and what was known when it arrived. A model is always shown the same object."""

    values: Floats = scratch("features")  # numbers and nominal codes; NaN where missing
    is_nominal: Ints = sized("features")
    stamp: int = 1  # changes when the values do, so that a model may reuse its work on them

    past: Ints = scratch("past")  # the entity's latest revealed labels, the newest first
    entity: int = scratch()
    ticket: int = scratch()  # see `Batch`
    labelled: bool = scratch()  # false while the row is new, true when it returns with its label
    classes: int  # one more than the highest label revealed so far

    sorted: Attributes

    def __init__(self) -> None:
        super().__init__(sorted=Attributes())

    def resize(self, sizes: Layout) -> None:
        super().resize(sizes)
        self.is_nominal = np.array([feature.nominal for feature in sizes.features], np.int64)
        self.sorted.arrange(self.is_nominal)
        self.stamp += 1

    @inline
    def take(self, values: Floats, start: int) -> None:
        """Copy ``values`` into the columns from ``start`` on."""
        target = self.values[start:]
        for column in range(len(values)):
            target[column] = values[column]
        self.stamp += 1

    @inline
    def put(self, column: int, value: float) -> None:
        """Set one column, leaving the stamp as it is if the value is."""
        old = self.values[column]
        if old != value and not (math.isnan(old) and math.isnan(value)):
            self.values[column] = value
            self.stamp += 1

    @inline
    def follow(self, row: "Row") -> None:
        """Take everything but the values from the row that this one is derived from."""
        self.entity, self.ticket = row.entity, row.ticket
        self.labelled, self.classes = row.labelled, row.classes
        for lag in range(len(self.past)):
            self.past[lag] = row.past[lag]

    @inline
    def attributes(self) -> Attributes:
        """The values sorted by kind. The work is done once, for all members of an ensemble."""
        if self.sorted.stamp != self.stamp:
            self.sorted.read(self.values, self.stamp)
        return self.sorted
