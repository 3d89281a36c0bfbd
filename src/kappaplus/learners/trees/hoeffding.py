"""The Hoeffding tree, and the parameters that its variants share."""

from typing import Literal

from kappaplus.common.arrays import Floats
from kappaplus.compiled.pool import NONE
from kappaplus.compiled.random import Random, Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.core.bayes import Bayes
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.trees.nodes import LEAF, ROOT_LINK, Nodes
from kappaplus.learners.trees.splitter import Splitter
from kappaplus.learners.trees.subspace import Subspace
from kappaplus.learners.trees.tree import ADAPTIVE, MAJORITY, NAIVE_BAYES, Tree
from kappaplus.recipes.parameters import parameter

LeafPrediction = Literal["majority", "naive_bayes", "adaptive"]
LEAF_RULES = {"majority": MAJORITY, "naive_bayes": NAIVE_BAYES, "adaptive": ADAPTIVE}


class TreeLearner(Learner):
    """A learner on the tree core."""

    grace_period: int = parameter(200, at_least=1)
    split_confidence: float = parameter(1e-7, above=0, below=1)
    tie_threshold: float = parameter(0.05, at_least=0)
    n_thresholds: int = parameter(10, at_least=1, at_most=1_000)
    binary_splits: bool = parameter(False)
    max_deviations: float | None = parameter(None, above=0)
    fallback: bool = parameter(True)
    max_megabytes: float = parameter(32.0, above=0)

    def tree(self, leaf_prediction: LeafPrediction, subspace: Subspace | None = None) -> Tree:
        return Tree(
            grace_period=self.grace_period,
            split_confidence=self.split_confidence,
            tie_threshold=self.tie_threshold,
            leaf_prediction=LEAF_RULES[leaf_prediction],
            max_bytes=self.max_megabytes * 2**20,
            nodes=Nodes(),
            bayes=Bayes(self.max_deviations, fallback=self.fallback),
            splitter=Splitter(thresholds=self.n_thresholds, binary_only=self.binary_splits),
            subspace=subspace or Subspace(random=Random(Seed())),
        )


class HoeffdingTree(TreeLearner):
    """The very fast decision tree, VFDT (Domingos and Hulten 2000).

    Every ``grace_period`` rows a leaf splits if its best test beats the next by more than the
    Hoeffding bound. Adaptive leaves use naive Bayes unless the majority has been right more often.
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
