"""Comparing one learner, the control, with each of the others over several datasets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from kappaplus.analysis.ranks import DIGITS, holm, ranks_of, signed_rank_p_value
from kappaplus.common.arrays import FloatMatrix, Floats

_SAMPLES = 50_000  # which gives each Bayesian probability to about 0.005
_PRIOR = 0.5  # the weight of a made-up dataset on which the two are equal


@dataclass(frozen=True)
class Contest:
    """The control against one rival. The p-values have Holm's correction for all the rivals."""

    control: str
    rival: str
    wins: int
    ties: int
    losses: int
    rank_p_value: float  # from the gap between average ranks (Demšar 2006)
    wilcoxon_p_value: float
    control_better: float  # the Bayesian signed-rank test's three probabilities
    equivalent: float
    rival_better: float


def against_all(
    control: str, learners: Sequence[str], scores: FloatMatrix, rope: float
) -> list[Contest]:
    """``scores[dataset, learner]`` are higher where better. Two learners within ``rope`` of each
    other count as practically equivalent."""
    (datasets, count), place = scores.shape, learners.index(control)
    rivals = [other for other in range(count) if other != place]
    leads = (scores[:, [place]] - scores[:, rivals]).round(DIGITS).T
    ranks = ranks_of(scores).mean(axis=0)
    gaps = np.abs(ranks[rivals] - ranks[place]) / np.sqrt(count * (count + 1) / (6 * datasets))
    by_rank = holm(2 * scipy.stats.norm.sf(gaps))
    by_sign = holm(np.array([signed_rank_p_value(lead) for lead in leads]))
    weights = np.random.default_rng(0).dirichlet([_PRIOR] + [1] * datasets, _SAMPLES)
    return [
        Contest(
            control, learners[rival], int(sum(lead > 0)), int(sum(lead == 0)), int(sum(lead < 0)),
            float(by_rank[i]), float(by_sign[i]), *_bayesian_signed_rank(lead, rope, weights),
        )
        for i, (rival, lead) in enumerate(zip(rivals, leads, strict=True))
    ]  # fmt: skip


def _bayesian_signed_rank(leads: Floats, rope: float, weights: FloatMatrix) -> list[float]:
    """The chances that a lead above the rope, one within it, or one below it is the likeliest
    (Benavoli et al. 2014). Each row of ``weights`` is a draw from the Dirichlet process."""
    leads = np.append(0, leads)
    pair_sums = np.add.outer(leads, leads).round(DIGITS)
    above, below = (
        ((weights @ np.heaviside(side * pair_sums - 2 * rope, 0.5)) * weights).sum(axis=1)
        for side in (1, -1)
    )
    likeliest = np.argmax([above, 1 - above - below, below], axis=0)
    return (np.bincount(likeliest, minlength=3) / len(weights)).tolist()
