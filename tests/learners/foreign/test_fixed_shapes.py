"""scikit-learn and CapyMOA, which want their classes and columns up front."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import SGDClassifier, SGDRegressor
from sklearn.naive_bayes import GaussianNB, MultinomialNB

import kappaplus as kp
from kappaplus.learners.foreign import fixed
from kappaplus.recipes.registry import as_learner


class Centroids:
    """Quick, and as strict as scikit-learn about classes, widths and missing values."""

    def __init__(self):
        self.sums = None

    def partial_fit(self, x, y, classes, sample_weight=(1,)):
        if self.sums is None:
            self.sums, self.counts = np.zeros((len(classes), x.shape[1])), np.zeros(len(classes))
        assert self.sums.shape == (len(classes), x.shape[1])
        assert np.isfinite(x).all()
        self.classes, place = classes, list(classes).index(y[0])
        self.sums[place] += sample_weight[0] * x[0]
        self.counts[place] += sample_weight[0]

    def predict(self, x):
        return [self.classes[np.nanargmin(abs(self.sums / self.counts[:, None] - x).sum(axis=1))]]


def blobs(labels):
    labels = np.array(labels)
    return labels[:, None] + np.random.default_rng(0).normal(0, 0.5, (len(labels), 3)), labels


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("estimator", [GaussianNB(), SGDClassifier(random_state=3)], ids=str)
@pytest.mark.parametrize("labels", [[0, 1, 1] * 30, [0, 1] * 15 + [2, 0, 1] * 20])
def test_once_all_classes_came_it_predicts_as_if_told_them(estimator, labels, predicted):
    x, y = blobs(labels)
    model, expected = clone(estimator), []
    for row in range(len(y) - 1):
        model.partial_fit(x[row : row + 1], y[row : row + 1], classes=np.unique(y))
        expected.append(model.predict(x[row + 1 : row + 2])[0])
    last_new = labels.index(max(labels))
    assert predicted((x, y), estimator)[last_new:] == expected[last_new:]
    assert not hasattr(estimator, "classes_")


@pytest.mark.parametrize(
    "learner", [Centroids(), kp.OzaBag(kp.SWT(Centroids), n_models=2)], ids=["alone", "nested"]
)
def test_the_contract_holds(learner):
    assert kp.check_learner(learner, rows=120)


def test_nominal_and_missing_values_are_encoded(predicted):
    rows = [({"word": word, "gap": None if word == "b" else 1.0}, word) for word in "abcb" * 20]
    assert predicted(rows, MultinomialNB())[-20:].count("c") == 5


def test_only_the_latest_rows_are_kept(monkeypatch):
    monkeypatch.setattr(fixed, "REMEMBERED_ROWS", 10)
    model = as_learner(Centroids)
    for row in range(50):
        model.learn_one({"x": 1.0}, row % 2)
    model.learn_one({"x": 5.0}, 2)
    assert model._engine.drivers[0].model.adapter.learned.model.counts.tolist() == [4, 5, 1]


def test_seeds_and_probabilities(predicted):
    data = blobs([0, 1, 2] * 10)
    model = as_learner(SGDClassifier(loss="log_loss"))
    assert repr(model) == "sklearn.SGDClassifier(loss='log_loss')"
    assert predicted(data, model) == predicted(data, model)
    for x, label in zip(*data, strict=True):
        model.learn_one(dict(enumerate(x)), "abc"[label])
    assert set(model.predict_proba_one({0: 1.0})) == set("abc")


@pytest.mark.parametrize(
    ("estimator", "message"),
    [(RandomForestClassifier(), "has no partial_fit"), (SGDRegressor(), "not a classifier")],
    ids=str,
)
def test_other_estimators_are_refused(estimator, message):
    with pytest.raises(kp.InputError, match=message):
        as_learner(estimator)
