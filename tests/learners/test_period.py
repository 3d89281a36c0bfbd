import numpy as np
import pytest
from scipy.signal import lfilter

import kappaplus as kp
from kappaplus.learners.period import autocovariance, find_periods


def period_of(labels, lags=800):
    pairs = len(labels) - np.arange(float(lags))
    return find_periods(
        autocovariance((labels - labels.mean())[None], lags) / pairs, pairs
    ).fundamental


def wave(rows, period):
    return np.sin(2 * np.pi * np.arange(rows) / period)


def test_autocovariance_is_the_sum_of_lagged_products():
    series = np.random.default_rng(0).normal(size=(3, 50))
    sums = [(series[:, lag:] * series[:, : 50 - lag]).sum() for lag in range(20)]
    assert autocovariance(series, 20) == pytest.approx(sums)


@pytest.mark.parametrize("period", [12, 24, 48])
def test_a_cycle_under_slow_noise_gives_its_period_and_no_multiple(period):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        slow = lfilter([0.243], [1, -0.97], rng.normal(size=20_000))
        assert period_of(slow + 0.55 * wave(20_000, period) > rng.normal(0, 0.3, 20_000)) == period


def test_a_day_with_two_unlike_peaks_is_one_period():
    shares = np.full(24, 0.05)
    shares[7:10], shares[19:22] = 0.9, 0.3
    assert period_of(np.random.default_rng(0).random(20_000) < np.resize(shares, 20_000)) == 24


def test_a_faint_season_in_rare_events_is_found_early():
    draws = np.random.default_rng(0).random((20, 5_000))
    found = [period_of(each < 0.02 * (1 + 0.9 * wave(5_000, 48)), 3_000) for each in draws]
    assert found.count(48) >= 12


@pytest.mark.parametrize("switch", [0.5, 0.1])
def test_short_runs_seldom_give_a_period(switch):
    flips = np.random.default_rng(0).random((40, 10_000)) < switch
    assert sum(period_of(labels) > 0 for labels in flips.cumsum(axis=1) % 2) <= 3


@pytest.mark.parametrize("switch", [0.005, 0.001])
def test_seasonal_naive_is_no_change_on_long_runs(switch):
    for flips in np.random.default_rng(1).random((5, 20_000)) < switch:
        result = kp.evaluate((np.zeros((20_000, 1)), flips.cumsum() % 2), "SeasonalNaive")
        assert result.results[0].accuracy == pytest.approx(1 - flips.mean(), abs=0.005)
