"""The latest labelled rows, for learners that train on a chunk or go back over a window."""

import math

from kappaplus.common.arrays import FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.compiled import State, inline, sized
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.storage.migration import Saved


class RecentRows(State, dynamic=("add", "show", "teach"), version=2):
    """A ring: the row that was added n-th, counting from 0, is in slot ``n % capacity``.

    Models only know one `Row` object, so a stored row is shown by loading it into that one.
    Whoever does so ends by showing the newest again, since its owner may still need it.
    """

    capacity: int
    seen: int  # set it to 0 to empty the store
    values: FloatMatrix = sized("capacity", "features", fill=math.nan)
    past: IntMatrix = sized("capacity", "past")
    labels: Ints = sized("capacity")
    weights: Floats = sized("capacity")

    def upgrade(self, saved: Saved, version: int) -> None:
        if "size" in saved:
            saved.rename("size", "seen")

    @inline
    def size(self) -> int:
        return min(self.seen, self.capacity)

    @inline
    def slot(self, age: int) -> int:
        """Where a row is. The newest has age 0."""
        return (self.seen - 1 - age) % self.capacity

    def add(self, row: Row, label: int, weight: float) -> bool:
        """Store a row, over the oldest if need be. Returns whether the store is now full."""
        slot = self.put(row.values, label, weight)
        for lag in range(len(row.past)):
            self.past[slot, lag] = row.past[lag]
        return self.seen >= self.capacity

    @inline
    def put(self, values: Floats, label: int, weight: float) -> int:
        self.seen += 1
        slot = self.slot(0)
        stored = self.values[slot]
        for column in range(len(values)):
            stored[column] = values[column]
        self.labels[slot], self.weights[slot] = label, weight
        return slot

    def show(self, slot: int, row: Row) -> None:
        row.take(self.values[slot], 0)
        for lag in range(len(row.past)):
            row.past[lag] = self.past[slot, lag]

    def teach(self, model: Classifier, row: Row) -> None:
        """Have a model learn all the stored rows, the oldest first."""
        for age in range(self.size() - 1, -1, -1):
            slot = self.slot(age)
            self.show(slot, row)
            model.learn(row, self.labels[slot], self.weights[slot])
