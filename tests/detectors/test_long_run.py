from functools import partial

import numpy as np
import pytest

import kappaplus as kp
from benchmarks.errors import alarm_rows, alternating, held, seasonal
from benchmarks.long_run import alarmed, median_delay, redrawn, series
from kappaplus.detectors.long_run import find_changes
from kappaplus.detectors.rise import caution, rise

STEADY = {
    "independent": partial(redrawn, rate=0.1, run=1),
    "sticky": partial(redrawn, rate=0.3, run=10),
    "long tails": partial(redrawn, rate=0.1, run=5, shape="log-normal"),
    "few runs": partial(alternating, rows=20_000, rate=0.05, mean=100, shape="log-normal"),
    "seasonal": partial(seasonal, rows=20_000, rate=0.3, swing=0.25, period=96),
    "real losses": lambda random: 7 * held(random, 20_000, 20) ** 4 - 2,
}


def errors_at(*rates, rows=3_000, seed=1):
    return (np.random.default_rng(seed).random(rows * len(rates)) < np.repeat(rates, rows)) * 1.0


def test_the_statistic_as_worked_by_hand():
    # The recent rows lie 0.25 + 0.4² = 0.41 from the earlier mean, so the variance is 0.59 / 3.
    assert rise(0.1, 0.09, 900, 0.5, 0.25, 100, 2) == pytest.approx(0.16 * 90 / (0.59 / 3 * 2))
    assert rise(0.5, 0.25, 100, 0.4, 0.24, 100, 1) == pytest.approx(-0.01 * 50 / 0.25)
    assert caution(20) == pytest.approx(np.expm1(0.5) / 0.5, rel=0.001)


@pytest.mark.parametrize("kind", STEADY)
def test_steady_losses_seldom_raise_an_alarm(kind):
    assert alarmed(kp.LongRunDetector(), series(STEADY[kind], 200)) <= 0.05


def test_the_false_alarm_rate_is_what_sets_them():
    loose, strict = (
        alarmed(kp.LongRunDetector(rate), series(STEADY["independent"], 300))
        for rate in (0.5, 0.005)
    )
    assert strict <= 0.005 < 0.03 < loose <= 0.5


@pytest.mark.parametrize(("before", "after"), [(0.2, 0.4), (0.1, 0.15)])
def test_it_is_as_quick_as_adwin_on_independent_errors(before, after):
    ours, adwin = (
        median_delay(d, before, after, 1, 60) for d in (kp.LongRunDetector(), kp.ADWIN())
    )
    assert ours <= 1.1 * adwin


def test_it_finds_a_rise_under_runs():
    assert median_delay(kp.LongRunDetector(), 0.1, 0.4, run=5, streams=40) < 700


def test_it_warns_first_and_says_where_each_change_began():
    detector, found, warned = kp.LongRunDetector(), [], False
    assert detector.change_row is None
    for error in errors_at(0.02, 0.9, 0.2, 0.4):
        if detector.update(error):
            found.append(detector.change_row)
            assert warned
        warned = detector.warning_detected
    assert found == pytest.approx([3_000, 9_000], abs=60)


def test_a_fall_is_a_drift_only_on_request():
    errors = errors_at(0.5, 0.1)
    assert not len(alarm_rows(kp.LongRunDetector(), errors))
    assert alarm_rows(kp.LongRunDetector(two_sided=True), errors) == pytest.approx([3_050], abs=50)


def test_the_unit_of_the_loss_does_not_matter():
    errors = errors_at(0.1, 0.3)
    (row,) = alarm_rows(kp.LongRunDetector(), errors)
    assert alarm_rows(kp.LongRunDetector(), 1e6 + 256 * errors).tolist() == [row]


def test_a_first_run_of_errors_is_a_drift_only_when_it_outlasts_any_likely_run():
    (row,) = alarm_rows(kp.LongRunDetector(), [0] * 5_000 + [1] * 2_000)
    assert 5_400 < row < 6_000


def test_changes_are_found_in_the_means_of_blocks():
    means = errors_at(0.2, 0.3, 0.2, rows=20_000).reshape(-1, 100).mean(axis=1)
    changes = find_changes(means)
    assert [change.rose for change in changes] == [True, False]
    assert [change.began for change in changes] == pytest.approx([200, 400], abs=5)


@pytest.mark.parametrize("kind", ["independent", "sticky"])
@pytest.mark.parametrize("block", [1, 40])
def test_changes_are_seldom_found_in_a_steady_series(kind, block):
    means = (errors.reshape(-1, block).mean(axis=1) for errors in series(STEADY[kind], 200))
    assert np.mean([bool(find_changes(values, 0.02)) for values in means]) <= 0.02
