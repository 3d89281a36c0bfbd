"""Holds the period that the blind baselines would use to the stricter standard of a finding."""

import math

import numpy as np

from kappaplus.common.arrays import Floats
from kappaplus.learners.period import find_periods, ripple

_LOWEST_PEAK = 0.03  # of the autocorrelation above its surroundings
_SIGNIFICANT = 4.5  # standard errors
_MOST_PEAKS = 8


def season(
    curve: Floats, pairs: Floats, unpaired: Floats, classes: int, chance: float, own: float
) -> int | None:
    """The labels' period, if its peaks in the autocorrelation are clear, and last.

    Args:
        curve: The autocorrelation at lags 1, 2, ...
        pairs: The independent steps behind each lag: for entities that move together, one
            entity's pairs.
        unpaired: The share of the labels that have no partner at each lag.
        classes: How many classes occur.
        chance: That two labels are equal, were they shuffled.
        own: The variance that one step adds to an estimate, were steps independent.
    """
    curve = np.append(1.0, curve)
    period = find_periods(curve, np.append(pairs[0], pairs) / own).fundamental
    if not period:
        return None
    period = _first_peak(curve, period)
    if curve[period] - curve[1:period].min() < _LOWEST_PEAK:
        return None
    curve[0] = math.sqrt(own)
    ripples = ripple(curve, np.arange(len(curve)), period)
    peaks = ripples[period::period][:_MOST_PEAKS]

    # Bartlett's formula. A few coincidences of a rare class are many standard errors, and nothing.
    squares = ripples[: (period + 1) // 2] ** 2
    # Where labels are missing, each lag has other pairs, which adds noise of its own.
    variance = (2 * squares.sum() - squares[0] + own * unpaired[period - 1]) / pairs[period - 1]
    needed = _SIGNIFICANT * np.sqrt(variance * np.arange(1, len(peaks) + 1))
    is_clear = (peaks.cumsum() > needed + 10 * variance / (1 - chance)).any()
    # Runs of much the same length echo too, and so do classes that take turns, but the echo fades.
    fourth = min(4, len(peaks)) * period
    lasts = ripples[fourth - period // 4 : fourth + period // 4 + 1].max() > 0.4 * peaks[0]
    is_sharp = period > classes and curve[period] - curve[period - 1] > peaks[0] / 2
    return period if is_clear and peaks[:3].mean() >= _LOWEST_PEAK and (lasts or is_sharp) else None


def _first_peak(curve: Floats, period: int) -> int:
    """A cycle of 12.4 rows lines up again after 25, which a baseline can use. Its period is 12."""
    height = ripple(curve, np.array([period]), period)[0]
    for times in range(period // 5, 1, -1):
        lag = round(period / times)
        others = ripple(curve, (period * np.arange(1, times) / times).round().astype(np.int64), lag)
        if others.min() > max(0.75 * height, _LOWEST_PEAK):
            return lag
    return period
