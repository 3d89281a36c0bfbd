from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from kappaplus.analysis.diagnosis.steps import StepFit

ROWS = 10_000


def inputs(rng, walk, rows=ROWS):
    x = rng.normal(size=(rows, 5))
    return x.cumsum(axis=0) if walk else x


def excess(values, window):
    series = pd.Series(values)
    return (series - series.rolling(window, min_periods=1).mean().shift()).to_numpy()


def rule(diagnosis):
    finding = diagnosis.finding("label_rule")
    return finding and finding.details


@pytest.mark.parametrize("walk", [False, True])
@pytest.mark.parametrize("window", [2, 7, 30, 113, 500])
def test_a_trailing_mean_is_found(diagnose_arrays, rng, walk, window):
    x = inputs(rng, walk, 20_000)
    found = rule(diagnose_arrays(excess(x[:, 3], window) < 0, x))
    assert (found["column"], found["form"]) == ("x3", "trailing_mean")
    assert found["window"] == pytest.approx(window, abs=window // 200)
    assert (found["thresholds"], found["classes"]) == ([0], ["c1", "c0"])
    assert found["accuracy"] > 0.999


@pytest.mark.parametrize("walk", [False, True])
@pytest.mark.parametrize("window", [1, 24, 168])
def test_a_change_is_found(diagnose_arrays, rng, walk, window):
    x = inputs(rng, walk)
    found = rule(diagnose_arrays(pd.Series(x[:, 1]).diff(window) > 0.5, x))
    assert (found["column"], found["form"], found["window"]) == ("x1", "change", window)
    assert found["thresholds"] == pytest.approx([0.5], abs=0.02)


@pytest.mark.parametrize(
    ("thresholds", "classes"),
    [([0.3], [0, 1]), ([2.3], [0, 1]), ([-1, 1], [1, 0, 1]), ([-1, 0.2, 0.9], [2, 0, 3, 1])],
    ids=["plain", "rare", "band", "four classes"],
)
def test_thresholds_are_found(diagnose_arrays, rng, thresholds, classes):
    x = inputs(rng, walk=False)
    found = rule(diagnose_arrays(np.array(classes)[np.digitize(x[:, 4], thresholds)], x))
    assert (found["column"], found["form"], found["window"]) == ("x4", "value", None)
    assert found["thresholds"] == pytest.approx(thresholds, abs=0.02)
    assert found["classes"] == [f"c{label}" for label in classes]


def test_noise_gaps_and_a_large_offset_do_not_hide_a_rule(diagnose_arrays, rng):
    x = inputs(rng, walk=True)
    x[rng.random(x.shape) < 0.05] = np.nan
    labels = (excess(x[:, 0], 20) > 0) ^ (rng.random(ROWS) < 0.03)
    found = rule(diagnose_arrays(np.where(rng.random(ROWS) < 0.1, -1, labels), x + 1e9))
    assert (found["column"], found["window"], found["thresholds"]) == ("x0", 20, [0])
    assert found["accuracy"] == pytest.approx(0.97, abs=0.01)


def test_a_value_equal_to_its_mean_is_not_above_it(diagnose_arrays, rng):
    tenths = np.repeat(rng.integers(1, 50, ROWS // 8), 8)
    found = rule(diagnose_arrays(excess(tenths, 5) > 1e-9, tenths[:, None] / 10))
    assert (found["window"], found["accuracy"]) == (5, 1)


def test_a_nominal_copy_of_the_label_is_found_and_a_serial_number_is_not(diagnose_arrays, rng):
    codes = rng.integers(12, size=ROWS)
    x = np.column_stack([np.arange(ROWS), codes])
    found = rule(diagnose_arrays(codes % 3, x, nominal=(0, 1)))
    assert (found["column"], found["form"], found["accuracy"]) == ("x1", "category", 1)


def test_windows_stay_within_an_entity(diagnose_arrays, rng):
    x, entities = inputs(rng, walk=False), rng.integers(20, size=ROWS)
    labels = pd.Series(x[:, 2]).groupby(entities).transform(excess, 12) > 0
    found = rule(diagnose_arrays(labels, x, entities))
    assert (found["column"], found["window"], found["accuracy"]) == ("x2", 12, 1)


def test_a_rule_is_confirmed_on_every_later_row(diagnose_arrays, rng):
    x = rng.normal(size=(250_000, 1))
    labels = excess(x[:, 0], 9) > 0
    labels[-1_000:] ^= True
    found = rule(diagnose_arrays(labels, x))
    assert (found["chosen_on"], found["confirmed_on"]) == (50_000, 200_000)
    assert found["accuracy"] == 1 - 1_000 / 200_000
    labels[150_000:] = rng.random(100_000) < 0.5
    assert rule(diagnose_arrays(labels, x)) is None


@pytest.mark.parametrize("rows", [20, 200, 2_000])
def test_labels_that_are_no_simple_rule_give_none(diagnose_arrays, sticky, rng, rows):
    for _ in range(4):
        noise, walks = inputs(rng, False, rows), inputs(rng, True, rows)
        clock = np.arange(rows)[:, None]
        for labels, x in [
            (sticky(rng, rows, 0.005), np.hstack([walks, clock])),
            (clock[:, 0] > rows / 4, clock),
            (rng.random(rows) < 0.02, noise),
            (noise[:, 0] + noise[:, 1] > 0, noise),
        ]:
            assert rule(diagnose_arrays(labels, x)) is None


@pytest.mark.parametrize("gap", [2.7, 3.5, 4.2])
def test_a_good_input_is_no_rule(diagnose_arrays, rng, gap):
    for _ in range(3):
        labels = rng.integers(2, size=3_000)
        x = gap * labels + rng.normal(size=3_000)
        assert rule(diagnose_arrays(labels, x[:, None])) is None


def test_the_value_wins_over_a_long_mean_that_fits_as_well(diagnose_arrays, rng):
    for _ in range(5):
        x = rng.normal(size=(3_000, 1))
        labels = (x[:, 0] > 0) ^ (rng.random(3_000) < 0.02)
        assert rule(diagnose_arrays(labels, x))["form"] == "value"


def test_a_band_on_a_change_is_found(diagnose_arrays, rng):
    x = inputs(rng, walk=True)
    found = rule(diagnose_arrays(np.abs(np.diff(x[:, 2], prepend=0)) > 1, x))
    assert (found["column"], found["form"], found["window"]) == ("x2", "change", 1)
    assert found["thresholds"] == pytest.approx([-1, 1], abs=0.01)


def test_a_window_is_found_among_many_columns(diagnose_arrays, rng):
    x = rng.normal(size=(2_000, 300)).cumsum(axis=0)
    found = rule(diagnose_arrays(excess(x[:, 250], 24) > 0, x))
    assert (found["column"], found["window"]) == ("x250", 24)


@pytest.mark.parametrize("nominal", [(), range(8)])
def test_a_label_that_is_any_of_some_flags(diagnose_arrays, rng, nominal):
    x = rng.random((ROWS, 8)) < [0.5, 0.01, 0.2, 0.02, 0.005, 0.1, 0.1, 0.1]
    labels = x[:, [1, 3, 4]].any(axis=1) ^ (rng.random(ROWS) < 0.001)
    finding = diagnose_arrays(labels, x, nominal=nominal).finding("label_rule")
    assert finding.title == "The label is a rule on x1, x3 and x4"
    assert finding.message.startswith("The label is c1 when x1 is 1, x3 is 1 or x4 is 1, and c0 ")
    assert finding.message.endswith("(--drop x1 --drop x3 --drop x4).")


def test_thresholds_on_two_columns_that_must_both_be_passed(diagnose_arrays, rng):
    x = inputs(rng, walk=False).round(1)
    x[rng.random(ROWS) < 0.1, 0] = np.nan
    found = rule(diagnose_arrays((x[:, 1] > 0.5) & (x[:, 4] <= 1), x))
    assert (found["columns"], found["classes"], found["accuracy"]) == (
        ["x1", "x4"],
        ["c1", "c0"],
        1,
    )
    assert [condition.rsplit(maxsplit=1)[0] for condition in found["conditions"]] == [
        "x1 is at most", "x4 is above",
    ]  # fmt: skip


def test_one_column_above_another_and_two_flags_that_differ(diagnose_arrays, rng):
    x = inputs(rng, walk=False) + 20 * rng.normal(size=(ROWS, 1))
    message = diagnose_arrays(x[:, 1] > x[:, 3], x).finding("label_rule").message
    assert message.startswith("The label is c1 when x1 is above x3, and c0 otherwise.")
    flags = rng.integers(2, size=(ROWS, 5))
    found = rule(diagnose_arrays(flags[:, 0] ^ flags[:, 2], flags))
    assert (found["columns"], found["accuracy"]) == (["x0", "x2"], 1)


def test_awkward_columns_are_passed_over(diagnose_arrays, rng):
    x = inputs(rng, walk=False, rows=1_000)
    x[:, 0], x[:, 1], x[:, 2] = np.nan, 7, np.sign(x[:, 2]) * 1e308
    assert rule(diagnose_arrays(x[:, 3] > 0, x))["column"] == "x3"
    assert rule(diagnose_arrays(x[:, 3] > 0, x[:, :3])) is None


def test_steps_are_as_good_as_brute_force(rng):
    for _ in range(20):
        values = rng.integers(6, size=60).astype(float)
        labels = rng.integers(3, size=6)[values.astype(int)] * (rng.random(60) < 0.85)
        best = max(
            (np.array(classes)[np.searchsorted(cuts, values)] == labels).sum() - 2 * count
            for count in range(len(set(labels.tolist())) + 1)
            for cuts in combinations(range(5), count)
            for classes in product(range(3), repeat=count + 1)
        )
        fit = StepFit(values, labels)
        steps = fit.steps()
        assert fit.score == best
        assert (steps.predict(values) == labels).sum() - 2 * len(steps.thresholds) == best
