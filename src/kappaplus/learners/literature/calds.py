"""Context-aware learning with recurring concepts."""

import math

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.compiled import interpreted, scratch, sized
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, Detector, Monitor
from kappaplus.learners.base import Learner
from kappaplus.learners.core.bayes import Bayes
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.recent import RecentRows
from kappaplus.learners.core.row import Row
from kappaplus.learners.ensembles.cross_validation import squared_error
from kappaplus.learners.ensembles.members import members
from kappaplus.recipes.parameters import parameter

_VACANT = 0
_IMPLAUSIBLE = -1e6  # a log density


class CALDS(Learner):
    """Stores a model at each drift, for when its concept returns (reconstructs Gomes et al. 2010).

    After a drift a new model learns until there are ``sample_size`` rows from the warning on. The
    stored models are then scored by their error on those rows and by how like their own context the
    rows are, and the best takes over if it beats the class priors. Built from the abstract of a
    follow-up paper. Our choices: the parameters, all inputs as the context, and discarding the
    longest idle model.

    Args:
        learner: The learner that each stored model is a copy of.
        detector: The drift detector that watches the errors.
        n_models: The most models that are stored.
        sample_size: The number of rows on which stored models are compared after a drift.
        context_share: The weight of a familiar context, against that of a low error, in that
            comparison.
        equivalence: A model is not stored if its agreement with a stored one, from -1 to 1, is
            above this.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.CALDS()
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learner: Learner = parameter("NaiveBayes", kw_only=False)
    detector: Detector = parameter("DDM", kw_only=False)
    n_models: int = parameter(20, at_least=2, at_most=1_000)
    sample_size: int = parameter(50, at_least=2, at_most=10_000)
    context_share: float = parameter(0.5, at_least=0, at_most=1)
    equivalence: float = parameter(0.9, at_least=0, at_most=1)

    def build(self, seed: Seed) -> Classifier:
        contexts = Bayes()
        contexts.models = self.n_models
        return RecurringModel(
            models=members(self.learner, self.n_models, seed),
            monitor=self.detector.monitor(seed.child(self.n_models)),
            contexts=contexts,
            sample=RecentRows(capacity=self.sample_size),
            capacity=self.n_models,
            rows=self.sample_size,
            context_share=self.context_share,
            equivalence=self.equivalence,
        )


class RecurringModel(Classifier):
    models: list[Classifier]
    monitor: Monitor
    contexts: Bayes  # for each model, the inputs that it was used on, as a single class
    sample: RecentRows  # the rows since the warning began; during a long one, the latest of them
    capacity: int
    rows: int
    context_share: float
    equivalence: float

    clock: int
    last_used: Ints = sized("capacity")  # by the clock, or _VACANT
    active: int
    outgoing: int
    sampling: bool

    # Of the stored models on the sample.
    predictions: IntMatrix = scratch("capacity", "rows")
    losses: FloatMatrix = scratch("capacity", "rows")
    densities: FloatMatrix = scratch("capacity", "rows")
    votes: Floats = scratch("classes")

    def vote(self, row: Row) -> Floats:
        return self.models[self.active].vote(row)

    def predict(self, row: Row) -> int:
        return self.models[self.active].predict(row)

    def learn(self, row: Row, label: int, weight: float) -> None:
        signal = NORMAL
        if not self.sampling:
            signal = self.monitor.update(self.models[self.active].predict(row) != label)
            if signal == NORMAL:
                self.sample.seen = 0
            elif self.sample.seen == self.rows:
                self.drop_older_half()
        if self.sampling or signal != NORMAL:
            self.sample.add(row, label, weight)
        if signal == DRIFT:
            self.outgoing, self.sampling = self.active, True
            self.active = self.longest_idle()
            self.vacate(self.active)
            self.catch_up(row)
        else:
            self.train(row, label, weight)
        if self.sampling and self.sample.seen == self.rows:
            self.settle(row)

    def train(self, row: Row, label: int, weight: float) -> None:
        self.clock += 1
        self.last_used[self.active] = self.clock
        self.models[self.active].learn(row, label, weight)
        self.contexts.learn(self.active, row.attributes(), 0, 1.0)

    def catch_up(self, row: Row) -> None:
        for index in range(self.sample.seen):
            self.sample.show(index, row)
            self.train(row, self.sample.labels[index], self.sample.weights[index])

    def settle(self, row: Row) -> None:
        """With the sample complete, keep the new model or go back to a stored one."""
        for index in range(self.rows):
            self.sample.show(index, row)
            for model in range(self.capacity):
                if self.last_used[model] != _VACANT:
                    self.examine(model, index, row)
        if self.outgoing_is_duplicate():
            self.vacate(self.outgoing)
        chosen = self.choose()
        if chosen != self.active:
            self.vacate(self.active)
            self.active = chosen
            self.catch_up(row)
        self.sampling, self.sample.seen = False, 0

    def examine(self, model: int, index: int, row: Row) -> None:
        self.predictions[model, index] = self.models[model].predict(row)
        vote = self.models[model].vote(row)
        self.losses[model, index] = squared_error(vote, self.sample.labels[index])
        score = self.contexts.log_score(model, row.attributes(), 0)
        density = score - math.log(self.contexts.class_weights[model, 0])
        self.densities[model, index] = max(density, _IMPLAUSIBLE)

    def vacate(self, model: int) -> None:
        self.models[model].reset()
        self.contexts.release_records(model)
        self.contexts.clear_model(model)
        self.last_used[model] = _VACANT

    @interpreted
    def drop_older_half(self) -> None:
        sample = self.sample
        sample.seen //= 2
        for array in (sample.values, sample.past, sample.labels, sample.weights):
            array[: sample.seen] = array[-sample.seen :]

    @interpreted
    def longest_idle(self) -> int:
        return min((m for m in range(self.capacity) if m != self.active), key=self.last_used.item)

    @interpreted
    def outgoing_is_duplicate(self) -> bool:
        others = np.setdiff1d(np.flatnonzero(self.last_used), [self.active, self.outgoing])
        agreement = (self.predictions[others] == self.predictions[self.outgoing]).mean(axis=1)
        return bool(np.any(2 * agreement - 1 > self.equivalence))

    @interpreted
    def choose(self) -> int:
        priors = np.bincount(self.sample.labels) / self.rows
        errors, stored = self.losses.mean(axis=1), self.last_used != _VACANT
        stored[self.active] = False
        useful = stored & (errors < np.sum(priors * (1 - priors) ** 2))
        if not useful.any():
            return self.active
        densities = np.where(stored, self.densities.mean(axis=1), -np.inf)
        likeness = np.exp(densities - densities.max())
        scores = (1 - self.context_share) * (1 - errors)
        scores += self.context_share * likeness / likeness.sum()
        return int(np.where(useful, scores, -1).argmax())

    def reset(self) -> None:
        for model in range(self.capacity):
            self.vacate(model)
        self.monitor.reset()
        self.active, self.sampling, self.sample.seen = 0, False, 0
