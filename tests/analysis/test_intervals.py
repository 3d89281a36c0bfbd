import numpy as np
import pytest
from scipy import stats

from benchmarks import intervals as simulation
from kappaplus.analysis.intervals import Cosines, fieller, kappa_interval, t_quantile, wilson
from kappaplus.analysis.sequences import boundary


@pytest.mark.parametrize("degrees", [1, 2, 3, 4, 17, 128])
@pytest.mark.parametrize("alpha", [0.05, 0.001])
def test_t_quantile(degrees, alpha):
    assert t_quantile(degrees, alpha) == pytest.approx(stats.t.ppf(1 - alpha / 2, degrees))


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_wilson(hits):
    expected = stats.binomtest(hits, 20).proportion_ci(method="wilson")
    assert wilson(hits / 20, 20) == pytest.approx(tuple(expected), abs=1e-4)


def test_fieller_ends_are_where_the_test_just_rejects():
    for ratio in fieller(30.0, 20.0, 9.0, 4.0, 1.0, 2.0):
        assert abs(30 - 20 * ratio) == pytest.approx(2 * np.sqrt(9 - 2 * ratio + 4 * ratio**2))
    assert np.isnan(fieller(30.0, 3.0, 9.0, 4.0, 1.0, 2.0)).all()


def test_intervals_cover_and_equal_models_are_seldom_called_different():
    found = simulation.coverage(5_000, simulation.sticky(0.05), 25)
    assert 0.93 <= found["accuracy"] <= 0.98
    assert found["equal_models_differ"] <= 0.07
    assert found["false_verdict"] <= 0.07
    assert found["left_out_of_best"] <= 0.05


@pytest.mark.parametrize("errors", [simulation.independent, simulation.sticky(0.05)])
def test_kappas_interval_covers(errors):
    """Models in one log share No-Change's luck, so this takes many logs, and no whole runs."""
    random, cosines = np.random.default_rng(0), Cosines(np.full(250, 20))

    def accuracy(wrong):
        hits = (~wrong).reshape(250, 20).sum(axis=1) / 5000
        return cosines.estimate(hits.sum(), hits - hits.mean(), 1 / 5000, 1.0)

    pairs = ((errors(random, 5000, 0.3), random.random(5000) < 0.2) for _ in range(1500))
    held = [simulation.covers(kappa_interval(*map(accuracy, pair)), -0.5) for pair in pairs]
    assert 0.93 <= np.mean(held) <= 0.98


def test_a_gain_of_two_points_is_found():
    assert min(simulation.power(simulation.sticky(0.1), 5).values()) >= 0.8


def test_the_sequence_may_be_read_at_any_moment_and_the_interval_may_not():
    sequence, interval = simulation.ever_wrong(simulation.sticky(0.05), 40, rows=8000)
    assert sequence <= 0.05 < interval


def test_random_walks_seldom_cross_the_boundary_though_it_is_not_far():
    walks = np.abs(np.random.default_rng(0).choice([-1, 1], (500, 2000)).cumsum(axis=1))
    bound = np.array([boundary(steps) for steps in range(1, 2001)])
    assert (walks > bound).any(axis=1).mean() <= 0.05 < (walks > 0.6 * bound).any(axis=1).mean()


@pytest.mark.parametrize("errors", [simulation.independent, simulation.sticky(0.05)])
def test_bands_cover(errors):
    assert all(0.92 <= share <= 0.985 for share in simulation.band_coverage(errors, 10))
