"""How long a block of rows must be to hold a stream's runs and seasons.

Drift and dependence differ only in their time scale. Whatever is slower than a 25th of the stream
has too few repeats to be told from drift, and counts as drift, unless it is a regular season.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.learners.period import autocovariance, find_periods
from kappaplus.streams.stream import NO_LABEL, Block, Schema

_LEAST_BLOCKS = 25
LEAST_SEASONS = 10  # whole periods lose nothing at a seam, so fewer of them will do
_LEAST_ROWS = 16  # in a block
_REACHES_IN_A_BLOCK = 2
_FADED = 0.05  # an autocorrelation that no longer matters
_SWING = 0.15  # one this far below 0 is no accident
_TREND = 0.6  # an input with this autocorrelation across the longest block only drifts
_LONG_RUNS = 0.25  # labels with this across half of that block have runs that no block holds
_MOST_CELLS, _MOST_INPUTS, _MOST_CLASSES, _LONGEST_PERIOD = 2_000_000, 32, 4, 4_096


class TimeScale(NamedTuple):
    block_rows: int
    period: int  # of the labels, which divides `block_rows`; 1 if there is none
    runs: bool  # whether neighbouring labels resemble each other at all
    too_short: bool  # whether the stream is, for blocks that hold its runs


def time_scale(schema: Schema, rows: Block, by_entity: bool = False) -> TimeScale:
    """With ``by_entity``, a block also holds the runs of each entity's own labels."""
    longest = len(rows) // _LEAST_BLOCKS
    if longest < _LEAST_ROWS:
        return TimeScale(_LEAST_ROWS, 1, runs=False, too_short=True)
    labels = _filled(rows.labels)
    reach, long_runs = _label_reach(labels, longest)
    if by_entity and rows.entities is not None:
        order = np.argsort(rows.entities, kind="stable")
        gaps = np.diff(order)[np.diff(rows.entities[order]) == 0]
        gap = max(1, int(np.median(gaps))) if len(gaps) else 1
        own_reach, own_long_runs = _label_reach(labels[order], max(1, longest // gap))
        reach, long_runs = max(reach, own_reach * gap), long_runs or own_long_runs
    runs = reach > 0
    lags, inputs = _autocorrelations(_coarse_inputs(schema, rows), longest)
    reach = max([reach, *(_reach(lags, r) for r in inputs if r[lags <= longest][-1] < _TREND)])

    period = _period(labels, min(len(rows) // LEAST_SEASONS, _LONGEST_PERIOD))
    wanted = min(max(_LEAST_ROWS, _REACHES_IN_A_BLOCK * reach), longest)
    periods = min(-(-wanted // period), max(1, longest // period))
    too_short = long_runs and period < longest
    return TimeScale(periods * period, period, runs, too_short)


def _label_reach(labels: Ints, longest: int) -> tuple[int, bool]:
    lags, (correlation,) = _autocorrelations(labels.astype(np.int16)[None], longest)
    halfway = lags >= longest / 2
    lasting = correlation[halfway & (lags <= longest)].min()
    return _reach(lags, correlation), bool(lasting > _LONG_RUNS)


def _autocorrelations(codes: NDArray[np.int16], longest: int) -> tuple[Ints, FloatMatrix]:
    """For each series of codes, at lags that grow by a factor up to twice the ``longest`` block."""
    lags = np.unique(np.round(longest * 2.0 ** (np.arange(-60, 3) / 2)).astype(int).clip(1))
    correlations = np.zeros((len(codes), len(lags)))
    for series, correlation in zip(codes, correlations, strict=True):
        by_chance = 1 - np.sum((np.bincount(series) / len(series)) ** 2)
        if by_chance > 0:
            differing = [np.count_nonzero(series[lag:] != series[:-lag]) for lag in lags]
            correlation[:] = 1 - differing / (len(series) - lags) / by_chance
    return lags, correlations


def _reach(lags: Ints, correlation: Floats) -> int:
    """The lag by which the autocorrelation has faded to the floor that drift leaves; 0 if it
    starts there."""
    floor = max(0.0, correlation[-3:].min())
    faded = correlation - floor < _FADED
    if faded[0]:
        return 0
    end = int(faded.argmax())
    if correlation[end : end + 2].min() < -_SWING:  # a season: go on past its opposite phase
        end += 1 + int(np.append(correlation[end + 1 :] > -_FADED, True).argmax())
    return int(lags[min(end, len(lags) - 1)])


def _filled(labels: Ints) -> Ints:
    """A missing label repeats the last one."""
    known = np.where(labels != NO_LABEL, np.arange(len(labels)), np.argmax(labels != NO_LABEL))
    return labels[np.maximum.accumulate(known)].clip(0)


def _coarse_inputs(schema: Schema, rows: Block) -> NDArray[np.int16]:
    """Evenly chosen inputs. A number becomes its side of the median, so outliers do not count."""
    width = rows.x.shape[1]
    count = min(width, _MOST_INPUTS, max(4, _MOST_CELLS // len(rows)))
    codes = np.zeros((count, len(rows)), np.int16)
    for series, column in zip(codes, np.linspace(0, width - 1, count).round(), strict=True):
        values = np.nan_to_num(rows.x[:, int(column)])
        if schema.features[int(column)].nominal:
            series[:] = values % 1024
        else:
            median = np.median(values[:: 1 + len(values) // 5_000])
            series[:] = values > median if median < values.max() else values == median
    return codes


def _period(labels: Ints, longest: int) -> int:
    labels = labels[: 50 * _LONGEST_PERIOD]
    counts = np.bincount(labels)
    commonest = np.argsort(-counts, kind="stable")[: min(_MOST_CLASSES, len(counts) - 1) or 1]
    series = (labels == commonest[:, None]) - counts[commonest, None] / len(labels)
    lags = 3 * longest
    pairs = len(labels) - np.arange(float(lags))
    period = find_periods(autocovariance(series, lags) / pairs, pairs).fundamental
    return period if 0 < period <= longest else 1
