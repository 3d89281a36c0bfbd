"""Chooses the rule on a single input that best gives the label, among many forms and windows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kappaplus.analysis.diagnosis.series import Quantity, Series, group_rows
from kappaplus.analysis.diagnosis.steps import StepFit, Steps
from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.streams.stream import NO_LABEL

MAX_WINDOW = 2_000
MAX_CHANGE_WINDOW = 400
SCREEN_ROWS = 600  # every column is tried on so many rows
FIT_ROWS = 4_000  # and the best few columns on so many
FINALISTS = 3


class Lookup(NamedTuple):
    """A class for each value of a nominal column; NO_LABEL for values never seen."""

    labels: tuple[int, ...]

    def predict(self, values: Floats) -> Ints:
        codes = np.minimum(values, len(self.labels)).astype(np.int64)
        return np.array([*self.labels, NO_LABEL])[codes]


class Rule(NamedTuple):
    column: int
    quantity: Quantity
    decision: Steps | Lookup


class RuleSearch:
    """Screens every column at a few windows, then tunes the window of the best columns."""

    def __init__(self, x: FloatMatrix, labels: Ints, entities: Ints, nominal: Sequence[bool]):
        self._x, self._nominal = x, nominal
        self._order, self._ages = group_rows(entities)
        self._labels = labels[self._order]
        self._labelled = np.flatnonzero(self._labels != NO_LABEL)
        # Rules compete on the same rows, so those must be old enough for the longest window.
        ages = self._ages[self._labelled]
        self._reach = min(MAX_WINDOW, int(np.median(ages))) if len(ages) else 0
        self._eligible = self._labelled[ages >= self._reach]

    def best(self) -> Rule | None:
        """The best rule, if it gets at least half of the commonest class's errors right."""
        if len(np.unique(self._labels[self._eligible])) < 2 or not self._nominal:
            return None
        rows = self._sample(SCREEN_ROWS)
        scores = [self._screen(column, rows) for column in range(len(self._nominal))]
        finalists = np.argsort(np.negative(scores), kind="stable")[:FINALISTS].tolist()
        rows = self._sample(FIT_ROWS)
        tuned = [(*self._tune(column, rows), column) for column in finalists]
        score, quantity, column = max(tuned, key=lambda entry: entry[0])
        if score < (len(rows) + np.bincount(self._labels[rows]).max()) / 2:
            return None
        series = self._series(column)
        if quantity.form == "trailing_mean":  # long windows differ on few rows, so use them all
            window, slack = quantity.window, min(8, quantity.window // 50)
            nearby = range(window - slack, min(window + slack, self._reach) + 1)
            quantities = [quantity, *(quantity._replace(window=w) for w in nearby)]
            quantity = self._choose(series, quantities, self._eligible)[1]
        values = series.measure(quantity, self._labelled)
        labels = self._labels[self._labelled]
        if quantity.form == "category":
            return Rule(column, quantity, _fit_lookup(values, labels)[1])
        return Rule(column, quantity, StepFit(values, labels).steps())

    def _sample(self, size: int) -> Ints:
        """Rows at random, since a stride could fall in step with a period. A rare class gets
        up to a quarter of them, or a small sample could hold none of it."""
        rows = np.random.default_rng(0).permutation(self._eligible)
        labels = self._labels[rows]
        rare = np.flatnonzero(labels != np.bincount(labels).argmax())[: size // 4]
        return np.union1d(rows[:size], rows[rare])

    def _series(self, column: int) -> Series:
        return Series(self._x[self._order, column], self._ages)

    def _screen(self, column: int, rows: Ints) -> float:
        return self._choose(self._series(column), self._first_tries(column, 3), rows)[0]

    def _first_tries(self, column: int, growth: float) -> list[Quantity]:
        if self._nominal[column]:
            return [Quantity("category")]
        count = int(np.ceil(np.log(max(1, self._reach)) / np.log(growth))) + 1
        return [Quantity("value"), *self._windows(1, self._reach, count)]

    def _windows(self, shortest: int, longest: int, count: int) -> list[Quantity]:
        if longest < 1:
            return []
        windows = np.unique(np.geomspace(shortest, longest, count).round().astype(int)).tolist()
        return [Quantity("change" if w == 1 else "trailing_mean", w) for w in windows]

    def _tune(self, column: int, rows: Ints) -> tuple[float, Quantity]:
        series = self._series(column)
        spread = 1.5
        score, best = self._choose(series, self._first_tries(column, spread), rows)
        if self._nominal[column]:
            return score, best
        # The means of nearby windows are alike, so the search can close in on the best.
        while best.window * (spread - 1) >= 0.5:
            shortest = max(1, int(best.window / spread))
            longest = min(self._reach, int(best.window * spread) + 1)
            score, best = self._choose(series, [best, *self._windows(shortest, longest, 13)], rows)
            spread **= 0.35
        changes = self._likely_changes(series, rows)
        return self._choose(series, [best, *changes], rows)

    def _likely_changes(self, series: Series, rows: Ints) -> list[Quantity]:
        """Changes over nearby windows need not be alike, so each gets a look, but a cheap one:
        how far apart it sets the means of the two commonest classes."""
        rows = rows[:: 1 + len(rows) // SCREEN_ROWS]
        windows = np.arange(1, min(self._reach, MAX_CHANGE_WINDOW) + 1)
        changes = np.nan_to_num(series.values[rows, None] - series.values[rows[:, None] - windows])
        labels = self._labels[rows]
        groups = [changes[labels == label] for label in np.argsort(-np.bincount(labels))[:2]]
        if len(groups) < 2 or not all(len(group) for group in groups):
            return []
        gaps = np.abs(groups[0].mean(axis=0) - groups[1].mean(axis=0)) / changes.std(axis=0)
        likeliest = np.sort(windows[np.argsort(-np.nan_to_num(gaps), kind="stable")[:5]])
        return [Quantity("change", window) for window in likeliest.tolist()]

    def _choose(
        self, series: Series, quantities: Iterable[Quantity], rows: Ints
    ) -> tuple[float, Quantity]:
        """The best score and its quantity. Ties go to the first."""
        labels = self._labels[rows]

        def score(quantity: Quantity) -> float:
            values = series.measure(quantity, rows)
            if quantity.form == "category":
                return _fit_lookup(values, labels)[0]
            return StepFit(values, labels).score

        return max(((score(q), q) for q in dict.fromkeys(quantities)), key=lambda pair: pair[0])


def _fit_lookup(values: Floats, labels: Ints) -> tuple[float, Lookup]:
    """The score leaves out each value's first row, which no table could have got right."""
    known = ~np.isnan(values)
    classes = int(labels.max()) + 1
    cells, counts = np.unique(
        values[known].astype(np.int64) * classes + labels[known], return_counts=True
    )
    size = int(cells.max(initial=0)) // classes + 1
    table, right = np.full(size, NO_LABEL), np.zeros(size, np.int64)
    rising = np.argsort(counts, kind="stable")  # so that the commonest is written last
    codes, cell_labels = np.divmod(cells[rising], classes)
    table[codes], right[codes] = cell_labels, counts[rising] - 1
    return float(right.sum()), Lookup(tuple(table.tolist()))
