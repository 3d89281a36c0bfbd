import datetime as dt
from collections import OrderedDict
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import kappaplus as kp
from kappaplus.learners.core import columns


@pytest.fixture
def model():
    model = kp.NaiveBayes()
    for row in range(40):
        model.learn_one(
            {"size": row % 2 + row / 50, "kind": "abc"[row % 3]}, ["low", "high"][row % 2]
        )
    return model


def test_nothing_is_predicted_before_anything_is_learned():
    model = kp.HoeffdingTree()
    model.learn_one({"x": 1}, None)
    assert model.predict_one({"x": 1}) is None
    assert model.predict_proba_one({"x": 1}) == {}


@pytest.mark.parametrize(
    "x",
    [
        {"kind": "b", "size": 1.0},
        {"size": 1, "kind": "b", "never learned": 5},
        {"size": np.float32(1), "kind": np.str_("b")},
        {"size": Decimal(1), "kind": "b"},
        {"size": "1", "kind": "b"},
        OrderedDict(size=1.0, kind="b"),
        pd.Series({"size": 1.0, "kind": "b"}),
    ],
)
def test_any_spelling_of_a_row_is_the_same_row(model, x):
    assert model.predict_proba_one(x) == model.predict_proba_one({"size": 1.0, "kind": "b"})


def test_a_dict_with_a_deleted_key_is_read_by_name(model):
    x = {"gone": 0, "size": -1.0, "kind": "b"}
    del x["gone"]
    assert model.predict_proba_one(x) == model.predict_proba_one({"size": -1, "kind": "b"})


@pytest.mark.parametrize("missing", [None, float("nan"), float("inf"), -np.inf, pd.NA])
def test_any_spelling_of_missing_is_an_absent_key(model, missing):
    absent = model.predict_proba_one({"kind": "a"})
    assert model.predict_proba_one({"size": missing, "kind": "a"}) == absent
    assert absent != model.predict_proba_one({"size": 0.0, "kind": "a"})


@pytest.mark.parametrize(
    ("x", "weight", "cause"),
    [
        ({"size": "big"}, 1, "'size' has held numbers"),
        ([1, "a"], 1, "not a list"),
        ({"size": 1}, -1, "weight"),
    ],
)
def test_a_bad_row_is_refused_and_not_learned(model, x, weight, cause):
    before = model.predict_proba_one({"size": 0.7})
    with pytest.raises(kp.InputError, match=cause):
        model.learn_one(x, "high", weight)
    assert model.predict_proba_one({"size": 0.7}) == before


def test_swt_learns_a_label_that_is_the_opposite_of_the_one_three_rows_back():
    labels = np.tile([0, 0, 1, 1, 1, 0], 300)
    short, long = kp.evaluate(
        (np.zeros((len(labels), 1)), labels),
        [kp.SWT(kp.NaiveBayes(), lags=lags) for lags in (1, 3)],
    ).to_dict()["results"]
    assert short["accuracy"] < 0.7
    assert long["accuracy"] > 0.99


def test_dicts_are_typed_alike_in_a_stream_and_row_by_row():
    rows = [
        (
            {"day": dt.date(2020, 1, 1 + n % 28), "wait": dt.timedelta(n % 5), "tags": [n]}
            | {"flag": np.bool_(n % 2), "card": 2**60 + n % 3},
            "late" if n % 28 > 13 else "early",
        )
        for n in range(200)
    ]
    evaluated, served = kp.evaluate(rows, "NaiveBayes").models[0], kp.NaiveBayes()
    for row in rows:
        served.learn_one(*row)
    for x, label in rows[0], rows[27]:
        assert evaluated.predict_one(x) == label
        assert evaluated.predict_proba_one(x) == served.predict_proba_one(x)


def test_numbers_name_the_classes_and_categories_that_a_file_spelt(tmp_path):
    (tmp_path / "t.csv").write_text("code,label\n" + "7,0\n8,1\n" * 20)
    model = kp.evaluate(tmp_path / "t.csv", "NaiveBayes", nominal="code").models[0]
    model.learn_one({"code": 8}, 1)
    assert (model.schema.classes, model.schema.features[0].values) == (["0", "1"], ["7", "8"])
    assert [model.predict_one({"code": code}) for code in (7, 8.0)] == ["0", "1"]


def test_a_refused_row_adds_no_feature(model):
    with pytest.raises(kp.InputError, match="'kind' has held categories"):
        model.learn_one({"new": 1.0, "kind": ["a"]}, "high")
    assert [feature.name for feature in model.schema.features] == ["size", "kind"]


def test_spare_columns_change_nothing_that_naive_bayes_learns(monkeypatch):
    def answers():
        model, found = kp.NaiveBayes(), []
        for x, label in words(300):
            found += model.predict_proba_one(x).values()
            model.learn_one(x, label)
        return found, model._engine.columns.plain

    with_spares, plain = answers()
    monkeypatch.setattr(columns, "_FEW", 10**6)
    assert not plain
    assert answers() == (pytest.approx(with_spares), True)


def words(count):
    """Numeric and nominal keys keep appearing. Some tell the label, the late ones too."""
    random = np.random.default_rng(0)
    for row in range(count):
        label = int(random.integers(2))
        x = {f"word{random.integers(3 * row + 1)}": 1.0, f"tag{random.integers(row + 1)}": "on"}
        yield x | {f"cue{row // 100}": label + random.normal(0, 0.1)}, label


@pytest.mark.parametrize("spec", ["NaiveBayes", "SWT(AdaptiveRandomForest(n_models=2))"])
def test_a_growing_vocabulary_seldom_widens_the_model_and_changes_no_promise(spec, tmp_path):
    rows, served, hits, widths = list(words(400)), kp.Learner.coerce(spec), 0, set()
    for number, (x, label) in enumerate(rows):
        hits += served.predict_one(x, id=number) == label
        served.learn_one(x, label, id=number)
        widths.add(len(served._engine.columns.kinds))
        if number == 250:
            served.save(tmp_path / "model")
            served = kp.load(tmp_path / "model")
    assert len([width for width in widths if width > 64]) < 25 < 400 < len(served.schema.features)
    kp.evaluate(rows, spec, limit=222, checkpoint=tmp_path / "run")
    result = kp.evaluate(rows, spec, checkpoint=tmp_path / "run")
    assert result.to_dict()["results"][0]["accuracy"] == hits / 399
    assert result.models[0].predict_proba_one(x) == served.predict_proba_one(x)
