"""Each check fails on a learner or detector that has its fault."""

import itertools

import numpy as np
import pytest

import kappaplus as kp
from kappaplus.contract import detectors, learners
from kappaplus.contract.sample import CLASSES, Sample
from kappaplus.extending import DRIFT, NORMAL, Classifier, Monitor, Row, parameter
from kappaplus.learners.batch import ARRIVAL

COUNTER = itertools.count()


def altered(change):
    """Naive Bayes, whose predictions for a batch pass through ``change``."""

    class Altered(kp.NaiveBayes):
        def run(self, batch, jobs=1):
            return change(super().run(batch), batch=batch, jobs=jobs, self=self)

    return Altered


def peek(predictions, batch, **_):
    own = (batch.labels != ARRIVAL) & (batch.rows < batch.arrivals)
    predictions[batch.rows[own]] = batch.labels[own]
    return predictions


def scribble(predictions, batch, **_):
    batch.x[0] = 0
    return predictions


def keep_input(predictions, batch, self, **_):
    earlier, self.kept = getattr(self, "kept", batch.weights), batch.weights
    return predictions * earlier.any()


def hidden_state(predictions, self, **_):
    seen, self.seen = hasattr(self, "seen"), True
    return predictions * seen


class DeafToDicts(kp.NaiveBayes):
    def learn_one(self, x, y, w=1.0):
        super().learn_one({}, y, w)


class LearnsFromItself(kp.NaiveBayes):
    def predict_one(self, x):
        self.learn_one(x, label := super().predict_one(x))
        return label


class Unnormalised(kp.NaiveBayes):
    def predict_proba_one(self, x):
        return {label: 2 * share for label, share in super().predict_proba_one(x).items()}


class Contrary(kp.NaiveBayes):
    def predict_one(self, x):
        shares = self.predict_proba_one(x)
        return min(shares, key=shares.get)


class ForgetsIds(kp.SWT):
    def learn_one(self, x, y, w=1.0, *, entity=None, id=None):
        super().learn_one(x, y, w, entity=entity)


class IgnoresSeed(kp.NaiveBayes):
    seed: int | None = parameter(None)


class SharesModel(kp.NaiveBayes):
    def clone(self, seed=None):
        twin = super().clone(seed)
        twin._engine = self._engine
        return twin


class Grudge(Classifier):
    first: int = -1

    def predict(self, row: Row) -> int:
        return max(self.first, 0)

    def learn(self, row: Row, label: int, weight: float) -> None:
        if self.first < 0:
            self.first = label


class NeverForgets(kp.Learner):
    def build(self, seed):
        return Grudge()


class HidesParameter(kp.NaiveBayes):
    depth: int = parameter(1)

    def __repr__(self):
        return "HidesParameter()"


BROKEN_LEARNERS = [
    ("known_classes", altered(lambda p, **_: p + 1)),
    ("block_size", altered(lambda p, **_: np.append(0, p[1:]))),
    ("unrevealed_labels", altered(peek)),
    ("declared_classes", altered(lambda p, batch, **_: p * (len(batch.schema.classes) <= CLASSES))),
    ("read_only", altered(scribble)),
    ("read_only", altered(keep_input)),
    ("single_rows", DeafToDicts),
    ("serving", ForgetsIds),
    ("pure_predictions", LearnsFromItself),
    ("probabilities", Unnormalised),
    ("probabilities", Contrary),
    ("seeds", altered(lambda p, **_: np.roll(p, next(COUNTER)))),
    ("seeds", IgnoresSeed),
    ("jobs", altered(lambda p, jobs, **_: p * (jobs == 1))),
    ("clones", SharesModel),
    ("resuming", altered(hidden_state)),
    ("reset", NeverForgets),
    ("spec", HidesParameter(depth=2)),
]


class Scripted(Monitor):
    answer: int
    period: int
    rows: int

    def update(self, error: float) -> int:
        self.rows += 1
        return self.answer if self.rows % self.period == 0 else NORMAL


class Script(kp.Detector):
    """It has no ``reset``."""

    answer: int = parameter(DRIFT)

    def build(self, seed):
        return Scripted(answer=self.answer, period=50)


class Unsteady(Script):
    def build(self, seed):
        return Scripted(answer=DRIFT, period=50 + next(COUNTER))


class SeededScript(Script):
    seed: int | None = parameter(None)


class SharesMonitor(Script):
    def clone(self):
        return self


class ForgetsInPickle(Script):
    def __getstate__(self):
        return super().__getstate__() | {"state": {}}


class TwoLines(Script):
    def __repr__(self):
        return "TwoLines(\n)"


BROKEN_DETECTORS = [
    ("signals", Script(answer=7)),
    ("rising_errors", Script(answer=NORMAL)),
    ("seeds", Unsteady),
    ("seeds", SeededScript),
    ("clones", SharesMonitor),
    ("resuming", ForgetsInPickle),
    ("reset", Script),
    ("spec", TwoLines),
]


def test_every_check_has_a_culprit():
    assert {check for check, _ in BROKEN_LEARNERS} == set(learners.CHECKS)
    assert {check for check, _ in BROKEN_DETECTORS} == set(detectors.CHECKS)


@pytest.mark.parametrize(("check", "learner"), BROKEN_LEARNERS)
def test_a_broken_learner_fails(check, learner):
    with pytest.raises(kp.ContractError, match=f"\n  {check}: ") as caught:
        kp.check_learner(learner, rows=300, skip=learners.CHECKS.keys() - {check})
    error = caught.value.failures[check]
    assert type(error) is AssertionError or "read-only" in str(error)


@pytest.mark.parametrize(("check", "detector"), BROKEN_DETECTORS)
def test_a_broken_detector_fails(check, detector):
    with pytest.raises(kp.ContractError) as caught:
        kp.check_detector(detector, skip=detectors.CHECKS.keys() - {check})
    assert type(caught.value.failures[check]) is AssertionError


class Overflows(Classifier):
    def learn(self, row: Row, label: int, weight: float) -> None:
        self.votes[label] += row.values[4] ** 2 if row.values[4] > 0 else 0.0


class Overruns(Classifier):
    def learn(self, row: Row, label: int, weight: float) -> None:
        self.votes[label * 1000] += weight


@pytest.mark.parametrize(
    ("model", "check", "message"),
    [
        (Overflows, "probabilities", r"nan.* Row 241 holds .*extreme=1e\+308"),
        (Overruns, "block_size", r"IndexError.* Row \d+ holds .*class 1 for the first time"),
        (Overruns, "pure_predictions", r"IndexError.* Row \d+ holds .*class 1 for the first"),
    ],
)
def test_a_failure_names_its_row_and_values(model, check, message):
    learner = type("Mine", (kp.Learner,), {"build": lambda self, seed: model()})
    with pytest.raises(kp.ContractError, match=message):
        kp.check_learner(learner, rows=300, skip=learners.CHECKS.keys() - {check})


def test_all_failures_are_reported_together():
    with pytest.raises(kp.ContractError) as caught:
        kp.check_detector(Script(answer=7))
    assert list(caught.value.failures) == ["signals", "rising_errors", "reset"]


def test_bad_options_are_refused():
    with pytest.raises(kp.InputError, match="Did you mean block_size"):
        kp.check_learner("NoChange", skip="blocksize")
    with pytest.raises(kp.InputError, match="at least 100 rows"):
        kp.check_learner("NoChange", rows=5)


@pytest.mark.parametrize("length", [100, 1200])
def test_the_sample_is_as_awkward_as_it_claims(length):
    sample = Sample.awkward(length).disordered()
    rows, half = sample.rows, length // 2
    assert rows.labels[:half].max() < 8 < rows.labels.max() + 1
    assert rows.labels.min() < 0 == rows.weights.min()
    assert np.isnan(rows.x).all(axis=1).any()
    assert np.nanmax(np.abs(rows.x)) > 1e300
    assert np.nanmax(rows.x[:half, 5]) < np.nanmax(rows.x[:, 5])
    assert (np.diff(rows.label_times) < 0).any()
    assert len({piece.batch.x.shape[1] for piece in sample.pieces()}) == 2
