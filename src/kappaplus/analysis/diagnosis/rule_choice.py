"""Chooses the rule that best gives the label: the simplest, unless another clearly errs less."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from kappaplus.analysis.diagnosis.rule_any_of import any_of_rules
from kappaplus.analysis.diagnosis.rule_kinds import LabelRule, Lookup, Thresholds, WindowThresholds
from kappaplus.analysis.diagnosis.steps import StepFit
from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.learners.temporal.rule_search import THOROUGH, find_signals, memberships
from kappaplus.learners.temporal.rule_signals import CHANGE, DEVIATION, Series, Signal, group_rows
from kappaplus.streams.stream import NO_LABEL

SCREEN_ROWS = 600  # every column is tried on so many rows
FIT_ROWS = 4_000  # and the best few columns on so many
FINALISTS = 3
WINDOWED_COLUMNS = 12  # so many columns are searched for a window
PAIRED_COLUMNS = 100  # and so many are compared with each other
COMBINED_COLUMNS, COMBINED_CELLS = 100, 300_000  # and so many are tried in an OR or an AND


class RuleChoice:
    def __init__(self, x: FloatMatrix, labels: Ints, entities: Ints, nominal: Sequence[bool]):
        order, self._starts = group_rows(entities)
        self._x, self._labels, self._entities = x[order], labels[order], entities[order]
        self._nominal = np.array(nominal)
        self._rows = np.flatnonzero(self._labels != NO_LABEL)
        self._truth = self._labels[self._rows]

    def best(self) -> LabelRule | None:
        """The best rule, if it mends at least half of the commonest class's errors."""
        if len(np.unique(self._truth)) < 2:
            return None
        best, best_guesses = None, self._truth
        for rule in self._candidates():
            guesses = rule.predict(self._x[:, rule.columns], self._starts, self._rows)
            if self._is_useful(guesses) and (not best or self._beats(guesses, best_guesses)):
                best, best_guesses = rule, guesses
                if (guesses == self._truth).all():
                    break
        return best

    def review(self, rule: LabelRule) -> tuple[float, bool]:
        """The rule's accuracy on these rows, and whether its errors are spread evenly, as noise in
        the labels would be. Those of a merely good input crowd around the threshold."""
        x = self._x[:, rule.columns]
        guesses = rule.predict(x, self._starts, self._rows)
        rows = self._rows[guesses != NO_LABEL]
        wrong = guesses[guesses != NO_LABEL] != self._labels[rows]
        near = wrong[rule.near_threshold(x, self._starts, rows)]
        return 1 - float(wrong.mean()), bool(near.sum() <= wrong.sum() / 3)

    def _is_useful(self, guesses: Ints) -> bool:
        truth = self._truth[guesses != NO_LABEL]
        errors = (guesses[guesses != NO_LABEL] != truth).sum()
        if len(truth) < len(guesses) / 4:
            return False
        return bool(errors < (len(truth) - np.bincount(truth).max()) / 2)

    def _beats(self, guesses: Ints, others: Ints) -> bool:
        """McNemar's test, on the rows to which both rules apply."""
        differ = (guesses != others) & (guesses != NO_LABEL) & (others != NO_LABEL)
        wins, losses = ((each == self._truth)[differ].sum() for each in (guesses, others))
        return bool(wins - losses > 3 * math.sqrt(wins + losses))

    def _candidates(self) -> Iterator[LabelRule]:
        """The simplest come first."""
        screened = self._sample(SCREEN_ROWS)
        order = np.argsort(self._x[screened].T, axis=1, kind="stable")
        # Under a rule on its value, the label seldom changes along a column's sorted values.
        changes = (np.diff(self._labels[screened][order], axis=1) != 0).sum(axis=1)
        finalists = np.argsort(changes, kind="stable")[:FINALISTS].tolist()
        yield from filter(None, map(self._on_value, finalists))
        likeliest = self._likeliest()
        numeric = likeliest[~self._nominal[likeliest]]
        if len(numeric) > 1:
            yield self._on_difference(np.flatnonzero(~self._nominal)[:PAIRED_COLUMNS], screened)
        columns = np.sort(likeliest[:COMBINED_COLUMNS])
        rows = self._sample(COMBINED_CELLS // len(columns))
        unions = any_of_rules(self._x[rows], self._labels[rows], columns, self._nominal)
        yield from sorted(unions, key=lambda rule: len(rule.conditions))
        yield from self._on_windows(np.sort(numeric[:WINDOWED_COLUMNS]))

    def _sample(self, size: int) -> Ints:
        """Rows in random order, since a stride could fall in step with a period. Rare classes
        get up to a quarter more, or a small sample could hold none of them."""
        rows = np.random.default_rng(0).permutation(self._rows)
        rare = np.flatnonzero(self._labels[rows] != np.bincount(self._truth).argmax())
        return rows[np.union1d(np.arange(min(size, len(rows))), rare[: size // 4])]

    def _on_value(self, column: int) -> LabelRule | None:
        values = self._x[self._rows, column]
        if self._nominal[column]:
            return _fit_lookup(column, values, self._truth)
        return Thresholds((column,), StepFit(values, self._truth).steps())

    def _on_difference(self, columns: Ints, rows: Ints) -> LabelRule:
        """Of the two columns whose order, or whose being equal, says most about the label."""
        x, members = self._x[rows][:, columns], memberships(self._labels[rows])
        scores = np.zeros((len(columns), len(columns)))
        for first in range(len(columns) - 1):
            for relation in (np.less, np.equal, np.greater):
                holds = relation(x[:, first, None], x[:, first + 1 :])
                count = holds.sum(axis=0)
                explained = ((members @ holds) ** 2).sum(axis=0)
                scores[first, first + 1 :] += explained / np.maximum(count, 1)
        scores[np.tril_indices(len(columns))] = -1
        first, second = columns[list(np.unravel_index(scores.argmax(), scores.shape))].tolist()
        gaps = self._x[self._rows, first] - self._x[self._rows, second]
        return Thresholds((first, second), StepFit(gaps, self._truth).steps())

    def _on_windows(self, numeric: Ints) -> Iterator[LabelRule]:
        labels = np.full_like(self._labels, NO_LABEL)
        rows = self._sample(FIT_ROWS)
        labels[rows] = self._labels[rows]
        columns = {column: self._x[:, column] for column in numeric.tolist()}
        found = find_signals(columns, self._entities, labels, THOROUGH)
        # A mean of one row is a change, which reads better.
        signals = [
            signal._replace(form=CHANGE) if signal[1:] == (1, DEVIATION) else signal
            for signal, values, labels in found
            if StepFit(values, labels).score > (len(labels) + np.bincount(labels).max()) / 2
        ]
        yield from map(self._on_signal, sorted(signals, key=lambda signal: signal.window))

    def _likeliest(self) -> Ints:
        """All columns. First come those whose values go best with the label, or whose steps go
        best with its changes."""
        rows = self._rows[-max(SCREEN_ROWS, 1_000_000 // len(self._nominal)) :]
        x, members = self._x[rows], memberships(self._labels[rows])
        scores = np.zeros(len(self._nominal))
        for values, targets in ((x, members), (np.diff(x, axis=0), np.diff(members))):
            means = np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0)
            values = np.nan_to_num(values - means, copy=False)
            explained = ((targets @ values) ** 2).sum(axis=0) / (targets**2).sum()
            scores = np.fmax(scores, explained / (values**2).sum(axis=0))
        return np.argsort(-scores, kind="stable")

    def _on_signal(self, signal: Signal) -> LabelRule:
        """Long means of nearly equal length differ on few rows, so all the rows choose."""
        column, window, form = signal
        slack = min(8, window // 25) if form == DEVIATION else 0
        rows = self._rows[self._rows - self._starts[self._rows] >= window + slack]
        series = Series(self._x[:, column], self._starts)
        windows = sorted(range(window - slack, window + slack + 1), key=lambda w: abs(w - window))
        fits = ((StepFit(series.signal(form, w, rows), self._labels[rows]), w) for w in windows)
        fit, window = max(fits, key=lambda pair: pair[0].score)
        return WindowThresholds((column,), fit.steps(), Signal(column, window, form))


def _fit_lookup(column: int, values: Floats, labels: Ints) -> Lookup | None:
    """None if the values seldom recur, like serial numbers, which would fit any labels."""
    known = ~np.isnan(values)
    classes = int(labels.max()) + 1
    cells, counts = np.unique(
        values[known].astype(np.int64) * classes + labels[known], return_counts=True
    )
    if len(cells) > known.sum() / 2:
        return None
    table = np.full(int(cells.max(initial=0)) // classes + 1, NO_LABEL)
    rising = np.argsort(counts, kind="stable")  # so that the commonest label is written last
    codes, table_labels = np.divmod(cells[rising], classes)
    table[codes] = table_labels
    return Lookup((column,), tuple(table.tolist()))
