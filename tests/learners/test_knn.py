import numpy as np
import pytest

import kappaplus as kp
from kappaplus.common.arrays import Floats
from kappaplus.compiled import lean_kernel
from kappaplus.learners.core.window import Window


def plain_votes(held, labels, query, k):
    """The definition, with column 0 nominal."""
    distances = (held[:, 0] != query[0]).astype(float)
    for stored, value in zip(held.T[1:], query[1:], strict=True):
        known = stored[~np.isnan(stored)]
        low, span = (known.min(), np.ptp(known)) if len(known) else (0, 0)
        scale = 1 / span if span else 0
        theirs, ours = (stored - low) * scale, (value - low) * scale
        one_known = np.fmax(np.maximum(theirs, 1 - theirs), np.maximum(ours, 1 - ours))
        gaps = np.where(np.isnan(theirs - ours), one_known, np.abs(stored - value) * scale)
        distances += np.nan_to_num(gaps, nan=1) ** 2
    radius = np.sort(distances)[:k].max()
    return np.bincount(labels[distances <= radius], minlength=3)


@pytest.mark.parametrize(("k", "window"), [(1, 1), (1, 7), (3, 33), (10, 100), (50, 20)])
def test_votes_follow_the_definition_through_ties_gaps_and_lost_extremes(k, window):
    random = np.random.default_rng(window)
    # Ranges of 1 and 2 keep the arithmetic exact, so that ties are ties.
    x = random.choice(3, size=(400, 4), p=[0.48, 0.48, 0.04]).astype(float)
    x[:200, 3] = 1
    x[1:][random.random((399, 4)) < 0.1] = np.nan
    labels, model = random.integers(3, size=400), kp.KNN(k, window=window)
    for row, values in enumerate(x):
        inputs = dict(enumerate(values)) | {0: None if np.isnan(values[0]) else str(values[0])}
        if row:
            held = slice(max(0, row - window), row)
            votes, found = (
                plain_votes(x[held], labels[held], values, k),
                model.predict_proba_one(inputs),
            )
            assert [found.get(label, 0) for label in range(3)] == pytest.approx(votes / votes.sum())
        model.learn_one(inputs, labels[row])


def test_electricity_is_as_in_moa():
    accuracy = kp.evaluate("electricity", kp.KNN()).to_dict()["results"][0]["accuracy"]
    assert accuracy == pytest.approx(0.80513, abs=1e-4)


@lean_kernel
def search(window: Window, query: Floats, reach: float) -> float:
    window.begin()
    for column in range(len(query)):
        window.compare(column, query[column], 1.0, 0.0, np.inf)
    return window.search(reach)


@pytest.mark.parametrize("reach", [0.0, 0.5, 3.0, 30.0, np.inf])
def test_a_guess_at_the_radius_changes_no_neighbour(reach):
    points = np.random.default_rng(0).normal(0, 0.3, (200, 11)).cumsum(axis=0)
    window = Window(200, 5)
    window.resize({"features": 11})
    for point in points:
        window.add(point, 0)
    for query in points[::17] + 0.1:
        distances = ((points - query) ** 2).sum(axis=1)
        assert search(window, query, reach) == pytest.approx(np.sort(distances)[4])
        assert set(window.found_slots[: window.found]) == set(distances.argsort()[:5])
