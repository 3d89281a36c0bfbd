"""Cases in which other libraries' learners have failed their users."""

import math
import pickle
import subprocess
import sys

import numpy as np
import pytest

import kappaplus as kp
from kappaplus.compiled.random import Random, Seed
from kappaplus.evaluation.schedule import Schedule
from kappaplus.learners.core import vocabulary
from kappaplus.learners.trees.nodes import LEAF
from kappaplus.recipes import registry
from kappaplus.recipes.registry import as_learner
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream

TREES = ["HoeffdingTree", "HoeffdingAdaptiveTree", "AdaHoeffdingOptionTree"]


def batches(data, size=None, **options):
    stream = open_stream(data, ReadOptions(**options))
    schedule = Schedule(stream.schema)
    return (schedule.advance(block).batch for block in stream.blocks(size))


def small(name):
    learner = as_learner(name)
    return learner.replace(n_models=2) if "n_models" in learner.parameters() else learner


def test_a_tree_2000_levels_deep():
    row = np.arange(10_000)
    model = kp.HoeffdingTree(grace_period=4, tie_threshold=1e9)
    for batch in batches((row[:, None] * 1.0, row // 2 % 2)):
        model.run(batch)

    tree, depth, last = model._engine.drivers[0].model.tree, 0, np.array([1e9])
    nodes, node = tree.nodes, tree.root()
    while nodes.kind[node] != LEAF:
        node, depth = nodes.links[nodes.first_link[node] + nodes.branch(node, last)], depth + 1
    assert depth >= 2000
    name, resumed = model.schema.features[0].name, pickle.loads(pickle.dumps(model))
    for value in 4001.0, 9998.0:
        assert resumed.predict_one({name: value}) == model.predict_one({name: value}) is not None


def test_resuming_in_a_new_process(tmp_path):
    first, second = batches("electricity", 1500, limit=3000)
    model = as_learner("SWT(DriftReset(LeveragingBag(n_models=3), ADWIN), lags=2)")
    model.run(first)
    model.save(tmp_path / "saved")
    script = """
import pickle, sys, kappaplus as kp
model, batch = pickle.load(sys.stdin.buffer)
pickle.dump([model.run(batch), kp.load(sys.argv[1]).run(batch)], sys.stdout.buffer)
"""
    command = [sys.executable, "-c", script, tmp_path / "saved"]
    output = subprocess.check_output(command, input=pickle.dumps((model, second)))
    assert (np.array(pickle.loads(output)) == model.run(second)).all()


@pytest.mark.parametrize("name", registry.LEARNERS)
def test_probabilities_with_empty_leaves_zero_weights_and_constants(name):
    model = small(name)
    for label, weight in [("a", 0), ("b", 0), ("a", 1), ("a", 1e-300), ("b", 1), ("c", 1e12)]:
        model.learn_one({"constant": 1.0, "same": "x"}, label, weight)
        for x in {"constant": 1.0}, {"constant": 2.0, "same": "y"}, {"constant": math.inf}, {}:
            shares = model.predict_proba_one(x).values()
            assert min(shares) >= 0
            assert sum(shares) == pytest.approx(1)


@pytest.mark.parametrize("name", ["NaiveBayes", "KNN", "LeveragingBag", "TemporalEnsemble", *TREES])
def test_ever_new_nominal_values_take_bounded_memory(name, monkeypatch):
    monkeypatch.setattr(vocabulary, "MAX_NOMINAL_VALUES", 300)
    monkeypatch.setattr("kappaplus.learners.temporal.memory._MOST_ROWS", 1024)
    model, sizes = small(name), []
    for row in range(6001):
        model.learn_one({"id": f"user{row}"}, row * row % 7 % 2)
        if row % 3000 == 0:
            sizes.append(model.nbytes)
    assert len(model.schema.features[0].values) == 300
    assert sizes[2] < 1.1 * sizes[1]
    assert model.predict_one({"id": "another"}) in (0, 1)


@pytest.mark.parametrize("name", TREES)
def test_under_noise_a_trees_size_levels_off(name):
    random = np.random.default_rng(0)
    data = random.random((200_000, 4)), random.integers(2, size=200_000)
    capped, free = (
        as_learner(f"{name}(grace_period=20, tie_threshold=1, max_megabytes={megabytes})")
        for megabytes in (0.25, 1000)
    )
    sizes = []
    for batch in batches(data, 50_000):
        capped.run(batch)
        free.run(batch)
        sizes.append(capped.nbytes)
    assert sizes[-1] == sizes[-2] < 2**20 < free.nbytes / 4


@pytest.mark.parametrize(
    "spec",
    [
        "SWT(LeveragingBag(n_models=3))",
        "DriftReset(OzaBag(n_models=3))",
        "DriftReset(NaiveBayes, RandomAlarm)",
        "TemporalCorrection(SWT(AdaptiveRandomForest(n_models=7)))",
        "DWM(Perceptron, n_models=3)",
    ],
)
def test_seeds_reach_through_wrappers(spec):
    (batch,) = batches("electricity", limit=2000)
    first, again, other = (as_learner(spec).clone(seed).run(batch).tolist() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    "spec",
    [
        "OzaBag(Perceptron(seed=4))",
        "AdaptiveRandomForest(n_models=12)",
        "SWT(LeveragingBag(OzaBag(HoeffdingAdaptiveTree, n_models=2), n_models=3))",
    ],
)
def test_no_two_members_share_an_object_or_a_seed(spec):
    parts = [part for model in as_learner(spec).build_shards(Seed()) for part in model.walk()]
    assert len(set(map(id, parts))) == len(parts)
    unseeded = Random(Seed()).start  # of generators that never draw
    starts = [part.start for part in parts if isinstance(part, Random) and part.start != unseeded]
    assert len(set(starts)) == len(starts) > 5


def test_a_learner_passed_twice_is_trained_in_neither_run():
    model = kp.HoeffdingTree()
    first, second = kp.evaluate("electricity", [model, model], limit=2000).to_dict()["results"]
    assert first["accuracy"] == second["accuracy"]
    assert model.predict_one({}) is None
