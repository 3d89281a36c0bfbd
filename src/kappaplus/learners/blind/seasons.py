"""Keeps the latest labels by position, and looks in them for a period."""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatMatrix, Ints
from kappaplus.compiled import State, inline, interpreted, sized
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.period import autocovariance, find_period

ShortMatrix: TypeAlias = Annotated[NDArray[np.int16], np.int16, 2]

UNKNOWN = -1
SIDE_BY_SIDE = 32  # series in a pooled ring

_LONGEST_SPAN, _SHORTEST_SPAN = 1 << 14, 64  # positions kept for each series
_KEPT, _SEARCHED = 1 << 21, 1 << 15  # labels of all series
_MOST_LAGS = 4096
_MOST_BITS = 3  # of a class's rank, each of which is searched as a series of its own
_FIRST_SEARCH, _LONGEST_PAUSE = 32, 1 << 17  # labels


class Seasons(State):
    """A ring of labels for each entity, in which a position counts the entity's earlier rows.

    If ``pooled``, the series are not entities but run side by side, and share their seasons.
    """

    period: int  # 0 while none is found
    confirmed: bool  # by the latest search
    searching: bool
    pooled: bool
    whole: bool  # whether to look for the whole pattern, as the week rather than the day
    learned: int
    next_search: int = _FIRST_SEARCH
    series: int
    span: int  # a power of two
    known: Ints = sized("series")  # one more than the highest position with a label
    ring: ShortMatrix = sized("series", "span")  # label + 1, or 0; earlier rows lie further on

    def __init__(self, period: int = 0, pooled: bool = False, whole: bool = False) -> None:
        span = 1 << max(3, period.bit_length()) if period else _LONGEST_SPAN
        super().__init__(period=period, searching=not period, pooled=pooled, whole=whole, span=span)

    def resize(self, sizes: Layout) -> None:
        self.series = SIDE_BY_SIDE if self.pooled else sizes["entities"]
        span = max(_SHORTEST_SPAN, 1 << (_KEPT // self.series).bit_length() >> 1)
        if self.searching and span < self.span:
            if "ring" in vars(self):
                self._shorten(span)
            self.span = span
        super().resize(sizes)

    def _shorten(self, span: int) -> None:
        series = np.arange(len(self.known))[:, None]
        positions = self.known[:, None] - 1 - np.arange(span)
        ring = np.zeros((len(series), span), np.int16)
        ring[series, -positions % span] = self.ring[series, -positions % self.span]
        self.ring = ring

    @inline
    def label_at(self, series: int, position: int) -> int:
        """The label, or UNKNOWN if it was not revealed or is no longer kept."""
        known = self.known[series]
        if max(0, known - self.span) <= position < known:
            return self.ring[series, -position & (self.span - 1)] - 1
        return UNKNOWN

    @inline
    def latest_in_phase(self, series: int, position: int) -> int:
        """The latest position that is whole periods before this one and may have a label."""
        position -= self.period
        ahead = position - self.known[series]
        return position if ahead < 0 else position - (ahead // self.period + 1) * self.period

    @inline
    def add(self, series: int, position: int, label: int) -> None:
        ring, known, last_slot = self.ring[series], self.known[series], self.span - 1
        skipped = max(known, position - self.span)
        while skipped < position:
            ring[-skipped & last_slot] = 0
            skipped += 1
        if position >= known - self.span:
            ring[-position & last_slot] = label + 1
        self.known[series] = max(known, position + 1)
        self.learned += 1
        if self.searching and self.learned >= self.next_search:
            self.search()

    @interpreted
    def search(self) -> None:
        """At growing intervals. A period is dropped once two searches running miss it."""
        self.next_search = self.learned + min(
            self.learned // (3 if self.learned < _LONGEST_SPAN else 1), _LONGEST_PAUSE
        )
        labels = self._latest_labels()
        values, present = _centred_bits(labels), labels > 0
        if self.pooled:
            values, present = values.sum(axis=1), present.max(axis=0, keepdims=True)
        length = labels.shape[1]
        lags = min(length * 3 // 4, _MOST_LAGS)
        if lags < 4:
            return
        products = autocovariance(values.reshape(-1, length), lags)
        if present.all():
            pairs = len(present) * (length - np.arange(float(lags)))
        else:
            pairs = np.maximum(autocovariance(present.astype(np.float64), lags).round(), 1.0)
        found = find_period(products / pairs, pairs, whole=self.whole)
        self.period, self.confirmed = found or self.period * self.confirmed, found > 0

    def _latest_labels(self) -> ShortMatrix:
        """What the ring holds of the longest series, the newest first."""
        longest = self.known.max()
        length = min(longest, self.span - _MOST_LAGS if self.span > 2 * _MOST_LAGS else self.span)
        series = np.flatnonzero(self.known > length // 4)
        if not self.pooled:
            series = series[np.argsort(-self.known[series], kind="stable")[: _SEARCHED // length]]
        known = self.known[series, None]
        positions = (longest if self.pooled else known) - 1 - np.arange(length)
        kept = (positions < known) & (positions >= np.maximum(known - self.span, 0))
        labels: ShortMatrix = self.ring[series[:, None], -positions & (self.span - 1)] * kept
        return labels

    def kept(self) -> tuple[Ints, Ints, Ints]:
        """The series, the position and the value of every label in the ring."""
        series, slots = np.nonzero(self.ring[: np.flatnonzero(self.known).max() + 1])
        newest = self.known[series] - 1
        positions = newest - ((newest + slots) & (self.span - 1))
        return series, positions, self.ring[series, slots].astype(np.int64) - 1

    def reset(self) -> None:
        if self.searching:
            self.period, self.learned, self.next_search = 0, 0, _FIRST_SEARCH
            self.confirmed = False
        for series in range(len(self.known)):
            self.known[series] = 0  # so its slots are cleared before they are next read


def _centred_bits(labels: ShortMatrix) -> FloatMatrix:
    """Classes as numbers: each low bit of their rank by frequency, less its mean in the series."""
    counts = np.bincount(labels.ravel())
    counts[0] = 0
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    bits = min(max(1, int(np.count_nonzero(counts) - 1).bit_length()), _MOST_BITS)
    present = labels > 0
    values = (ranks >> np.arange(bits)[:, None] & 1).astype(float).take(labels, axis=1) * present
    means = values.sum(axis=2) / np.maximum(present.sum(axis=1), 1)
    centred: FloatMatrix = (values - means[:, :, None]) * present
    return centred
