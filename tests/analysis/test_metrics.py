"""Each metric against scikit-learn, and the verdicts that rest on it."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import kappaplus as kp
from benchmarks import metrics as simulation
from benchmarks import oracles
from benchmarks.blind import Labels, binary
from kappaplus.analysis import formulas
from kappaplus.analysis.verdicts import judge
from kappaplus.evaluation.loop import prequential
from kappaplus.evaluation.metrics import METRICS, Goal
from kappaplus.report.chart import Chart
from tests.evaluation.protocol import Cut, untidy_stream

BINNED = "auc", "average_precision"


def rare_log(seed=0, rows=60_000):
    """2% events. ``risk`` is their true probability, and the other two are thresholds on it."""
    random = np.random.default_rng(seed)
    risk = 1 / (1 + np.exp(5.6 - 2 * random.normal(size=rows)))
    columns = {"risk": risk, "eager": (risk > 0.05) * 1, "timid": (risk > 0.7) * 1}
    return pd.DataFrame(columns | {"label": (random.random(rows) < risk) * 1})


@pytest.fixture(scope="module")
def rare():
    return rare_log()


def sentences(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize(
    "distort",
    [
        lambda p: p,
        lambda p: p.round(1),
        lambda p: 0.499 + 0.002 * p,
        lambda p: 1e-9 * p,
        lambda p: p**40 / (p**40 + (1 - p) ** 40),
    ],
    ids=["calibrated", "tied", "narrow", "tiny", "certain"],
)
@pytest.mark.parametrize("share", [0.4, 0.02])
def test_every_metric_equals_scikit_learns(share, distort):
    random = np.random.default_rng(1)
    labels = simulation.draw_labels(random, 20_000, share)
    chances = distort(simulation.forecasts(random, labels, share, simulation.SPELLS["sticky"]))
    log = binary(chances)
    run = oracles.run_on(Labels(labels, log), [log], [], Goal(miss_cost=simulation.MISS_COST))
    found = judge(run, curves=False).results[0].metrics
    for name, expected in simulation.reference(labels[1:], chances[1:]).items():
        assert found[name] == pytest.approx(expected, abs=0.002 if name in BINNED else 1e-9), name


def test_a_learners_probabilities_of_many_classes_are_scored_written_and_read_back(tmp_path):
    path, stream = tmp_path / "p.csv", untidy_stream(declared=False)
    made = kp.evaluate(stream, "NaiveBayes", probabilities=True, predictions=path, delay=3)
    rows = pd.read_csv(path).dropna()
    given, found = rows[[f"NaiveBayes():c{code}" for code in range(3)]], made.results[0].metrics
    assert len(rows) == made.evaluation.scored
    assert found["log_loss"] == pytest.approx(metrics.log_loss(rows.label, given))
    assert found["brier"] == pytest.approx(metrics.brier_score_loss(rows.label, given))
    f1 = metrics.f1_score(rows.label, rows["NaiveBayes()"], average="macro")
    assert found["macro_f1"] == pytest.approx(f1)
    read = kp.score(path, probabilities="NaiveBayes():", delay=3, entity="entity")
    assert (made.evaluation.metric, read.evaluation.metric) == ("accuracy", "brier")
    assert read.results[0].metrics == pytest.approx(found)


@pytest.mark.parametrize("metric", BINNED)
def test_gradients_equal_the_effect_of_a_little_more_in_a_bin(metric):
    counts = np.random.default_rng(2).integers(1, 50, (2, 6)).astype(float)
    nudged = counts + 1e-6 * np.eye(12).reshape(12, 2, 6)
    effects = (formulas.FORMULAS[metric](nudged) - formulas.FORMULAS[metric](counts)) / 1e-6
    assert formulas.GRADIENTS[metric](counts).ravel() == pytest.approx(effects, abs=1e-7)


def test_intervals_cover_under_sticky_errors():
    found = simulation.coverage(0.1, simulation.SPELLS["sticky"], 100, rows=5000, long=200_000)
    assert 0.93 <= np.mean([*found.values()]) <= 0.98
    assert np.min([*found.values()]) >= 0.88


@pytest.mark.parametrize("goal", [Goal("log_loss"), Goal("macro_f1")])
def test_no_figure_depends_on_the_size_of_blocks(goal):
    stream = untidy_stream(timed=True, declared=False)
    runs = [prequential(Cut(stream, size), [kp.NaiveBayes()], goal=goal) for size in (7, 1500)]
    small, whole = map(judge, runs)
    small.results[0].seconds = whole.results[0].seconds
    assert small == whole


@pytest.mark.parametrize("metric", [None, "log_loss", "auc", "average_precision"])
def test_the_true_risk_is_better_by_each_metric_of_probabilities(rare, metric):
    result = kp.score(rare[["risk", "label"]], "risk", metric=metric)
    score, name = result.results[0], metric or "brier"
    assert (result.to_dict()["metric"], score.verdict, result.skilled) == (name, "better", True)
    best = result.evaluation.baseline_scores[result.evaluation.strongest_baseline]
    lead = METRICS[name].sign * (score.metrics[name] - best.metrics[name])
    assert score.margin_interval[0] < score.margin == pytest.approx(lead)
    assert score.metric_interval[0] < score.metrics[name] < score.metric_interval[1]


@pytest.mark.parametrize("seed", range(3))
def test_thresholds_on_a_rare_event_depend_on_the_costs(seed):
    result = kp.score(rare_log(seed), ["risk", "eager", "timid"])
    assert [score.metric for score in result.results] == ["brier", "accuracy", "accuracy"]
    assert [score.verdict for score in result.results] == ["better", *["inconclusive"] * 2]
    assert len(result.gate.reasons) == 2
    low, high = result.results[1].cost_range
    assert f"a missed 1 costs from {low:g} to {high:g} false alarms" in sentences(result)


def test_the_range_of_costs_is_where_the_model_beats_both_fixed_answers(rare):
    (quiet, false_alarms), (misses, caught) = metrics.confusion_matrix(rare.label, rare.eager)
    low, high = kp.score(rare, "eager").results[0].cost_range
    assert 1 < low / (false_alarms / caught) < 1.3
    assert 1 < (quiet / misses) / high < 1.4
    verdicts = [kp.score(rare, "eager", miss_cost=x).results[0].verdict for x in (2, 20, 400)]
    assert verdicts == ["worse", "better", "worse"]


def test_a_chosen_metric_settles_it_and_a_good_model_needs_none(rare):
    assert kp.score(rare, "eager", metric="accuracy").results[0].verdict == "worse"
    assert kp.score(rare, "eager", metric="balanced_accuracy").skilled
    good = rare.assign(good=rare.label * (rare.index % 2))
    assert kp.score(good, "good", target="label").skilled


def test_the_event_is_asked_for_only_where_a_result_depends_on_it(rare):
    named = rare[["eager", "label"]].replace({0: "ok", 1: "fraud"})
    by_default, usual = kp.score(named, "eager"), kp.score(rare, "eager")
    assert by_default.evaluation.positive == "fraud"
    assert by_default.results[0].cost_range == usual.results[0].cost_range
    with pytest.raises(kp.InputError, match="--positive"):
        kp.score(named, "eager", miss_cost=20)
    assert kp.score(named, "eager", miss_cost=20, positive="fraud").skilled


def test_under_a_cost_the_baselines_choose_by_it_too():
    random = np.random.default_rng(3)
    who = random.integers(40, size=20_000)
    rate = np.where(who < 10, 0.2, 0.01)
    log = {"who": who, "model": (rate > 0.1) * 1, "label": (random.random(20_000) < rate) * 1}
    result = kp.score(log, "model", entity="who", miss_cost=20)
    assert result.evaluation.strongest_baseline == "blind_ensemble"
    assert result.results[0].verdict == "inconclusive"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "auc"}, "needs probabilities, and eager holds classes"),
        ({"metric": "cost"}, "needs --miss-cost"),
        ({"metric": "g_mean", "miss_cost": 3}, "leave out --metric"),
        ({"metric": "f1"}, "must be one of"),
        ({"miss_cost": 0}, "above 0"),
        ({"positive": "maybe"}, "not among the classes"),
    ],
)
def test_a_goal_that_cannot_be_met_is_refused(rare, options, message):
    with pytest.raises(kp.InputError, match=message):
        kp.score(rare[:2000], "eager", **options)


def test_ranking_metrics_are_refused_on_three_classes():
    with pytest.raises(kp.InputError, match="for two classes"):
        kp.evaluate(untidy_stream(), "NaiveBayes", metric="auc")


@pytest.mark.parametrize("metric", [*METRICS])
@pytest.mark.parametrize("labels", [[1], [0] * 40, [0, 1], [0, 0, 1, 0, 1, 1, 0]])
def test_tiny_and_constant_logs_prove_nothing_by_any_metric(metric, labels):
    log = {"p": [0.05 + 0.9 * label for label in labels], "label": labels}
    result = kp.score(log, "p", metric=metric, miss_cost=3 if metric == "cost" else None)
    assert not result.skilled
    assert "nan" not in sentences(result).split()
    json.dumps(result.to_dict(), allow_nan=False)


def test_a_model_that_loses_to_no_change_can_still_add_to_it():
    random = np.random.default_rng(4)
    labels = np.cumsum(random.random(20_000) < 0.08) % 2
    evidence = random.normal(2.2 * labels - 1.1)
    columns = {"squashed": 0.3 + 0.01 * np.tanh(evidence / 4), "noise": random.random(20_000)}
    result = kp.score(columns | {"label": labels}, [*columns])
    useful, noise = (score.information for score in result.results)
    assert 0.2 < useful.interval[0] < useful.gain < useful.interval[1]
    assert noise.interval[0] < 0
    assert abs(noise.gain) < 0.02
    assert useful.accuracy > result.baselines["no_change"] + 0.015
    expected = "squashed loses to No-Change, but blended with the past labels it would score 9"
    assert expected in sentences(result)


def test_the_blend_waits_for_labels():
    """The model turns from always right to always wrong, which shows only as labels come."""
    labels = np.random.default_rng(5).integers(2, size=3000)
    log = {"model": labels ^ (np.arange(3000) >= 200), "label": labels}
    prompt, late = (kp.score(log, "model", delay=d, warm_up=1001).results[0] for d in (0, 1000))
    assert prompt.information.accuracy > 0.99
    assert late.information.accuracy < 0.9


def test_a_metrics_curve_equals_a_direct_calculation(rare):
    curves = kp.score(rare, "risk", metric="log_loss", window=5000).evaluation.curves
    end = curves.rows[300]
    rows = rare[end - curves.metric_window : end]
    assert curves.results[0].metric[300] == pytest.approx(metrics.log_loss(rows.label, rows.risk))


def test_the_three_figures_show_the_blind_baseline(rare):
    result = kp.score(rare, ["risk", "eager"])
    assert {"reliability", "precision_recall", "value"} <= {
        c.name for c in result.page().parts(Chart)
    }
    for name in ("reliability", "precision_recall", "value"):
        assert "Blind ensemble" in [line.get_label() for line in result.plot(name).axes[0].lines]
    risk, eager = result.evaluation.events.results
    assert risk.observed == pytest.approx(risk.forecast, abs=0.05)
    assert eager.precision == pytest.approx([metrics.precision_score(rare.label, rare.eager)])


def test_evaluate_shows_each_classes_recall_only_if_one_is_rare(rare):
    result = kp.evaluate(rare[["risk", "label"]], "NaiveBayes")
    assert "Recall of" in sentences(result)
    assert result.results[0].recall[1] < result.results[0].recall[0]
    assert "Recall of" not in sentences(kp.evaluate("electricity", "NaiveBayes", limit=500))
