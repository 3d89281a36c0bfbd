"""A wide sample of other libraries' models, each against a plain loop in its own library."""

import random

import numpy as np
import pandas as pd
import pytest
from river import (
    bandit,
    drift,
    ensemble,
    feature_extraction,
    forest,
    imblearn,
    linear_model,
    metrics,
    model_selection,
    multiclass,
    naive_bayes,
    neighbors,
    preprocessing,
    tree,
)
from sklearn import linear_model as sk_linear
from sklearn import naive_bayes as sk_bayes
from sklearn.base import clone
from sklearn.neural_network import MLPClassifier

import kappaplus as kp
from kappaplus.extending import Seed
from kappaplus.recipes.registry import as_detector, as_learner

TREE = tree.HoeffdingTreeClassifier(grace_period=30)
ERRORS = (np.random.default_rng(0).random(1600) < np.repeat([0.1, 0.6], 800)).astype(float).tolist()


def table(labels, rows=150):
    """Overlapping classes, which all come in the first rows, in the order given."""
    draw = np.random.default_rng(0)
    codes = np.r_[: len(labels), draw.integers(len(labels), size=rows - len(labels))]
    return abs(codes[:, None] + draw.normal(0, 1, (rows, 3))), np.array(labels)[codes]


def records(labels, rows=250):
    x, y = table(labels, rows)
    return [
        (dict(zip("abc", row, strict=True)), label)
        for row, label in zip(x.tolist(), y.tolist(), strict=True)
    ]


def sklearn_loop(estimator, x, y):
    model, predictions = clone(estimator), []
    for row in range(len(y) - 1):
        model.partial_fit(x[row : row + 1], y[row : row + 1], classes=np.unique(y))
        predictions.append(model.predict(x[row + 1 : row + 2])[0])
    return predictions


@pytest.mark.parametrize(
    "model",
    [
        tree.HoeffdingAdaptiveTreeClassifier(grace_period=30, seed=1),
        tree.ExtremelyFastDecisionTreeClassifier(grace_period=30),
        forest.AMFClassifier(2, seed=1),
        linear_model.SoftmaxRegression(),
        multiclass.OneVsRestClassifier(linear_model.LogisticRegression()),
        multiclass.OneVsOneClassifier(linear_model.PAClassifier()),
        neighbors.KNNClassifier(engine=neighbors.LazySearch(20)),
        ensemble.AdaBoostClassifier(TREE, 2, seed=1),
        ensemble.SRPClassifier(TREE, 2, seed=1),
        ensemble.VotingClassifier([forest.ARFClassifier(2, seed=4), naive_bayes.GaussianNB()]),
        imblearn.RandomUnderSampler(TREE, {"x": 0.2, "y": 0.4, "z": 0.4}, seed=1),
        drift.DriftRetrainingClassifier(TREE),
        model_selection.BanditClassifier(
            [TREE, naive_bayes.GaussianNB()], metrics.Accuracy(), bandit.EpsilonGreedy(0.3, seed=1)
        ),
    ],
    ids=lambda model: type(model).__name__,
)
def test_river_on_three_classes(model, predicted, own_loop):
    data = records(["z", "x", "y"])
    assert predicted(data, model) == own_loop(data, model.clone())


@pytest.mark.parametrize("labels", [("fraud", "ok"), ("ok", "fraud")])
def test_a_river_sampler_finds_its_shares_around_a_binary_model(labels, predicted, own_loop):
    def sampler(fraud, ok):
        linear = linear_model.LogisticRegression()
        return imblearn.RandomOverSampler(linear, {fraud: 0.8, ok: 0.2}, seed=1)

    data = records(labels)
    truths = [(x, label == labels[1]) for x, label in data]
    expected = own_loop(truths, sampler(labels[1] == "fraud", labels[1] == "ok"))
    assert predicted(data, sampler("fraud", "ok"))[1:] == [labels[truth] for truth in expected[1:]]


def test_seeds_and_fresh_copies_reach_models_in_lists(predicted, own_loop):
    data = records([0, 1, 2])
    voting = ensemble.VotingClassifier([forest.ARFClassifier(2), forest.ARFClassifier(2)])
    model = preprocessing.StandardScaler() | voting
    first = predicted(data, model)
    own_loop(data, model)
    assert predicted(data, model) == first != predicted(data, model, seed=2)
    copy = as_learner(voting).prototype.fresh(Seed())
    assert copy[0].seed != copy[1].seed


def test_a_function_that_returns_one_object_does_not_share_it(predicted):
    class Counting:
        rows = 0

        def predict_one(self, x):
            return self.rows // 30 % 2

        def learn_one(self, x, y):
            self.rows += 1

    shared, data = Counting(), records([0, 1], 40)
    assert predicted(data, lambda: shared) == predicted(data, lambda: shared)
    assert shared.rows == 0


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("estimator", "labels"),
    [
        (sk_linear.SGDClassifier(class_weight={0: 1, 1: 20}, random_state=0), [1, 0]),
        (sk_linear.SGDClassifier(class_weight={"ok": 1, "bad": 9}, random_state=0), ["ok", "bad"]),
        (sk_linear.Perceptron(class_weight={7: 5}, random_state=0), [10, 2, 7]),
        (sk_bayes.GaussianNB(priors=[0.95, 0.05]), [1, 0]),
        (sk_bayes.GaussianNB(priors=[0.8, 0.1, 0.1]), [10, 2, 7]),
        (sk_bayes.MultinomialNB(class_prior=[0.7, 0.3]), ["b", "a"]),
        (sk_bayes.BernoulliNB(binarize=1), [True, False]),
        (sk_bayes.ComplementNB(), [*range(11, 0, -1)]),
        (MLPClassifier((4,), random_state=0), [2.0, 1.0]),
    ],
    ids=str,
)
def test_scikit_learn_gets_the_users_labels(estimator, labels, predicted, tmp_path):
    x, y = table(labels, 70)
    expected = sklearn_loop(estimator, x, y)[len(labels) :]
    assert predicted((x, y), estimator)[len(labels) :] == expected
    if y.dtype.kind == "i":  # in a file they are text, and would sort in another order
        pd.DataFrame(x, columns=list("abc")).assign(y=y).to_csv(tmp_path / "d.csv", index=False)
        assert predicted(tmp_path / "d.csv", estimator)[len(labels) :] == list(map(str, expected))


def test_class_weights_for_labels_of_another_kind_are_refused():
    weighted = sk_linear.SGDClassifier(class_weight={0: 1, 1: 20})
    with pytest.raises(kp.LearnerError, match=r"names \[0, 1\], but the labels are \['a', 'b'\]"):
        kp.evaluate(table(["b", "a"]), weighted)


@pytest.mark.parametrize("values", ["abcdef", range(6)], ids=["text", "numbers"])
def test_categorical_bayes_meets_new_categories(values, predicted):
    codes = [row % min(6, 2 + row // 20) for row in range(160)]
    data = [({"kind": values[code]}, code % 2) for code in codes]
    assert predicted(data, sk_bayes.CategoricalNB())[-30:] == [y for _, y in data[-30:]]


def signals(detector):
    ours = as_detector(detector)
    return [row for row, error in enumerate(ERRORS) if ours.update(error)]


@pytest.mark.parametrize(
    "detector",
    [
        drift.binary.HDDMA(),
        drift.binary.HDDMW(),
        drift.DummyDriftDetector(t_0=900),
        drift.NoDrift(),
    ],
    ids=str,
)
def test_river_detectors(detector):
    own, expected = detector.clone(), []
    for row, error in enumerate(ERRORS):
        own.update(error)
        expected += [row] * own.drift_detected
    assert signals(detector) == expected


class LikeFrouros:
    """Signals through ``drift``, returns its callbacks' logs, and stays in drift until reset."""

    def __init__(self):
        self.reset()

    def update(self, value):
        self.errors += value
        self.drift = self.errors >= 200
        return {"history": []}

    def reset(self):
        self.errors, self.drift = 0, False


class Silent:
    def update(self, error):
        self.alarm = error > 0


class Chained:
    def update(self, error):
        return self


class Unseeded:
    def update(self, error):
        return random.random() < 0.002


def test_a_detector_may_signal_through_drift():
    assert signals(LikeFrouros()) == np.searchsorted(np.cumsum(ERRORS), [200, 400]).tolist()


@pytest.mark.parametrize("use", [kp.check_detector, lambda given: kp.DriftReset(detector=given)])
@pytest.mark.parametrize(
    ("detector", "message"),
    [
        (drift.binary.FHDDM(), "fires when errors fall"),
        (Silent(), "never says whether there is a drift"),
        (Chained(), "must return True on a drift"),
    ],
)
def test_an_unsound_detector_is_refused_when_first_used(detector, message, use):
    with pytest.raises(kp.InputError, match=message):
        use(detector)


def test_a_detector_that_fires_at_random_is_not_refused():
    random.seed(0)
    assert all(kp.DriftReset(detector=Unseeded()).detector.foreign for _ in range(40))


@pytest.mark.parametrize("options", [{}, {"keep": "body", "delay": 3}])
@pytest.mark.parametrize("wrap", [as_learner, lambda model: kp.SWT(model, lags=0)])
def test_a_text_model_gets_every_rows_text(wrap, options, monkeypatch):
    monkeypatch.setattr("kappaplus.streams.features.MAX_NOMINAL_VALUES", 100)
    labels = np.random.default_rng(0).choice(["spam", "ham"], 400).tolist()
    data = [({"body": f"message number {row} is {y} today"}, y) for row, y in enumerate(labels)]
    model = feature_extraction.BagOfWords(on="body") | naive_bayes.MultinomialNB()
    result = kp.evaluate(data, wrap(model), **options)
    assert result.results[0].accuracy > 0.97
    served = [result.models[0].predict_one({"body": f"more {y}"}) for y in ("ham", "spam")]
    assert served == ["ham", "spam"]


def test_weights_come_from_rivers_rows(predicted):
    data = [(x, y, {"w": 10 if y else 1}) for x, y in records([0, 1])]
    model, expected = tree.HoeffdingTreeClassifier(grace_period=30), []
    found = predicted(data, model)
    for x, y, more in data:
        expected.append(model.predict_one(x))
        model.learn_one(x, y, **more)
    assert found == expected[1:]
