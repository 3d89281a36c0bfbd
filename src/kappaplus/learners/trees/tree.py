"""The one Hoeffding tree core: leaves that learn, vote and split."""

import math

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, interpreted, sized
from kappaplus.compiled.pool import NONE
from kappaplus.learners.core.bayes import Bayes
from kappaplus.learners.core.row import Row
from kappaplus.learners.trees.nodes import LEAF, MISSING, ROOT_LINK, Nodes
from kappaplus.learners.trees.splitter import NO_ENTRY, Splitter
from kappaplus.learners.trees.subspace import Subspace

MAJORITY, NAIVE_BAYES, ADAPTIVE = range(3)


class Tree(
    State, dynamic=("clear", "new_leaf", "sprout", "learn_at", "search", "split", "discard")
):
    """A node's number is also that of its naive Bayes model, in which a test keeps just its class
    weights. The variants decide which leaves learn a row, and where a new test goes."""

    grace_period: float
    split_confidence: float
    tie_threshold: float
    leaf_prediction: int
    max_bytes: float
    words_of_node: int = 19  # apart from those that depend on the stream's shape

    nodes: Nodes
    bayes: Bayes
    splitter: Splitter
    subspace: Subspace

    capacity: int = 1
    weight: Floats = sized("capacity")  # including what the node inherited
    rows: Ints = sized("capacity")  # that the node has learned itself
    weight_at_attempt: Floats = sized("capacity")
    class_range: Ints = sized("capacity")  # one more than the highest class with an entry
    majority: Ints = sized("capacity")
    hits: FloatMatrix = sized("capacity", 2)  # of the MAJORITY and the NAIVE_BAYES rule
    asleep: Ints = sized("capacity")  # keeps no attribute statistics, to save memory
    chain: Ints = sized("capacity")  # a node that is discarded with this one, or NONE
    pending: Ints = sized("capacity")  # the stack of `discard`
    least_promise: float  # of a leaf that is awake, when memory is short

    def clear(self) -> None:
        self.nodes.clear()
        self.bayes.pool.clear()
        self.subspace.renew()
        self.least_promise = 0.0

    @inline
    def root(self) -> int:
        """Planted on demand, since the arrays do not exist yet when the tree is made."""
        if self.nodes.root() == NONE:
            leaf = self.new_leaf()
            self.nodes.link(ROOT_LINK, leaf)
        return self.nodes.root()

    @inline
    def node_for(self, row: Row) -> int:
        """Where the row ends up. The answer is kept until the row or the tree's shape changes."""
        if row.stamp != self.nodes.reached_stamp:
            self.nodes.reached = self.nodes.descend(self.root(), row.values)
            self.nodes.reached_stamp = row.stamp
        return self.nodes.reached

    def new_leaf(self) -> int:
        leaf = self.nodes.new()
        if leaf >= self.capacity:
            self.capacity = self.bayes.models = self.nodes.capacity
            self.grow()
            self.bayes.grow()
        self.bayes.clear_model(leaf)
        self.weight[leaf] = self.weight_at_attempt[leaf] = 0.0
        self.hits[leaf, MAJORITY] = self.hits[leaf, NAIVE_BAYES] = 0.0
        self.rows[leaf] = self.majority[leaf] = self.class_range[leaf] = self.asleep[leaf] = 0
        self.chain[leaf] = NONE
        return leaf

    def sprout(self, node: int, row: Row) -> int:
        """A new leaf for a nominal value that a test has no branch for; NONE if it is missing."""
        branch = self.nodes.branch(node, row.values)
        if branch == MISSING or self.is_full():
            return NONE
        if branch >= self.nodes.branches[node]:
            self.nodes.widen(node, branch + 1)
        leaf = self.new_leaf()
        self.nodes.link(self.nodes.first_link[node] + branch, leaf)
        return leaf

    @inline
    def trusts_majority(self, node: int) -> bool:
        if self.leaf_prediction == ADAPTIVE:
            return self.hits[node, MAJORITY] > self.hits[node, NAIVE_BAYES]
        return self.leaf_prediction == MAJORITY

    @inline
    def vote_at(self, node: int, row: Row) -> Floats:
        if self.trusts_majority(node):
            return self.bayes.class_weights[node]
        return self.bayes.vote(node, row.attributes())

    @inline
    def predict_at(self, node: int, row: Row) -> int:
        if self.trusts_majority(node):
            return self.majority[node]
        return self.bayes.predict(node, row.attributes())

    @inline
    def score_rules(self, leaf: int, row: Row, label: int, weight: float) -> tuple[bool, bool]:
        """Credit each way of predicting that gets this row right, before it is learned."""
        majority = (self.majority[leaf] == label) & (self.class_range[leaf] > 0)
        bayes = self.bayes.predict(leaf, row.attributes()) == label
        self.hits[leaf, MAJORITY] += weight * majority
        self.hits[leaf, NAIVE_BAYES] += weight * bayes
        return majority, bayes

    @inline
    def count(self, node: int, label: int, weight: float) -> None:
        """Add to a node's class weights alone."""
        self.bayes.class_weights[node, label] += weight
        self.update_totals(node, label, weight)

    @inline
    def update_totals(self, node: int, label: int, weight: float) -> None:
        self.weight[node] += weight
        self.class_range[node] = max(self.class_range[node], label + 1)
        weights, majority = self.bayes.class_weights[node], self.majority[node]
        lead = weights[label] - weights[majority]
        self.majority[node] = label if (lead > 0) | ((lead == 0) & (label < majority)) else majority

    @inline
    def absorb(self, leaf: int, row: Row, label: int, weight: float) -> bool:
        """Add a row to a leaf. Returns whether that ends its grace period."""
        self.rows[leaf] += 1
        if self.bayes.record_of[leaf, label] == NONE:
            self.keep_to_cap(row)
        if self.asleep[leaf]:
            self.count(leaf, label, weight)
        else:
            if self.bayes.learned_classes[leaf] == 0 and self.subspace.is_partial():
                self.subspace.choose(self.bayes, leaf, row.attributes())
            self.bayes.learn(leaf, row.attributes(), label, weight)
            self.update_totals(leaf, label, weight)
        # Inherited weights are fractions, whose rounding must not put the attempt off by a row.
        if self.weight[leaf] - self.weight_at_attempt[leaf] < self.grace_period - 1e-6:
            return False
        self.weight_at_attempt[leaf] = self.weight[leaf]
        return True

    def learn_at(self, leaf: int, row: Row, label: int, weight: float) -> bool:
        """`score_rules` where they matter, then `absorb`."""
        if self.leaf_prediction == ADAPTIVE:
            self.score_rules(leaf, row, label, weight)
        return self.absorb(leaf, row, label, weight)

    # Splitting

    def search(self, leaf: int, row: Row) -> bool:
        """Find a leaf's best test, at the end of a grace period. Returns whether it has one."""
        self.keep_to_cap(row)
        promise = self.weight[leaf] - self.bayes.class_weights[leaf, self.majority[leaf]]
        if self.asleep[leaf] and promise > 2 * self.least_promise:
            self.asleep[leaf] = 0
        if (
            self.bayes.learned_classes[leaf] == 0
            or promise < 1e-9 * self.weight[leaf]
            or self.is_full()
        ):
            return False
        self.splitter.search(self.bayes, leaf, row.attributes())
        return self.splitter.merit > -math.inf

    def hoeffding_bound(self, leaf: int, confidence: float) -> float:
        merit_range = math.log(max(2, self.class_range[leaf])) / math.log(2)
        return math.sqrt(merit_range**2 * math.log(1 / confidence) / (2 * self.weight[leaf]))

    def should_split(self, leaf: int, row: Row) -> bool:
        if not self.search(leaf, row):
            return False
        bound = self.hoeffding_bound(leaf, self.split_confidence)
        return self.splitter.merit - self.splitter.runner_up > bound or bound < self.tie_threshold

    def split(self, leaf: int, row: Row) -> int:
        """A new node with the test that `search` found. It is up to the caller to link it."""
        nodes, best, test = self.nodes, self.splitter, self.new_leaf()
        nodes.kind[test], nodes.column[test] = best.kind, best.column
        nodes.threshold[test] = best.threshold
        nodes.branch_out(test, best.branches)
        for label in range(self.class_range[leaf]):
            self.inherit(test, label, self.bayes.class_weights[leaf, label])
        for branch in range(best.branches):
            child = self.new_leaf()
            nodes.link(nodes.first_link[test] + branch, child)
            for label in range(self.bayes.learned_classes[leaf]):
                record = self.bayes.record_of[leaf, label]
                if record != NONE:
                    self.inherit(
                        child,
                        label,
                        best.branch_weight(self.bayes, row.attributes(), record, branch),
                    )
        return test

    def inherit(self, node: int, label: int, weight: float) -> None:
        if weight != NO_ENTRY:
            self.count(node, label, weight)
            self.weight_at_attempt[node] = self.weight[node]

    def replace(self, old: int, new: int) -> None:
        self.nodes.link(self.nodes.own_link[old], new)
        self.discard(old)

    def discard(self, top: int) -> int:
        """Free a subtree that nothing links to any more. Returns the number of tests in it."""
        tests, waiting = 0, 1
        self.pending[0] = top
        while waiting > 0:
            waiting -= 1
            node = self.pending[waiting]
            tests += self.nodes.kind[node] != LEAF
            for branch in range(-1, self.nodes.branches[node]):
                below = self.chain[node] if branch < 0 else self.nodes.child(node, branch)
                if below != NONE:
                    self.pending[waiting] = below
                    waiting += 1
            self.bayes.release_records(node)
            self.nodes.release(node)
        return tests

    # The memory cap

    def node_bytes(self) -> int:
        bayes = self.bayes
        masks = bayes.numeric_mask.shape[1] + bayes.nominal_mask.shape[1]
        words = self.words_of_node + 2 * len(bayes.votes) + masks
        return 8 * (words * self.nodes.node_pool.used + 2 * self.nodes.link_pool.used)

    def is_full(self) -> bool:
        """Nodes may take half of the memory, which leaves the rest to the leaves' statistics."""
        return self.node_bytes() > self.max_bytes / 2

    def keep_to_cap(self, row: Row) -> None:
        record_bytes = self.bayes.record_bytes(row.attributes())
        records = self.bayes.pool.used
        if records > 0 and self.node_bytes() + records * record_bytes > self.max_bytes:
            self.save_memory(record_bytes)

    @interpreted
    def save_memory(self, record_bytes: int) -> None:
        """Put the leaves that make the fewest errors to sleep, until a quarter is free again."""
        bayes, end = self.bayes, self.nodes.node_pool.end
        records = np.count_nonzero(bayes.record_of[:end], axis=1)
        promise = self.weight[:end] - bayes.class_weights[:end].max(axis=1)
        leaves = np.flatnonzero(records)
        leaves = leaves[np.argsort(-promise[leaves], kind="stable")]
        budget = 0.75 * (self.max_bytes - self.node_bytes())
        for leaf in leaves[np.cumsum(records[leaves]) * record_bytes > budget][::-1]:
            bayes.release_records(leaf)
            self.asleep[leaf], self.least_promise = 1, promise[leaf]
