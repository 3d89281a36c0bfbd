import math
from collections import defaultdict

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import norm

import kappaplus as kp
from kappaplus.compiled import kernel
from kappaplus.learners.core.bayes import Bayes
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.streams.stream import Feature, Schema


class Twin:
    """Naive Bayes recomputed from all the rows for every question."""

    def __init__(self):
        self.rows, self.codes = defaultdict(list), defaultdict(dict)

    def learn(self, x, y, w):
        self.rows[y].append((x, w))
        for name, value in x.items():
            if isinstance(value, str):
                self.codes[name].setdefault(value, len(self.codes[name]))

    def log_likelihood(self, rows, name, value):
        values, weights = zip(*[(x[name], w) for x, w in rows if name in x], strict=True)
        if isinstance(value, str):
            span = 1 + max(self.codes[name][seen] for seen in values)
            matching = sum(w for seen, w in zip(values, weights, strict=True) if seen == value)
            return math.log((matching + 1) / (sum(weights) + span))
        deviation = math.sqrt(np.cov(values, fweights=weights))
        return norm.logpdf(value, np.average(values, weights=weights), deviation)

    def probabilities(self, x):
        return softmax(
            [
                math.log(sum(w for _, w in rows))
                + sum(self.log_likelihood(rows, *item) for item in x.items())
                for rows in self.rows.values()
            ]
        )


def random_row(random, label):
    x = {f"n{j}": random.normal(label * j / 20, 1 + j) for j in range(11)}
    x |= {f"c{j}": f"v{random.integers(2 + (j + label) % 4)}" for j in range(20)}
    x |= {f"id{j}": f"v{random.integers(60 + 20 * label)}" for j in range(2)}
    return {name: value for name, value in x.items() if random.random() < 0.9}


def test_probabilities_follow_the_formulas_with_gaps_weights_and_ten_classes():
    random, model, twin = np.random.default_rng(0), kp.NaiveBayes(), Twin()
    for row in range(300):
        label = row % 10
        x, weight = random_row(random, label), int(random.integers(1, 4))
        if row > 280:
            ours = list(model.predict_proba_one(x).values())
            np.testing.assert_allclose(ours, twin.probabilities(x), rtol=1e-8)
        model.learn_one(x, label, weight)
        twin.learn(x, label, weight)


def test_a_case_worked_by_hand():
    model = kp.NaiveBayes()
    for sky, label in [("sun", "go"), ("sun", "go"), ("rain", "go"), ("rain", "stay")]:
        model.learn_one({"sky": sky}, label)
    go, stay = 3 * (1 + 1) / (3 + 2), 1 * (1 + 1) / (1 + 2)
    assert model.predict_proba_one({"sky": "rain"})["go"] == pytest.approx(go / (go + stay))


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_thousands_of_attributes_at_any_scale_do_not_underflow(scale):
    random = np.random.default_rng(1)
    y = np.arange(200) % 2
    x = scale * (random.normal(size=(200, 3000)) + y[:, None])
    assert kp.evaluate((x, y), kp.NaiveBayes()).to_dict()["results"][0]["accuracy"] > 0.9


@kernel
def predict_around_learning(bayes, row, model, label, weight):
    bayes.predict(model, row.attributes())
    bayes.learn(model, row.attributes(), label, weight)
    return bayes.predict(model, row.attributes())


def test_a_class_first_seen_out_of_order_leaves_no_stale_score():
    """One leaf's scores must not stand in for the classes that another leaf has skipped."""
    bayes, row, features = Bayes(), Row(), [Feature("x")]
    bayes.models = 2
    for state in bayes, row:
        state.resize(Layout(Schema(features), features, classes=8, past=0))
    for model, label, weight in [(0, 1, 100.0), (1, 0, 1.0), (1, 2, 5.0)]:
        best = predict_around_learning(bayes, row, model, label, weight)
    assert best == 2


@pytest.mark.parametrize("learner", ["NaiveBayes", "HoeffdingTree", "HoeffdingAdaptiveTree"])
@pytest.mark.parametrize("first", [0, 1])
def test_restarting_at_every_row_is_no_change_in_either_order_of_classes(learner, first):
    random = np.random.default_rng(2)
    y = (first + np.cumsum(random.random(500) < 0.1)) % 2
    specs = [f"DriftReset({learner}, RandomAlarm(1))", "NoChange"]
    restarted, plain = kp.evaluate((random.random((500, 3)), y), specs).to_dict()["results"]
    assert restarted["accuracy"] == plain["accuracy"] > 0.85


def test_with_every_class_ruled_out_the_counts_answer_unless_moas_behaviour_is_asked_for():
    ours, moas = kp.NaiveBayes(), kp.NaiveBayes(fallback=False)
    for label in "abbb":
        ours.learn_one({"constant": 1.0}, label)
        moas.learn_one({"constant": 1.0}, label)
    assert ours.predict_proba_one({"constant": 2.0}) == {"a": 0.25, "b": 0.75}
    assert [model.predict_one({"constant": 2.0}) for model in (ours, moas)] == ["b", "a"]
