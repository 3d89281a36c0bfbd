"""What the shared encodings promise, for each learner that is built on them."""

import numpy as np
import pytest

import kappaplus as kp
from kappaplus.learners.catalog import LEARNER_KINDS
from kappaplus.recipes.registry import as_learner

NAMES = list(LEARNER_KINDS["From the literature"])
each_learner = pytest.mark.parametrize("kind", [getattr(kp, name) for name in NAMES])


@each_learner
def test_it_is_called_a_reconstruction_where_it_is_listed(kind):
    assert "reconstruct" in kind.__doc__.splitlines()[0]


@each_learner
def test_it_learns_many_classes_from_nominal_and_missing_values(play, random, kind):
    y = random.integers(10, size=1500)
    x = np.column_stack([y, y % 2 + random.normal(0, 0.1, 1500), random.integers(99, size=1500)])
    x[random.random(x.shape) < 0.03] = np.nan
    assert play(kind(), x, y, nominal={0, 2})[1000:].mean() > 0.6


@each_learner
def test_units_and_offsets_make_no_difference(play, concepts, kind):
    x, y = concepts([0, 1], 500)
    moved = x * [1e-6, 1e6, 1, 1] + [0, 0, 1e7, -5]
    assert (play(kind(), x, y) == play(kind(), moved, y)).mean() > 0.99


@each_learner
def test_a_restart_leaves_nothing_behind(play, concepts, kind):
    x, y = concepts([0, 1], 600)
    restarted = kp.DriftReset(kind(), kp.PeriodicAlarm(300))
    other_past = np.append(1 - y[:299], y[299:])
    first, second = (play(restarted.clone(), x, labels)[300:] for labels in (y, other_past))
    assert (first == second).all()


EXTREMES = [
    "LearnNSE(n_models=1, chunk_size=2, memory=0, slope=100)",
    "LearnCDS(HoeffdingTree(grace_period=2), n_models=2, chunk_size=7, oversampling=5)",
    "FISH3(k=2, window=2, size_step=1)",
    "FISH3(k=30, window=20)",
    "LocalDetection(memory=1, grace_period=5, tie_threshold=1, max_megabytes=0.02)",
    "ADWINNaiveBayes(delta=0.9, n_bins=16)",
    "OneLayerNetwork(forgetting=0.5, ridge=1e-9)",
    "LambdaPerceptron(learning_rate=1000, forgetting_rate=1000)",
    "CALDS(detector=RandomAlarm(0.3), n_models=2, sample_size=2)",
    "CALDS(detector=EDDM, sample_size=3)",
    "TASVM(window=40, n_windows=1, coupling=0.001)",
    "GRI(forgetting=0.01, n_bins=16)",
    "EAE(n_models=1, n_stored=1, chunk_size=2, population=2, generations=1, margin=0)",
]


@pytest.mark.filterwarnings("error", "ignore:overflow::kappaplus.learners.core.bayes")
@pytest.mark.parametrize("spec", EXTREMES)
def test_extreme_parameters_and_values_give_finite_probabilities(random, spec):
    learner, numbers = as_learner(spec), [0.0, 1.0, -1e300, 1e300, 1e-300, 1e-90, np.nan]
    for row in range(400):
        x = {f"n{j}": random.choice(numbers) for j in range(row // 40) if random.random() < 0.9}
        x |= {"usual": random.normal(), "id": f"v{random.integers(1 + row)}"}
        if row:
            assert sum(learner.predict_proba_one(x).values()) == pytest.approx(1)
        learner.learn_one(x, int(random.integers(1 + row // 20)), random.choice([1e-6, 1, 1e6]))
    floats = [a for key, a in learner.state().items() if key.endswith(("weights", "units"))]
    assert all(np.isfinite(array).all() for array in floats)
