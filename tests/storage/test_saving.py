import datetime as dt
import enum
import math
from decimal import Decimal

import numpy as np
import pytest
from river import drift, naive_bayes

import kappaplus as kp
from kappaplus.recipes import registry
from kappaplus.storage import archive
from tests.storage import fixtures

ODD = [
    1, "1", 2.5, False, (1, ("a", None)), b"\xff", dt.date(2020, 1, 2), dt.time(3, 4),
    dt.datetime(2020, 1, 2, 3, tzinfo=dt.UTC), Decimal("0.10"), np.int32(7), np.str_("é"),
    frozenset({3}), 2**70, math.inf, "\ud800",
]  # fmt: skip


class Mine(kp.NaiveBayes):
    pass


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved.model"


@pytest.mark.parametrize("name", registry.LEARNERS)
def test_every_learner_resumes(name, path):
    model = registry.as_learner(name)
    model = fixtures.eager(model).clone(5)
    for example in fixtures.examples()[: fixtures.LEARNED]:
        model.learn_one(*example)
    model.save(path)
    loaded = kp.load(path)
    assert repr(loaded) == repr(model)
    assert fixtures.later_answers(loaded) == fixtures.later_answers(model)


def test_labels_keys_and_values_keep_their_types(path):
    model = kp.NaiveBayes()
    for thing in ODD:
        model.learn_one({thing: 1.0, "kind": "first"}, thing)
        model.learn_one({"kind": thing}, thing)
    model.save(path)
    assert repr(kp.load(path).schema) == repr(model.schema)


def test_an_untrained_model_keeps_its_seed(path):
    kp.Perceptron().clone(9).save(path)
    shares = []
    for model in kp.load(path), kp.Perceptron().clone(9), kp.Perceptron():
        for label in "ab":
            model.learn_one({"x": 1.0}, label)
        shares.append(model.predict_proba_one({"x": 1.0}))
    assert shares[0] == shares[1] != shares[2]


def test_what_cannot_be_saved_leaves_the_old_file(path):
    path.write_text("precious")
    model = kp.NaiveBayes()
    model.learn_one({}, enum.Enum("Colour", "RED").RED)
    refused = {
        "which is a Colour": model,
        "Use pickle": kp.SWT(naive_bayes.GaussianNB()),
        r"river.ADWIN\(\) is not ours": kp.DriftReset(detector=drift.ADWIN()),
    }
    for message, learner in refused.items():
        with pytest.raises(kp.InputError, match=message):
            learner.save(path)
    assert path.read_text() == "precious"
    with pytest.raises(kp.InputError, match="Cannot write"):
        kp.NoChange().save(path.parent)


def test_own_classes_must_be_named(path):
    kp.SWT(Mine()).save(path)
    with pytest.raises(kp.InputError, match=r"load\(path, Mine\)"):
        kp.load(path)
    assert type(kp.load(path, Mine).learner) is Mine


@pytest.mark.parametrize("template", ["{}:model", "SWT({}:model)", "{}:model()"])
def test_a_file_cannot_name_code(template, path):
    code, witness = path.with_name("code.py"), path.with_name("ran")
    code.write_text(f"open({str(witness)!r}, 'w')")
    learner = {"class": "SWT", "ours": True, "parameters": {"learner": template.format(code)}}
    archive.write(path, "model", {"learner": learner, "seed": 1, "schema": None}, {})
    with pytest.raises(kp.InputError, match="may not name code"):
        kp.load(path)
    assert not witness.exists()


@pytest.mark.parametrize(
    "learner", [None, "NoChange", {"class": "load", "ours": True, "parameters": {}}]
)
def test_nonsense_is_refused(learner, path):
    archive.write(path, "model", {"learner": learner, "seed": 1, "schema": None}, {})
    with pytest.raises(kp.InputError, match="not a model"):
        kp.load(path)
