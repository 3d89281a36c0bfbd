"""Writes what users of a release may have stored, with that release's later answers as the truth.

Run it once for each release, on that release: ``python -m tests.storage.fixtures``. It uses
only public names, so it runs on the older ones too. A folder in ``released`` is never changed.
"""

import csv
import datetime as dt
import json
import pickle
import random
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np

import kappaplus as kp

RELEASED = Path(__file__).with_name("released")
LEARNED, LATER = 500, 300

# So that trees split, chunks fill and windows turn over within a short stream.
_EAGER = {
    "grace_period": 30, "tie_threshold": 0.3, "n_models": 3, "n_stored": 4, "n_folds": 2,
    "chunk_size": 80, "window": 40,
}  # fmt: skip
CHECKPOINT_LEARNERS = ["NaiveBayes", "SWT(HoeffdingTree(grace_period=30, tie_threshold=0.3))"]
CHECKPOINT_OPTIONS = {"entity": "shop", "delay": 7}


def examples():
    """Three classes in runs, a drift at row 250, a nominal input and missing values."""
    draw, label, rows = random.Random(0), 0, []
    for row in range(LEARNED + LATER):
        label = int(3 * draw.random()) if draw.random() < 0.6 else label
        place = label if row < 250 else 2 - label
        x = {
            "level": round(place + 1.6 * draw.random(), 3),
            "noise": round(draw.random(), 3),
            "colour": ["red", "green", "blue"][place if draw.random() < 0.6 else row % 3],
        }
        if row % 17 == 16:
            del x["level"]
        rows.append((x, "abc"[label]))
    return rows


def errors():
    draw = random.Random(0)
    return [int(draw.random() < (0.1, 0.6)[row // 300 % 2]) for row in range(2400)]


def later_answers(model):
    """Its predictions for the later rows: first without learning, then learning each."""
    frozen = "".join(model.predict_one(x) or "-" for x, _ in examples()[LEARNED:])
    learning = ""
    for x, label in examples()[LEARNED:]:
        learning += model.predict_one(x) or "-"
        model.learn_one(x, label)
    return {"frozen": frozen, "learning": learning}


def later_signals(detector):
    signals = ""
    for error in errors()[850:]:
        detector.update(error)
        signals += str(detector.signal)
    return signals


def write_stream(path):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, ["shop", "level", "noise", "colour", "label"])
        writer.writeheader()
        for row, (x, label) in enumerate(examples()):
            writer.writerow(x | {"shop": f"shop{row * row % 5}", "label": label})
    return path


class ColourCounter:
    """Stands for a model of another library, whose own pickles might change with its version."""

    def __init__(self):
        self.counts = Counter()

    def learn_one(self, x, y):
        self.counts[x.get("colour"), y] += 1

    def predict_one(self, x):
        return max("abc", key=lambda label: self.counts[x.get("colour"), label])


class Centroids:
    """Likewise, with scikit-learn's interface."""

    def __init__(self):
        self.means = {}

    def partial_fit(self, x, y, classes):
        label = y[0].item() if isinstance(y[0], np.generic) else y[0]
        self.means[label] = 0.9 * self.means.get(label, x[0, 0]) + 0.1 * x[0, 0]

    def predict(self, x):
        return np.array([min(self.means, key=lambda label: abs(self.means[label] - x[0, 0]))])


class Streak:
    """Likewise, a detector."""

    errors, drift_detected = 0, False

    def update(self, error):
        self.errors = self.errors + 1 if error else 0
        self.drift_detected = self.errors == 4


def eager(learner):
    given = learner.parameters()
    changes = {name: value for name, value in _EAGER.items() if name in given}
    if isinstance(given.get("learner"), kp.Learner):
        changes["learner"] = eager(given["learner"])
    return learner.replace(**changes)


def trained(learner):
    for x, label in examples()[:LEARNED]:
        learner.learn_one(x, label)
    return learner


def evaluated(learner):
    """Its schema then holds the functions that restore whole numbers and dates."""
    rows = [
        (x | {"count": row % 4, "day": dt.date(2020, 1, 1 + row % 28)}, label)
        for row, (x, label) in enumerate(examples()[:LEARNED])
    ]
    return kp.evaluate(rows, learner).models[0]


def public(base):
    found = {name: getattr(kp, name) for name in kp.__all__}
    return {
        name: cls
        for name, cls in found.items()
        if isinstance(cls, type) and issubclass(cls, base) and cls is not base
    }


def main():
    from tests.storage.fixtures import Centroids, ColourCounter, Streak  # as pickles will name them

    folder = RELEASED / kp.__version__
    folder.mkdir(parents=True)
    answers, pickles = {}, {}
    for name, cls in public(kp.Learner).items():
        if name != "Retrain":  # it holds a foreign model, so is only ever pickled
            trained(eager(cls())).save(folder / f"{name}.model")
            answers[name] = later_answers(kp.load(folder / f"{name}.model"))
    for name, cls in public(kp.Detector).items():
        detector = cls()
        for error in errors()[:850]:
            detector.update(error)
        pickles[name] = pickle.dumps(detector)
        answers[name] = later_signals(detector)
    for name, learner in {
        "untrained": kp.OzaBag(kp.Perceptron(), n_models=2),
        "nested": trained(kp.SWT(eager(kp.LeveragingBag(seed=3)), lags=2)),
        "evaluated": evaluated(kp.NaiveBayes()),
        "foreign_dicts": evaluated(ColourCounter()),
        "foreign_arrays": evaluated(Centroids()),
        "foreign_detector": trained(kp.DriftReset(kp.NaiveBayes(), Streak())),
    }.items():
        pickles[name] = pickle.dumps(learner)
        answers[name] = later_answers(pickle.loads(pickles[name]))
    with zipfile.ZipFile(folder / "pickles.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, data in pickles.items():
            zipped.writestr(name, data)

    stream, options = write_stream(folder / "stream.csv"), CHECKPOINT_OPTIONS
    kp.evaluate(stream, CHECKPOINT_LEARNERS, limit=LEARNED, checkpoint=folder / "run", **options)
    whole = kp.evaluate(stream, CHECKPOINT_LEARNERS, **options).to_dict()
    answers["run"] = [result["accuracy"] for result in whole["results"]]
    stream.unlink()
    (folder / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    main()
