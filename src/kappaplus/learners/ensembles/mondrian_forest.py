"""The aggregated Mondrian forest."""

from kappaplus.common.arrays import Floats
from kappaplus.compiled import scratch
from kappaplus.compiled.lanes import padded
from kappaplus.compiled.random import Random, Seed
from kappaplus.compiled.vectors import fill
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.learners.core.scaler import fill_gaps
from kappaplus.learners.core.scales import RunningScales
from kappaplus.learners.ensembles.members import MAX_MEMBERS
from kappaplus.learners.trees.mondrian import MondrianTree
from kappaplus.recipes.parameters import parameter

_TREES_SHARE = 0.98  # of the memory


class AMF(Learner):
    """Random trees that each average all their own prunings (Mourtada, Gaïffas and Scornet 2021).

    This is the aggregated Mondrian forest, as in River. A tree splits at random where a row falls
    outside the box around the earlier ones, so splits favour features with large units. A nominal
    value enters as its index, a missing one is the mean, and the weights of rows are ignored.

    Args:
        n_models: The number of trees.
        step: How strongly a pruning's past log loss counts against its weight.
        prior: The count that each class starts with in each node.
        split_pure: Also split a node whose rows all have the new row's class.
        max_megabytes: The cap on the memory of all trees together. At it they stop splitting, and
            go on counting.
        seed: Of its random draws. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.AMF()
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    n_models: int = parameter(10, at_least=1, at_most=MAX_MEMBERS)
    step: float = parameter(1.0, above=0, at_most=10)
    prior: float = parameter(0.5, at_least=1e-9, at_most=1e9)
    split_pure: bool = parameter(False)
    max_megabytes: float = parameter(1024.0, above=0, at_most=1e9)
    seed: int | None = parameter(None, at_least=0)

    def build(self, seed: Seed) -> Classifier:
        trees = [
            MondrianTree(
                step=self.step,
                prior=self.prior,
                split_pure=self.split_pure,
                max_bytes=_TREES_SHARE * self.max_megabytes * 2**20 / self.n_models,
                random=Random(seed.child(index)),
            )
            for index in range(self.n_models)
        ]
        return MondrianModel(means=RunningScales(), trees=trees)


class MondrianModel(Classifier):
    means: RunningScales
    trees: list[MondrianTree]

    followed_stamp: int = scratch()
    x: Floats = scratch("width")
    votes: Floats = scratch("classes")

    width = 0  # the features, padded

    def resize(self, sizes: Layout) -> None:
        self.width = padded(sizes["features"])
        super().resize(sizes)

    def follow(self, row: Row) -> None:
        """Find the row's path in each tree. They take their steps in turn, so that one tree's wait
        for memory overlaps the others'."""
        if row.stamp == self.followed_stamp:
            return
        self.followed_stamp = row.stamp
        fill_gaps(self.means, row.values, self.x)
        for index in range(len(self.trees)):
            self.trees[index].start_descent()
        moving = self.trees[0].size > 0
        while moving:
            moving = False
            for index in range(len(self.trees)):
                moving |= self.trees[index].descend(self.x)

    def vote(self, row: Row) -> Floats:
        fill(self.votes, 0.0)
        if self.trees[0].size > 0:
            self.follow(row)
            for index in range(len(self.trees)):
                self.trees[index].add_vote(row.classes, self.votes)
            for label in range(row.classes, len(self.votes)):
                self.votes[label] = 0.0
        return self.votes

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.follow(row)
        self.followed_stamp = 0
        for index in range(len(self.trees)):
            self.trees[index].learn(self.x, label, row.classes)
        for column in range(len(row.values)):
            self.means.add(column, row.values[column])

    def reset(self) -> None:
        self.means.clear()
        self.followed_stamp = 0
        for index in range(len(self.trees)):
            self.trees[index].size = 0
