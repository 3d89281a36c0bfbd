"""A tree with drift detection at every node."""

from kappaplus.common.arrays import FloatMatrix, Ints
from kappaplus.compiled import scratch, sized
from kappaplus.compiled.pool import NONE
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL
from kappaplus.detectors.ddm import DDM, DDMMonitor
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.recent import RecentRows
from kappaplus.learners.core.row import Row
from kappaplus.learners.trees.hoeffding import OnePathModel, TreeLearner
from kappaplus.learners.trees.nodes import LEAF
from kappaplus.recipes.parameters import parameter
from kappaplus.storage.migration import Saved


class LocalDetection(TreeLearner):
    """A tree that regrows only where there is drift (reconstructs Gama and Castillo 2006).

    Every node runs naive Bayes under DDM on the rows that reach it. On a drift its subtree becomes
    a leaf, which learns those rows of the warning that are among the last ``memory``. Built from
    the abstract of a precursor. Our choices: a Hoeffding tree with the usual parameters, and the
    memory.

    Args:
        memory: How many of the latest rows are kept, for a new leaf to learn from.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.LocalDetection()
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    memory: int = parameter(1_000, at_least=1, at_most=1_000_000)

    def build(self, seed: Seed) -> Classifier:
        return LocalModel(
            tree=self.tree("naive_bayes", extra_words=5),
            ddm=DDM().build(seed),
            recent=RecentRows(capacity=self.memory),
        )


class LocalModel(OnePathModel, version=2):
    ddm: DDMMonitor = scratch()  # shared: each node's own state is put in for its update
    recent: RecentRows

    capacity: int = 1
    ddm_states: FloatMatrix = sized("capacity", 4)
    warning_start: Ints = sized("capacity")  # the first row after the node's last normal one

    def upgrade(self, saved: Saved, version: int) -> None:
        saved.rename("seen", "recent.size")

    def learn(self, row: Row, label: int, weight: float) -> None:
        tree, nodes = self.tree, self.tree.nodes
        self.recent.add(row, label, weight)
        node = tree.root()
        while node != NONE:
            if self.watch(node, tree.predict_at(node, row) != label) == DRIFT:
                self.regrow(node, row)
                return
            grace_ended = tree.learn_at(node, row, label, weight)
            if nodes.kind[node] == LEAF:
                if grace_ended and tree.should_split(node, row):
                    self.split(node, row)
                return
            child = nodes.child(node, nodes.branch(node, row.values))
            node = child if child != NONE else tree.sprout(node, row)

    def watch(self, node: int, error: float) -> int:
        if self.tree.rows[node] == 0:
            self.start_watching(node)
        ddm, state = self.ddm, self.ddm_states[node]
        ddm.rows, ddm.rate = int(state[0]), state[1]
        ddm.best_rate, ddm.best_deviation = state[2], state[3]
        signal = ddm.update(error)
        self.keep_state(node)
        if signal == NORMAL:
            self.warning_start[node] = self.recent.seen
        return signal

    def start_watching(self, node: int) -> None:
        if node >= self.capacity:
            self.capacity = self.tree.capacity
            self.grow()
        self.ddm.reset()
        self.keep_state(node)
        self.warning_start[node] = self.recent.seen

    def keep_state(self, node: int) -> None:
        ddm, state = self.ddm, self.ddm_states[node]
        state[0], state[1] = ddm.rows, ddm.rate
        state[2], state[3] = ddm.best_rate, ddm.best_deviation

    def split(self, leaf: int, row: Row) -> None:
        """The test takes over the leaf's naive Bayes, which other trees let go."""
        test, bayes = self.tree.split(leaf, row), self.tree.bayes
        for label in range(bayes.learned_classes[leaf]):
            bayes.record_of[test, label] = bayes.record_of[leaf, label]
            bayes.record_of[leaf, label] = NONE
        bayes.learned_classes[test] = bayes.learned_classes[leaf]
        self.tree.replace(leaf, test)

    def regrow(self, node: int, row: Row) -> None:
        """The warning ends with the present row, so that is left shown."""
        recent, leaf = self.recent, self.tree.new_leaf()
        self.tree.replace(node, leaf)
        for age in range(min(recent.seen - self.warning_start[node], recent.capacity) - 1, -1, -1):
            index = recent.slot(age)
            recent.show(index, row)
            if self.tree.node_for(row) == leaf:
                self.tree.learn_at(leaf, row, recent.labels[index], recent.weights[index])
        self.start_watching(leaf)

    def reset(self) -> None:
        self.tree.clear()
