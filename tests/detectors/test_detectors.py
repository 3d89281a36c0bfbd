import math

import numpy as np
import pytest

import kappaplus as kp
from benchmarks.false_alarms import false_alarms
from kappaplus.detectors.catalog import DETECTOR_MODULES


def alarms(detector, inputs):
    return [row for row, value in enumerate(inputs) if detector.update(value)]


def has_cut(buckets):
    window = np.concatenate(buckets)
    d = math.log(2 * math.log(len(window)) / 0.002)
    for older in np.cumsum([len(bucket) for bucket in buckets]):
        if min(older, len(window) - older) >= 7:
            r = 1 / (older - 4) + 1 / (len(window) - older - 4)
            bound = math.sqrt(2 * r * window.var() * d) + 2 / 3 * r * d
            if abs(window[:older].mean() - window[older:].mean()) > bound:
                return True
    return False


def adwin_written_out(inputs, two_sided):
    """Buckets that hold their items, merged after every input."""
    buckets = []
    for row, value in enumerate(inputs):
        tested = row % 32 == 31
        before = np.concatenate(buckets).mean() if tested else None
        buckets.append([value])
        size = 1
        while len(same := [i for i, bucket in enumerate(buckets) if len(bucket) == size]) > 5:
            buckets[same[0]] += buckets.pop(same[1])
            size *= 2
        if tested and has_cut(buckets):
            while has_cut(buckets):
                del buckets[0]
            if two_sided or np.concatenate(buckets).mean() > before:
                yield row


@pytest.mark.parametrize("two_sided", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_adwin_alarms_where_the_method_written_out_does(seed, two_sided):
    random = np.random.default_rng(seed)
    means = np.repeat([0.1, 0.5, 0.2, 0.8, 0.7], [1500, 500, 900, 300, 800])
    inputs = (random.random(len(means)) < means) if seed % 2 else 1e6 + random.normal(means, 0.3)
    expected = list(adwin_written_out(inputs.astype(float), two_sided))
    assert expected
    assert alarms(kp.ADWIN(two_sided=two_sided), inputs) == expected


def test_adwin_finds_one_clean_step_at_its_next_test():
    assert alarms(kp.ADWIN(), [0] * 1000 + [1] * 1000)[0] == 1023


def test_ddm_takes_the_first_error_after_a_perfect_start_for_a_drift():
    assert alarms(kp.DDM(), [0] * 29 + [1]) == [29]
    assert alarms(kp.DDM(), [0] * 28 + [1]) == []


def test_ddm_warns_before_it_signals():
    detector, states = kp.DDM(), []
    for error in [1, 0, 0, 0] * 100 + [1] * 60:
        detector.update(error)
        states.append(
            "drift" if detector.drift_detected else "warning" if detector.warning_detected else ""
        )
    # The best is p = 0.25, s = 0.02165. The level passes p + 2s at error 12, and p + 3s at 25.
    assert (states.index("warning"), states.index("drift")) == (399 + 12, 399 + 25)


def test_page_hinkley_as_worked_by_hand():
    # After 100 zeros the k-th one adds 1 - k / (100 + k), and these pass 10 at k = 11.
    detector = kp.PageHinkley(tolerance=0, threshold=10, fading=1)
    assert alarms(detector, [0] * 100 + [1] * 11) == [110]


def test_blind_detectors_keep_their_rate():
    assert alarms(kp.PeriodicAlarm(40), [0] * 130) == [39, 79, 119]
    assert len(alarms(kp.RandomAlarm(0.1), [0] * 10_000)) == pytest.approx(1000, abs=90)


@pytest.mark.parametrize("value", [2, -1, float("nan")])
def test_an_error_detector_refuses_what_is_no_error(value):
    with pytest.raises(kp.InputError, match="1 for an error"):
        kp.DDM().update(value)


@pytest.mark.parametrize("detector", DETECTOR_MODULES)
def test_the_manual_has_the_detectors_false_alarm_rate(request, detector):
    manual = (request.config.rootpath / "docs" / "detectors.md").read_text(encoding="utf-8")
    table = manual.partition("## False alarms")[2]
    row = next(line for line in table.splitlines() if line.startswith(f"| `{detector}` |"))
    assert row.split(" | ")[2] == false_alarms(detector, "20% errors")
