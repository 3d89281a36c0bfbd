"""Comparing learners over several datasets by their ranks (Demšar, JMLR 2006)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import scipy  # which loads its slow `stats` only when used

from kappaplus.common.arrays import FloatMatrix, Floats

DIGITS = 12  # means of the same scores may differ in the last bit, and must still tie


@dataclass(frozen=True)
class Pair:
    """Two post-hoc tests of one pair. Both p-values are corrected for the number of pairs."""

    better: str  # the one with the lower average rank
    worse: str
    nemenyi_p_value: float
    wilcoxon_holm_p_value: float  # unlike Nemenyi's, its raw value ignores the other learners


@dataclass(frozen=True)
class Ranking:
    """Average ranks, 1 being best. With one dataset nothing can be tested, and tests are None."""

    datasets: int
    alpha: float
    average_ranks: dict[str, float]  # best first
    friedman_statistic: float | None
    friedman_p_value: float | None
    critical_difference: float | None
    groups: list[list[str]]  # the longest runs of learners that the tests do not tell apart
    pairs: list[Pair]


def rank_learners(learners: Sequence[str], scores: FloatMatrix, alpha: float = 0.05) -> Ranking:
    """Rank by ``scores[dataset, learner]``, higher being better, and test the differences."""
    datasets, count = scores.shape
    ranks = ranks_of(scores)
    order = np.argsort(ranks.mean(axis=0), kind="stable")
    names = [learners[index] for index in order]
    ranks, scores = ranks[:, order], scores[:, order]
    averages = dict(zip(names, ranks.mean(axis=0).tolist(), strict=True))
    if datasets < 2 or count < 2:
        return Ranking(datasets, alpha, averages, None, None, None, [], [])

    statistic, p_value = friedman(ranks)
    standard_error = np.sqrt(count * (count + 1) / (12 * datasets))
    critical = float(scipy.stats.studentized_range.ppf(1 - alpha, count, np.inf) * standard_error)
    # A post-hoc test separates learners only once the omnibus test has rejected.
    groups = _groups(averages, critical) if p_value < alpha else [names]
    pairs = _pairs(averages, scores, standard_error)
    return Ranking(datasets, alpha, averages, statistic, p_value, critical, groups, pairs)


def ranks_of(scores: FloatMatrix) -> FloatMatrix:
    """Each row's ranks, 1 for its highest score. Ties share the mean of their ranks."""
    return scipy.stats.rankdata(-scores.round(DIGITS), axis=1)


def friedman(ranks: FloatMatrix) -> tuple[float, float]:
    """Friedman's χ², corrected for ties, and its p-value. SciPy's refuses two learners."""
    datasets, count = ranks.shape
    centred = ranks - (count + 1) / 2
    spread = (centred**2).sum()
    if spread == 0:
        return 0.0, 1.0
    statistic = float((count - 1) * datasets**2 * (centred.mean(axis=0) ** 2).sum() / spread)
    return statistic, float(scipy.stats.chi2.sf(statistic, count - 1))


def holm(p_values: Floats) -> Floats:
    """Holm's step-down correction, which bounds the chance of any false rejection."""
    order = np.argsort(p_values)
    corrected = np.empty_like(p_values)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1.0)


def _pairs(averages: dict[str, float], scores: FloatMatrix, standard_error: float) -> list[Pair]:
    names = list(averages)
    indices = list(combinations(range(len(names)), 2))
    wilcoxon = holm(
        np.array([signed_rank_p_value(scores[:, i] - scores[:, j]) for i, j in indices])
    )
    gaps = np.array([averages[names[j]] - averages[names[i]] for i, j in indices])
    distinct, which = np.unique(gaps, return_inverse=True)  # each p-value is an integral
    nemenyi = scipy.stats.studentized_range.sf(distinct / standard_error, len(names), np.inf)[which]
    return [
        Pair(names[i], names[j], float(nemenyi[pair]), float(wilcoxon[pair]))
        for pair, (i, j) in enumerate(indices)
    ]


def signed_rank_p_value(differences: Floats) -> float:
    """The exact two-sided p-value of the signed-rank test, ties included and zeros dropped.

    With ties SciPy enumerates every pattern of signs, which takes a second for each pair.
    """
    differences = differences.round(DIGITS)
    differences = differences[differences != 0]
    doubled_ranks = (2 * scipy.stats.rankdata(np.abs(differences))).astype(np.int64)
    # chance[s] is the chance that the doubled ranks of the positive differences add up to s.
    chance = np.zeros(doubled_ranks.sum() + 1)
    chance[0] = 1.0
    for rank in doubled_ranks:
        chance = (chance + np.roll(chance, rank)) / 2
    smaller = min(doubled_ranks[differences > 0].sum(), doubled_ranks[differences < 0].sum())
    return min(1.0, 2 * float(chance[: smaller + 1].sum()))


def _groups(averages: dict[str, float], critical: float) -> list[list[str]]:
    groups: list[list[str]] = []
    for start in averages.values():
        group = [name for name, rank in averages.items() if start <= rank < start + critical]
        if len(group) > 1 and not (groups and set(group) <= set(groups[-1])):
            groups.append(group)
    return groups
