"""The adaptive Hoeffding option tree."""

import math

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import inline, scratch, sized
from kappaplus.compiled.pool import NONE
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import add_shares, fill
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.trees.gain import SMALLEST_BRANCH, entropy
from kappaplus.learners.trees.hoeffding import TreeLearner
from kappaplus.learners.trees.nodes import LEAF, MISSING
from kappaplus.learners.trees.tree import MAJORITY, NAIVE_BAYES, Tree
from kappaplus.recipes.parameters import parameter

_SMOOTHING = 0.2


class AdaHoeffdingOptionTree(TreeLearner):
    """A Hoeffding tree in which a row may follow several tests at once (Pfahringer et al. 2007).

    The leaves reached vote by their recent accuracy (Bifet et al. 2009). As in MOA,
    ``max_options`` counts over the whole tree.

    Args:
        max_options: The most alternative tests, counting the first way through the tree as one.
        option_confidence: Like ``split_confidence``, for adding a test beside an existing one.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.AdaHoeffdingOptionTree()
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    max_options: int = parameter(5, at_least=1, at_most=1_000)
    option_confidence: float = parameter(0.1, above=0, below=1)

    def build(self, seed: Seed) -> Classifier:
        return OptionTreeModel(
            tree=self.tree("adaptive", extra_words=4),
            max_options=self.max_options,
            option_confidence=self.option_confidence,
        )


class OptionTreeModel(Classifier):
    """The tests at a position follow one another by `Tree.chain`. While options are left, the
    chain ends in a *scout*: the leaf that split there, which goes on looking for a better test."""

    tree: Tree
    max_options: int
    option_confidence: float
    options: int = 1

    capacity: int = 1
    accuracy: Floats = sized("capacity")
    first_test: Ints = sized("capacity")  # for a scout, where its chain starts; otherwise NONE

    # Every node on the last row's way, depth first.
    reached_stamp: int = scratch()
    reached: Ints = scratch("capacity")
    reached_count: int = scratch()
    waiting: Ints = scratch("capacity")
    votes: Floats = scratch("classes")

    @inline
    def follow(self, row: Row) -> None:
        if row.stamp == self.reached_stamp:
            return
        nodes, root = self.tree.nodes, self.tree.root()
        self.make_room()
        self.reached_stamp, self.reached_count = row.stamp, 0
        self.waiting[0], waiting = root, 1
        while waiting > 0:
            waiting -= 1
            node = self.waiting[waiting]
            while node != NONE:
                self.reached[self.reached_count] = node
                self.reached_count += 1
                if nodes.kind[node] == LEAF:
                    break
                self.waiting[waiting] = self.tree.chain[node]
                waiting += self.tree.chain[node] != NONE
                node = nodes.child(node, nodes.branch(node, row.values))

    @inline
    def is_dead_end(self, index: int, row: Row) -> bool:
        """Whether this is a test that has no branch for the row's nominal value."""
        nodes, node = self.tree.nodes, self.reached[index]
        branch = nodes.branch(node, row.values)
        return branch != MISSING and nodes.child(node, branch) == NONE

    def vote(self, row: Row) -> Floats:
        self.follow(row)
        fill(self.votes, 0.0)
        for index in range(self.reached_count):
            node = self.reached[index]
            if self.tree.nodes.kind[node] != LEAF:
                if self.is_dead_end(index, row):
                    add_shares(self.votes, self.tree.bayes.class_weights[node], 1.0)
            elif self.first_test[node] == NONE:
                trust = 1 / (1 - self.recent_accuracy(node)) ** 2
                add_shares(self.votes, self.tree.vote_at(node, row), trust)
        return self.votes

    @inline
    def recent_accuracy(self, leaf: int) -> float:
        return self.accuracy[leaf] if self.tree.rows[leaf] > 0 else 0.0

    def learn(self, row: Row, label: int, weight: float) -> None:
        tree = self.tree
        self.follow(row)
        had_options = self.options < self.max_options
        for index in range(self.reached_count):
            node = self.reached[index]
            if tree.nodes.kind[node] != LEAF:
                tree.count(node, label, weight)
                if self.is_dead_end(index, row):
                    self.reached[index] = tree.sprout(node, row)
                    self.make_room()
        for index in range(self.reached_count):
            node = self.reached[index]
            if node != NONE and tree.nodes.kind[node] == LEAF:
                if self.first_test[node] == NONE:
                    self.train_leaf(node, row, label, weight)
                elif tree.absorb(node, row, label, weight):
                    self.try_option(node, row)
        if had_options and self.options >= self.max_options:
            self.drop_scouts()
        self.reached_stamp = 0

    @inline
    def train_leaf(self, leaf: int, row: Row, label: int, weight: float) -> None:
        tree = self.tree
        majority_right, bayes_right = tree.score_rules(leaf, row, label, weight)
        lead = tree.hits[leaf, MAJORITY] - tree.hits[leaf, NAIVE_BAYES]
        hit = (majority_right and lead + weight * bayes_right > 0) or (bayes_right and lead <= 0)
        accuracy = self.recent_accuracy(leaf)
        self.accuracy[leaf] = accuracy + _SMOOTHING * (hit - accuracy)
        if tree.absorb(leaf, row, label, weight) and tree.should_split(leaf, row):
            test = self.split(leaf, row)
            if self.options < self.max_options:
                tree.nodes.link(tree.nodes.own_link[leaf], test)
                tree.chain[test], self.first_test[leaf] = leaf, test
            else:
                tree.replace(leaf, test)

    def try_option(self, scout: int, row: Row) -> None:
        tree = self.tree
        if not tree.search(scout, row):
            return
        test, last, best = self.first_test[scout], NONE, -math.inf
        while test != scout:
            best = max(best, self.merit(test, scout))
            last, test = test, tree.chain[test]
        if tree.splitter.merit - best > tree.bound(scout, self.option_confidence):
            option = self.split(scout, row)
            tree.chain[last], tree.chain[option] = option, scout
            self.options += 1

    def merit(self, test: int, scout: int) -> float:
        """The information gain of an existing test, by its children's present class weights."""
        tree, whole = self.tree, 0.0
        for branch in range(tree.nodes.branches[test]):
            whole += tree.weight[tree.nodes.child(test, branch)]
        gain, large_branches = entropy(tree.bayes.class_weights[scout]), 0
        for branch in range(tree.nodes.branches[test]):
            child = tree.nodes.child(test, branch)
            if tree.weight[child] > 0:
                gain -= tree.weight[child] / whole * entropy(tree.bayes.class_weights[child])
                large_branches += tree.weight[child] > SMALLEST_BRANCH * whole
        return gain if large_branches > 1 else -math.inf

    def split(self, leaf: int, row: Row) -> int:
        test = self.tree.split(leaf, row)
        self.make_room()
        return test

    def drop_scouts(self) -> None:
        for test in range(1, self.tree.nodes.node_pool.end):
            scout = self.tree.chain[test]
            if self.first_test[scout] != NONE:
                self.tree.chain[test] = self.first_test[scout] = NONE
                self.tree.discard(scout)

    @inline
    def make_room(self) -> None:
        if self.capacity < self.tree.capacity:
            self.capacity = self.tree.capacity
            self.grow()

    def reset(self) -> None:
        self.tree.clear()
        self.options, self.reached_stamp = 1, 0
        for node in range(self.capacity):
            self.first_test[node] = NONE
