"""The one Hoeffding tree core: leaves that learn, vote and split."""

import math

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, interpreted, scratch, sized
from kappaplus.compiled.lanes import natural
from kappaplus.compiled.pool import NONE
from kappaplus.learners.core.attributes import Attributes
from kappaplus.learners.core.bayes import Bayes
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.learners.trees.gain import gain_range, hoeffding_bound
from kappaplus.learners.trees.memory import NODE_SHARE, next_capacity, save_memory
from kappaplus.learners.trees.nodes import LEAF, MISSING, ROOT_LINK, Nodes
from kappaplus.learners.trees.splitter import NO_ENTRY, Splitter
from kappaplus.learners.trees.subspace import Subspace

MAJORITY, NAIVE_BAYES, ADAPTIVE = range(3)
_NODE_WORDS = 19  # apart from those that depend on the stream's shape
_LINK_BYTES = 24  # with its share of the pool


class Tree(
    State,
    dynamic=("clear", "new_leaf", "sprout", "learn_at", "search", "split", "install", "discard"),
):
    """A node's number is also that of its naive Bayes model, in which a test keeps just its class
    weights. The variants decide which leaves learn a row, and where a new test goes."""

    grace_period: float
    split_confidence: float
    tie_threshold: float
    leaf_prediction: int
    max_bytes: float
    doubts_fallback: bool = scratch()  # naive Bayes gets only a guess's credit when it falls back
    extra_words: int = scratch()  # that the variant keeps for each node
    node_bytes: int = scratch()
    fixed_bytes: int = scratch()

    nodes: Nodes
    bayes: Bayes
    splitter: Splitter = scratch()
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
    pending: Ints = scratch("capacity")  # the stack of `discard`
    least_promise: float  # the errors of the last leaf put to sleep; twice as many wake one

    def resize(self, sizes: Layout) -> None:
        super().resize(sizes)
        attributes = sizes["numeric"] + sizes["nominal"]
        self.node_bytes = 8 * (_NODE_WORDS + self.extra_words + 2 * sizes["classes"] + attributes)
        self.fixed_bytes = 8 * (1200 + 70 * sizes["classes"] + 3 * attributes)  # pools and scratch

    def clear(self) -> None:
        self.nodes.clear()
        self.bayes.clear()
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
        return natural(self.nodes.reached)

    def new_leaf(self) -> int:
        """A leaf that is not yet linked to."""
        leaf = self.nodes.node_pool.take(1)
        if leaf >= self.capacity:
            self.add_nodes()
        self.nodes.kind[leaf], self.nodes.branches[leaf] = LEAF, 0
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
        credit = 1.0 if bayes else 0.0
        if self.doubts_fallback and self.bayes.fell_back and self.bayes.learned_classes[leaf] > 0:
            credit = 1 / max(row.classes, 2)
        self.hits[leaf, MAJORITY] += weight * majority
        self.hits[leaf, NAIVE_BAYES] += weight * credit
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
        if self.asleep[leaf]:
            self.count(leaf, label, weight)
        else:
            if self.bayes.learned_classes[leaf] == 0 and self.subspace.is_partial():
                self.subspace.choose(self.bayes, leaf, row.attributes())
            self.bayes.learn(leaf, row.attributes(), label, weight)
            self.update_totals(leaf, label, weight)
        self.keep_to_cap()
        # Inherited weights are fractions, whose rounding must not put the attempt off by a row.
        if self.weight[leaf] - self.weight_at_attempt[leaf] < self.grace_period - 1e-6:
            return False
        self.weight_at_attempt[leaf] = self.weight[leaf]
        return True

    def learn_at(self, leaf: int, row: Row, label: int, weight: float) -> bool:
        """`score_rules` where they matter, then `absorb`."""
        leaf, label = natural(leaf), natural(label)
        if self.leaf_prediction == ADAPTIVE:
            self.score_rules(leaf, row, label, weight)
        return self.absorb(leaf, row, label, weight)

    # Splitting

    def may_search(self, leaf: int) -> bool:
        """Whether a test could be of use, at the end of a grace period. It may wake the leaf."""
        errors = self.weight[leaf] - self.bayes.class_weights[leaf, self.majority[leaf]]
        if self.asleep[leaf] and errors > 2 * self.least_promise:
            self.asleep[leaf] = 0
        is_mixed = errors >= 1e-9 * self.weight[leaf]
        return is_mixed and self.bayes.learned_classes[leaf] > 0 and not self.is_full()

    def search(self, leaf: int, row: Row) -> bool:
        """Have the splitter find a leaf's best test. Returns whether it has one."""
        if not self.may_search(leaf):
            return False
        self.splitter.search(self.bayes, leaf, row.attributes())
        return self.splitter.merit > -math.inf

    def bound(self, leaf: int, confidence: float) -> float:
        return hoeffding_bound(gain_range(self.class_range[leaf]), confidence, self.weight[leaf])

    def should_split(self, leaf: int, row: Row) -> bool:
        if not self.search(leaf, row):
            return False
        bound = self.bound(leaf, self.split_confidence)
        return self.splitter.merit - self.splitter.runner_up > bound or bound < self.tie_threshold

    def split(self, leaf: int, row: Row) -> int:
        """A new node with the test that `search` found. It is up to the caller to link it."""
        test = self.new_leaf()
        for label in range(self.class_range[leaf]):
            self.inherit(test, label, self.bayes.class_weights[leaf, label])
        self.install(test, leaf, row.attributes())
        return test

    def install(self, test: int, searched: int, row: Attributes) -> None:
        """Give a node without branches the best test of the node just searched, and new leaves."""
        nodes, bayes, best = self.nodes, self.bayes, self.splitter
        nodes.kind[test], nodes.column[test] = best.kind, best.column
        nodes.threshold[test] = best.threshold
        nodes.branch_out(test, best.branches)
        for branch in range(best.branches):
            if branch >= 2 and self.is_full():
                break
            child = self.new_leaf()
            for label in range(bayes.learned_classes[searched]):
                record = bayes.record_of[searched, label]
                if record != NONE:
                    self.inherit(child, label, best.branch_weight(bayes, row, record, branch))
            if branch < row.widest or self.weight[child] > 0:
                nodes.link(nodes.first_link[test] + branch, child)
            else:  # a rare value gets its leaf when it first comes
                nodes.release(child)
        self.keep_to_cap()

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

    @interpreted
    def add_nodes(self) -> None:
        capacity = next_capacity(self.capacity, NODE_SHARE * self.max_bytes / self.node_bytes + 4)
        self.capacity = self.nodes.capacity = self.bayes.models = capacity
        for state in self, self.nodes, self.bayes:
            state.grow()

    @inline
    def is_full(self) -> bool:
        """Whether there is no room for more nodes. Up to twice the links in use are allocated."""
        nodes, links = self.nodes.node_pool.used, 2 * self.nodes.link_pool.used
        return self.node_bytes * nodes + _LINK_BYTES * links > NODE_SHARE * self.max_bytes

    @inline
    def allocated(self) -> int:
        nodes = self.node_bytes * self.capacity + _LINK_BYTES * self.nodes.link_capacity
        return self.fixed_bytes + nodes + self.bayes.allocated()

    @inline
    def keep_to_cap(self) -> None:
        if self.allocated() > self.max_bytes and self.bayes.records > 1:
            self.save_memory()

    @interpreted
    def save_memory(self) -> None:
        save_memory(self)
