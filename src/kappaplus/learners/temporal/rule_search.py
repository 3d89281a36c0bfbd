"""Finds the column, and the trailing mean or lag of it, that best explains the labels.

TemporalEnsemble searches quickly and often. The audit searches once, and thoroughly.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.learners.temporal.rule_signals import (
    CHANGE,
    DEVIATION,
    LAGGED,
    MEAN,
    PAST_MEAN,
    RATIO,
    Series,
    Signal,
    group_rows,
)

LONGEST_WINDOW = 4096
_LONGEST_LAG = 32
_FEWEST_ROWS = 16
_TOLD_APART = 4  # the most frequent classes, by which cuts are judged
# A signal must explain these shares of what the column's own value leaves unexplained.
_ROUGH_MARGIN, _FINE_MARGIN = 0.01, 0.1


class Effort(NamedTuple):
    rough_rows: int  # every column and form is scored on so many rows
    fine_rows: int  # and the finalists on so many
    finalists: int
    longest_change: int
    thorough: bool  # also finds bands, and windows that add little to the value itself


QUICK = Effort(256, 1024, finalists=1, longest_change=_LONGEST_LAG, thorough=False)
THOROUGH = Effort(400, 4000, finalists=4, longest_change=400, thorough=True)


class Found(NamedTuple):
    """A signal, with its values and the labels on the rows that it was chosen on."""

    signal: Signal
    values: Floats
    labels: Ints


class _Lead(NamedTuple):
    score: float
    signal: Signal
    series: Series
    labelled: Ints  # the rows with a label and a value, newest first


def find_signals(
    columns: dict[int, Floats], entities: Ints, labels: Ints, effort: Effort = QUICK
) -> list[Found]:
    """The signals that explain the labels better than their columns' own values do.

    Rows come oldest first, and a negative label is unknown. A cheap score picks the columns and
    the rough size of the windows, and an exact one does the rest.
    """
    order, starts = group_rows(entities)
    newest_first, labels = np.argsort(order, kind="stable")[labels >= 0][::-1], labels[order]
    longest = min(LONGEST_WINDOW, max(1, int((np.arange(len(starts)) - starts).max())))
    search = _Search(labels, 2 ** np.arange(longest.bit_length()), effort)
    leads: list[_Lead] = []
    for column, values in columns.items():
        series = Series(values[order], starts)
        labelled = newest_first[~np.isnan(series.values[newest_first])]
        leads += search.leads(column, series, labelled)
        leads = sorted(leads, key=lambda lead: -lead.score)[: effort.finalists]
    return [found for found in map(search.follow, leads) if found]


class _Search(NamedTuple):
    labels: Ints
    windows: Ints  # of the means that are tried first
    effort: Effort

    def leads(self, column: int, series: Series, labelled: Ints) -> Iterator[_Lead]:
        rows = self._sample(labelled, self.effort.rough_rows)
        if len(rows) < _FEWEST_ROWS:
            return
        members = memberships(self.labels[rows])
        plain = self._rough_scores(series.values[rows][None], members)[0]
        # A lag, unlike a mean, says nothing of its neighbours, so each must be tried.
        for form, tried in {
            DEVIATION: self.windows,
            PAST_MEAN: self.windows,
            LAGGED: np.arange(1, _LONGEST_LAG + 1),
            CHANGE: np.arange(1, self.effort.longest_change + 1),
        }.items():
            scores = self._rough_scores(series.signals(form, tried, rows), members)
            if self.effort.thorough or scores.max() > plain + _ROUGH_MARGIN * (1 - plain):
                signal = Signal(column, int(tried[scores.argmax()]), form)
                yield _Lead(float(scores.max()), signal, series, labelled)

    def follow(self, lead: _Lead) -> Found | None:
        (column, window, form), series = lead.signal, lead.series
        rows = self._sample(lead.labelled, self.effort.fine_rows)
        members = memberships(self.labels[rows])
        retried = self.effort.thorough and form in (DEVIATION, PAST_MEAN)
        windows = self.windows if retried else np.array([window])
        signals = np.vstack([series.values[rows], series.signals(form, windows, rows)])
        plain, *rough = cut_gains(signals, members).max(axis=1)
        if max(rough) <= plain + _ROUGH_MARGIN * (1 - plain):
            return None
        tuned = _tuned(series, form, int(windows[np.argmax(rough)]), rows, members)
        gain, window, form = max(tuned, key=lambda found: found[0])
        if not self.effort.thorough and gain <= plain + _FINE_MARGIN * (1 - plain):
            return None
        values = series.signal(form, window, rows)
        return Found(Signal(column, window, form), values, self.labels[rows])

    def _sample(self, labelled: Ints, size: int) -> Ints:
        """Each of the latest rows and ever fewer further back, since the rule may have changed.
        A thorough search draws at random, since neighbouring rows say much the same."""
        if self.effort.thorough:
            return np.random.default_rng(0).permutation(labelled)[:size]
        steps = np.arange(min(size, len(labelled)))
        return labelled[steps + (len(labelled) - len(steps)) * steps**3 // size**3]

    def _rough_scores(self, signals: FloatMatrix, members: FloatMatrix) -> Floats:
        scores = _correlations(signals, members)
        if not self.effort.thorough:
            return scores
        distances = np.abs(signals - signals.mean(axis=1, keepdims=True))  # which find a band
        return np.maximum(scores, _correlations(distances, members))


def _tuned(
    series: Series, form: int, window: int, rows: Ints, members: FloatMatrix
) -> Iterator[tuple[float, int, int]]:
    """The best gain, window and form: of the given form, and then of its near relative."""
    reach = 1 if form in (LAGGED, CHANGE) else 3
    gain, window, _ = found = _refined(series, form, window // reach, window * reach, rows, members)
    yield found
    if form == PAST_MEAN:
        yield _refined(series, MEAN, window - 1, window + 1, rows, members)
    elif form == DEVIATION and gain < 0.99 and series.values[rows].min() > 0:
        yield _refined(series, RATIO, window // 2, window * 2, rows, members)


def _refined(
    series: Series, form: int, low: int, high: int, rows: Ints, members: FloatMatrix
) -> tuple[float, int, int]:
    """Closes in on the window at which one cut gains most."""
    while True:
        windows = np.unique(np.linspace(low, high, 7).round().astype(int).clip(1, LONGEST_WINDOW))
        gains = cut_gains(series.signals(form, windows, rows), members).max(axis=1)
        best = int(gains.argmax())
        if high - low < 7:
            return float(gains[best]), int(windows[best]), form
        low, high = windows[max(best - 1, 0)], windows[min(best + 1, len(windows) - 1)]


def memberships(labels: Ints) -> FloatMatrix:
    """For each frequent class, whether each row has it, less the share of rows that do."""
    counts = np.bincount(labels)
    present = int(np.count_nonzero(counts))
    frequent = np.argsort(-counts, kind="stable")[: 1 if present == 2 else _TOLD_APART]
    return (labels == frequent[:, None]) - counts[frequent, None] / len(labels)


def _correlations(signals: FloatMatrix, members: FloatMatrix) -> Floats:
    """Each signal's squared correlation with the classes, with outliers pulled in."""
    tiny = 1e-100  # keeps a divisor from 0
    signals = signals - signals.mean(axis=1, keepdims=True)
    sizes = np.abs(signals)
    signals /= sizes + sizes.mean(axis=1, keepdims=True) + tiny
    explained = (np.einsum("wr,cr->wc", signals, members) ** 2).sum(axis=1)
    return explained / ((signals**2).sum(axis=1) * (members**2).sum() + tiny)


def cut_gains(signals: FloatMatrix, members: FloatMatrix) -> FloatMatrix:
    """The share of Gini's impurity that a cut after each sorted value would remove."""
    order, size = signals.argsort(axis=1), signals.shape[1]
    below = np.arange(1, size)
    explained = (members.take(order[:, :-1], axis=1).cumsum(axis=2) ** 2).sum(axis=0)
    distinct = np.diff(np.take_along_axis(signals, order, axis=1)) > 0
    return distinct * explained * (size / (below * (size - below)) / ((members**2).sum() + 1e-9))
