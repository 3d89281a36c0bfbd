"""The Hoeffding tree, and the parameters that its variants share."""

import inspect
from typing import Literal

from kappaplus.common.arrays import Floats
from kappaplus.compiled import scratch
from kappaplus.compiled.pool import NONE
from kappaplus.compiled.random import Random, Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.core.bayes import Bayes
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.trees.gain import Gains
from kappaplus.learners.trees.nodes import LEAF, ROOT_LINK, Nodes
from kappaplus.learners.trees.splitter import Splitter
from kappaplus.learners.trees.subspace import Subspace
from kappaplus.learners.trees.tree import ADAPTIVE, MAJORITY, NAIVE_BAYES, Tree
from kappaplus.recipes.parameters import parameter

LeafPrediction = Literal["majority", "naive_bayes", "adaptive"]
LEAF_RULES = {"majority": MAJORITY, "naive_bayes": NAIVE_BAYES, "adaptive": ADAPTIVE}


_SHARED_ARGS = """
    grace_period: The weight that a leaf learns between its attempts to split.
    split_confidence: The chance of a wrong split that the Hoeffding bound allows.
    tie_threshold: A leaf splits even without a clear winner once the bound is below this.
    n_thresholds: How many evenly spaced thresholds are tried on a numeric feature.
    binary_splits: Test one nominal value against the rest, never all of them at once.
    max_deviations: A leaf's naive Bayes rules a class out for a row that is this many standard
        deviations away, and abstains if that leaves no class.
    fallback: If a leaf's naive Bayes rules every class out, predict from its class counts.
        With False the leaf abstains, as in MOA.
    max_megabytes: The cap on the memory that the tree allocates. Near it, the leaves that make
        the fewest errors keep only their class counts."""


class TreeLearner(Learner):
    """A learner on the tree core. The parameters here are added to each subclass's ``Args:``."""

    grace_period: int = parameter(200, at_least=1)
    split_confidence: float = parameter(1e-7, above=0, below=1)
    tie_threshold: float = parameter(0.05, at_least=0)
    n_thresholds: int = parameter(10, at_least=1, at_most=1_000)
    binary_splits: bool = parameter(False)
    max_deviations: float | None = parameter(None, above=0)
    fallback: bool = parameter(True)
    max_megabytes: float = parameter(32.0, above=0)

    _doubts_fallback = False

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.__doc__:
            cls.__doc__ = inspect.cleandoc(cls.__doc__).replace("Args:", f"Args:{_SHARED_ARGS}")

    def tree(
        self,
        leaf_prediction: LeafPrediction,
        subspace: Subspace | None = None,
        extra_words: int = 0,
    ) -> Tree:
        """A new core. The cap counts the ``extra_words`` that its owner keeps for each node."""
        return Tree(
            doubts_fallback=self._doubts_fallback,
            extra_words=extra_words,
            grace_period=self.grace_period,
            split_confidence=self.split_confidence,
            tie_threshold=self.tie_threshold,
            leaf_prediction=LEAF_RULES[leaf_prediction],
            max_bytes=self.max_megabytes * 2**20,
            nodes=Nodes(),
            bayes=Bayes(self.max_deviations, fallback=self.fallback),
            splitter=Splitter(
                thresholds=self.n_thresholds, binary_only=self.binary_splits, gains=Gains()
            ),
            subspace=subspace or Subspace(random=Random(Seed())),
        )


class HoeffdingTree(TreeLearner):
    """A decision tree that grows as rows arrive: the VFDT of Domingos and Hulten (2000).

    Every ``grace_period`` rows a leaf splits if the information gain of its best test beats that of
    the next by more than the Hoeffding bound. It never forgets.

    Args:
        leaf_prediction: How a leaf predicts: by its ``"majority"`` class, by ``"naive_bayes"``, or
            ``"adaptive"``, by whichever has been right more often there.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.HoeffdingTree()
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    leaf_prediction: LeafPrediction = parameter("adaptive")

    def build(self, seed: Seed) -> Classifier:
        return self.variant()

    def variant(self, subspace: Subspace | None = None, size_limit: int = 0) -> Classifier:
        """The tree as a member of a forest, or of `OzaBagASHT`."""
        return TreeModel(tree=self.tree(self.leaf_prediction, subspace), size_limit=size_limit)


class OnePathModel(Classifier):
    """A tree that answers from the one node that a row reaches. Subclasses say how it learns."""

    tree: Tree
    votes: Floats = scratch("classes")

    def vote(self, row: Row) -> Floats:
        return self.tree.vote_at(self.tree.node_for(row), row)

    def predict(self, row: Row) -> int:
        return self.tree.predict_at(self.tree.node_for(row), row)


class TreeModel(OnePathModel):
    size_limit: int  # of an adaptive-size tree (Bifet et al. 2009); 0 for none
    size: int

    def learn(self, row: Row, label: int, weight: float) -> None:
        tree, leaf = self.tree, self.tree.node_for(row)
        if tree.nodes.kind[leaf] != LEAF:
            leaf = tree.sprout(leaf, row)
        if leaf != NONE and tree.learn_at(leaf, row, label, weight):
            if tree.should_split(leaf, row):
                tree.replace(leaf, tree.split(leaf, row))
                self.size += 1
            while 0 < self.size_limit <= self.size and tree.nodes.kind[tree.root()] != LEAF:
                self.drop_root(row)

    def drop_root(self, row: Row) -> None:
        """Keep only the row's side of the tree. As in MOA, the root stays counted in the size."""
        nodes, root = self.tree.nodes, self.tree.root()
        branch = max(0, nodes.branch(root, row.values))  # a new test's value may be missing
        link = nodes.first_link[root] + branch
        kept, nodes.links[link] = nodes.links[link], NONE
        nodes.link(ROOT_LINK, kept)
        self.size -= self.tree.discard(root) - 1

    def reset(self) -> None:
        self.tree.clear()
        self.size = 0
