import baycomp
import numpy as np
import pytest
from scipy import stats

from kappaplus.analysis.control import against_all
from kappaplus.analysis.ranks import holm


@pytest.mark.parametrize(("datasets", "rope"), [(5, 0.01), (12, 0.02), (20, 0.005)])
def test_the_tests_match_scipy_and_baycomp(datasets, rope):
    scores = 0.8 + np.random.default_rng(datasets).normal([0, 0.01, -0.02], 0.02, (datasets, 3))
    contests = against_all("b", ["a", "b", "c"], scores, rope)
    raw = [stats.wilcoxon(scores[:, 1], scores[:, rival]).pvalue for rival in (0, 2)]
    assert [one.wilcoxon_p_value for one in contests] == pytest.approx(holm(np.array(raw)))
    for one, rival in zip(contests, (0, 2), strict=True):
        expected = baycomp.SignedRankTest.probs(
            scores[:, 1], scores[:, rival], rope, nsamples=20_000, random_state=1
        )
        found = one.control_better, one.equivalent, one.rival_better
        assert found == pytest.approx(expected, abs=0.015)


def test_wins_and_ranks_by_hand():
    scores = np.array([[0.9, 0.8, 0.7]] * 6 + [[0.5, 0.5, 0.6], [0.4, 0.5, 0.3]])
    second, third = against_all("a", ["a", "b", "c"], scores, 0.01)
    assert (second.rival, second.wins, second.ties, second.losses) == ("b", 6, 1, 1)
    assert (third.wins, third.ties, third.losses) == (7, 0, 1)
    # The rank sums are 10.5, 15.5 and 22, and the standard error of a gap in their means is 0.5.
    assert third.rank_p_value == pytest.approx(2 * 2 * stats.norm.sf(11.5 / 8 / 0.5))
    assert second.rank_p_value == pytest.approx(2 * stats.norm.sf(5 / 8 / 0.5))
