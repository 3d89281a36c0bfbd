"""The extremely fast decision tree."""

import math

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import inline, sized
from kappaplus.compiled.pool import NONE
from kappaplus.compiled.random import Seed
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.learners.trees.gain import gain_range, hoeffding_bound
from kappaplus.learners.trees.hoeffding import OnePathModel, TreeLearner
from kappaplus.learners.trees.nodes import AT_MOST, LEAF
from kappaplus.learners.trees.tree import MAJORITY, NAIVE_BAYES
from kappaplus.recipes.parameters import parameter

_LEAST_MERIT = 1e-10


class EFDT(TreeLearner):
    """A Hoeffding tree that splits early and revises its tests later (Manapragada et al. 2018).

    A leaf splits as soon as its best test beats not splitting, without waiting for it to beat the
    second best. Inner nodes go on learning, and replace their test when another proves better.
    As in MOA, tests are compared by their mean merit over a node's evaluations.

    Args:
        reevaluation_period: Once in this many rows, the tests on that row's path are compared with
            their rivals.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.EFDT()
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    reevaluation_period: int = parameter(2000, at_least=1)

    # Its many young leaves often rule every class out. MOA then guesses, which sends them to their
    # majority rule sooner, and the published figures depend on that.
    _doubts_fallback = True

    def build(self, seed: Seed) -> Classifier:
        return EFDTModel(tree=self.tree("adaptive"), period=self.reevaluation_period)


class EFDTModel(OnePathModel):
    period: int
    rows: int

    capacity: int = 1
    merit_sums: FloatMatrix = sized("capacity", "features")
    evaluations: Floats = sized("capacity")
    merit_range: Floats = sized("capacity")  # when the node got its test
    revised: Ints = sized("capacity")  # whether that test replaced another
    parent: Ints = sized("capacity")

    def resize(self, sizes: Layout) -> None:
        self.tree.extra_words = sizes["features"] + 4
        super().resize(sizes)

    def learn(self, row: Row, label: int, weight: float) -> None:
        tree, nodes = self.tree, self.tree.nodes
        due = self.rows % self.period == 0
        self.rows += 1
        node, parent = tree.root(), NONE
        while nodes.kind[node] != LEAF:
            tree.absorb(node, row, label, weight)
            if due and self.revise(node, row):
                return
            child = nodes.child(node, nodes.branch(node, row.values))
            node, parent = child if child != NONE else tree.sprout(node, row), node
            if node == NONE:
                return
        if tree.rows[node] == 0:
            self.start_leaf(node, parent)
        tree.learn_at(node, row, label, weight)
        if tree.rows[node] % int(tree.grace_period) == 0:
            self.try_split(node, row)

    def start_leaf(self, leaf: int, parent: int) -> None:
        if self.capacity < self.tree.capacity:
            self.capacity = self.tree.capacity
            self.grow()
        for column in range(self.merit_sums.shape[1]):
            self.merit_sums[leaf, column] = 0.0
        self.evaluations[leaf], self.revised[leaf], self.parent[leaf] = 0.0, False, parent

    def evaluate(self, node: int, row: Row) -> bool:
        """Add each column's present merit to its sum. Returns whether the node has a test."""
        tree, merits = self.tree, self.tree.splitter.merits
        if not tree.may_search(node):
            return False
        for column in range(len(merits)):  # as in MOA, where a nominal column always offers a test
            merits[column] = -math.inf if row.is_nominal[column] else 0.0
        tree.splitter.search(tree.bayes, node, row.attributes())
        self.evaluations[node] += 1
        for column in range(len(merits)):
            self.merit_sums[node, column] += merits[column]
        return tree.splitter.merit > -math.inf

    @inline
    def mean_merit(self, node: int, column: int) -> float:
        return self.merit_sums[node, column] / self.evaluations[node]

    def try_split(self, leaf: int, row: Row) -> None:
        tree, best = self.tree, self.tree.splitter
        if not self.evaluate(leaf, row) or best.merit < _LEAST_MERIT:
            return
        bound = tree.bound(leaf, tree.split_confidence)
        convincing = self.mean_merit(leaf, best.column) > bound or bound < tree.tie_threshold
        if convincing and not self.is_barred(leaf, best.column):
            self.install(leaf, row)

    def is_barred(self, node: int, column: int) -> bool:
        """Whether the column is tested in the unbroken line of nominal tests above the node."""
        nodes, above = self.tree.nodes, self.parent[node]
        while above != NONE and nodes.kind[above] != AT_MOST:
            if nodes.column[above] == column:
                return True
            above = NONE if self.revised[above] else self.parent[above]
        return False

    def revise(self, test: int, row: Row) -> bool:
        """Returns whether a better test took this one's place, with new leaves."""
        tree, nodes = self.tree, self.tree.nodes
        if not self.evaluate(test, row):
            return False
        bound = hoeffding_bound(self.merit_range[test], tree.split_confidence, tree.weight[test])
        lead = self.mean_merit(test, tree.splitter.column) - self.mean_merit(
            test, nodes.column[test]
        )
        if not (lead > bound or (bound < tree.tie_threshold and lead > tree.tie_threshold / 2)):
            return False
        for branch in range(nodes.branches[test]):
            if nodes.child(test, branch) != NONE:
                tree.discard(nodes.child(test, branch))
        nodes.link_pool.release(nodes.first_link[test], nodes.branches[test])
        self.install(test, row)
        self.revised[test] = True
        return True

    def install(self, node: int, row: Row) -> None:
        """The node keeps its statistics, but answers by its class weights from now on."""
        tree = self.tree
        tree.install(node, node, row.attributes())
        tree.hits[node, MAJORITY], tree.hits[node, NAIVE_BAYES] = 1.0, 0.0
        self.evaluations[node], self.merit_range[node] = 0.0, gain_range(tree.class_range[node])

    def reset(self) -> None:
        self.tree.clear()
        self.rows = 0
