import numpy as np
import pytest
from scipy import stats

from kappaplus.analysis.control import against_all
from kappaplus.analysis.ranks import holm


# What baycomp 1.0.3 gives for these scores, from SignedRankTest.probs with 50,000 samples.
@pytest.mark.parametrize(
    ("datasets", "rope", "baycomp"),
    [
        (5, 0.01, [(0.545, 0.444, 0.011), (0.886, 0.114, 0.0)]),
        (12, 0.02, [(0.206, 0.794, 0.0), (0.989, 0.011, 0.0)]),
        (20, 0.005, [(0.746, 0.0, 0.254), (1.0, 0.0, 0.0)]),
    ],
)
def test_the_tests_match_scipy_and_baycomp(datasets, rope, baycomp):
    scores = 0.8 + np.random.default_rng(datasets).normal([0, 0.01, -0.02], 0.02, (datasets, 3))
    contests = against_all("b", ["a", "b", "c"], scores, rope)
    raw = [stats.wilcoxon(scores[:, 1], scores[:, rival]).pvalue for rival in (0, 2)]
    assert [one.wilcoxon_p_value for one in contests] == pytest.approx(holm(np.array(raw)))
    for one, expected in zip(contests, baycomp, strict=True):
        found = one.control_better, one.equivalent, one.rival_better
        assert found == pytest.approx(expected, abs=0.01)


def test_wins_and_ranks_by_hand():
    scores = np.array([[0.9, 0.8, 0.7]] * 6 + [[0.5, 0.5, 0.6], [0.4, 0.5, 0.3]])
    second, third = against_all("a", ["a", "b", "c"], scores, 0.01)
    assert (second.rival, second.wins, second.ties, second.losses) == ("b", 6, 1, 1)
    assert (third.wins, third.ties, third.losses) == (7, 0, 1)
    # The rank sums are 10.5, 15.5 and 22, and the standard error of a gap in their means is 0.5.
    assert third.rank_p_value == pytest.approx(2 * 2 * stats.norm.sf(11.5 / 8 / 0.5))
    assert second.rank_p_value == pytest.approx(2 * stats.norm.sf(5 / 8 / 0.5))
