"""Finds the period of a series of labels, for the blind baselines and for the audit."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints

_SIGNIFICANT = 4.5  # standard errors; thousands of candidates are tried
_CAUTION = 4.0  # standard errors, taken off each candidate's score
_PLAIN = 3.5  # standard errors
_CLEARLY_MORE, _MOST_MULTIPLES = 3.5, 32  # standard errors; of a period, for `whole`
_ENOUGH_PEAKS = 8  # so many multiples of a period fix it to the row
_NARROWEST_BAND = 8  # frequencies
_LOWEST_WAVE = 24  # below this frequency, whitening is too rough to judge a single peak
_QUIETEST_BAND = 0.02  # of the mean power, so that rounding errors are not amplified


class Periods(NamedTuple):
    """The periods are 0 if no candidate stands out."""

    fundamental: int = 0
    whole: int = 0  # a multiple, where that clearly explains more, as a week beside a day
    is_plain: bool = False  # whether the fundamental shows without whitening, too


def autocovariance(series: FloatMatrix, lags: int) -> Floats:
    """The sum of products at each lag below ``lags``, over rows that are each a centred series."""
    length = 1 << (series.shape[1] + lags - 1).bit_length()
    spectra = np.fft.rfft(series, length)
    products: Floats = np.fft.irfft((spectra.real**2 + spectra.imag**2).sum(axis=0))
    return products[:lags]


def find_periods(covariance: Floats, pairs: Floats) -> Periods:
    """The period of a series.

    The mean autocorrelation at the multiples of a period is the share of the variance that its
    phase explains (epoch folding; Leahy et al. 1983). The candidate with the highest lower bound
    on that share is taken, and then reduced to the shortest period that does nearly as well.

    It leans towards finding one, since a false period costs a baseline little. The audit asks for
    more before it reports one.

    Args:
        covariance: The autocovariance by lag, from lag 0, on any scale.
        pairs: How many independent pairs of values lie behind each lag.
    """
    if len(covariance) < 4 or not covariance[0] > 0:
        return Periods()
    products, spectrum = _whitened(covariance * pairs)
    multiples, starts = _multiples(len(products))
    periods = multiples[starts]
    counted = np.maximum(np.add.reduceat(pairs[multiples], starts), 1e-9)
    explained = np.add.reduceat(products[multiples], starts) / counted * (pairs[0] / products[0])
    error = 1 / np.sqrt(counted)
    # The score of a short period is skewed like a chi-square.
    freedom = (periods - 1) * max(1.0, pairs[0] / len(products) / 2)
    normal = _normal_score(1 + explained / error * np.sqrt(2 / freedom), freedom)
    bounds = np.where(normal > _SIGNIFICANT, explained - _CAUTION * error, 0.0)

    # Folding spreads its power over every harmonic. A faint, smooth season has only the first.
    frequency = int(spectrum[_LOWEST_WAVE:].argmax()) + _LOWEST_WAVE if len(spectrum) > 64 else 0
    wave = _normal_score(spectrum[frequency] / _middle(spectrum), 3 * pairs[0] / len(products))
    if frequency and wave > _SIGNIFICANT and normal.max() < 2 * _SIGNIFICANT:
        shortest, longest = (2 * len(products) // (frequency + step) for step in (1, -1))
        found = _best_wave(covariance, np.arange(max(2, shortest), longest + 2))
    elif bounds.max() > 0:
        found = _fundamental(covariance / covariance[0], int(periods[bounds.argmax()]), pairs[0])
    else:
        return Periods()
    fundamental = found
    own = np.flatnonzero(periods % found == 0)[:_MOST_MULTIPLES]
    while len(own) > 1:
        more = explained[own[1:]] - explained[own[0]]
        more /= np.sqrt(np.maximum(error[own[1:]] ** 2 - error[own[0]] ** 2, 1e-18))
        if more.max() < _CLEARLY_MORE:
            break
        found = int(periods[own[1 + more.argmax()]])
        own = np.flatnonzero(periods % found == 0)[:_MOST_MULTIPLES]
    return Periods(fundamental, found, _is_plain(covariance / covariance[0], pairs, fundamental))


def _is_plain(curve: Floats, pairs: Floats, period: int) -> bool:
    """Whether the autocorrelation climbs to the period's multiples beyond chance, by Bartlett's
    formula. Among a few long runs, some have the same length by luck, which fools whitening."""
    peaks = np.arange(period, len(curve), period)[:_ENOUGH_PEAKS]
    heights = ripple(curve, peaks, period)
    variance = 2 * np.sum(curve[: (period + 1) // 2] ** 2) - 1
    return bool(np.sum(heights) > _PLAIN * np.sqrt(np.sum(variance / pairs[peaks])))


def _middle(values: Floats) -> float:
    """The upper median, which is several times as quick as ``np.median``."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def _normal_score(ratio: Any, freedom: Any) -> Any:
    """Of a chi-square that is ``ratio`` times its median (Wilson and Hilferty 1931)."""
    return np.sqrt(4.5 * freedom) * (np.cbrt(ratio) - 1)


def ripple(curve: Floats, lags: Ints, periods: Ints | int) -> Floats:
    """How far the curve, at each lag, stands above its own mean over one period around it."""
    last = len(curve) - 1
    sums = np.append(0.0, np.concatenate([curve[:0:-1], curve]).cumsum())  # from lag -last on
    ends: Ints = np.minimum(np.add(lags, periods // 2) + last + 1, len(sums) - 1)
    return curve[lags] - (sums[ends] - sums[np.subtract(ends, periods)]) / periods


def _fundamental(curve: Floats, found: int, pairs: float) -> int:
    """The shortest period that does nearly as well as ``found``.

    Whitening leaves a smooth season faint, so ``found`` may be a multiple, or a little off. The
    plain autocorrelation settles both.
    """
    curve = curve[: max(256, 1 << (_ENOUGH_PEAKS * found).bit_length())]
    multiples, starts = _multiples(len(curve))
    counts, periods = np.diff(starts, append=len(multiples)), multiples[starts]
    heights = np.add.reduceat(ripple(curve, multiples, np.repeat(periods, counts)), starts) / counts

    def best_near(period: int) -> int:
        near = np.abs(periods - period) <= 0.04 * period
        return int(periods[near][heights[near].argmax()])

    found = best_near(found)
    height = heights[found - 2]
    # A divisor must have peaks between those of the longer period, and its first must be as high.
    times = np.maximum(found // periods, 2)
    between = (times * heights - height) / (times - 1)
    as_high = curve[periods] >= curve[found] - height / 4 - 3 / np.sqrt(pairs)
    clear = between >= np.maximum(height / 2, 3 / np.sqrt(pairs * counts))
    shorter = periods[(periods < 0.6 * found) & clear & as_high]
    found = best_near(int(shorter[0])) if len(shorter) and height > 0 else found
    peak = ripple(curve, np.arange(found - found // 25, found + found // 25 + 1), found)
    if len(curve) > _ENOUGH_PEAKS * found or found < 25 or peak.mean() < peak.max() / 2:
        return found
    return _best_wave(curve, periods[np.abs(periods - found) <= 0.15 * found])


def _best_wave(curve: Floats, periods: Ints) -> int:
    """The top of a broad peak is hard to place, so fit three harmonics to the whole curve."""
    lags = np.arange(periods[0] // 2, len(curve), 1 + min(len(curve) // 1_024, periods[0] // 16))
    line = (lags - lags.mean()) / np.linalg.norm(lags - lags.mean())
    angles = 2 * np.pi * np.multiply.outer(np.arange(1, 4) / periods[:, None], lags)
    waves = np.cos(angles.astype(np.float32))  # by period, harmonic and lag
    waves = waves - waves.mean(axis=2, keepdims=True) - np.multiply.outer(waves @ line, line)
    products = (waves @ curve[lags])[..., None]
    weights = np.linalg.solve(waves @ waves.transpose(0, 2, 1) + 1e-3 * np.eye(3), products)
    explained = (weights.clip(0) * products).sum(axis=(1, 2))  # a season's harmonics are positive
    return int(periods[explained.argmax()])


def _whitened(products: Floats) -> tuple[Floats, Floats]:
    """The products and their spectrum, once that is divided by its smooth part. Runs and slow
    noise go, and sharp peaks stay."""
    lags = len(products)
    # Bartlett's window keeps the spectrum from going negative.
    window = 1 - np.arange(lags) / lags
    spectrum = np.fft.hfft(np.append(products * window, 0.0))[: lags + 1]
    edges = [0, _NARROWEST_BAND]
    while edges[-1] <= lags:
        edges.append(edges[-1] + max(_NARROWEST_BAND, edges[-1] // 2))
    edges[-2:] = [lags + 1] if len(edges) > 2 else [0, lags + 1]
    bands = np.split(spectrum, edges[1:-1])
    medians = [_middle(band) for band in bands]
    levels = np.log(np.maximum(medians, _QUIETEST_BAND * products[0]))
    middles = np.add(edges[:-1], edges[1:]) / 2
    smooth = np.exp(np.interp(np.log(np.arange(1, lags + 2)), np.log(middles), levels))
    flat = spectrum / smooth
    flat[: _NARROWEST_BAND // 2] = 1.0  # a trend, which is too slow to be told from a season
    whitened: Floats = np.fft.irfft(flat)[:lags] / window
    return whitened, flat


@lru_cache(maxsize=32)
def _multiples(lags: int) -> tuple[Ints, Ints]:
    """The multiples of 2 below ``lags``, then those of 3, and so on; and where each list starts."""
    periods = np.arange(2, lags * 3 // 4)
    counts = np.maximum((lags * 3 // 4 - 1) // periods, 1)
    starts = np.cumsum(counts) - counts
    times = np.arange(counts.sum()) - np.repeat(starts, counts) + 1
    return np.repeat(periods, counts) * times, starts
