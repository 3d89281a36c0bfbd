"""Confidence sequences: intervals that hold at all times at once, so may be read at any moment.

For d in [-1, 1] and a bet b in (0, 1), Fan, Grama and Liu (2015) give
exp(b d - psi(b) d²) <= 1 + b d, with psi(b) = -log(1 - b) - b. By Ville's inequality, the sum of
the d then never exceeds its conditional expectation by (log(1 / alpha) + psi(b) sum(d²)) / b,
except with probability alpha. This is the empirical-Bernstein bound of Howard et al. (2021) that
Choe and Ramdas (2024) use to compare forecasters, here with alpha shared among a ladder of bets.
"""

from statistics import NormalDist

import numpy as np

from kappaplus.analysis.intervals import ALPHA, Estimate, t_quantile

_BETS = 0.8 * 0.5 ** np.arange(18)  # the smallest suits a hundred billion rows
_PSI = -np.log1p(-_BETS) - _BETS


def boundary(variance: float, alpha: float = ALPHA) -> float:
    """How far, on either side, a sum may ever stray when its squares add up to ``variance``."""
    return float(np.min((np.log(2 * len(_BETS) / alpha) + _PSI * variance) / _BETS))


def sequence_half_width(lead: Estimate, alpha: float = ALPHA, squares: float = 0.0) -> float:
    """For a lead whose rows' squared differences add up to ``squares``, in units of its grain.

    The theorem is about each row's expected difference given the past, so it would credit a lucky
    run of sticky errors. Using the long-run variance, where that is larger, guards against this.
    That variance is an estimate, so it is widened as Student's t widens a normal quantile.
    """
    tail = alpha / len(_BETS)
    widening = (t_quantile(lead.degrees, tail) / NormalDist().inv_cdf(1 - tail / 2)) ** 2
    long_run = widening * lead.variance / lead.grain**2
    return lead.grain * boundary(max(squares, long_run), alpha)
