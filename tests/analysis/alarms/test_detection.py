from dataclasses import astuple

import numpy as np
import pytest

from kappaplus.analysis.alarms.detection import KnownDrifts


def match(*runs, drifts=(100, 200, 300), **options):
    """Detected, missed, false alarms, delay, F1, MTFA and MTR."""
    known = KnownDrifts(drifts, 400, **options)
    return astuple(known.match(np.array(alarms, np.int64) for alarms in runs))


def test_a_hand_worked_case():
    # 99 is early, 110 is a second alarm, and 225 is just past a quarter of a concept.
    # So 5 + 25 + 1 rows await a detection, and the two detections take 3 rows on average.
    found = match([99, 104, 110, 225, 300])
    assert found == pytest.approx((2, 1, 3, 2.0, 0.5, 369 / 3, 123 / 3 * 2 / 3))


def test_one_alarm_detects_one_drift_however_long_the_tolerance():
    assert match([310], tolerance=1_000)[:5] == (1, 2, 0, 10.0, 0.5)


def test_an_alarm_before_the_new_labels_arrive_is_false():
    assert match([120, 260], delay=50)[:5] == (1, 2, 1, 60.0, 0.4)


def test_a_gradual_drift_can_be_detected_before_its_centre():
    assert match([85], drifts=[100], width=40) == (1, 0, 0, -15.0, 1.0, 394, 394 / 6)


def test_no_alarms_and_no_drifts():
    assert match([]) == (0, 3, 0, None, 0.0, 325, 0)
    assert match([5, 6], drifts=()) == (0, 0, 2, None, None, 200, None)


def test_the_mean_delay_is_over_detections():
    detected, _, _, delay, *_ = match([101, 201, 301], [121], [])
    assert (detected, delay) == (4 / 3, 6.0)
