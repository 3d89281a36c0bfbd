import numpy as np
import pytest

import kappaplus as kp
from benchmarks.alarm_size import SCHEMA, called_better, drifting, sticky
from kappaplus.analysis.alarms.compact import CompactAlarmTest
from kappaplus.analysis.alarms.course import Course
from kappaplus.analysis.alarms.experiment import p_value
from kappaplus.detectors.scripted import Recorded, Replay
from kappaplus.recipes.registry import DETECTORS
from kappaplus.streams.stream import Block


def test_the_p_value_counts_the_observed_run_and_ties():
    assert p_value(0.5, [0.4, 0.5, 0.6, 0.1]) == 3 / 5
    assert p_value(0.9, [0.4] * 199) == 0.005


@pytest.mark.parametrize("detector", ["RandomAlarm(0.01)", "PeriodicAlarm(20)"])
def test_a_blind_detector_is_seldom_called_better(detector):
    assert 0 < called_better(sticky, "MajorityClass", detector, streams=200, trials=19) <= 0.08


@pytest.mark.parametrize("detector", ["DDM", "ADWIN"])
def test_real_detectors_are_called_better_on_real_drift(detector):
    assert called_better(drifting, "NaiveBayes", detector, streams=10) >= 0.9


@pytest.mark.parametrize("detector", DETECTORS)
def test_replaying_a_detector_repeats_its_run(detector):
    """So a trial differs from the detector in timing alone."""
    course, recorded = Course(SCHEMA, drifting(np.random.default_rng(1)), 5), Recorded(detector)
    accuracy = course.accuracy(kp.DriftReset("HoeffdingTree", recorded))
    assert course.accuracy(kp.DriftReset("HoeffdingTree", Replay(recorded.signals))) == accuracy
    assert accuracy != course.accuracy(kp.HoeffdingTree())


def compact(rows, size=None):
    test = CompactAlarmTest(SCHEMA)
    for block in rows.split(size):
        test.update(block)
    return test.result()


def test_the_compact_test_keeps_the_first_rows_whatever_the_block_size():
    labels = np.cumsum(np.random.default_rng(1).random(60_000) < 0.05) % 2
    rows = Block(np.random.default_rng(2).normal(labels)[:, None], labels)
    test = compact(rows)
    assert (test.rows, test.truncated, test.trials) == (50_000, True, 99)
    assert compact(rows, size=999) == test


@pytest.mark.parametrize("labels", [[], [0, 1] * 10, [0] * 500, [-1] * 500])
def test_the_compact_test_needs_something_to_learn(labels):
    assert compact(Block(np.zeros((len(labels), 1)), np.array(labels, np.int64))) is None
