"""Every learner and detector that has a name keeps the contract, alone and nested."""

import pytest

import kappaplus as kp
from kappaplus.contract import detectors, learners
from kappaplus.recipes import registry

TREE = "HoeffdingTree(grace_period=20, split_confidence=0.2)"

# In place of defaults that are slow to check.
QUICK = {
    "AdaptiveRandomForest": "AdaptiveRandomForest(n_models=7)",
    "StreamingRandomPatches": "StreamingRandomPatches(n_models=7)",
    "SGBT": "SGBT(n_models=10)",
    "TASVM": "TASVM(window=40, n_windows=2)",
}
# With periods and limits so short that all the rare work happens.
BUSY = [
    TREE,
    "HoeffdingTree(grace_period=10, tie_threshold=1, binary_splits=True, max_megabytes=0.05)",
    "HoeffdingTree(grace_period=10, tie_threshold=1, leaf_prediction='naive_bayes')",
    "HoeffdingAdaptiveTree(grace_period=10, split_confidence=0.3, delta=0.5)",
    "AdaHoeffdingOptionTree(grace_period=10, split_confidence=0.3, option_confidence=0.9)",
    f"OzaBagASHT({TREE}, n_models=3)",
    f"LeveragingBag({TREE}, n_models=3, delta=0.5)",
    "AWE(n_models=2, n_stored=3, chunk_size=60, n_folds=3)",
    "AUE1(n_models=2, n_stored=3, chunk_size=60, n_folds=3)",
    "AUE2(n_models=3, chunk_size=60)",
    "DWM(n_models=4, period=3)",
    "KNN(k=3, window=50)",
    "SeasonalNaive(5)",
    "EFDT(grace_period=10, split_confidence=0.3, reevaluation_period=7)",
    "SAMKNN(k=3, max_rows=100, min_window=10)",
    "AMF(n_models=2, max_megabytes=0.05)",
    "SGBT(n_models=3, grace_period=5, max_megabytes=0.1)",
]
NESTED = [
    f"SWT({TREE}, lags=3)",
    "SWT(SWT(NaiveBayes), lags=2)",
    "SWT(AdaptiveRandomForest(n_models=6))",
    "SWT(DriftReset(LeveragingBag(n_models=2), EDDM))",
    "DriftReset(SWT(Perceptron), RandomAlarm(0.02))",
    "DriftReset(SeasonalNaive(3), PeriodicAlarm(50))",
    "OzaBag(SWT(NaiveBayes, lags=2), n_models=3)",
    "AUE2(SWT(KNN(window=40)), n_models=2, chunk_size=70)",
    "TemporalCorrection(DriftReset(HoeffdingTree, ADWIN))",
]


@pytest.mark.parametrize("spec", [*(QUICK.get(n, n) for n in registry.LEARNERS), *BUSY, *NESTED])
def test_learner(spec):
    assert kp.check_learner(spec) == list(learners.CHECKS)


@pytest.mark.parametrize("spec", [*registry.DETECTORS, "ADWIN(two_sided=True)"])
def test_detector(spec):
    assert kp.check_detector(spec) == list(detectors.CHECKS)
