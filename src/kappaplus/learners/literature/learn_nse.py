"""Learn++ for changing environments, and its form for rare classes."""

import math

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import interpreted, scratch, sized
from kappaplus.compiled.random import Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.recent import RecentRows
from kappaplus.learners.core.row import Row
from kappaplus.learners.ensembles.members import members
from kappaplus.learners.literature.committee import LARGEST_CHUNK, LARGEST_POOL, Committee
from kappaplus.learners.literature.smote import smote
from kappaplus.recipes.parameters import parameter

_LEAST_ODDS = 0.01  # caps the weight of a member
_LAST_RESORT = 1e-9  # the weight of the newest member, if no other has one


class LearnNSE(Learner):
    """Learn++.NSE: a voter for each chunk, weighted by its recent errors (a reconstruction).

    After Elwell and Polikar (2011). Errors count most on the rows that the ensemble got wrong, and
    are averaged over a member's last ``memory`` chunks or so. A member that is no use has no vote,
    and returns when its concept does. Built from a description of the authors' group's code. Our
    choices: naive Bayes members, and replacing the lightest one once there are ``n_models``.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The most members that are kept.
        chunk_size: The number of rows in a chunk. Nothing is learned until the first is complete.
        slope: How steeply the weight of old errors falls.
        memory: The age, in chunks, at which an error counts half.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.LearnNSE(chunk_size=48)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learner: Learner = parameter("NaiveBayes", kw_only=False)
    n_models: int = parameter(50, at_least=1, at_most=LARGEST_POOL)
    chunk_size: int = parameter(250, at_least=2, at_most=LARGEST_CHUNK)
    slope: float = parameter(0.5, at_least=0.01, at_most=100)
    memory: int = parameter(10, at_least=0, at_most=1_000)

    def build(self, seed: Seed) -> Classifier:
        return self._model(seed)

    def _model(self, seed: Seed, oversampling: int = 0, k: int = 0) -> Classifier:
        ages = np.arange(self.memory + 2 + math.ceil(20 / self.slope))  # older ones weigh < 1e-8
        pool = members(self.learner, self.n_models, seed)
        return LearnModel(
            committee=Committee(pool, self.chunk_size, seed.number(), soft=False),
            recency=(1 + np.tanh(self.slope * (self.memory + 1 - ages) / 2)) / 2,
            odds=np.zeros((self.n_models, len(ages))),
            ages=np.zeros(self.n_models, np.int64),
            emphasis=np.ones(self.chunk_size),
            oversampling=oversampling,
            k=k,
            synthetic=RecentRows(capacity=oversampling * self.chunk_size),
        )


class LearnCDS(LearnNSE):
    """Learn++.CDS: `LearnNSE` with SMOTE for the rarest class (a reconstruction).

    After Ditzler and Polikar (2013). Each row of that class gets ``oversampling`` synthetic ones,
    on the way to one of its ``k`` nearest in the chunk. Built from a description of the first
    author's code, whose members are CART trees. Our choices: those of `LearnNSE`, and scoring
    members on the real rows only.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The most members that are kept.
        chunk_size: The number of rows in a chunk. Nothing is learned until the first is complete.
        slope: How steeply the weight of old errors falls.
        memory: The age, in chunks, at which an error counts half.
        oversampling: The number of synthetic rows for each row of the rarest class.
        k: How many of a row's nearest neighbours a synthetic row may lean towards.
        seed: Of its random draws. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.LearnCDS(chunk_size=48)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    oversampling: int = parameter(2, at_least=1, at_most=100)
    k: int = parameter(3, at_least=1, at_most=1_000)
    seed: int | None = parameter(None, at_least=0)

    def build(self, seed: Seed) -> Classifier:
        return self._model(seed, self.oversampling, self.k)


class LearnModel(Classifier):
    committee: Committee
    recency: Floats  # the weight of an error that is 0, 1, ... chunks old
    odds: FloatMatrix  # of each member's errors, the newest first
    ages: Ints
    emphasis: Floats = scratch()  # on each row of the chunk

    oversampling: int
    k: int
    synthetic: RecentRows = scratch()
    class_counts: Floats = sized("classes")
    votes: Floats = scratch("classes")

    def vote(self, row: Row) -> Floats:
        return self.committee.vote(row)

    def learn(self, row: Row, label: int, weight: float) -> None:
        committee = self.committee
        self.class_counts[label] += 1
        if committee.chunk.add(row, label, weight):
            committee.poll(0, committee.size, row)
            self.emphasise_mistakes()
            if self.oversampling:
                self.oversample(row)
            committee.train(self.vacate(), self.synthetic, row)
            self.reweigh()
            committee.end_chunk()

    @interpreted
    def emphasise_mistakes(self) -> None:
        """The ensemble's mistakes get half of the emphasis."""
        wrong = self.committee.mistakes()
        self.emphasis.fill(1)
        if self.committee.size and 0 < wrong.sum() < len(wrong):
            self.emphasis[~wrong] = wrong.sum() / (~wrong).sum()

    @interpreted
    def oversample(self, row: Row) -> None:
        chunk, synthetic = self.committee.chunk, self.synthetic
        present = np.unique(chunk.labels)
        rarest = present[self.class_counts[present].argmin()]
        rare = np.flatnonzero((chunk.labels == rarest) & (len(present) > 1))
        parents = rare.repeat(self.oversampling)
        synthetic.seen = made = len(parents)
        if made:
            numeric, generator = row.is_nominal == 0, self.committee.generator()
            synthetic.values[:made] = smote(
                chunk.values[rare], numeric, self.oversampling, self.k, generator
            )
            synthetic.past[:made], synthetic.labels[:made] = chunk.past[parents], rarest
            synthetic.weights[:made] = chunk.weights[parents]

    @interpreted
    def vacate(self) -> int:
        """The place for the new member."""
        committee = self.committee
        full = committee.size == committee.capacity
        member = int(committee.weights.argmin()) if full else committee.size
        self.ages[member] = 0
        return member

    @interpreted
    def reweigh(self) -> None:
        committee, size = self.committee, self.committee.size
        wrong = committee.opinions[:size].argmax(axis=2) != committee.chunk.labels
        errors = np.minimum(np.average(wrong, axis=1, weights=self.emphasis), 0.5)
        self.odds[:size] = np.column_stack([errors / (1 - errors), self.odds[:size, :-1]])
        self.ages[:size] += 1
        lived = self.recency * (np.arange(len(self.recency)) < self.ages[:size, None])
        mean_odds = np.average(self.odds[:size], axis=1, weights=lived)
        committee.weights[:size] = -np.log(np.maximum(mean_odds, _LEAST_ODDS))
        if not committee.weights[:size].any():  # as with many classes, where half right is good
            committee.weights[self.ages[:size].argmin()] = _LAST_RESORT

    def reset(self) -> None:
        self.committee.clear()
        for label in range(len(self.class_counts)):
            self.class_counts[label] = 0
