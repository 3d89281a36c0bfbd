import json

import numpy as np
import pytest
from sklearn import metrics

import kappaplus as kp
from kappaplus.analysis.verdicts import judge
from kappaplus.evaluation.loop import prequential
from kappaplus.evaluation.tally import MAX_POINTS
from tests.evaluation.protocol import stream_of


def judged(labels, *columns, entities=None, **options):
    arrays = {} if entities is None else {"entities": entities}
    log = stream_of(labels, predictions=np.stack(columns, axis=1), **arrays)
    return judge(prequential(log, [], logged=list("abcdef"[: len(columns)]), **options))


def right_at(rate, labels, seed=0):
    wrong = np.random.default_rng(seed).random(len(labels)) > rate
    return (labels + wrong) % (labels.max() + 1)


def runs(rows, classes=2):
    return np.cumsum(np.random.default_rng(9).random(rows) < 0.2) % classes


def test_the_verdict_is_against_the_strongest_baseline():
    labels = np.arange(3000) % 5
    evaluation = judged(labels, right_at(0.9, labels))
    score = evaluation.results[0]
    assert evaluation.strongest_baseline in ("transition", "blind_ensemble")
    assert score.kappa_plus_interval[0] > 0.85
    assert score.verdict == "worse"
    assert score.margin == pytest.approx(score.accuracy - max(evaluation.baselines.values()))
    assert score.margin_interval[0] < score.margin < score.margin_interval[1] < 0


def test_verdicts_comparisons_and_the_best_set():
    labels = runs(20_000)
    rates = enumerate([0.9, 0.9, 0.8, 0.7])
    evaluation = judged(labels, *(right_at(rate, labels, seed) for seed, rate in rates))
    results = evaluation.results
    assert [s.verdict for s in results] == ["better", "better", "inconclusive", "worse"]
    assert [s.among_best for s in results] == [True, True, False, False]
    assert [c.verdict for c in evaluation.comparisons] == ["inconclusive"] + ["better"] * 5
    for score in results:
        assert score.margin_sequence[0] < score.margin_interval[0]
        assert score.margin_sequence[1] > score.margin_interval[1]


def test_one_stretch_with_a_large_lead_does_not_hide_a_steady_one():
    labels = runs(500_000)
    predictions = right_at(0.805, labels)
    predictions[:12_000] = labels[:12_000]
    assert judged(labels, predictions).results[0].verdict == "better"


@pytest.mark.parametrize("rows", range(2, 8))
def test_a_few_lucky_rows_prove_nothing(rows):
    labels = np.arange(rows)
    assert judged(labels, labels).results[0].verdict == "inconclusive"


def test_equal_labels_give_undefined_kappas_and_say_why():
    evaluation = judge(prequential(stream_of([0] * 50), [kp.NaiveBayes()]))
    score = evaluation.results[0]
    assert (score.accuracy, score.verdict) == (1, "inconclusive")
    assert {score.kappa, score.kappa_plus, score.kappa_m, score.kappa_plus_interval} == {None}
    assert "κ+ is undefined: No-Change makes no errors" in " ".join(evaluation.notes)
    json.dumps(evaluation.to_dict(), allow_nan=False)


def test_nothing_scored_is_undefined_and_not_zero():
    evaluation = judge(prequential(stream_of([0, 1, 0]), [kp.NaiveBayes()], delay=5))
    assert (evaluation.scored, evaluation.results[0].accuracy) == (0, None)
    assert "Every score is undefined" in evaluation.notes[0]


def test_an_abstention_is_an_error():
    evaluation = judged(np.array([0, 0, 1, 0, 1]), np.array([-1, -1, 1, 0, -1]))
    assert (evaluation.results[0].accuracy, evaluation.results[0].abstained) == (0.5, 2)


def test_the_breakdown_equals_scikit_learns():
    labels = runs(2000, classes=3)
    predictions = right_at(0.7, labels)
    found = judged(labels, predictions, breakdown=True).results[0].breakdown
    y, p, changed = labels[1:], predictions[1:], labels[1:] != labels[:-1]
    assert found.confusion == metrics.confusion_matrix(y, p).tolist()
    assert found.recall == pytest.approx(metrics.recall_score(y, p, average=None))
    assert found.precision == pytest.approx(metrics.precision_score(y, p, average=None))
    assert found.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(y, p))
    assert (found.change_rows, found.change_accuracy) == (changed.sum(), np.mean((y == p)[changed]))


def test_the_worst_entity_is_not_one_with_a_single_wrong_row():
    labels, entities = runs(3000), np.arange(3000) % 10
    predictions = np.where(entities == 4, right_at(0.5, labels), right_at(0.9, labels))
    entities[-1], predictions[-1] = 10, 1 - labels[-1]
    score = judged(labels, predictions, entities=entities, breakdown=True).results[0]
    worst = score.breakdown.worst_entities[0]
    assert (worst.entity, worst.rows) == ("e4", 300)
    assert worst.accuracy == np.mean((labels == predictions)[entities == 4])


@pytest.mark.parametrize("curve", [{"window": 1}, {"window": 300}, {"fading": 0.9}])
def test_curves_equal_a_direct_calculation(curve):
    labels = runs(5000, classes=3)
    predictions = right_at(0.7, labels)
    curves = judged(labels, predictions, **curve).curves
    assert MAX_POINTS // 2 <= len(curves.rows) <= MAX_POINTS
    assert curves.rows[-1] == 5000
    for point in (0, 17, 200, -1):
        row, found = curves.rows[point], curves.results[0]
        y, p, age = labels[1:row], predictions[1:row], np.arange(row - 1)[::-1]
        weights = curve["fading"] ** age if "fading" in curve else age < curve["window"]
        accuracy, no_change, *priors = (
            np.average(hit, weights=weights)
            for hit in (y == p, y == labels[: row - 1], y == 0, y == 1, y == 2)
        )
        chance = sum(prior * np.average(p == c, weights=weights) for c, prior in enumerate(priors))
        assert found.accuracy[point] == pytest.approx(accuracy)
        assert found.accuracy_low[point] <= found.accuracy[point] <= found.accuracy_high[point]
        assert [series[point] for series in curves.class_prior] == pytest.approx(priors)
        for series, q in [(found.kappa, chance), (found.kappa_plus, no_change)]:
            assert series[point] == (pytest.approx((accuracy - q) / (1 - q)) if q < 1 else None)
