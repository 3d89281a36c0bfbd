"""Dynamic weighted majority."""

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import scratch, sized
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import add_at, argmax, fill
from kappaplus.learners.base import Learner
from kappaplus.learners.batch import ABSTAIN
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.ensembles.members import MAX_MEMBERS, members
from kappaplus.recipes.parameters import parameter


class DWM(Learner):
    """Dynamic weighted majority: a vote whose members come and go (Kolter and Maloof 2007).

    Once a ``period``, members that are wrong lose weight, and a new one joins if the vote is wrong.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The most members that are kept. The lightest makes way for a new one.
        period: The number of rows between changes of the weights.
        penalty: What the weight of a member that is wrong is multiplied by.
        min_weight: A member is dropped below this share of the heaviest one's weight.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.DWM(n_models=10)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learner: Learner = parameter("NaiveBayes", kw_only=False)
    n_models: int = parameter(100, at_least=1, at_most=MAX_MEMBERS)
    period: int = parameter(50, at_least=1)
    penalty: float = parameter(0.5, above=0, at_most=1)
    min_weight: float = parameter(0.01, at_least=0, below=1)

    def build(self, seed: Seed) -> Classifier:
        return WeightedMajorityModel(
            pool=members(self.learner, self.n_models, seed),
            capacity=self.n_models,
            period=self.period,
            penalty=self.penalty,
            min_weight=self.min_weight,
        )


class WeightedMajorityModel(Classifier):
    period: int
    penalty: float
    min_weight: float

    pool: list[Classifier]
    capacity: int
    experts: int  # the first so many of ``order`` are at work, the oldest first
    order: Ints = sized("capacity")
    weights: Floats = sized("capacity")  # by place in the pool
    rows: int
    votes: Floats = scratch("classes")

    def vote(self, row: Row) -> Floats:
        fill(self.votes, 0.0)
        for rank in range(self.experts):
            expert = self.order[rank]
            choice = self.pool[expert].predict(row)
            if choice != ABSTAIN:
                add_at(self.votes, choice, self.weights[expert])
        return self.votes

    def learn(self, row: Row, label: int, weight: float) -> None:
        if self.experts == 0:
            for place in range(self.capacity):
                self.order[place] = place
            self.add_expert()
        self.rows += 1
        if self.rows % self.period == 0:
            self.review(row, label)
        for rank in range(self.experts):
            self.pool[self.order[rank]].learn(row, label, weight)

    def review(self, row: Row, label: int) -> None:
        heaviest = 0.0
        for rank in range(self.experts):
            expert = self.order[rank]
            if self.pool[expert].predict(row) != label:
                self.weights[expert] *= self.penalty
            heaviest = max(heaviest, self.weights[expert])
        wrong = argmax(self.vote(row)) != label
        for rank in range(self.experts - 1, -1, -1):
            self.weights[self.order[rank]] /= heaviest
            if self.weights[self.order[rank]] < self.min_weight:
                self.remove(rank)
        if wrong:
            self.add_expert()

    def add_expert(self) -> None:
        if self.experts == self.capacity:
            lightest = 0
            for rank in range(self.experts):
                if self.weights[self.order[rank]] < self.weights[self.order[lightest]]:
                    lightest = rank
            self.remove(lightest)
        self.pool[self.order[self.experts]].reset()
        self.weights[self.order[self.experts]] = 1.0
        self.experts += 1

    def remove(self, rank: int) -> None:
        expert = self.order[rank]
        self.experts -= 1
        for later in range(rank, self.experts):
            self.order[later] = self.order[later + 1]
        self.order[self.experts] = expert

    def reset(self) -> None:
        self.experts = self.rows = 0
