"""Forests whose trees each detect their own drift: random forests and random patches."""

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import inline, scratch, sized
from kappaplus.compiled.random import Random, Seed, poisson_table
from kappaplus.compiled.vectors import add_shares, fill
from kappaplus.detectors.adwin import ROSE, Windows
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.ensembles.members import MAX_MEMBERS
from kappaplus.learners.trees.hoeffding import HoeffdingTree
from kappaplus.learners.trees.subspace import Subspace
from kappaplus.recipes.parameters import parameter

_TREES_IN_A_SHARD = 5


class AdaptiveRandomForest(Learner):
    """Bagged trees in which each leaf sees a random share of the features (Gomes et al. 2017).

    On a warning a tree starts a successor in the background, which replaces it on a drift.
    Unlike in MOA, the trees draw their features independently of one another.

    Args:
        learner: The tree that each member is a copy of.
        n_models: The number of trees.
        feature_share: The share of the features that a leaf sees.
        poisson_mean: The mean of the Poisson weight with which a member learns a row.
        warning_delta: The confidence of the ADWIN whose alarm starts a tree's successor.
        drift_delta: The confidence of the ADWIN whose alarm replaces the tree.
        max_megabytes: The cap on the memory of all trees and their successors together, which get
            equal shares. The cap of ``learner`` holds too.
        seed: Of its random draws. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.AdaptiveRandomForest(n_models=5)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learner: HoeffdingTree = parameter(
        "HoeffdingTree(grace_period=50, split_confidence=0.01)", kw_only=False
    )
    n_models: int = parameter(100, at_least=1, at_most=MAX_MEMBERS)
    feature_share: float = parameter(0.6, above=0, at_most=1)
    poisson_mean: float = parameter(6.0, above=0, at_most=100)
    warning_delta: float = parameter(1e-2, above=0, below=1)
    drift_delta: float = parameter(1e-3, above=0, below=1)
    max_megabytes: float = parameter(1024.0, above=0)
    seed: int | None = parameter(None, at_least=0)

    _patches = False

    def build(self, seed: Seed) -> Classifier:
        return self._forest(self.n_models, seed)

    def build_shards(self, seed: Seed) -> list[Classifier]:
        starts = range(0, self.n_models, _TREES_IN_A_SHARD)
        sizes = [min(_TREES_IN_A_SHARD, self.n_models - start) for start in starts]
        return [self._forest(size, seed.child(index)) for index, size in enumerate(sizes)]

    def _forest(self, size: int, seed: Seed) -> Classifier:
        subspaces = [
            Subspace(
                share=self.feature_share,
                per_leaf=not self._patches,
                random=Random(seed.child(index)),
            )
            for index in range(2 * size)
        ]
        share = self.max_megabytes / (2 * self.n_models)  # each tree may have a successor
        learner = self.learner.replace(max_megabytes=min(self.learner.max_megabytes, share))
        return ForestModel(
            size=size,
            trees=[learner.variant(subspace) for subspace in subspaces],
            resample_successors=self._patches,
            warnings=Windows(delta=self.warning_delta, windows=size),
            drifts=Windows(delta=self.drift_delta, windows=size),
            random=Random(seed),
            poisson=poisson_table(self.poisson_mean),
        )


class StreamingRandomPatches(AdaptiveRandomForest):
    """Bagged trees that each see one random share of the features (Gomes et al. 2019).

    Drift is handled as in `AdaptiveRandomForest`. Unlike in MOA, a promoted tree does not go on
    to learn every row twice.

    Args:
        learner: The tree that each member is a copy of.
        n_models: The number of trees.
        feature_share: The share of the features that a tree sees.
        poisson_mean: The mean of the Poisson weight with which a member learns a row.
        warning_delta: The confidence of the ADWIN whose alarm starts a tree's successor.
        drift_delta: The confidence of the ADWIN whose alarm replaces the tree.
        max_megabytes: The cap on the memory of all trees and their successors together, which get
            equal shares. The cap of ``learner`` holds too.
        seed: Of its random draws. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.StreamingRandomPatches(n_models=5)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    warning_delta: float = parameter(1e-4, above=0, below=1)
    drift_delta: float = parameter(1e-5, above=0, below=1)

    _patches = True


class ForestModel(Classifier):
    """Member i owns trees 2i and 2i + 1: one that votes, and its successor."""

    size: int
    trees: list[Classifier]
    voter: Ints = sized("size")  # 0 or 1
    has_successor: Ints = sized("size")
    resample_successors: bool
    hits: Floats = sized("size")
    seen: Floats = sized("size")
    warnings: Windows
    drifts: Windows
    random: Random
    poisson: Floats = scratch()
    votes: Floats = scratch("classes")

    @inline
    def tree(self, member: int) -> Classifier:
        return self.trees[2 * member + self.voter[member]]

    @inline
    def successor(self, member: int) -> Classifier:
        return self.trees[2 * member + 1 - self.voter[member]]

    def vote(self, row: Row) -> Floats:
        fill(self.votes, 0.0)
        for member in range(self.size):
            percent = 100 * self.hits[member] / self.seen[member] if self.hits[member] > 0 else 1.0
            add_shares(self.votes, self.tree(member).vote(row), percent)
        return self.votes

    def learn(self, row: Row, label: int, weight: float) -> None:
        for member in range(self.size):
            tree = self.tree(member)
            self.hits[member] += weight * (tree.predict(row) == label)
            self.seen[member] += weight
            copies = self.random.poisson(self.poisson)
            if copies == 0:
                continue
            tree.learn(row, label, copies * weight)
            if self.has_successor[member]:
                successor_copies = copies if self.resample_successors else 1
                self.successor(member).learn(row, label, successor_copies * weight)
            self.watch(member, tree.predict(row) != label)  # after learning, as in MOA

    @inline
    def watch(self, member: int, error: float) -> None:
        if self.warnings.add(member, error) == ROSE:
            self.successor(member).reset()
            self.has_successor[member] = 1
            self.warnings.clear(member)
        if self.drifts.add(member, error) == ROSE:
            if self.has_successor[member]:
                self.voter[member] = 1 - self.voter[member]
                self.warnings.clear(member)
            else:
                self.tree(member).reset()
            self.start_over(member)

    def start_over(self, member: int) -> None:
        self.has_successor[member] = 0
        self.hits[member] = self.seen[member] = 0.0
        self.drifts.clear(member)

    def reset(self) -> None:
        for member in range(self.size):
            self.voter[member] = 0
            self.tree(member).reset()
            self.warnings.clear(member)
            self.start_over(member)
