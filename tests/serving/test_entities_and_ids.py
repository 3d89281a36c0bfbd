import csv
import datetime as dt
import pickle
import uuid

import numpy as np
import pytest

import kappaplus as kp


def customers(count=1500):
    """Each customer mostly repeats their own label, and x says little."""
    random, latest, rows = np.random.default_rng(3), {}, []
    for _ in range(count):
        who = int(random.integers(20))
        if who not in latest or random.random() < 0.1:
            latest[who] = ["no", "yes"][random.integers(2)]
        rows.append(({"x": round(random.random(), 4)}, latest[who], who))
    return rows


def serve(model, rows, delay, start=0, stop=None):
    predictions = []
    for number in range(start, stop or len(rows)):
        predictions.append(model.predict_one(rows[number][0], entity=rows[number][2], id=number))
        if number >= delay:
            x, label, who = rows[number - delay]
            model.learn_one(x, label, entity=who, id=number - delay)
    return predictions


@pytest.fixture
def path(tmp_path):
    lines = [f"{who},{x['x']},{label}\n" for x, label, who in customers()]
    (tmp_path / "log.csv").write_text("".join(["who,x,label\n", *lines]))
    return tmp_path / "log.csv"


def test_what_is_served_is_what_evaluate_predicts(path):
    written = path.with_name("predictions.csv")
    kp.evaluate(path, "SWT(NaiveBayes)", entity="who", delay=9, predictions=written)
    lines = csv.DictReader(written.read_text().splitlines())
    evaluated = [line["SWT(NaiveBayes())"] or None for line in lines]
    served = serve(kp.SWT(kp.NaiveBayes()), customers(), 9)
    assert served == evaluated
    assert np.mean([p == label for p, (_, label, _) in zip(served, customers(), strict=True)]) > 0.8


def test_an_evaluated_model_knows_its_entities_and_insists_on_them(path):
    model = kp.evaluate(path, "NoChange", entity="who").models[0]
    latest = {who: label for _, label, who in customers()}
    for spelt in int, str, float:
        assert {who: model.predict_one({}, entity=spelt(who)) for who in latest} == latest
    for call in model.predict_one, model.predict_proba_one, lambda x: model.learn_one(x, "no"):
        with pytest.raises(kp.InputError, match="trained with entities"):
            call({"x": 0.5})


def test_a_model_trained_without_entities_refuses_one():
    model = kp.NoChange()
    model.learn_one({}, "a")
    with pytest.raises(kp.InputError, match="trained without entities"):
        model.predict_one({}, entity="c17")


@pytest.mark.parametrize("way", ["file", "pickle"])
def test_waiting_rows_survive_saving(way, tmp_path):
    rows, model = customers(), kp.SWT(kp.HoeffdingTree(grace_period=20), lags=2)
    expected = serve(model.clone(), rows, 300)
    model.max_waiting = 301
    found = serve(model, rows, 300, stop=700)
    model.save(tmp_path / "model")
    model = kp.load(tmp_path / "model") if way == "file" else pickle.loads(pickle.dumps(model))
    assert (model.waiting, model.max_waiting) == (300, 301)
    assert found + serve(model, rows, 300, start=700) == expected


def test_ids_keep_their_types_in_a_file(tmp_path):
    model, ids = kp.NaiveBayes(), [0, "0", uuid.UUID(int=7), ("shop", 3), dt.date(2020, 1, 1)]
    for name in ids:
        model.predict_one({"x": 1.0}, id=name)
    model.save(tmp_path / "model")
    model = kp.load(tmp_path / "model")
    for left, name in enumerate(reversed(ids), 1):
        model.learn_one({}, "a", id=name)
        assert model.waiting == len(ids) - left


def test_a_row_is_learned_as_it_stood_when_it_was_predicted():
    model = kp.KNN(k=1)
    model.predict_one({"x": 0.0}, id="low")
    model.predict_one({"x": 9.0, "new": "key"}, id="high")
    model.learn_one({"x": 0.0}, "high", id="high")
    model.learn_one({"x": 9.0}, "low", id="low")
    assert [model.predict_one({"x": x}) for x in (1.0, 8.0)] == ["low", "high"]


def test_asking_twice_about_one_id_is_one_arrival():
    once, twice = kp.SeasonalNaive(3), kp.SeasonalNaive(3)
    for number, label in enumerate("abc" * 5):
        prediction, shares = (
            twice.predict_one({}, id=number),
            twice.predict_proba_one({}, id=number),
        )
        assert (
            prediction == once.predict_one({}, id=number) == max(shares or [None], key=shares.get)
        )
        for model in once, twice:
            model.learn_one({}, label, id=number)
    assert (prediction, twice.waiting) == ("c", 0)


def test_rows_whose_labels_never_come_take_bounded_room():
    model, sizes = kp.SWT(kp.NaiveBayes()), []
    model.max_waiting = 50
    for number in range(3000):
        model.predict_one({"x": 1.0}, id=number)
        sizes.append(model.nbytes if number % 1000 == 999 else 0)
    assert model.waiting == 50
    assert sizes[999] == sizes[2999]
    model.learn_one({"x": 1.0}, "late", id=0)  # it no longer waits, so is learned as a new row
    model.learn_one({"x": 1.0}, "late", id=2999)
    assert (model.waiting, model.predict_one({"x": 1.0})) == (49, "late")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m: m.learn_one({}, "a", entity="other", id=1), "predicted for another entity"),
        (lambda m: m.learn_one({}, "a", -1, entity="c", id=1), "weight"),
        (lambda m: m.learn_one({}, ["a"], entity="c", id=1), "A label is"),
        (lambda m: m.predict_one({"x": "text"}, entity="c", id=1), "has held numbers"),
        (lambda m: m.predict_one({}, entity="c", id=[1]), "An id is"),
        (lambda m: m.predict_one({}, entity=["c"], id=1), "An entity is"),
        (lambda m: setattr(m, "max_waiting", 0), "at least 1"),
    ],
)
def test_a_bad_call_is_refused_and_the_row_still_waits(call, cause):
    model = kp.NaiveBayes()
    model.predict_one({"x": 1.0}, entity="c", id=1)
    with pytest.raises(kp.InputError, match=cause):
        call(model)
    assert model.waiting == 1
