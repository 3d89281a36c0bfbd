"""The Hoeffding adaptive tree."""

import math

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import inline, scratch, sized
from kappaplus.compiled.pool import NONE
from kappaplus.compiled.random import Random, Seed, poisson_table
from kappaplus.detectors.adwin import FELL, STEADY, WORDS_OF_WINDOW, Windows
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.trees.hoeffding import LeafPrediction, OnePathModel, TreeLearner
from kappaplus.learners.trees.nodes import LEAF
from kappaplus.recipes.parameters import parameter

_SMALLEST_WINDOW = 300
_COMPARISON_CONFIDENCE = 0.05


class HoeffdingAdaptiveTree(TreeLearner):
    """A Hoeffding tree that replaces branches after drift (Bifet and Gavaldà 2009).

    ADWIN watches the errors below each test. When they rise, an alternate leaf starts to learn
    beside the test. It takes the test's place once it is better or, as in MOA, as soon as it
    splits.

    Args:
        leaf_prediction: How a leaf predicts: by its ``"majority"`` class, by ``"naive_bayes"``, or
            ``"adaptive"``, by whichever has been right more often there.
        delta: The confidence of ADWIN. Smaller values give fewer alarms.
        seed: Of its random draws. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.HoeffdingAdaptiveTree()
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    leaf_prediction: LeafPrediction = parameter("adaptive")
    delta: float = parameter(0.002, above=0, below=1)
    seed: int | None = parameter(None, at_least=0)

    def build(self, seed: Seed) -> Classifier:
        return AdaptiveTreeModel(
            tree=self.tree(self.leaf_prediction, extra_words=WORDS_OF_WINDOW + 1),
            errors=Windows(delta=self.delta),
            random=Random(seed),
            poisson=poisson_table(1),
        )


class AdaptiveTreeModel(OnePathModel):
    """A test's alternate is its `Tree.chain`."""

    errors: Windows  # of each test and each alternate
    random: Random
    poisson: Floats = scratch()
    capacity: int = 1
    random_state: Ints = sized("capacity")  # as in MOA, every leaf draws the same sequence

    def learn(self, row: Row, label: int, weight: float) -> None:
        tree, nodes = self.tree, self.tree.nodes
        node, error = tree.root(), self.predict(row) != label
        self.make_room()
        while node != NONE and nodes.kind[node] != LEAF:
            if self.monitor(node, error):
                node = self.promote(node, tree.chain[node])
                break
            alternate = tree.chain[node]
            if alternate != NONE:
                self.errors.add(alternate, tree.predict_at(alternate, row) != label)
                if self.train(alternate, row, label, weight):
                    tree.replace(node, self.split(alternate, row))
                    return
            child = nodes.child(node, nodes.branch(node, row.values))
            node = child if child != NONE else tree.sprout(node, row)
        if node != NONE and self.train(node, row, label, weight):
            tree.replace(node, self.split(node, row))

    @inline
    def monitor(self, test: int, error: float) -> bool:
        """Start or drop the test's alternate as its errors suggest. True if that one is better."""
        change = self.errors.add(test, error)
        if change != STEADY and change != FELL:
            self.drop_alternate(test)
            alternate = self.tree.new_leaf()
            self.tree.chain[test] = self.watched(alternate)
            return False
        alternate = self.tree.chain[test]
        if alternate == NONE:
            return False
        width, other_width = self.errors.width(test), self.errors.width(alternate)
        if min(width, other_width) <= _SMALLEST_WINDOW:
            return False
        rate, other_rate = self.errors.mean(test), self.errors.mean(alternate)
        spread = 2 * rate * (1 - rate) * math.log(2 / _COMPARISON_CONFIDENCE)
        bound = math.sqrt(spread * (1 / width + 1 / other_width))
        if other_rate - rate > bound:
            self.drop_alternate(test)
        return rate - other_rate > bound

    def drop_alternate(self, test: int) -> None:
        if self.tree.chain[test] != NONE:
            self.tree.discard(self.tree.chain[test])
            self.tree.chain[test] = NONE

    def promote(self, test: int, alternate: int) -> int:
        self.tree.chain[test] = NONE
        self.tree.replace(test, alternate)
        return alternate

    def train(self, leaf: int, row: Row, label: int, weight: float) -> bool:
        """Learn with a Poisson weight of at least 1. Returns whether the leaf should split."""
        self.make_room()
        is_new = self.tree.rows[leaf] == 0
        self.random.state = self.random.start if is_new else self.random_state[leaf]
        weight *= max(1, self.random.poisson(self.poisson))
        self.random_state[leaf] = self.random.state
        return self.tree.learn_at(leaf, row, label, weight) and self.tree.should_split(leaf, row)

    def split(self, leaf: int, row: Row) -> int:
        return self.watched(self.tree.split(leaf, row))

    def watched(self, node: int) -> int:
        self.make_room()
        self.errors.clear(node)
        return node

    @inline
    def make_room(self) -> None:
        if self.capacity < self.tree.capacity:
            self.capacity = self.errors.windows = self.tree.capacity
            self.grow()
            self.errors.grow()

    def reset(self) -> None:
        self.tree.clear()
