import subprocess
import sys

import numpy as np
import pytest
from river import (
    compose,
    datasets,
    drift,
    ensemble,
    evaluate,
    forest,
    linear_model,
    metrics,
    naive_bayes,
    preprocessing,
    tree,
)

import kappaplus as kp
from kappaplus.extending import Seed
from kappaplus.recipes.registry import as_detector, as_learner

TREE = tree.HoeffdingTreeClassifier(grace_period=50)
LINEAR = preprocessing.StandardScaler() | linear_model.LogisticRegression()


def accuracy(data, learner, **options):
    return kp.evaluate(data, learner, **options).to_dict()["results"][0]["accuracy"]


@pytest.mark.parametrize(
    "model", [TREE, LINEAR, forest.ARFClassifier(3, seed=7), naive_bayes.GaussianNB()], ids=str
)
def test_predictions_are_those_of_rivers_loop(model, predicted, own_loop):
    data = datasets.Phishing()
    expected = own_loop(data, model.clone())
    assert predicted(data, model) == expected
    assert predicted(data, kp.SWT(model, lags=0))[10:] == expected[10:]  # once both classes came


def test_late_labels_are_as_in_rivers_loop(electricity, predicted):
    steps = evaluate.iter_progressive_val_score(
        electricity, TREE.clone(), metrics.Accuracy(), delay=49, yield_predictions=True
    )
    expected = [step["Prediction"] for step in steps]
    assert predicted(electricity, TREE, delay=48) == expected[1:]


@pytest.mark.parametrize("names", [("UP", "DOWN"), ("0", "1"), ("1", "0"), (2, 1), (-1, 1)])
def test_a_binary_model_takes_any_two_labels(names, electricity):
    spelt = [(x, names[label == "DOWN"]) for x, label in electricity]
    booleans = [(x, label == "UP") for x, label in electricity]
    assert accuracy(spelt, LINEAR) == pytest.approx(accuracy(booleans, LINEAR), abs=0.002)


def test_a_binary_model_refuses_a_third_class():
    with pytest.raises(kp.LearnerError, match=r"at row 3: .* 'c' is a third"):
        kp.evaluate([({"x": 1.0}, label) for label in "abcab"], LINEAR)


@pytest.mark.parametrize("model", [TREE, LINEAR, naive_bayes.GaussianNB()], ids=str)
def test_models_of_numbers_learn_from_text_and_from_lagged_labels(model):
    runs = [({"noise": row % 7}, "ab"[row // 50 % 2]) for row in range(1500)]
    assert accuracy(runs, model) < 0.8 < 0.85 < accuracy(runs, kp.SWT(model))
    told = [
        ({"hint": "AB"[(label == "a") ^ (i % 19 == 0)]}, label) for i, (_, label) in enumerate(runs)
    ]
    assert accuracy(told, model) > 0.85


@pytest.mark.parametrize(
    "learner",
    [TREE, kp.SWT(TREE, 2), kp.OzaBag(TREE, n_models=2), kp.DriftReset(TREE, drift.binary.DDM())],
    ids=repr,
)
def test_the_contract_holds_around_them(learner):
    assert kp.check_learner(learner, rows=300)


@pytest.mark.parametrize(
    "detector",
    [drift.ADWIN(), drift.PageHinkley(), drift.binary.DDM(), drift.binary.EDDM()],
    ids=str,
)
def test_detectors_signal_as_they_do_alone(detector):
    ours, theirs = as_detector(detector), detector.clone()
    errors = (np.random.default_rng(0).random(3000) < np.repeat([0.1, 0.6], 1500)).tolist()
    found = [(ours.update(error), ours.warning_detected) for error in errors]
    expected = []
    for error in errors:
        theirs.update(error)
        drifts = theirs.drift_detected
        expected.append((drifts, not drifts and getattr(theirs, "warning_detected", False)))
    assert found == expected
    assert any(drifts for drifts, _ in found)
    assert kp.check_detector(detector)


def test_the_users_model_stays_untrained_and_its_training_is_not_used(electricity, own_loop):
    model = TREE.clone()
    untrained = accuracy(electricity, model)
    assert model.predict_one(electricity[0][0]) is None
    own_loop(electricity, model)
    assert accuracy(electricity, model) == untrained


def test_the_runs_seed_reaches_a_model_without_one(electricity, predicted):
    model = preprocessing.StandardScaler() | ensemble.BaggingClassifier(TREE, n_models=2)
    first, again, other = (predicted(electricity[:500], model, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_members_differ_in_seed():
    bag = kp.OzaBag(forest.ARFClassifier(2, seed=7), n_models=3)
    members = bag.build(Seed()).members
    assert len({member.adapter.learned.model.seed for member in members}) == 3


def test_names_are_short_and_distinct():
    assert repr(kp.SWT(TREE)) == "SWT(river.HoeffdingTreeClassifier(grace_period=50))"
    assert repr(as_learner(LINEAR)) == "river.StandardScaler() | LogisticRegression()"
    long = [ensemble.BaggingClassifier(LINEAR, n_models=count) for count in (2, 3)]
    names = {repr(as_learner(model)) for model in long}
    assert [len(name) for name in names] == [60, 60]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (preprocessing.StandardScaler() | linear_model.LinearRegression(), "not a classifier"),
        (preprocessing.StandardScaler(), "not a learner"),
        (drift.ADWIN(), "not a learner"),
        (ensemble.BaggingClassifier, "Calling BaggingClassifier failed"),
    ],
    ids=str,
)
def test_other_things_are_refused(given, message):
    with pytest.raises(kp.InputError, match=message):
        as_learner(given)


def test_an_ensemble_is_one_learner_although_it_is_a_list(electricity):
    voting = ensemble.VotingClassifier([TREE, naive_bayes.GaussianNB()])
    assert len(kp.evaluate(electricity[:50], voting).to_dict()["results"]) == 1


def test_audit_and_alarms_take_them(electricity):
    assert "river.Hoeffding" in str(kp.audit(electricity, [TREE]))
    test = kp.alarms(electricity[:600], TREE, drift.binary.DDM(), trials=3).to_dict()
    assert test["accuracy"] == accuracy(electricity[:600], kp.DriftReset(TREE, drift.binary.DDM))
    assert test["alarms"] > 0


def test_ours_run_in_rivers_loop():
    data = datasets.Phishing()
    both = metrics.Accuracy() + metrics.ROCAUC()
    evaluate.progressive_val_score(data, kp.HoeffdingTree(), both)
    assert both[0].get() == pytest.approx(accuracy(data, kp.HoeffdingTree()))
    assert both[1].get() > 0.9


@pytest.mark.parametrize(
    "model",
    [
        preprocessing.StandardScaler() | kp.Perceptron(),
        compose.Pipeline(compose.Discard("https"), kp.SWT(kp.NaiveBayes())),
        ensemble.BaggingClassifier(kp.NaiveBayes(), n_models=3, seed=1),
        drift.DriftRetrainingClassifier(kp.NaiveBayes(), kp.DDM()),
    ],
    ids=str,
)
def test_ours_run_in_rivers_pipelines_and_wrappers(model):
    data = datasets.Phishing()
    score = evaluate.progressive_val_score(data, model.clone(), metrics.Accuracy()).get()
    assert score > 0.8
    assert accuracy(data, model) == pytest.approx(score, abs=0.002)


def test_river_may_be_imported_later_or_never():
    script = """
import sys, kappaplus as kp
model = kp.NaiveBayes()
assert not {"river", "sklearn"} & sys.modules.keys()
from river import base
assert isinstance(model, base.Classifier)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
