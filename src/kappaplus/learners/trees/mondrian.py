"""The aggregated Mondrian forest."""

import math

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, interpreted, scratch, sized
from kappaplus.compiled.elementary import LOG_2
from kappaplus.compiled.lanes import (
    LANES,
    Lanes,
    load,
    maximum,
    minimum,
    multiply_add,
    natural,
    repeat,
    store,
    total,
)
from kappaplus.compiled.random import Random, Seed
from kappaplus.compiled.vectors import fill
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.encoder import Encoder
from kappaplus.learners.core.row import Row
from kappaplus.learners.ensembles.members import MAX_MEMBERS
from kappaplus.learners.trees.memory import next_capacity
from kappaplus.recipes.parameters import parameter

_LOW, _HIGH = range(2)
# What a node holds. Its test was made at SPLIT_TIME, which is when its children were born. Its
# weights are logarithms, and OWN_SHARE is what its own estimate gets of the vote that reaches it.
_PLACE, _THRESHOLD, _CHILD, _SPLIT_TIME, _ROWS, _WEIGHT, _SUBTREE_WEIGHT, _OWN_SHARE = range(8)
_ROOT = _NO_CHILD = 0
_NEGLIGIBLE = 37.0  # 1 + exp(-37) rounds to 1


class AMF(Learner):
    """Random trees that each average all their own prunings (Mourtada, Gaïffas and Scornet 2021).

    This is the aggregated Mondrian forest, as in River. A tree splits at random where a row falls
    outside the box around the earlier ones, so splits favour features with large units. A nominal
    feature becomes indicators, a missing number is the mean, and the weights of rows are ignored.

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
    step: float = parameter(1.0, above=0, at_most=1e6)
    prior: float = parameter(0.5, at_least=1e-9, at_most=1e9)
    split_pure: bool = parameter(False)
    max_megabytes: float = parameter(1024.0, above=0)
    seed: int | None = parameter(None, at_least=0)

    def build(self, seed: Seed) -> Classifier:
        trees = [
            MondrianTree(
                step=self.step,
                prior=self.prior,
                split_pure=self.split_pure,
                max_bytes=self.max_megabytes * 2**20 / self.n_models,
                random=Random(seed.child(index)),
            )
            for index in range(self.n_models)
        ]
        return MondrianModel(encoder=Encoder(), trees=trees)


class MondrianTree(State, dynamic=("add_vote", "learn")):
    """A node's two children are next to one another. The first takes values up to the threshold."""

    step: float
    prior: float
    split_pure: bool
    max_bytes: float
    random: Random

    size: int
    capacity: int = 1
    room: int = LANES
    nodes: FloatMatrix = sized("capacity", 8)
    boxes: FloatCube = sized("capacity", 2, "room")
    counts: FloatMatrix = sized("capacity", "classes")
    path: Ints = scratch("capacity")

    @inline
    def child(self, node: int, x: Floats) -> int:
        facts = self.nodes[node]
        return natural(int(facts[_CHILD]) + (x[natural(int(facts[_PLACE]))] > facts[_THRESHOLD]))

    def add_vote(self, x: Floats, classes: int, votes: Floats) -> float:
        """Add the counts' part of the probabilities. Returns the prior's part of each class."""
        node, remaining, from_prior = _ROOT, 1.0, 0.0
        while remaining > 1e-17:  # a leaf takes all that is left
            share = remaining * self.nodes[node, _OWN_SHARE]
            for_each_row = share / (self.nodes[node, _ROWS] + self.prior * classes)
            for start in range(0, classes, LANES):
                counts = load(self.counts[node], start)
                store(votes, start, multiply_add(for_each_row, counts, load(votes, start)))
            from_prior += for_each_row * self.prior
            node, remaining = self.child(node, x), remaining - share
        return from_prior

    def learn(self, x: Floats, label: int, classes: int) -> None:
        if self.room < len(x) or (self.size + 2 > self.capacity and not self.is_full()):
            self.make_room(len(x))
        if self.size == 0:
            self.size = 1
            self.start_leaf(_ROOT, x, label)
            return
        node, depth, birth = _ROOT, 0, 0.0
        while True:
            self.path[depth], depth = node, depth + 1
            was_split = self.try_split(node, x, label, birth)
            self.absorb(node, x, label, classes)
            if was_split or self.nodes[node, _CHILD] == _NO_CHILD:
                break
            node, birth = self.child(node, x), self.nodes[node, _SPLIT_TIME]
        for level in range(depth - 1, -1, -1):
            self.reweigh(natural(self.path[level]))

    def start_leaf(self, leaf: int, x: Floats, label: int) -> None:
        fill(self.nodes[leaf], 0.0)
        fill(self.counts[leaf], 0.0)
        self.nodes[leaf, _SPLIT_TIME] = math.inf
        self.nodes[leaf, _ROWS] = self.nodes[leaf, _OWN_SHARE] = self.counts[leaf, label] = 1.0
        for place in range(len(x)):
            self.boxes[leaf, _LOW, place] = self.boxes[leaf, _HIGH, place] = x[place]

    @inline
    def absorb(self, node: int, x: Floats, label: int, classes: int) -> None:
        facts, low, high = self.nodes[node], self.boxes[node, _LOW], self.boxes[node, _HIGH]
        chance = (self.counts[node, label] + self.prior) / (facts[_ROWS] + 1 + self.prior * classes)
        facts[_WEIGHT] += self.step * math.log(chance)
        facts[_ROWS] += 1
        self.counts[node, label] += 1
        for start in range(0, len(x), LANES):
            store(low, start, minimum(load(x, start), load(low, start)))
            store(high, start, maximum(load(x, start), load(high, start)))

    @inline
    def overhang(self, node: int, x: Floats, start: int) -> Lanes:
        """How far the row lies outside the node's box, in eight of its places."""
        low, high = load(self.boxes[node, _LOW], start), load(self.boxes[node, _HIGH], start)
        return maximum(maximum(low - load(x, start), load(x, start) - high), 0)

    @inline
    def try_split(self, node: int, x: Floats, label: int, birth: float) -> bool:
        is_pure = self.counts[node, label] == self.nodes[node, _ROWS]
        if (is_pure and not self.split_pure) or self.size + 2 > self.capacity:
            return False
        overhangs = repeat(0.0)
        for start in range(0, len(x), LANES):
            overhangs = overhangs + self.overhang(node, x, start)
        outside = total(overhangs)
        if outside == 0:
            return False
        time = birth - math.log(1 - self.random.uniform()) / outside
        if time >= self.nodes[node, _SPLIT_TIME]:
            return False
        self.split(node, x, label, time, outside)
        return True

    def split(self, node: int, x: Floats, label: int, time: float, outside: float) -> None:
        """Cut between the box and the row. The node as it was becomes the child on its side."""
        low, high = self.boxes[node, _LOW], self.boxes[node, _HIGH]
        place, face, remaining = 0, 0.0, self.random.uniform() * outside
        for candidate in range(len(x)):
            nearest = min(max(x[candidate], low[candidate]), high[candidate])
            if nearest != x[candidate] and remaining >= 0:
                place, face = candidate, nearest
                remaining -= abs(x[candidate] - nearest)
        lower, upper = min(face, x[place]), max(face, x[place])
        threshold = lower + self.random.uniform() * (upper - lower)

        first, row_is_above = self.size, x[place] > face
        self.size += 2
        self.copy(node, first + 1 - row_is_above)
        self.start_leaf(first + row_is_above, x, label)
        facts = self.nodes[node]
        facts[_PLACE], facts[_THRESHOLD] = place, threshold if threshold < upper else lower
        facts[_CHILD], facts[_SPLIT_TIME] = first, time

    @inline
    def copy(self, source: int, target: int) -> None:
        store(self.nodes[target], 0, load(self.nodes[source], 0))
        for start in range(0, self.counts.shape[1], LANES):
            store(self.counts[target], start, load(self.counts[source], start))
        for side in range(2):
            for start in range(0, self.room, LANES):
                store(self.boxes[target, side], start, load(self.boxes[source, side], start))

    @inline
    def reweigh(self, node: int) -> None:
        """A subtree's weight is the mean of its top's and the product of its two halves'."""
        facts, child = self.nodes[node], natural(int(self.nodes[node, _CHILD]))
        if child == _NO_CHILD:
            facts[_SUBTREE_WEIGHT] = facts[_WEIGHT]
            return
        own = facts[_WEIGHT]
        below = self.nodes[child, _SUBTREE_WEIGHT] + self.nodes[child + 1, _SUBTREE_WEIGHT]
        odds, log_sum = 0.0, 0.0  # of the lighter against the heavier
        if abs(own - below) < _NEGLIGIBLE:
            odds = math.exp(-abs(own - below))
            log_sum = math.log(1 + odds)
        facts[_SUBTREE_WEIGHT] = max(own, below) + log_sum - LOG_2
        facts[_OWN_SHARE] = (1.0 if own > below else odds) / (1 + odds)

    @inline
    def most_nodes(self) -> int:
        return int(self.max_bytes / (8 * (9 + 2 * self.room + self.counts.shape[1])))

    @inline
    def is_full(self) -> bool:
        return self.capacity >= self.most_nodes()

    @interpreted
    def make_room(self, width: int) -> None:
        self.room = max(self.room, width)
        if self.size + 2 > self.capacity and not self.is_full():
            self.capacity = min(next_capacity(self.capacity, math.inf), self.most_nodes())
        self.grow()


class MondrianModel(Classifier):
    encoder: Encoder
    trees: list[MondrianTree]
    votes: Floats = scratch("classes")

    def vote(self, row: Row) -> Floats:
        fill(self.votes, 0.0)
        if self.trees[0].size > 0:
            self.encoder.read(row)
            from_prior = 0.0
            for index in range(len(self.trees)):
                from_prior += self.trees[index].add_vote(self.encoder.raw, row.classes, self.votes)
            for label in range(row.classes):
                self.votes[label] += from_prior
        return self.votes

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.encoder.learn(row)
        for index in range(len(self.trees)):
            self.trees[index].learn(self.encoder.raw, label, row.classes)

    def reset(self) -> None:
        self.encoder.forget()
        for index in range(len(self.trees)):
            self.trees[index].size = 0
