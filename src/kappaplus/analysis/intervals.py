"""95% intervals that hold when errors are correlated.

The variance of a sum over the stream is estimated from the stream's slowest swings: its
projections on the first few cosines (Müller 2007; Lazarus, Lewis, Stock and Watson 2018). These
are nearly independent and normal, each with the variance of the sum, so Student's t applies.
Runs and seasons much shorter than the fastest cosine are allowed for, with no bandwidth to tune.
"""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from kappaplus.common.arrays import Floats, Ints

ALPHA = 0.05
MAX_COSINES = 128  # half of the fewest points that a long stream's tally keeps

# What n rows never showed may still happen in about 3.7 of them: the "rule of three", two-sided.
_UNSEEN_ROWS = -math.log(ALPHA / 2)


@cache
def t_quantile(degrees: int, alpha: float = ALPHA) -> float:
    """The half-width of a two-sided interval, in standard errors.

    SciPy has this, but importing it would add a sixth to the time of a quick evaluation.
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


@dataclass(frozen=True)
class Estimate:
    """A figure for the whole stream, signed so that more is better, with its noise.

    Attributes:
        swings: What each segment of the stream adds to the figure, beyond its share. For a figure
            that is not a mean over rows, this is its linear approximation (the delta method).
        projections: Of the swings on the cosines.
        grain: About how far one row can move the figure.
        perfect: The value of a predictor that is never wrong.
    """

    value: float
    swings: Floats
    projections: Floats
    cosines: "Cosines"
    grain: float
    perfect: float = 0.0

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The lead over another predictor on the same rows."""
        swings, projections = self.swings - other.swings, self.projections - other.projections
        grain = max(self.grain, other.grain)
        return Estimate(self.value - other.value, swings, projections, self.cosines, grain)

    def __rmul__(self, factor: float) -> "Estimate":
        swings, projections = factor * self.swings, factor * self.projections
        return replace(self, value=factor * self.value, swings=swings, projections=projections)

    @property
    def later(self) -> "Estimate":
        """The same figure for the second half of the stream."""
        cosines = self.cosines.later
        scale = float(self.cosines.sizes.sum() / cosines.sizes.sum())
        swings = scale * self.swings[-len(cosines.sizes) :]
        centred = swings - swings.sum() * cosines.sizes / cosines.sizes.sum()
        return cosines.estimate(
            self.value + swings.sum(), centred, scale * self.grain, self.perfect
        )

    @property
    def shortfall(self) -> float:
        return self.perfect - self.value

    @property
    def degrees(self) -> int:
        return len(self.projections)

    @cached_property
    def variance(self) -> float:
        """With one row's worth added. Without it, three lucky rows would look certain."""
        return self.covariance(self) + self.grain**2

    def covariance(self, other: "Estimate") -> float:
        return float(self.projections @ other.projections) / self.degrees

    def equals(self, other: "Estimate") -> bool:
        return self.value == other.value and np.array_equal(self.swings, other.swings)

    def half_width(self, alpha: float = ALPHA) -> float:
        return max(t_quantile(self.degrees, alpha) * self.variance**0.5, _UNSEEN_ROWS * self.grain)

    def interval(self, alpha: float = ALPHA) -> list[float]:
        half = self.half_width(alpha)
        return [self.value - half, self.value + half]


class Cosines:
    """The slowest cosines over a stream that is cut into segments of these ``sizes``."""

    def __init__(self, sizes: Ints) -> None:
        self.sizes, rows = sizes, int(sizes.sum())
        middles = (np.cumsum(sizes) - sizes / 2) / rows
        frequencies = np.arange(1, min(cosine_count(rows), max(1, len(sizes) - 1)) + 1)
        self._values = np.sqrt(2) * np.cos(np.pi * np.outer(frequencies, middles))

    @cached_property
    def later(self) -> "Cosines":
        return Cosines(self.sizes[len(self.sizes) // 2 :])

    def estimate(self, value: float, swings: Floats, grain: float, perfect: float) -> Estimate:
        # einsum, since a BLAS would round differently with another number of threads.
        projections = np.einsum("jk,k->j", self._values, swings)
        return Estimate(float(value), swings, projections, self, grain, perfect)


def share_interval(share: Estimate) -> list[float]:
    """For an accuracy: Wilson's, for as many independent rows as would give the same variance."""
    independent = share.value * (1 - share.value) * share.grain + share.grain**2
    rows = independent / share.variance / share.grain
    return [float(end) for end in wilson(share.value, rows, t_quantile(share.degrees))]


def kappa_interval(accuracy: Estimate, baseline: Estimate) -> list[float] | None:
    """For one minus the ratio of their errors. None if the baseline's errors could be none."""
    low, high = fieller(
        accuracy.shortfall,
        baseline.shortfall,
        accuracy.variance,
        baseline.covariance(baseline),
        accuracy.covariance(baseline),
        t_quantile(accuracy.degrees),
    )
    if np.isnan(high):
        return None
    ratio = accuracy.shortfall / baseline.shortfall
    least = _UNSEEN_ROWS * accuracy.grain / baseline.shortfall
    return [1 - max(float(high), ratio + least), 1 - max(0.0, min(float(low), ratio - least))]
