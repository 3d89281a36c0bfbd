"""A store of labelled rows, for learners that train on a chunk at a time."""

from kappaplus.common.arrays import FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.compiled import State, sized
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row


class Chunk(State, dynamic=("add", "show", "teach")):
    """Models only know one `Row` object, so a stored row is shown by loading it into that one.
    Whoever does so ends by showing the newest again, since its owner may still need it."""

    capacity: int
    size: int
    values: FloatMatrix = sized("capacity", "features", fill=float("nan"))
    past: IntMatrix = sized("capacity", "past")
    labels: Ints = sized("capacity")
    weights: Floats = sized("capacity")

    def add(self, row: Row, label: int, weight: float) -> bool:
        """Returns whether the chunk is now full."""
        index = self.size
        for column in range(len(row.values)):
            self.values[index, column] = row.values[column]
        for lag in range(len(row.past)):
            self.past[index, lag] = row.past[lag]
        self.labels[index], self.weights[index] = label, weight
        self.size += 1
        return self.size == self.capacity

    def show(self, index: int, row: Row) -> None:
        row.take(self.values[index], 0)
        for lag in range(len(row.past)):
            row.past[lag] = self.past[index, lag]

    def teach(self, model: Classifier, row: Row) -> None:
        """Have a model learn the whole chunk, in order."""
        for index in range(self.size):
            self.show(index, row)
            model.learn(row, self.labels[index], self.weights[index])
