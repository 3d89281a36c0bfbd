"""Finds the column, and the trailing mean or lag of it, that best explains the labels."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.learners.temporal.expert import TINY

LONGEST_WINDOW = 4096
SMALLEST_MEAN = 1e-30  # that a ratio divides by
_CUT_DEPTH = 2
MAX_CUTS = 2**_CUT_DEPTH - 1
_FEWEST_ROWS, _ROUGH_ROWS, _FINE_ROWS = 16, 256, 1024
_TOLD_APART = 4  # the most frequent classes, by which cuts are judged
_ROUGH_MARGIN, _FINE_MARGIN = 0.01, 0.1  # of what the column alone leaves unexplained
_CHANCE = 12  # the chi-squared that the best cut of noise seldom reaches

# The forms of signal that the labels may be a rule on. The window is the rows before this one.
DEVIATION = 0  # the value less the window's mean
RATIO = 1  # the same, as a share of that mean
PAST_MEAN = 2  # the window's mean
MEAN = 3  # the mean of the window and the value together
LAGGED = 4  # the window's first value
CHANGE = 5  # the value less that one

# A lag, unlike a mean, says nothing of its neighbours, so each must be tried.
_LAGS = np.arange(1, 33)


class Rule(NamedTuple):
    column: int
    window: int
    form: int
    cuts: Floats
    counts: FloatMatrix  # of the labels between the cuts


class _Series:
    """A column's values, with each entity's rows together and in order."""

    def __init__(self, column: int, values: Floats, starts: Ints, labelled: Ints) -> None:
        known = ~np.isnan(values)
        self.column, self.starts, self.rows = column, starts, labelled[known[labelled]]
        self.centre = float(values[known.argmax()])  # keeps the sums small
        self.values = values
        self.sums = np.append(0.0, np.where(known, values - self.centre, 0.0).cumsum())
        self.counts = np.append(0, known.cumsum())
        self.rounding = 1e-13 * np.abs(self.sums).max()

    def sample(self, size: int) -> Ints:
        """Labelled rows with a value: each of the latest, and ever fewer further back."""
        steps = np.arange(min(size, len(self.rows)))
        return self.rows[steps + (len(self.rows) - len(steps)) * steps**3 // size**3]

    def signals(self, form: int, windows: Ints, rows: Ints) -> FloatMatrix:
        """One line for each window. Where its past is missing, the value stands in for it."""
        begins, values = np.maximum(rows - windows[:, None], self.starts[rows]), self.values[rows]
        if form in (LAGGED, CHANGE):
            lagged = self.values[begins]
            lagged = np.where(np.isnan(lagged), values, lagged)
            return lagged if form == LAGGED else values - lagged
        counts = self.counts[rows] - self.counts[begins]
        excess = counts * (values - self.centre) - (self.sums[rows] - self.sums[begins])
        excess[np.abs(excess) <= self.rounding] = 0.0
        deviation = excess / np.maximum(counts + (form == MEAN), 1)
        if form == RATIO:
            return deviation / np.maximum(np.abs(values - deviation), SMALLEST_MEAN)
        return deviation if form == DEVIATION else values - deviation


class _Lead(NamedTuple):
    score: float
    window: int
    form: int
    series: _Series


def find_rule(columns: dict[int, Floats], entities: Ints, labels: Ints) -> Rule | None:
    """Rows come oldest first, and a negative label is unknown.

    A cheap score picks the column and the rough size of the window, and an exact one the rest.
    """
    order = np.argsort(entities, kind="stable")
    starts = np.searchsorted(entities[order], entities[order])
    newest_first, labels = np.argsort(order, kind="stable")[labels >= 0][::-1], labels[order]
    longest = min(LONGEST_WINDOW, max(1, int((np.arange(len(starts)) - starts).max())))
    windows = 2 ** np.arange(longest.bit_length())
    every = (_Series(at, values[order], starts, newest_first) for at, values in columns.items())
    leads = (lead for series in every for lead in _rough_leads(series, windows, labels))
    best = max(leads, key=lambda lead: lead.score, default=None)
    return _rule_from(best, labels) if best else None


def _rough_leads(series: _Series, windows: Ints, labels: Ints) -> Iterator[_Lead]:
    rows = series.sample(_ROUGH_ROWS)
    if len(rows) < _FEWEST_ROWS:
        return
    members = _memberships(labels[rows])
    plain = _correlations(series.values[rows][None], members)[0]
    for form, tried in {
        DEVIATION: windows,
        PAST_MEAN: windows,
        LAGGED: _LAGS,
        CHANGE: _LAGS,
    }.items():
        scores = _correlations(series.signals(form, tried, rows), members)
        if scores.max() > plain + _ROUGH_MARGIN * (1 - plain):
            yield _Lead(float(scores.max()), int(tried[scores.argmax()]), form, series)


def _rule_from(lead: _Lead, labels: Ints) -> Rule | None:
    series, rows = lead.series, lead.series.sample(_FINE_ROWS)
    members = _memberships(labels[rows])
    plain, rough = _gains(
        np.vstack([series.values[rows], series.signals(lead.form, np.array([lead.window]), rows)]),
        members,
    ).max(axis=1)
    if rough <= plain + _ROUGH_MARGIN * (1 - plain):
        return None
    gain, window, form = max(_candidates(lead, rows, members), key=lambda found: found[0])
    if gain <= plain + _FINE_MARGIN * (1 - plain):
        return None
    signal = series.signals(form, np.array([window]), rows)[0]
    cuts = np.array(_cuts(signal, members, _CUT_DEPTH))
    counts = np.zeros((len(cuts) + 1, labels.max() + 1))
    np.add.at(counts, (np.searchsorted(cuts, signal), labels[rows]), 1)
    return Rule(series.column, window, form, cuts, counts) if len(cuts) else None


def _candidates(lead: _Lead, rows: Ints, members: FloatMatrix) -> Iterator[tuple[float, int, int]]:
    """The best gain, window and form: of the lead's own form, and then of its near relative."""
    _, window, form, series = lead
    reach = 1 if form in (LAGGED, CHANGE) else 3
    gain, window, _ = found = _refined(series, form, window // reach, window * reach, rows, members)
    yield found
    if form == PAST_MEAN:
        yield _refined(series, MEAN, window - 1, window + 1, rows, members)
    elif form == DEVIATION and gain < 0.99 and series.values[rows].min() > 0:
        yield _refined(series, RATIO, window // 2, window * 2, rows, members)


def _memberships(labels: Ints) -> FloatMatrix:
    """For each frequent class, whether each row has it, less the share of rows that do."""
    counts = np.bincount(labels)
    present = int(np.count_nonzero(counts))
    frequent = np.argsort(-counts, kind="stable")[: 1 if present == 2 else _TOLD_APART]
    return (labels == frequent[:, None]) - counts[frequent, None] / len(labels)


def _correlations(signals: FloatMatrix, members: FloatMatrix) -> Floats:
    """Squared, and with outliers pulled in."""
    signals = signals - signals.mean(axis=1, keepdims=True)
    sizes = np.abs(signals)
    signals /= sizes + sizes.mean(axis=1, keepdims=True) + TINY
    explained = (np.einsum("wr,cr->wc", signals, members) ** 2).sum(axis=1)
    return explained / ((signals**2).sum(axis=1) * (members**2).sum() + TINY)


def _refined(
    series: _Series, form: int, low: int, high: int, rows: Ints, members: FloatMatrix
) -> tuple[float, int, int]:
    """Closes in on the window at which one cut gains most."""
    while True:
        windows = np.unique(np.linspace(low, high, 7).round().astype(int).clip(1, LONGEST_WINDOW))
        gains = _gains(series.signals(form, windows, rows), members).max(axis=1)
        best = int(gains.argmax())
        if high - low < 7:
            return float(gains[best]), int(windows[best]), form
        low, high = windows[max(best - 1, 0)], windows[min(best + 1, len(windows) - 1)]


def _gains(signals: FloatMatrix, members: FloatMatrix) -> FloatMatrix:
    """The share of Gini's impurity that a cut after each sorted value would remove."""
    order, size = signals.argsort(axis=1), signals.shape[1]
    below = np.arange(1, size)
    explained = (members.take(order[:, :-1], axis=1).cumsum(axis=2) ** 2).sum(axis=0)
    distinct = np.diff(np.take_along_axis(signals, order, axis=1)) > 0
    return distinct * explained * (size / (below * (size - below)) / ((members**2).sum() + 1e-9))


def _cuts(signal: Floats, members: FloatMatrix, depth: int) -> list[float]:
    """The best cut, and those on either side of it, if they gain more than chance would."""
    if depth == 0 or len(signal) < 2:
        return []
    gains = _gains(signal[None], members - members.mean(axis=1, keepdims=True))[0]
    if gains.max() * len(signal) < _CHANCE:
        return []
    low, high = np.sort(signal)[gains.argmax() :][:2]
    cut = 0.0 if low <= 0 < high else low + (high - low) / 2
    left = signal <= cut
    if left.all():  # the two values are too close to have another between them
        return []
    below, above = (_cuts(signal[side], members[:, side], depth - 1) for side in (left, ~left))
    return [*below, cut, *above]
