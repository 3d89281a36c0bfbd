"""MOA's accuracies (whole stream, test-then-train, seed 1) and its predictions row by row."""

import csv
import gzip
from functools import cache

import numpy as np
import pytest

import kappaplus as kp
from kappaplus.streams.memory import collect
from kappaplus.streams.sources import open_stream

# On electricity and on covertype.
DETERMINISTIC = {
    "NoChange": (85.331, 95.061),
    "MajorityClass": (57.534, 48.759),
    "NaiveBayes": (73.638, 60.521),
    "Perceptron": (79.200, 48.759),
    "HoeffdingTree": (78.242, 80.579),
    "HoeffdingAdaptiveTree": (81.107, 82.602),
    "AdaHoeffdingOptionTree": (82.956, 88.717),
    "DriftReset(NaiveBayes(fallback=False), DDM)": (85.388, 88.029),
    "DriftReset(NaiveBayes(fallback=False), EDDM)": (84.969, 86.090),
    "DriftReset(HoeffdingTree(fallback=False), EDDM)": (85.258, 86.018),
    "SWT(HoeffdingTree)": (86.202, 95.251),
    "SWT(HoeffdingAdaptiveTree)": (87.010, 95.387),
    "DWM": (79.332, 82.894),
    "AWE": (76.582, 80.225),
    "AUE2": (77.984, 87.026),
}
RANDOMISED = {
    "OzaBag": (79.107, 84.128),
    "OzaBagADWIN": (82.252, 84.760),
    "OzaBagASHT": (81.451, 83.513),
    "LeveragingBag": (86.280, 91.712),
    "SWT(LeveragingBag)": (89.047, 95.847),
    "AdaptiveRandomForest(n_models=10)": (87.542, 94.637),
}


@cache
def loaded(name):
    return collect(open_stream(name))


def accuracy(data, spec, seed=1):
    return 100 * kp.evaluate(loaded(data), spec, seed=seed).to_dict()["results"][0]["accuracy"]


@pytest.mark.parametrize("spec", DETERMINISTIC)
def test_deterministic_learners_are_within_half_a_point(spec):
    ours = accuracy("electricity", spec), accuracy("covertype", spec)
    assert ours == pytest.approx(DETERMINISTIC[spec], abs=0.5)


@pytest.mark.parametrize("spec", RANDOMISED)
def test_randomised_learners_are_at_most_half_a_point_below(spec):
    electricity, covertype = RANDOMISED[spec]
    assert np.mean([accuracy("electricity", spec, seed) for seed in (1, 2, 3)]) > electricity - 0.5
    assert accuracy("covertype", spec) > covertype - 0.5


def test_listed_departures_only_gain():
    assert (
        np.mean(
            [
                accuracy("electricity", "StreamingRandomPatches(n_models=10)", seed)
                for seed in (1, 2)
            ]
        )
        > 83.872
    )
    assert accuracy(
        "electricity", "DriftReset(HoeffdingTree(fallback=False), DDM)"
    ) == pytest.approx(85.655, abs=0.5)
    assert accuracy("covertype", "DriftReset(HoeffdingTree(fallback=False), DDM)") > 82.577


@pytest.mark.parametrize("data", ["electricity", "covertype"])
def test_the_adaptive_tree_loses_to_no_change_and_swt_turns_that_round(data):
    specs = ["HoeffdingAdaptiveTree", "SWT(HoeffdingAdaptiveTree)", "SWT(LeveragingBag)"]
    plain, *wrapped = (
        r["kappa_plus"] for r in kp.evaluate(loaded(data), specs).to_dict()["results"]
    )
    assert plain < 0 < min(wrapped)


@pytest.mark.parametrize("name", ["electricity", "elec2_raw", "elecNormNew"])
def test_predictions_agree_row_by_row(shared, tmp_path, name):
    specs = {
        "naive-bayes": "NaiveBayes(fallback=False)",
        "hoeffding-tree": "HoeffdingTree(fallback=False)",
        "ada-option-tree": "AdaHoeffdingOptionTree(fallback=False)",
        "dwm": "DWM(NaiveBayes(fallback=False))",
    }
    data = name if name == "electricity" else shared / "data" / f"{name}.arff.gz"
    kp.evaluate(data, list(specs.values()), predictions=tmp_path / "ours.csv")
    with gzip.open(shared / "moa" / f"predictions-{name}.csv.gz", "rt") as file:
        theirs = list(csv.DictReader(file))
    _, *ours = csv.reader((tmp_path / "ours.csv").read_text().splitlines())
    for column, key in enumerate(specs, start=2):
        assert np.mean([a[column] == b[key] for a, b in zip(ours, theirs, strict=True)]) > 0.995, (
            key
        )
