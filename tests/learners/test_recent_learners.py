"""EFDT, SAMKNN, OnlineSmoothBoost, SGBT, AMF, OOB and UOB, against their references."""

import math
from functools import cache

import numpy as np
import pytest

import kappaplus as kp
from kappaplus.compiled.random import Random, Seed
from kappaplus.learners.trees.nodes import LEAF
from kappaplus.streams.memory import collect
from kappaplus.streams.sources import open_stream

# MOA's accuracies on electricity, weather and outdoor. Those of AMF are River's.
DETERMINISTIC = {
    "EFDT": (78.057, 73.231, 59.975),
    "EFDT(reevaluation_period=200, split_confidence=0.001)": (78.637, 74.663, 59.175),
    "SAMKNN": (79.802, 78.303, 88.275),
    "OnlineSmoothBoost": (79.061, 74.949, 57.875),
}
RANDOMISED = {"SGBT": (87.200, 78.864, None), "AMF": (79.100, 79.156, 83.675)}


@cache
def loaded(data):
    return collect(open_stream(data))


def result(data, spec, **options):
    return kp.evaluate(data, spec, **options).to_dict()["results"][0]


@pytest.mark.parametrize("spec", [*DETERMINISTIC, *RANDOMISED])
@pytest.mark.parametrize("place", range(3))
def test_accuracy_is_that_of_the_reference(request, spec, place):
    reference = (DETERMINISTIC | RANDOMISED)[spec][place]
    if reference is None:  # MOA was too slow to give one; naive Bayes gets 57.5
        reference, spec = 60, "SGBT(n_models=10)"
    data = ["electricity", "weather", "outdoor"][place]
    if data == "outdoor":
        data = request.getfixturevalue("shared") / "data" / "outdoor.csv.gz"
    lead = 100 * result(loaded(data), spec)["accuracy"] - reference
    assert -0.5 < lead < (0.5 if spec in DETERMINISTIC else math.inf)


def test_efdt_splits_without_a_clear_winner_and_later_revises_its_root():
    random = np.random.default_rng(0)
    quick, plain, roots = kp.EFDT(reevaluation_period=200), kp.HoeffdingTree(), []
    for row in range(8000):
        a, b = random.random(2)
        for tree in quick, plain:
            tree.learn_one({"a": a, "twin": a, "b": b}, (a if row < 1000 else b) > 0.5)
        if row in (400, 7999):
            for tree in quick, plain:
                nodes = tree._engine.drivers[0].model.tree.nodes
                roots.append(
                    None if nodes.kind[nodes.root()] == LEAF else nodes.column[nodes.root()]
                )
    assert roots[:3] == [1, None, 2]


def model_of(learner):
    return learner._engine.drivers[0].model


def test_sam_drops_a_reversed_concept_from_both_memories():
    random, learner = np.random.default_rng(0), kp.SAMKNN()
    for row, (a, b) in enumerate(random.random((1600, 2))):
        learner.learn_one({"a": a, "b": b}, (a > 0.5) == (row < 1000))
    model = model_of(learner)
    slots = np.flatnonzero(model.long.labels[: model.long.filled] >= 0)
    classes = np.array(learner.schema.classes)[model.long.labels[slots]]
    outdated = classes == np.array([model.long.value(slot, 0) > 0.5 for slot in slots])
    assert model.short.filled <= 620
    assert outdated.sum() < 250  # of 1,000
    assert [learner.predict_one({"a": a, "b": 0.5}) for a in (0.1, 0.9)] == [True, False]


def test_sam_remembers_a_concept_that_has_gone_elsewhere_within_its_limit():
    random, learner = np.random.default_rng(0), kp.SAMKNN(max_rows=400)
    for row, (a, b) in enumerate(random.random((3000, 2))):
        learner.learn_one({"a": a, "b": b + 10 * (row >= 400)}, (a > 0.5) == (row < 400))
        assert model_of(learner).short.filled + model_of(learner).long.count() <= 400
    long = model_of(learner).long
    points = np.array([long.read(slot, np.zeros(2)) for slot in range(long.filled)])
    assert (points[:, 1] < 1).any()


def test_smooth_boosts_weights_worked_by_hand():
    learner = kp.OnlineSmoothBoost("NaiveBayes", n_models=3, edge=0.5)
    learner.learn_one({}, "a", 2.0)  # each untrained member predicts the first class, rightly
    weights = [member.bayes.class_weights[0, 0] for member in model_of(learner).members]
    assert weights == pytest.approx([2, 2 * 0.5 ** (0.8 / 2), 2 * 0.5 ** (1.6 / 2)])


def test_amfs_probabilities_worked_by_hand():
    learner = kp.AMF(n_models=1)
    learner.learn_one({"x": 0.0}, "a")
    learner.learn_one({"x": 1.0}, "b")
    root_weight = 0.5 / (1 + 1 + 2 * 0.5)  # the chance that it gave to the second row
    root_share = root_weight / (root_weight + 1)
    expected = root_share * 0.5 + (1 - root_share) * 0.75
    assert learner.predict_proba_one({"x": -1.0})["a"] == pytest.approx(expected)


def test_sgbts_probabilities_are_not_inflated():
    random, learner = np.random.default_rng(0), kp.SGBT()
    for x in random.random(3000):
        learner.learn_one({"x": x}, random.random() < 0.7)
    chances = [learner.predict_proba_one({"x": x})[True] for x in random.random(200)]
    assert np.mean(chances) == pytest.approx(0.65, abs=0.06)


@pytest.mark.parametrize("spec", ["SGBT(n_models=20, max_megabytes=1)", "AMF(max_megabytes=1)"])
def test_the_cap_holds_and_learning_goes_on(spec):
    model = kp.evaluate("SEA(rows=40000)", spec)
    assert model.models[0].nbytes < 2**20
    assert model.to_dict()["results"][0]["accuracy"] > 0.8


@pytest.mark.parametrize("mean", [0.01, 1, 9, 400])
def test_poisson_draws_have_their_mean_and_variance(mean):
    random = Random(Seed(3))
    draws = [random.poisson_of(mean) for _ in range(20_000 if mean < 1 else 2000)]
    assert np.mean(draws) == pytest.approx(mean, rel=0.15)
    assert np.var(draws) == pytest.approx(mean, rel=0.15)


@pytest.mark.parametrize("shares", [[0.97, 0.03], [0.9, 0.08, 0.02]])
@pytest.mark.parametrize("name", ["OOB", "UOB"])
def test_resampling_finds_the_rare_classes_that_bagging_misses(name, shares):
    random = np.random.default_rng(0)
    y = random.choice(len(shares), 8000, p=shares)
    data = random.normal(size=(8000, 3)) + 1.5 * np.eye(3)[y] * (y > 0)[:, None], y
    plain, resampled = (result(data, spec)["metrics"] for spec in ("OzaBag", name))
    assert resampled["balanced_accuracy"] > plain["balanced_accuracy"] + 0.05


def test_undersampling_goes_on_learning_when_a_class_has_gone():
    random = np.random.default_rng(0)
    y = np.append(np.arange(600) % 3, 3 + random.integers(2, size=3000))
    x = random.normal(size=(len(y), 1)) + 6 * y[:, None]
    assert result((x, y), "UOB")["accuracy"] > 0.9


def test_amfs_shares_are_those_of_weights_recomputed_from_each_nodes_history():
    """A twin in logarithms, which takes only the tree's random cuts from the learner."""
    random, learner = np.random.default_rng(0), kp.AMF(n_models=1, step=2)
    weights, labels = {}, set()
    for row, x in enumerate(random.normal(size=(600, 2)) * np.linspace(1, 9, 600)[:, None]):
        label = 0 if row == 0 else int(x[0] > random.normal(0, 0.3))
        tree = model_of(learner).trees[0] if row else None
        before, children = (tree.size, tree.nodes[:, 2].copy()) if row else (0, [])
        learner.learn_one(dict(enumerate(x)), label)
        labels.add(label)
        tree, node = model_of(learner).trees[0], 0
        while True:
            column, threshold, first, _, rows = tree.nodes[node, :5]
            child = int(first) + (x[int(column)] > threshold)
            if node < before and first != children[node]:  # just split: the other child is its copy
                weights[2 * int(first) + 1 - child] = weights[node]
            chance = (tree.counts[node, label] - 0.5) / (rows + 0.5 * len(labels))
            weights[node] = weights[node] + 2 * math.log(chance) if node < before else 0.0
            if not first:
                break
            node = child

    def subtree_weight(node):
        if not (first := int(tree.nodes[node, 2])):
            return weights[node]
        whole = np.logaddexp(weights[node], subtree_weight(first) + subtree_weight(first + 1))
        assert tree.nodes[node, 7] == pytest.approx(math.exp(weights[node] - whole), abs=1e-9)
        return whole - math.log(2)

    assert tree.size > 50
    assert subtree_weight(0) > weights[0] + 100
