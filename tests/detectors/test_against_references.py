"""The detectors that are held to MOA's and River's signals."""

import json
import math

import numpy as np
import pytest
from scipy.stats import ks_2samp

import kappaplus as kp
from benchmarks.errors import alarm_rows, held

MOA_NAMES = {"HDDMA": "HDDM-A", "HDDMW": "HDDM-W"}


def signals(detector, errors):
    alarms, warnings = [], []
    for row, error in enumerate(errors):
        if detector.update(error):
            alarms.append(row)
        if detector.warning_detected:
            warnings.append(row)
    return alarms, warnings


def wandering(seed, rows=6_000):
    random = np.random.default_rng(seed)
    return (random.random(rows) < 0.8 * held(random, rows, 600)) * 1.0


@pytest.mark.parametrize("sequence", ["stationary", "abrupt_rises", "runs"])
@pytest.mark.parametrize("name", ["HDDMA", "HDDMW", "STEPD", "RDDM", "SEED", "CUSUM"])
def test_signals_come_on_moas_rows(shared, name, sequence):
    recorded = json.loads((shared / "moa" / "detector-alarms.json").read_text())
    moa = recorded["detectors"][MOA_NAMES.get(name, name)]
    alarms, warnings = signals(
        getattr(kp, name)(), map(int, recorded["sequences"][sequence]["bits"])
    )
    if (name, sequence) == ("STEPD", "runs"):  # where MOA also fires on constant input
        assert (len(alarms), len(moa["alarms"][sequence])) == (39, 56)
        return
    assert alarms == moa["alarms"][sequence]
    assert warnings == [r for a, b in moa["warning_spans"][sequence] for r in range(a, b + 1)]


@pytest.mark.parametrize("value", [0, 1])
def test_stepd_is_silent_on_constant_input(value):
    assert signals(kp.STEPD(), [value] * 500) == ([], [])


def test_fhddm_fires_where_the_papers_rule_does():
    errors, expected, start, best = wandering(1), [], 0, 0.0
    for row in range(len(errors)):
        if row - start >= 99:
            accuracy = 1 - errors[row - 99 : row + 1].mean()
            best = max(best, accuracy)
            if best - accuracy > math.sqrt(math.log(1e6) / 200):
                expected.append(row)
                start, best = row + 1, 0.0
    assert expected
    assert alarm_rows(kp.FHDDM(), errors).tolist() == expected


@pytest.mark.parametrize("digits", [0, 6])
def test_kswin_fires_where_scipys_exact_test_does(digits):
    """With a window of two samples, nothing is left to chance."""
    values = np.random.default_rng(1).normal(np.repeat([0, 1.5, 0.5, -1], 90)).round(digits)
    expected, start = [], 0
    for row in range(len(values)):
        if row - start >= 39:
            older, newer = values[row - 39 : row + 1].reshape(2, 20)
            if ks_2samp(older, newer, method="exact").pvalue <= 0.005:
                expected.append(row)
                start = row + 1
    assert expected
    assert alarm_rows(kp.KSWIN(window=40, sample_size=20), values).tolist() == expected


def test_kswin_needs_room_for_both_samples():
    with pytest.raises(kp.InputError, match="twice"):
        kp.KSWIN(window=50)


def test_rddm_turns_an_endless_warning_into_a_drift():
    detector = kp.RDDM(drift_level=1e6, longest_warning=50)
    alarms, warnings = signals(detector, [1, 0, 0, 0] * 100 + [1] * 100)
    assert (len(warnings), alarms) == (50, [warnings[-1] + 1])


def test_rddm_stays_quick_in_a_long_concept():
    errors = [1, 0, 0, 0] * 20_000 + [1, 0] * 2_000
    forgetful, plain = (
        alarm_rows(kp.RDDM(longest_concept=rows, buffer_size=1_000), errors)[0] - 80_000
        for rows in (2_000, 10**9)
    )
    assert 0 < forgetful < plain / 2


def test_a_fall_restarts_two_sided_hddmw_silently():
    errors = [1, 1, 1, 1, 0] * 100 + [0] * 200
    detector = kp.HDDMW(two_sided=True)
    assert signals(detector, errors) == ([], [])
    assert detector.state.overall.mean == 0


def test_seed_keeps_few_blocks_however_long_the_stream():
    detector = kp.SEED(delta=1e-9, block_size=2)
    assert signals(detector, np.random.default_rng(1).integers(2, size=30_000))[0] == []
    assert detector.state.newest < 200
