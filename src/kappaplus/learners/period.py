"""Finds the period of a series of labels, for the blind baselines and for the audit."""

from functools import lru_cache

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints

_SIGNIFICANT = 4.5  # standard errors; thousands of candidates are tried
_CAUTION = 4.0  # standard errors, taken off each candidate's score
_NARROWEST_BAND = 8  # frequencies
_QUIETEST_BAND = 0.02  # of the mean power, so that rounding errors are not amplified


def autocovariance(series: FloatMatrix, lags: int) -> Floats:
    """The sum of products at each lag below ``lags``, over rows that are each a centred series."""
    length = 1 << (series.shape[1] + lags - 1).bit_length()
    spectra = np.fft.rfft(series, length)
    products: Floats = np.fft.irfft((spectra.real**2 + spectra.imag**2).sum(axis=0))
    return products[:lags]


def find_period(covariance: Floats, pairs: Floats) -> int:
    """The fundamental period of a series, or 0 if chance could explain every candidate.

    The mean autocorrelation at the multiples of a period is the share of the variance that its
    phase explains (epoch folding; Leahy et al. 1983). The candidate with the highest lower bound
    on that share wins. A multiple of the true period explains no more, and is less certain.

    Args:
        covariance: The autocovariance by lag, from lag 0, on any scale.
        pairs: How many independent pairs of values lie behind each lag.
    """
    if len(covariance) < 4 or not covariance[0] > 0:
        return 0
    products = _whitened(covariance * pairs)
    multiples, starts = _multiples(len(products))
    periods = multiples[starts]
    counted = np.maximum(np.add.reduceat(pairs[multiples], starts), 1e-9)
    explained = np.add.reduceat(products[multiples], starts) / counted * (pairs[0] / products[0])
    error = 1 / np.sqrt(counted)
    # The score of a short period is skewed like a chi-square (Wilson and Hilferty 1931).
    freedom = (periods - 1) * max(1.0, pairs[0] / len(products) / 2)
    normal = np.sqrt(4.5 * freedom) * (np.cbrt(1 + explained / error * np.sqrt(2 / freedom)) - 1)
    bounds = np.where(normal > _SIGNIFICANT, explained - _CAUTION * error, 0.0)
    return int(periods[bounds.argmax()]) if bounds.max() > 0 else 0


def _whitened(products: Floats) -> Floats:
    """Divide the spectrum by its smooth part. Runs and slow noise go, and sharp peaks stay."""
    lags = len(products)
    # Bartlett's window keeps the spectrum from going negative.
    window = 1 - np.arange(lags) / lags
    spectrum = np.fft.hfft(np.append(products * window, 0.0))[: lags + 1]
    edges = [0, _NARROWEST_BAND]
    while edges[-1] <= lags:
        edges.append(edges[-1] + max(_NARROWEST_BAND, edges[-1] // 2))
    edges[-2:] = [lags + 1] if len(edges) > 2 else [0, lags + 1]
    bands = np.split(spectrum, edges[1:-1])
    medians = [np.partition(band, len(band) // 2)[len(band) // 2] for band in bands]
    levels = np.log(np.maximum(medians, _QUIETEST_BAND * products[0]))
    middles = np.add(edges[:-1], edges[1:]) / 2
    smooth = np.exp(np.interp(np.log(np.arange(1, lags + 2)), np.log(middles), levels))
    flat = spectrum / smooth
    flat[: _NARROWEST_BAND // 2] = 1.0  # a trend, which is too slow to be told from a season
    whitened: Floats = np.fft.irfft(flat)[:lags] / window
    return whitened


@lru_cache(maxsize=32)
def _multiples(lags: int) -> tuple[Ints, Ints]:
    """The multiples of 2 below ``lags``, then those of 3, and so on; and where each list starts."""
    periods = np.arange(2, lags * 3 // 4)
    counts = np.maximum((lags * 3 // 4 - 1) // periods, 1)
    starts = np.cumsum(counts) - counts
    times = np.arange(counts.sum()) - np.repeat(starts, counts) + 1
    return np.repeat(periods, counts) * times, starts
