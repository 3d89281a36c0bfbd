from functools import partial

import numpy as np
import pytest

import kappaplus as kp
from benchmarks.alarm_size import STEADY, alarm_test, called_better, drifting, passes_timing
from kappaplus.analysis.alarms.compact import CompactAlarmTest
from kappaplus.analysis.alarms.experiment import p_value
from kappaplus.analysis.alarms.scheduled import ScheduledRows
from kappaplus.detectors.scripted import Recorded, Replay
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.streams.stream import Block, Feature, Schema

SCHEMA = Schema([Feature("a"), Feature("b")], classes=[0, 1], classes_declared=True)


def test_the_p_value_counts_the_observed_run_and_ties():
    assert p_value(0.5, [0.4, 0.5, 0.6, 0.1]) == 3 / 5
    assert p_value(0.9, [0.4] * 199) == 0.005


@pytest.mark.parametrize("detector", ["RandomAlarm(0.01)", "PeriodicAlarm(20)"])
def test_a_blind_detector_is_seldom_called_better(detector):
    assert 0 < passes_timing(detector, streams=200, rows=397, trials=19) <= 0.08


@pytest.mark.parametrize("kind", ["Runs of 40", "Runs, inputs 0.95", "Shared days"])
def test_a_detector_that_follows_runs_beats_random_times_and_is_not_called_better(kind):
    streams = (STEADY[kind](np.random.default_rng(seed)) for seed in range(5))
    tests = [alarm_test(rows, "NaiveBayes", "HDDMA", trials=19) for rows in streams]
    assert any(test.timing_verdict == "better" for test in tests)
    assert {test.verdict for test in tests} == {"inconclusive"}


@pytest.mark.parametrize("run", [1, 10])
def test_adwin_is_called_better_on_real_drift(run):
    assert called_better(partial(drifting, run=run), "NaiveBayes", "ADWIN", streams=5) >= 0.8


@pytest.mark.parametrize("detector", ["DDM", "ADWIN", "LongRunDetector", "RandomAlarm"])
def test_replaying_a_detector_repeats_its_run(detector):
    """So a trial differs from the detector in timing alone."""
    rows = ScheduledRows(SCHEMA, drifting(np.random.default_rng(1)), ScheduleOptions(delay=5))
    own = rows.predictions(kp.DriftReset("NaiveBayes", recorded := Recorded(detector)))
    assert (rows.predictions(kp.DriftReset("NaiveBayes", Replay(recorded.signals))) == own).all()
    assert (rows.predictions(kp.NaiveBayes()) != own).any()


def compact(rows, size=None):
    test = CompactAlarmTest(SCHEMA)
    for block in rows.split(size):
        test.update(block)
    return test.result()


def test_the_compact_test_keeps_the_first_rows_whatever_the_block_size():
    labels = np.cumsum(np.random.default_rng(1).random(60_000) < 0.05) % 2
    rows = Block(np.random.default_rng(2).normal(np.c_[labels, labels]), labels)
    test = compact(rows)
    assert (test.rows, test.truncated, test.trials) == (50_000, True, 39)
    assert test.verdict != "better"  # nothing drifts
    assert compact(rows, size=999) == test


@pytest.mark.parametrize("labels", [[], [0, 1] * 10, [0] * 500, [-1] * 500])
def test_the_compact_test_needs_something_to_learn(labels):
    assert compact(Block(np.zeros((len(labels), 2)), np.array(labels, np.int64))) is None
