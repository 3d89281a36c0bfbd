"""What the networks and the trees know of a row and of its past, and their store of such rows."""

import math

import numpy as np

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, interpreted, kernel, scratch, sized
from kappaplus.learners.core.attributes import LARGEST
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.recent import RecentRows
from kappaplus.learners.core.row import Row
from kappaplus.learners.core.scales import RunningScales, clipped
from kappaplus.learners.temporal.expert import TINY, WIDE, column_scales
from kappaplus.streams.stream import Feature

# A description starts with how badly the trees predict the row, the row's number, the entity's
# latest labels and the probabilities that the labels alone give. Then come the columns. The first
# `WIDE` of them each have several views: the value, and its gap from each of three moving means.
MISS, NUMBER, PAST = range(3)
UNKNOWN_MISS = 0.2
LAGS, HINTS = 3, 8
FIRST_HINT = PAST + LAGS
FIRST_COLUMN = FIRST_HINT + HINTS
_RATES = 1.0, 0.2, 0.03  # of the moving means; at 1 the mean is the value before
VIEWS = 1 + len(_RATES)

_FIRST_ROWS, _FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 256, 256, 1 << 15, 1 << 22


@kernel
@inline
def place_of(column: int) -> int:
    """Where a column's value is in a description."""
    return FIRST_COLUMN + column + (VIEWS - 1) * min(column, WIDE)


def places_of(columns: Ints) -> Ints:
    return FIRST_COLUMN + columns + (VIEWS - 1) * np.minimum(columns, WIDE)


class Memory(State):
    """Rows are described in their own units, so that they can be read later on other scales."""

    columns: int  # that rows have so far
    tracked: int
    tracks: int = len(_RATES)
    rates: Floats = scratch()
    means: FloatCube = sized("entities", "tracked", "tracks", fill=math.nan)
    scales: list[RunningScales]  # for each view
    zeros: Floats = sized("features")  # their share of a column's values
    arrived: int

    width: int
    described: Row = scratch()  # its values are the description of the latest row
    waiting: FloatMatrix = sized("tickets", "width", fill=math.nan)
    rows: RecentRows

    def __init__(self) -> None:
        super().__init__(
            rates=np.array(_RATES),
            scales=[column_scales() for _ in range(VIEWS)],
            described=Row(),
            rows=RecentRows(capacity=_FIRST_ROWS),
        )

    def resize(self, sizes: Layout) -> None:
        self.columns, self.tracked = len(sizes.features), min(sizes["features"], WIDE)
        self.width = FIRST_COLUMN + sizes["features"] + (VIEWS - 1) * self.tracked
        self.numeric = np.flatnonzero([not feature.nominal for feature in sizes.features])
        self._sizes = sizes
        self.grow()
        for scales in self.scales:
            scales.resize(sizes)
        if self.rows.capacity > 2 * self.affordable_rows():
            self._keep_newest(self.affordable_rows())
        described = sizes.with_features([Feature("")] * self.width)
        self.rows.resize(described)
        if len(vars(self.described).get("values", ())) != self.width:
            self.described.resize(described)
            self.described.values[:] = math.nan

    def affordable_rows(self) -> int:
        return min(max(_MOST_CELLS // self.width, _FEWEST_ROWS), _MOST_ROWS)

    def _keep_newest(self, count: int) -> None:
        rows = self.rows
        slots = rows.slot(np.arange(min(count, rows.size())))[::-1]  # type: ignore[arg-type,index]
        for name in "values", "past", "labels", "weights":
            setattr(rows, name, getattr(rows, name)[slots])
        rows.capacity, rows.seen = count, len(slots)

    @interpreted
    def make_room(self) -> None:
        self.rows.capacity = max(
            self.rows.capacity, min(4 * self.rows.seen, self.affordable_rows())
        )
        self.rows.grow()

    def describe(self, row: Row, hints: Floats) -> None:
        values = self.described.values
        values[MISS], values[NUMBER] = UNKNOWN_MISS, self.arrived
        for lag in range(LAGS):
            values[PAST + lag] = row.past[lag]
        for label in range(HINTS):
            values[FIRST_HINT + label] = hints[label]
        for column in range(len(row.values)):
            place = place_of(column)
            value = values[place] = clipped(row.values[column], LARGEST)
            if column < WIDE and not row.is_nominal[column]:
                for track in range(VIEWS - 1):
                    values[place + 1 + track] = value - self.means[row.entity, column, track]

    def observe(self, row: Row) -> None:
        """After `describe`."""
        values, waiting = self.described.values, self.waiting[row.ticket]
        for place in range(len(values)):
            waiting[place] = values[place]
        self.arrived += 1
        for column in range(len(row.values)):
            value = values[place_of(column)]
            if math.isnan(value):
                continue
            rate = self.scales[0].add(column, value)
            self.zeros[column] += rate * ((value == 0) + TINY - self.zeros[column])
            for track in range(VIEWS - 1 if column < WIDE and not row.is_nominal[column] else 0):
                gap = values[place_of(column) + 1 + track]
                self.scales[1 + track].add(column, gap)
                left = 0.0 if math.isnan(gap) else (1 - self.rates[track]) * gap
                self.means[row.entity, column, track] = value - left

    def learn(self, row: Row, label: int, weight: float) -> None:
        if self.rows.seen == self.rows.capacity:
            self.make_room()
        self.described.take(self.waiting[row.ticket], 0)
        self.rows.add(self.described, label, weight)
