"""95% intervals that hold when errors are correlated.

The variance of a sum over the stream is estimated from the stream's slowest swings: its
projections on the first few cosines (Müller 2007; Lazarus, Lewis, Stock and Watson 2018). These
are nearly independent and normal, each with the variance of the sum, so Student's t applies.
Runs and seasons much shorter than the fastest cosine are allowed for, with no bandwidth to tune.
"""

import math
from functools import cache
from typing import Any

import numpy as np

from kappaplus.common.arrays import FloatMatrix, IntMatrix, Ints

ALPHA = 0.05
MAX_COSINES = 128  # half of the fewest points that a long stream's tally keeps

# Added to the variance of a count. Without it, three lucky rows in a row would look certain.
_PSEUDO_VARIANCE = 1.0


@cache
def t_quantile(degrees: int, alpha: float = ALPHA) -> float:
    """The half-width of a two-sided interval, in standard errors.

    SciPy has this, but importing it takes longer than most evaluations.
    """
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _t_coverage(angle, degrees) < 1 - alpha else (low, angle)
    return math.sqrt(degrees) * math.tan(angle)


def _t_coverage(angle: float, degrees: int) -> float:
    """P(|t| < sqrt(degrees) tan(angle)), by the finite series for whole degrees of freedom."""
    odd, cosine = degrees % 2, math.cos(angle)
    total, term = 0.0, cosine if odd else 1.0
    for power in range(odd, degrees - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if odd else total


def cosine_count(rows: int) -> int:
    """Like batch means with batches four times the usual square root of the rows, since those
    are too short for real streams. A short stream gets a few more, or t would be useless."""
    return min(MAX_COSINES, max(math.isqrt(rows) // 4, int(math.cbrt(rows) + 1e-9)))


def wilson(share: Any, rows: Any, quantile: float = 1.96) -> tuple[Any, Any]:
    """Wilson's interval for a share of independent rows. Takes arrays too."""
    pull = quantile**2 / rows
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * np.maximum(share * (1 - share), 0) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)


def fieller(
    top: Any, bottom: Any, top_variance: Any, bottom_variance: Any, covariance: Any, quantile: float
) -> tuple[Any, Any]:
    """Fieller's interval for a ratio of counts: each r for which ``top - r * bottom`` could be 0.

    It is NaN where ``bottom`` itself could be 0. Takes arrays too.
    """
    a = bottom**2 - quantile**2 * bottom_variance
    b = top * bottom - quantile**2 * covariance
    c = top**2 - quantile**2 * top_variance
    a = np.where(a > 0, a, np.nan)
    root = np.sqrt(np.maximum(b**2 - a * c, 0))
    return np.maximum((b - root) / a, 0), (b + root) / a


class HitCounts:
    """The hits of several predictors on the same rows, with their long-run covariance.

    ``cumulative[k, p]`` is the number of hits of predictor p in the first ``rows[k]`` rows, and
    ``disagreements[p, q]`` the number of rows that just one of p and q gets right.
    """

    def __init__(self, rows: Ints, cumulative: IntMatrix, disagreements: IntMatrix) -> None:
        self.rows = int(rows[-1])
        self.hits = cumulative[-1]
        self.disagreements = disagreements
        self.degrees = cosine_count(self.rows)
        self.covariance = self._covariance(rows, cumulative)
        self._quantile = t_quantile(self.degrees)

    def _covariance(self, rows: Ints, cumulative: IntMatrix) -> FloatMatrix:
        sizes = np.diff(rows, prepend=0)
        swings = np.diff(cumulative, axis=0, prepend=0) - np.outer(sizes, self.hits / self.rows)
        middles = (rows - sizes / 2) / self.rows
        cosines = np.sqrt(2) * np.cos(np.pi * np.outer(np.arange(1, self.degrees + 1), middles))
        # einsum, since a BLAS would round differently with another number of threads.
        projections = np.einsum("jk,kp->jp", cosines, swings)
        return np.einsum("jp,jq->pq", projections, projections) / self.degrees

    def accuracy(self, predictor: int) -> list[float]:
        """Wilson's interval, for as many independent rows as would give the same variance."""
        share = self.hits[predictor] / self.rows
        independent = self.rows * share * (1 - share) + _PSEUDO_VARIANCE
        inflation = (self.covariance[predictor, predictor] + _PSEUDO_VARIANCE) / independent
        return [float(end) for end in wilson(share, self.rows / inflation, self._quantile)]

    def gap_variance(self, first: int, second: int) -> float:
        """Of the hits of ``first`` less those of ``second``."""
        if self.disagreements[first, second] == 0:
            return 0.0
        c = self.covariance
        return float(c[first, first] + c[second, second] - 2 * c[first, second]) + _PSEUDO_VARIANCE

    def difference(self, first: int, second: int, alpha: float = ALPHA) -> list[float]:
        """For the accuracy of ``first`` less that of ``second``."""
        gap = int(self.hits[first] - self.hits[second])
        half = t_quantile(self.degrees, alpha) * self.gap_variance(first, second) ** 0.5
        return [max(-1.0, (gap - half) / self.rows), min(1.0, (gap + half) / self.rows)]

    def kappa(self, predictor: int, baseline: int) -> list[float] | None:
        """For one minus the ratio of their errors. It holds 0 exactly when `difference` does."""
        errors = (self.rows - self.hits).astype(float)
        if self.disagreements[predictor, baseline] == 0:
            return [0.0, 0.0] if errors[baseline] else None
        low, high = fieller(
            errors[predictor],
            errors[baseline],
            self.covariance[predictor, predictor] + _PSEUDO_VARIANCE,
            self.covariance[baseline, baseline],
            self.covariance[predictor, baseline],
            self._quantile,
        )
        return None if np.isnan(high) else [float(1 - high), float(1 - low)]
