"""Keeps the latest labels by position, and looks in them for a period."""

from functools import lru_cache
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatMatrix, Ints
from kappaplus.compiled import State, inline, interpreted, sized
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.period import Periods, autocovariance, find_periods

ShortMatrix: TypeAlias = Annotated[NDArray[np.int16], np.int16, 2]

UNKNOWN = -1
SIDE_BY_SIDE = 32  # series in a pooled ring

_LONGEST_SPAN, _SHORTEST_SPAN = 1 << 14, 64  # positions kept for each series
_KEPT, _RECOUNTED, _SEARCHED = 1 << 21, 1 << 18, 1 << 15  # labels of all series
_FEWEST_POSITIONS, _MOST_LAGS = 6, 4096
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
        ranks = _ranked(self._latest_labels())
        if ranks.shape[1] >= _FEWEST_POSITIONS:
            periods = periods_in(ranks.tobytes(), ranks.shape[1], self.pooled)
            found = periods.whole if self.whole else periods.fundamental * periods.is_plain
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
        """The series, the position and the value of each series' latest labels in the ring."""
        series = np.flatnonzero(self.known)[:, None]
        depth = min(self.span, self.known.max(), -(-_RECOUNTED // len(series)))
        series, positions = np.broadcast_arrays(series, self.known[series] - 1 - np.arange(depth))
        labels = self.ring[series, -positions & (self.span - 1)].astype(np.int64) - 1
        held = (positions >= 0) & (labels != UNKNOWN)
        return series[held], positions[held], labels[held]

    def reset(self) -> None:
        if self.searching:
            self.period, self.learned, self.next_search = 0, 0, _FIRST_SEARCH
            self.confirmed = False
        for series in range(len(self.known)):
            self.known[series] = 0  # so its slots are cleared before they are next read


def _ranked(labels: ShortMatrix) -> NDArray[np.uint8]:
    """Each label as the low bits of its class's rank by frequency, plus 1. No label is 0."""
    counts = np.bincount(labels.ravel(), minlength=1)[1:]
    ranks = np.argsort(np.argsort(-counts, kind="stable")) % (1 << _MOST_BITS)
    return np.append(0, ranks + 1).astype(np.uint8).take(labels)


@lru_cache(maxsize=64)
def periods_in(ranked: bytes, length: int, pooled: bool) -> Periods:
    """Cached, since the baselines of a run, and those in its learners, search the same labels."""
    ranks = np.frombuffer(ranked, np.uint8).reshape(-1, length)
    values, present = _centred_bits(ranks), ranks > 0
    if pooled:
        values, present = values.sum(axis=1), present.max(axis=0, keepdims=True)
    lags = min(length * 3 // 4, _MOST_LAGS)
    products = autocovariance(values.reshape(-1, length), lags)
    if present.all():
        pairs = len(present) * (length - np.arange(float(lags)))
    else:
        pairs = np.maximum(autocovariance(present.astype(np.float64), lags).round(), 1.0)
    return find_periods(products / pairs, pairs)


def _centred_bits(ranks: NDArray[np.uint8]) -> FloatMatrix:
    """Classes as numbers: each bit of their rank, less its mean in the series."""
    present, bits = ranks > 0, max(1, (int(ranks.max(initial=1)) - 1).bit_length())
    values = (ranks - present >> np.arange(bits, dtype=np.uint8)[:, None, None] & 1).astype(float)
    means = values.sum(axis=2) / np.maximum(present.sum(axis=1), 1)
    centred: FloatMatrix = (values - means[:, :, None]) * present
    return centred
