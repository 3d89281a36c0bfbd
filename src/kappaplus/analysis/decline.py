"""Whether a model's skill has gone in the latest part of a log.

Each of a ladder of final stretches is compared with all before it, by the statistic of
`LongRunDetector`. There is one look, at the end, so the threshold is lower than the detector's.
"""

import math
from typing import Any

import numpy as np

from kappaplus.analysis.intervals import Estimate
from kappaplus.analysis.margins import field_of
from kappaplus.analysis.measures import Measures
from kappaplus.common.arrays import Floats
from kappaplus.detectors.rise import caution, rise
from kappaplus.evaluation.results import Decline

_THRESHOLD = 16.0
_LEAST_ROWS = 100  # in a final stretch
_LONGEST_BURST = 1000  # rows; a shorter stretch must be twice as bad as any that came before
_LONGEST_SHARE = 0.8  # of the log
_LEAST_BATCHES = 8
_RECOVERY = 7.0  # nats: how unlikely a good spell must be in a model that has lost its skill
_REMNANT = 0.1  # of the earlier lead; no more than this is as good as none


def recent_decline(measures: Measures, result: int, metric: str) -> Decline | None:
    """By the metric, or else by AUC, which shows the loss of a rare event's signal far sooner."""
    tried = [name for name in dict.fromkeys([metric, "auc"]) if measures.allows(name, result)]
    return next(filter(None, (_decline(measures, result, name) for name in tried)), None)


def _decline(measures: Measures, result: int, metric: str) -> Decline | None:
    """The lead must have been clear, must have fallen beyond chance to about nothing, and must
    have done so because the model got worse, not because the labels got easier."""
    own, rival = measures.estimate(metric, result), field_of(measures, metric).best
    hits = _Series(measures, measures.estimate("accuracy", result))
    leads, alone = _Series(measures, own - rival), _Series(measures, own)
    starts = np.flatnonzero(leads.rows_from >= _LEAST_ROWS)
    starts = starts[leads.rows_from[starts] <= _LONGEST_SHARE * measures.rows]
    if not len(starts):
        return None
    likeliest = starts[np.argmax(leads.fall(starts) * leads.balance(starts) ** 0.5)]

    # A gradual decline is at its worst well after its likeliest start.
    for share in (1, 2, 4, 8):
        start = min(measures.segments - (measures.segments - likeliest) // share, starts[-1])
        while start <= starts[-1] and (relapse := leads.end_of_recovery(start)):
            start = relapse
        if start > starts[-1]:
            continue
        before, since = map(float, leads.means(start))
        if alone.fall(start) > (before - since) / 2 and _is_gone(leads, hits, start):
            tally, schema = measures.tally, measures.scorer.schema
            time = schema.clock.text(tally.point_times[start - 1])
            row, date = (
                int(tally.point_rows[start - 1]) + 1,
                time if "time" in schema.roles else None,
            )
            return Decline(row, date, int(leads.rows_from[start]), metric, before, since)
    return None


def _is_gone(leads: "_Series", hits: "_Series", start: int) -> bool:
    before, since = leads.means(start)
    recent = leads.rows_from[start]
    earlier = leads.rows_from[0] - recent
    shortfall, worst = recent * (before / 2 - since), leads.worst_spell(start)
    # A past outage is no excuse for a far worse one, so that is judged by shorter batches.
    batch = max(recent / _LEAST_BATCHES, _LONGEST_BURST) if shortfall > 1.5 * worst else recent
    batch = min(batch, recent)
    variance, stickiness = leads.long_run_variance(start, batch), hits.stickiness(start, batch)
    each = variance / stickiness
    has_fallen = -rise(before, each, earlier, since, each, recent, stickiness) > _THRESHOLD
    was_clear = before > 2 * (variance / earlier) ** 0.5
    is_nothing = since < max(_REMNANT * before, min(3 * (variance / recent) ** 0.5, before / 3))
    # Bursts of errors have a long tail, which no variance describes.
    is_new = recent >= _LONGEST_BURST or shortfall > 2 * worst
    later = np.arange(start + 1, len(leads.rows_from))
    needed = np.maximum(before / 2, since + 3 * (each / leads.rows_from[later]) ** 0.5)
    is_back = np.any(leads.means(later)[1] > needed)
    return bool(has_fallen and was_clear and is_nothing and is_new and not is_back)


class _Series:
    """A figure along the stream, as a mean over rows."""

    def __init__(self, measures: Measures, figure: Estimate) -> None:
        self._rows, self._sizes = measures.rows, measures.sizes
        self._sums = figure.swings * measures.rows + figure.value * measures.sizes
        self._sums_from = np.cumsum(self._sums[::-1])[::-1]
        self.rows_from = np.cumsum(measures.sizes[::-1])[::-1]

    def means(self, start: Any) -> Any:
        """Before a segment, and from it on."""
        recent, rows = self._sums_from[start], self.rows_from[start]
        return (self._sums_from[0] - recent) / (self._rows - rows), recent / rows

    def fall(self, start: Any) -> Any:
        before, since = self.means(start)
        return before - since

    def balance(self, start: Any) -> Any:
        return self.rows_from[start] * (self._rows - self.rows_from[start])

    def long_run_variance(self, start: int, rows: float) -> float:
        """Of a row before ``start``, from batches of so many ``rows``, if enough fit."""
        longest = max(1, min(math.ceil(rows / self._sizes[0]), start // _LEAST_BATCHES))
        earlier: Floats = self._sums[:start] - self._sums[:start].mean()
        places = np.arange(start) - (start - 1) / 2
        earlier -= places * np.sum(places * earlier) / np.sum(places**2)  # a slow fade is no noise
        variances = [
            np.mean(np.convolve(earlier, np.ones(batch), "valid") ** 2)
            * caution(2 * start / batch)
            / (batch * self._sizes[0])
            for batch in (1, longest)
        ]
        return float(max(variances)) + 1e-12

    def stickiness(self, start: int, rows: float) -> float:
        """For hits: how many times more the earlier ones vary than independent ones would."""
        share = self.means(start)[0]
        independent = share * (1 - share) + 1 / self._rows
        return max(1.0, self.long_run_variance(start, rows) / independent)

    def worst_spell(self, start: int) -> float:
        """The most by which any stretch before ``start`` fell short of half the usual level."""
        surplus = self._sums[:start] - self.means(start)[0] / 2 * self._sizes[:start]
        return float(_spells(-surplus).max())

    def end_of_recovery(self, start: int) -> int | None:
        """Where a spell after ``start`` ends that was too far above half the usual level for
        chance. A walk that drifts down by d climbs by h with a chance of exp(-2dh / variance)."""
        before, since = self.means(start)
        surplus = self._sums[start:] - before / 2 * self._sizes[start:]
        climbs = _spells(surplus)
        variance = np.sum(np.diff(surplus) ** 2) / 2 / self.rows_from[start]
        recovered = 2 * (before / 2 - since) * climbs.max() > _RECOVERY * variance
        return start + int(climbs.argmax()) if recovered else None


def _spells(values: Floats) -> Floats:
    """Before each place, the highest sum of a stretch that ends there."""
    path = np.r_[0, np.cumsum(values)]
    climbs: Floats = path - np.minimum.accumulate(path)
    return climbs
