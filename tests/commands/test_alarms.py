import json
import pickle

import numpy as np
import pandas as pd
import pytest

import kappaplus as kp
from kappaplus.analysis.alarms.from_stream import detector_figures
from kappaplus.analysis.alarms.options import AlarmOptions
from kappaplus.cli import main
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.streams.sources import open_stream

ABRUPT = "Drift([STAGGER(), STAGGER(function=2), STAGGER(function=3)], rows=9000)"


@pytest.fixture(scope="module")
def frame():
    random, rows = np.random.default_rng(1), 2_000
    labels = np.array(["b", "c", "a"])[np.cumsum(random.random(rows) < 0.1) % 3]
    table = pd.DataFrame({"x": random.normal(labels == "a"), "who": random.integers(5, size=rows)})
    table["at"] = np.arange(rows)
    table["known"] = table["at"] + random.integers(40, size=rows)
    table["y"] = pd.Series(labels).mask(random.random(rows) < 0.05)
    return table


def test_the_sweep_runs_from_the_majority_to_no_change():
    result = kp.alarms("electricity", "MajorityClass", trials=1)
    first, *_, last = result.sweep
    assert (first.rho, round(first.accuracy, 3)) == (0, 0.575)
    assert (last.rho, round(last.accuracy, 3)) == (1, 0.853)
    assert max(point.shuffled_accuracy for point in result.sweep) <= 26_075 / 45_312
    assert "at least 19" in result.notes()[-1]


@pytest.mark.parametrize(
    "options",
    [{}, {"delay": 30}, {"entity": "who", "delay": 3}, {"time": "at", "label_time": "known"}],
    ids=str,
)
def test_accuracies_are_those_of_evaluate(frame, options):
    learner = kp.SWT(kp.NaiveBayes())
    result = kp.alarms(frame, learner, "EDDM", trials=3, **options)
    evaluated = kp.evaluate(frame, [kp.DriftReset(learner, "EDDM"), learner], **options)
    assert result.alarms > 0
    assert [result.accuracy, result.plain_accuracy] == [r.accuracy for r in evaluated.results]
    assert result.no_change == evaluated.baselines["no_change"]
    assert result.random_share is None or result.random_share * result.gain == pytest.approx(
        np.mean(result.trial_accuracies) - result.plain_accuracy
    )


def test_the_seed_matters_and_jobs_do_not(frame):
    one, three, other = (
        kp.alarms(frame, trials=19, jobs=jobs, seed=seed) for jobs, seed in [(1, 1), (3, 1), (1, 2)]
    )
    assert one.to_dict() == three.to_dict() == pickle.loads(pickle.dumps(one)).to_dict()
    assert one.trial_accuracies != other.trial_accuracies


@pytest.mark.parametrize("delay", [0, 100])
def test_known_drifts_are_scored_beside_chance(delay):
    result = kp.alarms(ABRUPT, detector="ADWIN", trials=99, delay=delay)
    found, chance = result.detection.detector, result.detection.chance
    assert (result.verdict, found.detected, found.missed) == ("better", 2, 0)
    assert delay < found.delay < delay + 100
    assert chance.f1 < found.f1 / 2


def test_a_clock_gets_a_high_f1_from_many_drifts_and_so_does_chance():
    def scores(drifts):
        rows = np.random.default_rng(1).choice(np.arange(100, 9_900, 190), drifts, replace=False)
        options = {"drifts": rows, "tolerance": 100, "trials": 19}
        return kp.alarms("SEA(rows=10000)", detector="PeriodicAlarm(100)", **options).detection

    for drifts, f1 in [(5, 10 / 105), (50, 100 / 150)]:
        detection = scores(drifts)
        assert detection.detector.f1 == f1
        assert detection.chance.f1 == pytest.approx(f1, rel=0.03)


def test_a_silent_detector_has_nothing_to_test():
    result = kp.alarms("SEA(rows=500)", detector="RandomAlarm(0)")
    assert (result.alarms, result.p_value, result.verdict) == (0, 1, "inconclusive")
    assert result.accuracy == result.random_accuracy == result.plain_accuracy
    assert "raised no alarm" in str(result)


def test_a_river_detector_is_tested_like_ours():
    from river.drift.binary import DDM

    result = kp.alarms(ABRUPT, detector=DDM(), trials=99)
    assert (result.verdict, result.detection.detector.detected) == ("better", 2)


class Fragile:
    rows = 0

    def predict_one(self, x):
        return 0

    def learn_one(self, x, y):
        self.rows += 1
        if self.rows == 10:
            raise ZeroDivisionError("no more")


def test_a_failure_names_the_learner_and_the_row():
    with pytest.raises(kp.LearnerError, match=r"Fragile.* failed at row 10: .*no more"):
        kp.alarms("SEA(rows=99)", Fragile())


def test_the_command_prints_the_contract_and_writes_a_page(capsys, tmp_path):
    arguments = ["alarms", ABRUPT, "--trials", "19", "--drift", "3000", "--format", "json"]
    assert not main([*arguments, "--out", str(tmp_path)])
    printed = json.loads(capsys.readouterr().out)
    assert {"accuracy", "alarms", "random_accuracy", "p_value"} <= printed.keys()
    assert {"rho", "accuracy"} <= printed["sweep"][0].keys()
    assert printed["detection"]["drifts"] == 1
    assert "Against the known drifts" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("SEA(rows=99)", {"trials": 0}, "trials must be at least 1"),
        ("SEA(rows=99)", {"detector": "NaiveBayes"}, "not a detector"),
        ("SEA(rows=99)", {"drifts": [99]}, "from 1 to 98"),
        ("SEA(rows=99)", {"delay": 99}, "can be scored"),
        ("weather", {"tolerance": 5}, "needs known drifts"),
        ("SEA(rows=1000000000)", {}, "--limit"),
    ],
)
def test_bad_input_is_refused(data, options, message):
    with pytest.raises(kp.InputError, match=message):
        kp.alarms(data, **options)


def sticky_frame(rows=20_000, switch=0.02, seed=0):
    random = np.random.default_rng(seed)
    labels = np.cumsum(random.random(rows) < switch) % 2
    return pd.DataFrame(random.normal(0.5 * labels, size=(3, rows)).T, columns=[*"abc"]).assign(
        y=labels
    )


def words(result):
    return " ".join(str(result).split())


def test_a_detector_that_only_follows_runs_is_told_so():
    result = kp.alarms(sticky_frame(), detector="EDDM", trials=39)
    assert (result.timing_verdict, result.verdict) == ("better", "inconclusive")
    assert result.drift_test.accuracy == pytest.approx(result.accuracy, abs=0.03)
    assert "when the drift is shuffled away: it follows runs" in words(result)
    assert "trails No-Change" in words(result)
    single, *_, longest = (p.accuracy - p.plain_accuracy for p in result.block_sweep)
    assert single <= 0.01 < result.gain / 2 < longest


def test_a_stream_of_few_runs_is_too_short_to_tell():
    result = kp.alarms(sticky_frame(4_000, 0.002, seed=1), detector="HDDMA", trials=39)
    assert (result.timing_verdict, result.verdict) == ("better", "inconclusive")
    assert result.to_dict()["drift_test"]["p_value"] is None
    assert "too short to tell" in words(result)


def test_alarms_are_given_by_row_and_date():
    labels = np.repeat([0, 1], [1_000, 200])
    days = pd.date_range("2024-01-01", periods=len(labels))
    table = pd.DataFrame({"day": days, "x": 0.0, "y": labels})
    result = kp.alarms(table, "MajorityClass", "PeriodicAlarm(500)", time="day", trials=19)
    assert result.alarm_rows == [499, 999]
    assert result.alarm_times == [f"{days[row]:%Y-%m-%d}" for row in (499, 999)]
    assert "499 (2025-05-14)" in words(result)
    assert (result.curve.plain_error[-1], result.curve.error[-1]) == (1, 0)


def test_the_sweep_of_naive_bayes_ends_at_no_change(frame):
    result = kp.alarms(frame, trials=1)
    assert result.sweep[-1].accuracy == result.no_change


def test_the_words_follow_the_figures_where_one_class_is_rare():
    random = np.random.default_rng(1)
    labels = (random.random(3_000) < 0.05) * 1
    alike = random.normal(labels)[:, None] + random.normal(0, 0.01, (3_000, 30))
    result = kp.alarms(pd.DataFrame(alike).assign(y=labels), trials=19)
    assert result.accuracy < result.majority
    assert "trails the majority class" in words(result)
    gain = max(p.shuffled_accuracy for p in result.sweep) - result.sweep[0].shuffled_accuracy
    assert gain > 0.05
    assert f"up to {100 * gain:.1f} points on shuffled rows" in result.render("html")


def test_a_trigger_of_refits_is_tested_against_random_refits():
    from sklearn.tree import DecisionTreeClassifier

    stream = "Drift([Sine(), Sine(function=2)], every=2500, rows=4000)"
    learner = kp.Retrain(DecisionTreeClassifier(max_depth=3), window=500, detector="ADWIN")
    result = kp.alarms(stream, learner, trials=3)
    evaluated = kp.evaluate(stream, [learner, learner.replace(detector=None)])
    assert [result.accuracy, result.plain_accuracy] == [r.accuracy for r in evaluated.results]
    assert 2_500 < result.alarm_rows[0] < 2_600
    assert (result.detector, result.sweep) == ("ADWIN()", [])
    assert "Without triggered refits" in words(result)
    with pytest.raises(kp.InputError, match="leave out the detector DDM"):
        kp.alarms(stream, learner, "DDM")


@pytest.mark.parametrize("verdict", [False, True])
def test_a_grids_cell_gets_the_figures_of_the_command(verdict):
    whole = kp.alarms(ABRUPT, detector="ADWIN", trials=19).to_dict()
    parts = kp.NaiveBayes(), kp.ADWIN(), ScheduleOptions(), AlarmOptions(trials=19)
    cell = detector_figures(open_stream(ABRUPT), *parts, verdict=verdict)
    assert cell.items() <= whole.items()
    assert ("verdict" in cell) == verdict


def test_a_class_metric_is_that_of_evaluate(frame):
    result = kp.alarms(frame, detector="EDDM", metric="macro_f1", trials=3)
    evaluated = kp.evaluate(frame, [kp.DriftReset("NaiveBayes", "EDDM"), "NaiveBayes"])
    scores = [score["metrics"]["macro_f1"] for score in evaluated.to_dict()["results"]]
    assert [result.accuracy, result.plain_accuracy] == pytest.approx(scores)
    assert "Macro F1 %" in str(result)
    with pytest.raises(kp.InputError, match="not by brier"):
        kp.alarms(frame, metric="brier")


def test_a_delay_in_time_moves_the_window_of_a_known_drift():
    labels = np.repeat([0, 1], [600, 400])
    table = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=1_000), "x": 0.0, "y": labels})
    options = {"drifts": [600], "tolerance": 20, "trials": 3, "time": "day"}
    result = kp.alarms(table, "MajorityClass", "DDM", delay="50d", **options)
    assert (result.detection.detector.detected, result.delay) == (1, "50d")
    assert result.detection.detector.delay == pytest.approx(50, abs=1)
    assert "with labels 50d late" in result.render("html")
