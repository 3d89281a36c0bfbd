"""Rows as vectors of numbers, for linear models and distances."""

from kappaplus.common.arrays import FloatMatrix, Floats, IntMatrix
from kappaplus.compiled import State, interpreted, scratch, sized
from kappaplus.compiled.lanes import LANES
from kappaplus.compiled.vectors import fill
from kappaplus.learners.core.recent import RecentRows
from kappaplus.learners.core.row import Row
from kappaplus.learners.core.scaler import MOST_VALUES, Scaler
from kappaplus.storage.migration import Saved

_UNPLACED = 0


class Encoder(State, dynamic=("learn", "read")):
    """A vector is a constant 1, each number, and an indicator for each nominal value but the first.

    An input gets its place when it is first learned, so the vector only ever grows at its end.
    """

    scaler: Scaler
    place_of: IntMatrix = sized("features", MOST_VALUES)  # a number is filed as value 0
    width: int = 1
    room: int = LANES  # the width, padded
    raw: Floats = scratch("room")
    scales: Floats = sized("room")  # that bring differences of `raw` vectors to one scale
    standardised: Floats = scratch("room")

    def __init__(self) -> None:
        super().__init__(scaler=Scaler())

    def learn(self, row: Row) -> None:
        """Take the row into the statistics, and `read` it."""
        self.scaler.learn(row)
        for column in range(len(row.values)):
            value, nominal = row.values[column], row.is_nominal[column]
            if (0 < value < MOST_VALUES) if nominal else (value == value):
                code = int(value) if nominal else 0
                if self.place_of[column, code] == _UNPLACED:
                    self.add_place(column, code)
                scale = 1.0 if nominal else self.scaler.scale[column]
                self.scales[self.place_of[column, code]] = scale
        self.read(row)

    def read(self, row: Row) -> None:
        """Fill `raw` and `standardised`. What has no place lands on the constant's, set last."""
        fill(self.raw, 0.0)
        fill(self.standardised, 0.0)
        for column in range(len(row.values)):
            if not row.is_nominal[column]:
                place = self.place_of[column, 0]
                self.raw[place] = self.scaler.shifted(row, column)
                self.standardised[place] = self.scaler.standardised(row, column)
            elif row.values[column] < MOST_VALUES:
                place = self.place_of[column, int(row.values[column])]
                self.raw[place] = self.standardised[place] = 1.0
        self.raw[0] = self.standardised[0] = 1.0

    @interpreted
    def add_place(self, column: int, code: int) -> None:
        self.place_of[column, code] = self.width
        self.width += 1
        if self.width > self.room:
            self.room += LANES
            self.grow()

    @interpreted
    def forget(self) -> None:
        self.scaler.forget()
        self.place_of.fill(_UNPLACED)
        self.scales.fill(0)
        self.width = 1


class RecentVectors(RecentRows, version=2):
    """The latest labelled rows as their `Encoder.raw` vectors."""

    encoder: Encoder
    room: int = LANES
    values: FloatMatrix = sized("capacity", "room")

    def __init__(self, capacity: int) -> None:
        super().__init__(encoder=Encoder(), capacity=capacity)

    def upgrade(self, saved: Saved, version: int) -> None:
        saved.rename("vectors", "values")
        saved.start_new("past", "weights")

    def add(self, row: Row, label: int, weight: float) -> bool:
        self.encoder.learn(row)
        if self.room < self.encoder.room:
            self.room = self.encoder.room
            self.grow()
        self.put(self.encoder.raw, label, weight)
        return self.seen >= self.capacity

    @interpreted
    def forget(self) -> None:
        self.encoder.forget()
        self.seen = 0
