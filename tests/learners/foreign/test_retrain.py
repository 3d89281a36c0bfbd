"""Batch models, against backtests written by hand."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import kappaplus as kp
from kappaplus.recipes.registry import as_learner

TREE = DecisionTreeClassifier(max_depth=3, random_state=0)


class Centroids:
    """Quick, and takes the contract's huge and missing numbers, but no text."""

    def fit(self, table, y, sample_weight=None):
        self.classes_ = np.unique(y)
        self.centres = np.array([self.squashed(table)[y == c].mean(axis=0) for c in self.classes_])

    def predict(self, table):
        distances = abs(self.squashed(table)[:, None] - self.centres).sum(axis=2)
        return self.classes_[distances.argmin(axis=1)]

    def squashed(self, table):
        return np.nan_to_num(np.tanh(np.asarray(table, float)))


def reversal(rows=6000, at=3000):
    draw = np.random.default_rng(0)
    x = draw.normal(size=(rows, 2))
    return x, ((x[:, 0] > 0) ^ (np.arange(rows) >= at) ^ (draw.random(rows) < 0.05)).astype(int)


@pytest.fixture(scope="module")
def shop():
    draw, rows = np.random.default_rng(1), 1500
    frame = pd.DataFrame(
        {
            "ts": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(np.cumsum(draw.integers(1, 99, rows)), "m"),
            "items": draw.integers(1, 9, rows),
            "price": draw.normal(size=rows),
            "city": draw.choice(["Oslo", "Bern", "Riga"], rows),
            "plan": pd.Categorical(draw.choice(["pro", "free"], rows), ["pro", "free"]),
        }
    )
    risk = frame.price + (frame.city == "Oslo") - (frame.plan == "pro") + draw.normal(size=rows)
    return frame.assign(label=np.where(risk > 0, "churn", "stay"))


@pytest.fixture
def logged(tmp_path):
    """Every row's prediction, and the trained model."""

    def run(data, learner, **options):
        result = kp.evaluate(data, learner, predictions=tmp_path / "log.csv", **options)
        return pd.read_csv(tmp_path / "log.csv").iloc[:, 2].tolist(), result.models[0]

    return run


@pytest.mark.parametrize(("window", "delay"), [(None, 0), (700, 0), (300, 40)])
@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: kp.SWT(model, lags=0)])
def test_a_schedule_in_rows(window, delay, wrap, logged):
    (x, y), expected = reversal(1300, 700), []
    for start in range(200, len(y), 200):
        known = slice(max(0, start - delay - (window or start)), start - delay)
        expected += clone(TREE).fit(x[known], y[known]).predict(x[start : start + 200]).tolist()
    found, _ = logged((x, y), wrap(kp.Retrain(TREE, every=200, window=window)), delay=delay)
    assert found[200:] == expected
    assert found[delay + 1 : 200] == y[: 199 - delay].tolist()  # the latest label, until then


def test_a_schedule_in_days_with_a_pipeline_that_goes_by_types(shop, logged):
    columns = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include="category")),
        (OneHotEncoder(), ["city"]),
        (StandardScaler(), make_column_selector(dtype_include="float")),
        ("passthrough", make_column_selector(dtype_include="int64")),
    )
    pipeline, week = make_pipeline(columns, LogisticRegression()), pd.Timedelta("7D")
    x, expected = shop.drop(columns=["ts", "label"]), []
    cuts = pd.date_range(shop.ts[0] + pd.Timedelta("10D"), shop.ts.max(), freq=week)
    for cut in cuts:
        known = shop.ts.between(cut - 2 * week, cut, "left")
        model = clone(pipeline).fit(x[known], shop.label[known])
        expected += model.predict(x[shop.ts.between(cut, cut + week, "left")]).tolist()
    weekly = kp.Retrain(pipeline, every="7d", window="14d")
    found, trained = logged(shop, weekly, time="ts", warm_up="10d")
    assert found[-len(expected) :] == expected
    assert trained.fits == len(cuts)
    row = x.iloc[-1].to_dict()
    shares = pickle.loads(pickle.dumps(trained)).predict_proba_one(row)
    assert shares["churn"] == pytest.approx(model.predict_proba(x.tail(1))[0, 0])


@pytest.mark.parametrize("model", [HistGradientBoostingClassifier(max_iter=10), TREE], ids=str)
def test_a_model_that_refuses_text_still_learns_from_it(model, shop):
    data = shop.assign(label=shop.city == "Bern")
    result = kp.evaluate(data, kp.Retrain(model, first=300), warm_up=300)
    assert (result.results[0].accuracy, result.models[0].fits) == (1, 1)


@pytest.mark.parametrize("window", [None, 1000])
def test_after_a_reversal_only_refits_recover(window):
    learners = [
        kp.Retrain(TREE, window=1000),
        kp.Retrain(TREE, every=250, window=500),
        kp.Retrain(TREE, window=window, detector="ADWIN"),
    ]
    result = kp.evaluate(reversal(), learners, last=2000)
    frozen, scheduled, triggered = (score.accuracy for score in result.results)
    assert frozen < 0.1 < 0.92 < min(scheduled, triggered)
    once, often, seldom = (model.fits for model in result.models)
    assert (once, often) == (1, 23)
    assert 2 < seldom < 10


def test_a_false_alarm_costs_no_data(logged):
    data = reversal(3000, 3000)
    triggered = kp.Retrain(TREE, detector=kp.PeriodicAlarm(500), first=500)
    assert logged(data, triggered)[0][1:] == logged(data, kp.Retrain(TREE, every=500))[0][1:]


def test_the_first_fit_waits_for_a_second_class(logged):
    x, y = reversal(400, 400)
    y[:250] = 0
    found, trained = logged((x, y), kp.Retrain(LogisticRegression(), first=100))
    start = y.argmax() + 1
    assert (
        found[start:] == LogisticRegression().fit(x[:start], y[:start]).predict(x[start:]).tolist()
    )
    assert trained.fits == 1


def test_a_sliding_window_bounds_the_rows_that_are_kept():
    trained = kp.evaluate(
        reversal(90_000), kp.Retrain(TREE, every=70_000, window=100, first=100)
    ).models[0]
    assert len(pickle.dumps(trained)) < 200_000


def test_the_contract_holds():
    learner = kp.Retrain(Centroids, every=60, window=80, detector=kp.PeriodicAlarm(45))
    assert kp.check_learner(learner, rows=160)


def test_a_spec_names_the_model_in_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.py").write_text("from sklearn.tree import DecisionTreeClassifier as Tree")
    assert repr(as_learner("Retrain(m.py:Tree, every=7d)")) == "Retrain(m.py:Tree, every='7d')"
    learner = as_learner("Retrain(m.py:Tree(max_depth=2), every=500, detector=DDM)")
    assert (learner.every, learner.model.example.max_depth) == (500, 2)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: kp.evaluate(reversal(), TREE), r"Retrain\(model, every="),
        (lambda: kp.evaluate(reversal(), kp.Retrain(TREE, every="7d")), "rows without dates"),
        (lambda: kp.Retrain(make_pipeline(LinearRegression())), "not a classifier"),
        (lambda: kp.Retrain(kp.NaiveBayes()), "needs a model with fit and predict"),
        (lambda: kp.Retrain(TREE, every=0), "above 0"),
    ],
)
def test_mistakes_are_named(attempt, message):
    with pytest.raises(kp.InputError, match=message):
        attempt()


class Numbered(DecisionTreeClassifier):
    def fit(self, x, y):
        if set(y) != {0, 1}:
            raise ValueError("Invalid classes")
        return super().fit(x, y)


def test_a_model_that_wants_numbered_classes_gets_them(logged):
    x, y = reversal(600, 600)
    data = x, np.array(["yes", "no"])[y]
    strict, plain = (
        kp.Retrain(kind(random_state=0), every=200) for kind in (Numbered, DecisionTreeClassifier)
    )
    assert logged(data, strict)[0][1:] == logged(data, plain)[0][1:]
