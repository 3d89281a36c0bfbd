"""Counts of predicted classes, over the whole stream and along it, in memory that does not grow."""

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, IntCube, IntMatrix, Ints
from kappaplus.compiled import State, kernel, sized

MAX_POINTS = 512
TRUTH = 0

_RESCALE_ABOVE = 1e100
_FEW_CLASSES = 32  # beyond which counts by class and by point take too much room to keep unasked


class Tally(State):
    """Counts over the scored rows, for several predictors.

    Predictor `TRUTH` is the label itself, so its hits count rows and its predictions count
    classes. In an array of counts, column ``c + 1`` is class ``c`` and column 0 is abstention. A
    row's *outcome* is twice its prediction's column, plus 1 for a hit.

    Every ``stride`` rows a *point* records the counts. When the points run out, every other one
    is dropped and the stride doubles, so they do not depend on how rows were cut into blocks.
    """

    predictors: int
    columns: int = 1
    outcome_count: int = 2
    by_class: bool  # whether points must record outcomes, however many classes there are
    recorded_outcomes: int = 2  # all of them, or 0
    window: int  # 0 if rows fade instead
    fading: float = 1.0
    scored: int
    last_row: int  # the place in the stream of the latest scored row, from 1
    last_time: float
    stride: int = 1

    # Over the whole stream.
    hits: Ints = sized("predictors")
    outcomes: IntMatrix = sized("predictors", "outcome_count")
    disagreements: IntMatrix = sized("predictors", "predictors")  # rows that just one gets right

    # Over the window, or faded: instead of old rows shrinking, each new row weighs more.
    weight: Floats = sized("predictors", fill=1.0)
    recent_hits: Floats = sized("predictors")
    recent_predicted: FloatMatrix = sized("predictors", "columns")
    ring: IntMatrix = sized("predictors", "window")  # each row's outcome

    # Point k follows (k + 1) * stride scored rows. Counts are totals, and shares are recent.
    point_rows: Ints = sized(MAX_POINTS)
    point_times: Floats = sized(MAX_POINTS)
    point_hits: IntMatrix = sized(MAX_POINTS, "predictors")
    point_outcomes: IntCube = sized(MAX_POINTS, "predictors", "recorded_outcomes")
    point_accuracy: FloatMatrix = sized(MAX_POINTS, "predictors")
    point_chance: FloatMatrix = sized(MAX_POINTS, "predictors")
    point_prior: FloatMatrix = sized(MAX_POINTS, "columns")

    @classmethod
    def start(cls, predictors: int, window: int, fading: float | None = None) -> "Tally":
        """An empty tally. ``predictors`` includes the truth."""
        tally = cls(predictors=predictors, window=0 if fading else window, fading=fading or 1.0)
        tally.grow()
        return tally

    def add(self, outputs: IntMatrix, rows: Ints, times: Floats, classes: int) -> None:
        """Count scored rows. ``outputs[p, i]`` is what predictor p gave for row ``rows[i]``."""
        if classes >= self.columns:
            self.columns, self.outcome_count = classes + 1, 2 * (classes + 1)
            recorded = self.by_class or classes <= _FEW_CLASSES
            self.recorded_outcomes = self.outcome_count * recorded
            self.grow()
        while self.scored + len(rows) > self.stride * MAX_POINTS:
            self._thin()
        _count(self, outputs, rows, times)
        right = np.packbits(outputs == outputs[TRUTH], axis=1)
        right = np.pad(right, ((0, 0), (0, -right.shape[1] % 8))).view(np.uint64)
        for counts, one in zip(self.disagreements, right, strict=True):
            counts += np.bitwise_count(right ^ one).sum(axis=1, dtype=np.int64)

    @property
    def points(self) -> int:
        return -(-self.scored // self.stride)

    @property
    def predicted(self) -> IntMatrix:
        """How often each predictor gave each column."""
        return self.outcomes[:, ::2] + self.outcomes[:, 1::2]

    def _thin(self) -> None:
        self.stride *= 2
        for name in self.fields:
            if name.startswith("point_"):
                points = getattr(self, name)
                points[: MAX_POINTS // 2] = points[1::2]

    def count_in_window(self, predictor: int, outputs: IntMatrix, start: int, stop: int) -> None:
        outcomes, recent = self.outcomes[predictor], self.recent_predicted[predictor]
        ring, place = self.ring[predictor], self.scored % self.window
        filled_at = start + self.window - self.scored
        hits = hits_leaving = 0
        for i in range(start, stop):
            column = outputs[predictor, i] + 1
            hit = int(outputs[predictor, i] == outputs[TRUTH, i])
            hits += hit
            outcomes[2 * column + hit] += 1
            recent[column] += 1
            if i >= filled_at:
                hits_leaving += ring[place] & 1
                recent[ring[place] >> 1] -= 1
            ring[place] = 2 * column + hit
            place = place + 1 if place + 1 < len(ring) else 0
        self.hits[predictor] += hits
        self.recent_hits[predictor] += hits - hits_leaving

    def count_fading(self, predictor: int, outputs: IntMatrix, start: int, stop: int) -> None:
        recent, weight = self.recent_predicted[predictor], self.weight[predictor]
        for i in range(start, stop):
            if weight > _RESCALE_ABOVE:
                self.recent_hits[predictor] /= weight
                for column in range(self.columns):
                    recent[column] /= weight
                weight = 1.0
            weight /= self.fading
            column = outputs[predictor, i] + 1
            hit = int(outputs[predictor, i] == outputs[TRUTH, i])
            self.outcomes[predictor, 2 * column + hit] += 1
            self.hits[predictor] += hit
            recent[column] += weight
            self.recent_hits[predictor] += hit * weight
        self.weight[predictor] = weight

    def record(self, point: int) -> None:
        total = self.recent_hits[TRUTH]
        self.point_rows[point], self.point_times[point] = self.last_row, self.last_time
        for column in range(self.columns):
            self.point_prior[point, column] = self.recent_predicted[TRUTH, column] / total
        for predictor in range(self.predictors):
            chance = 0.0
            for column in range(self.columns):
                chance += self.point_prior[point, column] * self.recent_predicted[predictor, column]
            self.point_chance[point, predictor] = chance / total
            self.point_accuracy[point, predictor] = self.recent_hits[predictor] / total
            self.point_hits[point, predictor] = self.hits[predictor]
            for outcome in range(self.recorded_outcomes):
                self.point_outcomes[point, predictor, outcome] = self.outcomes[predictor, outcome]


@kernel
def _count(tally: Tally, outputs: IntMatrix, rows: Ints, times: Floats) -> None:
    start = 0
    while start < len(rows):
        stop = min(len(rows), start + tally.stride - tally.scored % tally.stride)
        for predictor in range(tally.predictors):
            if tally.window > 0:
                tally.count_in_window(predictor, outputs, start, stop)
            else:
                tally.count_fading(predictor, outputs, start, stop)
        tally.scored += stop - start
        tally.last_row, tally.last_time = rows[stop - 1], times[stop - 1]
        # A point that is not yet due is provisional: it ends the curve if no more rows come.
        tally.record((tally.scored - 1) // tally.stride)
        start = stop
