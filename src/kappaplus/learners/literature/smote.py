"""Synthetic minority oversampling (Chawla et al. 2002)."""

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatMatrix, IntMatrix
from kappaplus.learners.core.attributes import LARGEST


def smote(
    rows: FloatMatrix, numeric: NDArray[np.bool_], copies: int, k: int, random: np.random.Generator
) -> FloatMatrix:
    """For each row in turn, ``copies`` rows on the way to one of its ``k`` nearest.

    A copy keeps its parent's nominal values, and any number that either of the two lacks.
    """
    numbers = rows[:, numeric].clip(-LARGEST, LARGEST)
    nearest = _nearest(numbers, k)
    parents = np.arange(len(rows)).repeat(copies)
    partners = nearest[parents, random.integers(nearest.shape[1], size=len(parents))]
    ways = np.nan_to_num(numbers[partners] - numbers[parents])
    made = rows[parents]
    made[:, numeric] = numbers[parents] + random.random((len(parents), 1)) * ways
    return made


def _nearest(numbers: FloatMatrix, k: int) -> IntMatrix:
    """Each row's nearest others, by standardised distance; itself, if nothing tells them apart."""
    from scipy.spatial import KDTree

    varying = numbers[:, np.fmax.reduce(numbers) - np.fmin.reduce(numbers) > 1e-100]
    if not varying.size:
        return np.arange(len(numbers))[:, None]
    points = np.nan_to_num((varying - np.nanmean(varying, axis=0)) / np.nanstd(varying, axis=0))
    ranks = range(2, min(k + 1, len(points)) + 1)  # the first is the row itself
    return KDTree(points).query(points, list(ranks))[1]
