"""Ensembles whose members are weighted by their squared error on the last chunk of rows."""

import numpy as np

from kappaplus.common.arrays import Floats, Ints
from kappaplus.common.errors import InputError
from kappaplus.compiled import scratch, sized
from kappaplus.compiled.random import Random, Seed
from kappaplus.compiled.vectors import add_shares, fill
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.recent import RecentRows
from kappaplus.learners.core.row import Row
from kappaplus.learners.ensembles.cross_validation import Folds, squared_error
from kappaplus.learners.ensembles.members import MAX_MEMBERS, members
from kappaplus.learners.trees.hoeffding import HoeffdingTree
from kappaplus.recipes.parameters import parameter

_AWE, _AUE1, _AUE2 = range(3)
_TINY = 1e-300  # keeps the weight of a perfect member finite
_QUICK_TREE = HoeffdingTree(grace_period=100, split_confidence=0.01)
_CAUTIOUS_TREE = _QUICK_TREE.replace(leaf_prediction="naive_bayes", max_deviations=38.6)


class AWE(Learner):
    """An ensemble with a member for each chunk of rows, weighted by accuracy (Wang et al. 2003).

    A member never learns again. The best vote, each by how far it beat random guessing on the last
    chunk. A default member abstains on a row 38.6 standard deviations from all its classes, which
    is where MOA's densities vanish.

    Args:
        learner: The learner that each member is a copy of.
        n_models: How many of the stored members vote.
        n_stored: How many members are kept.
        chunk_size: The number of rows in a chunk. Nothing is learned until the first is complete.
        n_folds: Of the cross-validation that gives a new member its weight.
        seed: Of the folds. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.AWE(chunk_size=48)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learner: Learner = parameter(_CAUTIOUS_TREE, kw_only=False)
    n_models: int = parameter(15, at_least=1, at_most=MAX_MEMBERS)
    n_stored: int = parameter(30, at_least=1, at_most=MAX_MEMBERS)
    chunk_size: int = parameter(500, at_least=2, at_most=1_000_000)
    n_folds: int = parameter(10, at_least=2)
    seed: int | None = parameter(None, at_least=0)

    _scheme = _AWE

    def check(self) -> None:
        if self.n_folds > self.chunk_size:
            raise InputError(f"{type(self).__name__}: n_folds cannot exceed chunk_size.")

    @property
    def models_of_each(self) -> int:
        return max(self.n_stored, self.n_models) + 1

    def build(self, seed: Seed) -> Classifier:
        folds = Folds(count=self.n_folds, rows=self.chunk_size, random=Random(seed))
        pool = members(self.learner, self.models_of_each, seed)
        return ChunkEnsembleModel(self._scheme, pool, self.n_models, folds)


class AUE1(AWE):
    """The first accuracy-updated ensemble (Brzezinski and Stefanowski 2011).

    It is `AWE` with the inverse error as weight, in which voters that beat random guessing also
    learn each new chunk.

    Args:
        learner: The learner that each member is a copy of.
        n_models: How many of the stored members vote.
        n_stored: How many members are kept.
        chunk_size: The number of rows in a chunk. Nothing is learned until the first is complete.
        n_folds: Of the cross-validation that gives a new member its weight.
        seed: Of the folds. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.AUE1(chunk_size=48)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learner: Learner = parameter(_QUICK_TREE, kw_only=False)

    _scheme = _AUE1


class AUE2(Learner):
    """The second accuracy-updated ensemble (Brzezinski and Stefanowski 2014).

    After each chunk of rows, the members are weighted by their errors on it, and a new member,
    which is assumed to make none, replaces the worst. Then all members learn the chunk.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of members.
        chunk_size: The number of rows in a chunk. Nothing is learned until the first is complete.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.AUE2(chunk_size=48)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learner: Learner = parameter(_QUICK_TREE, kw_only=False)
    n_models: int = parameter(10, at_least=1, at_most=MAX_MEMBERS)
    chunk_size: int = parameter(500, at_least=1, at_most=1_000_000)

    def build(self, seed: Seed) -> Classifier:
        no_folds = Folds(count=0, rows=self.chunk_size, random=Random(seed))
        pool = members(self.learner, self.n_models + 1, seed)
        return ChunkEnsembleModel(_AUE2, pool, self.n_models, no_folds)


class ChunkEnsembleModel(Classifier):
    scheme: int
    voters: int
    chunk: RecentRows
    folds: Folds

    pool: list[Classifier]  # one more than can be stored, for the candidate
    capacity: int
    stored: int
    order: Ints  # the stored members, the lightest first; then the spare ones
    weights: Floats = sized("capacity")  # by place in the pool
    losses: Floats = sized("capacity")  # on the chunk so far
    class_counts: Floats = sized("classes")
    votes: Floats = scratch("classes")

    def __init__(self, scheme: int, pool: list[Classifier], voters: int, folds: Folds) -> None:
        super().__init__(
            scheme=scheme,
            voters=voters,
            chunk=RecentRows(capacity=folds.rows),
            folds=folds,
            pool=pool,
            capacity=len(pool),
            order=np.arange(len(pool)),
        )

    def vote(self, row: Row) -> Floats:
        fill(self.votes, 0.0)
        for rank in range(max(0, self.stored - self.voters), self.stored):
            member = self.order[rank]
            if self.weights[member] > 0:
                add_shares(self.votes, self.pool[member].vote(row), self.weights[member])
        return self.votes

    def learn(self, row: Row, label: int, weight: float) -> None:
        # Members do not change within a chunk, so they are scored now, while their votes are fresh.
        for rank in range(self.stored):
            self.losses[self.order[rank]] += squared_error(
                self.pool[self.order[rank]].vote(row), label
            )
        self.class_counts[label] += 1
        if self.chunk.add(row, label, weight):
            self.end_chunk(row)
            self.chunk.show(self.chunk.seen - 1, row)
            self.start_chunk()

    def end_chunk(self, row: Row) -> None:
        random_error = 0.0
        for label in range(row.classes):
            share = self.class_counts[label] / self.chunk.seen
            random_error += share * (1 - share) ** 2
        for rank in range(self.stored):
            self.weights[self.order[rank]] = self.weight(
                self.losses[self.order[rank]], random_error
            )
        candidate = self.order[self.stored]
        self.weights[candidate] = self.candidate_weight(self.pool[candidate], row, random_error)
        self.pool[candidate].reset()
        if self.admit(candidate):
            self.chunk.teach(self.pool[candidate], row)
        if self.scheme != _AWE:
            self.update_voters(candidate, row, random_error)

    def update_voters(self, candidate: int, row: Row, random_error: float) -> None:
        """Each row goes to all of them in turn, so that it is sorted into attributes only once."""
        for slot in range(self.chunk.seen):
            self.chunk.show(slot, row)
            for rank in range(max(0, self.stored - self.voters), self.stored):
                member = self.order[rank]
                beats_random = self.weights[member] * random_error > 1
                if member != candidate and (self.scheme == _AUE2 or beats_random):
                    self.pool[member].learn(row, self.chunk.labels[slot], self.chunk.weights[slot])

    def weight(self, loss: float, random_error: float) -> float:
        error = loss / self.chunk.seen
        if self.scheme == _AWE:
            return max(random_error - error, 0.0)
        return 1 / (error + _TINY + (random_error if self.scheme == _AUE2 else 0.0))

    def candidate_weight(self, model: Classifier, row: Row, random_error: float) -> float:
        """As in MOA, a fold's loss is divided by the size of the chunk, which flatters it."""
        if self.folds.count == 0:
            return self.weight(0.0, random_error)
        self.folds.draw(self.chunk.labels)
        weight = 0.0
        for fold in range(self.folds.count):
            weight += self.weight(self.folds.loss(fold, model, self.chunk, row), random_error)
        return weight / self.folds.count

    def admit(self, candidate: int) -> bool:
        """Store the candidate if there is room, or else if it outweighs the lightest member."""
        if self.stored < self.capacity - 1:
            self.stored += 1
        else:
            self.sort()
            if self.weights[candidate] <= self.weights[self.order[0]]:
                return False
            self.order[0], self.order[self.stored] = candidate, self.order[0]
        self.sort()
        return True

    def sort(self) -> None:
        """By insertion, which keeps the order of equals."""
        order = self.order
        for end in range(1, self.stored):
            rank = end
            while rank > 0 and self.weights[order[rank - 1]] > self.weights[order[rank]]:
                order[rank - 1], order[rank] = order[rank], order[rank - 1]
                rank -= 1

    def start_chunk(self) -> None:
        self.chunk.seen = 0
        fill(self.class_counts, 0.0)
        for member in range(self.capacity):
            self.losses[member] = 0.0

    def reset(self) -> None:
        self.stored = 0
        self.start_chunk()
