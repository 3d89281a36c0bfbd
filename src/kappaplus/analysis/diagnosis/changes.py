"""Tests whether the means of some series change, and finds where. Their rows may be dependent.

A series is cut into bins that are long beside its runs. Neighbouring bins differ by noise and
hardly by drift, so their differences measure the noise (von Neumann 1941). Every interval of bins
is then compared with the rest of the series, as in circular binary segmentation (Olshen et al.
2004).
"""

import math
from functools import cache
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from kappaplus.analysis.diagnosis.counting import normal_score
from kappaplus.common.arrays import FloatMatrix, Floats, Ints

BINS, FEWEST_BINS = 64, 16
SHORTEST_BIN = 24  # rows
MOST_CHANGES = 30
WAVES = 8
_SHORTEST_INTERVAL = 3  # bins
_LEVEL = 0.005
_INDEPENDENT_INTERVALS = 150  # about what the overlapping intervals are worth as separate tests


def bin_size(rows: int, unit: float, bins: int = BINS) -> float | None:
    """Rows in a bin: a whole number of ``unit``, such as a season. None if too few bins fit."""
    unit = max(1, unit)
    size = unit * math.ceil(max(rows / bins, SHORTEST_BIN) / unit)
    return size if rows / size >= FEWEST_BINS else None


@cache
def intervals(bins: int) -> tuple[Ints, Ints]:
    """The start and end of each interval that is tested."""
    starts, ends = np.triu_indices(bins + 1, _SHORTEST_INTERVAL)
    short = ends - starts <= min(bins, BINS) // 2
    return starts[short], ends[short]


def threshold(tests: int) -> float:
    """The normal score that so many steady series seldom reach in any interval."""
    return -NormalDist().inv_cdf(_LEVEL / 2 / _INDEPENDENT_INTERVALS / tests)


def noise_variance(means: FloatMatrix, row_variance: Floats) -> Floats:
    """The variance of a bin's mean, were there no change. Each column is one series."""
    # Where a bin's mean is nearly as variable as one row, dependence reaches into the next bin,
    # and the differences understate the noise.
    reach = typical_noise(means) / np.maximum(row_variance, 1e-300)
    return (np.diff(means, axis=0) ** 2).mean(axis=0) / 2 * (1 + 4 * reach)


def typical_noise(means: FloatMatrix) -> Floats:
    """The same from the median difference. It is rougher, but real changes do not sway it."""
    return np.median(np.diff(means, axis=0) ** 2, axis=0) / 2 / 0.455


def interval_scores(means: FloatMatrix, noise: Floats) -> FloatMatrix:
    """For each of `intervals` and each series: its mean inside less outside, as a normal score."""
    bins = len(means)
    starts, ends = intervals(bins)
    inside = (ends - starts)[:, None]
    sums, squares = _running(means - means.mean(axis=0)), _running(np.diff(means, axis=0) ** 2 / 2)
    gaps = (sums[ends] - sums[starts]) * (1 / inside + 1 / (bins - inside))
    # A burst in one or two bins is no change of level. It shows as noise within the interval.
    own_noise = np.maximum((squares[ends - 1] - squares[starts]) / (inside - 1), noise)
    errors = np.sqrt(own_noise / inside + noise / (bins - inside))
    return normal_score(gaps / np.maximum(errors, 1e-12), 2 * (bins - 1) / 3)


def wave_scores(means: FloatMatrix, noise: Floats) -> FloatMatrix:
    """Each series' slowest cosine waves, as normal scores (Müller and Watson 2008). Together they
    show a mean that goes to and fro, where no one interval stands out."""
    bins = len(means)
    waves = np.cos(np.pi * np.outer(np.arange(1, WAVES + 1), np.arange(bins) + 0.5) / bins)
    limit = 2 * means.std(axis=0)  # so that a burst counts for little
    centred = np.clip(means - means.mean(axis=0), -limit, limit)
    return normal_score(waves @ centred / np.sqrt(noise * bins / 2), 2 * (bins - 1) / 3)


def joint_score(squares: Floats, count: int) -> Floats:
    """The normal score of a sum of ``count`` squared ones (Wilson and Hilferty 1931)."""
    variance = 2 / (9 * count)
    return (np.cbrt(squares / count) - 1 + variance) / math.sqrt(variance)


def locate(steps: FloatMatrix, shortest: int) -> list[int]:
    """Where the means change, at least ``shortest`` steps apart. There is known to be a change.

    Each column is scaled so that a sum of n steps has a variance of n. Splits are added greedily,
    each is moved to its best place between its neighbours, and then the weak ones are removed.
    """
    sums = _running(steps)

    def best_split(start: int, end: int) -> tuple[float, int]:
        places = np.arange(start + shortest, end - shortest + 1)
        if not len(places):
            return 0.0, start
        shares = ((places - start) / (end - start))[:, None]
        excess = sums[places] - sums[start] - shares * (sums[end] - sums[start])
        gains = (excess**2 / (shares * (1 - shares))).sum(axis=1) / (end - start)
        return float(gains.max()), int(places[gains.argmax()])

    split = cache(best_split)
    edges = [0, len(steps)]
    for _ in range(MOST_CHANGES):
        gain, place = max(split(*pair) for pair in pairwise(edges))
        if gain > 0:
            edges = sorted([*edges, place])
    while True:
        gains = np.zeros(len(edges) - 2)
        for index in range(len(gains)):
            gains[index], edges[index + 1] = split(edges[index], edges[index + 2])
        if len(gains) <= 1 or joint_score(gains, steps.shape[1]).min() > 3.7:
            return edges[1:-1]
        del edges[int(gains.argmin()) + 1]


def _running(values: FloatMatrix) -> FloatMatrix:
    """Sums of the first 0, 1, 2, ... rows."""
    return np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
