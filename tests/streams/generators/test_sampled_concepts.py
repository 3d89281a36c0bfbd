"""RandomTree, Waveform, Mixed and Imbalanced, against their definitions."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import kappaplus as kp
from kappaplus.streams.memory import collect


def read(data, **options):
    rows = collect(kp.stream(data, **options)).rows
    return rows.x, rows.labels


@pytest.mark.parametrize("function", [1, 2])
def test_mixed_needs_two_of_three(function):
    for x, label in kp.stream(kp.Mixed(function=function), limit=500):
        holding = x["v"] + x["w"] + (x["x2"] < 0.5 + 0.3 * np.sin(3 * np.pi * x["x1"]))
        assert label == ((holding < 2) if function == 1 else (holding >= 2))


def test_a_waves_mean_is_halfway_between_its_triangles():
    x, labels = read("Waveform(irrelevant=True)", limit=30_000)
    for label, peaks in enumerate([(6, 14), (6, 10), (14, 10)]):
        mean = [sum(max(0, 6 - abs(i - peak)) for peak in peaks) / 2 for i in range(21)]
        assert x[labels == label].mean(axis=0) == pytest.approx(mean + [0] * 19, abs=0.08)
    assert x[:, 21:].std() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("inputs", [{"n_nominal": 0}, {"n_numeric": 0, "n_nominal": 2}, {}])
def test_a_tree_of_the_same_seed_labels_other_rows_alike(inputs):
    same, twin, other = (
        read(
            kp.RandomTree(max_depth=3, n_classes=4, tree_seed=tree, seed=seed, **inputs),
            limit=20_000,
        )
        for tree, seed in [(1, 1), (1, 2), (2, 2)]
    )
    learned = DecisionTreeClassifier(random_state=0).fit(*same)
    assert not np.array_equal(same[0], twin[0])
    assert learned.score(*other) < 0.6 < 0.97 < learned.score(*twin)


def test_shares_hold_and_move_while_the_rule_stays():
    moving = kp.Imbalanced(kp.SEA(noise=0), [0.98, 0.02], final_shares=[0.5, 0.5], rows=40_000)
    x, labels = read(moving)
    assert np.array_equal(labels, x[:, 0] + x[:, 1] > 8)
    assert labels.reshape(4, -1).mean(axis=1) == pytest.approx([0.08, 0.2, 0.32, 0.44], abs=0.015)
    _, labels = read("Imbalanced(LED(), [0.7, 0.2, 0.1])", limit=10_000)
    assert np.bincount(labels) / 10_000 == pytest.approx([0.7, 0.2, 0.1], abs=0.015)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("Imbalanced(SEA(), [0.5, 0.4])", "sum to 1"),
        ("Imbalanced(SEA(), [0.5, 0.3, 0.2])", "up to 2 numbers"),
        ("Imbalanced(Drift([SEA(), SEA()]))", "Put Drift and Autocorrelated outside"),
        ("Imbalanced(RandomRBF(n_centroids=1, n_features=1))", "too few rows of class"),
        ("RandomTree(n_values=100)", "could grow over"),
    ],
)
def test_impossible_streams_are_refused(spec, message):
    with pytest.raises(kp.InputError, match=message):
        read(spec, limit=100)


@pytest.mark.parametrize("data", ["weather", "SEA"])
def test_an_open_stream_refuses_options_that_it_would_ignore(data):
    stream = kp.stream(data, limit=300)
    assert kp.evaluate(stream, "NaiveBayes", delay=3).evaluation.rows == 300
    with pytest.raises(kp.InputError, match=r"Give limit to kp\.stream"):
        kp.evaluate(stream, "NaiveBayes", limit=100)
