"""Streaming gradient boosted trees."""

import math

import numpy as np

from kappaplus.common.arrays import Floats, IntMatrix, Ints
from kappaplus.compiled import inline, interpreted, scratch
from kappaplus.compiled.lanes import LANES
from kappaplus.compiled.pool import Pool
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import fill
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.encoder import RecentVectors
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.learners.core.scales import clipped
from kappaplus.learners.gradient.samples import BLOCK_BYTES, Samples
from kappaplus.learners.gradient.trees import NODE_BYTES, RegressionTrees
from kappaplus.recipes.parameters import parameter

_NODE_SHARE, _SAMPLE_SHARE, _ROW_SHARE = 0.3, 0.5, 0.15  # of the memory
_SUREST = 30.0  # log-odds; it keeps the targets finite


class SGBT(Learner):
    """Gradient boosting of regression trees that adapt to drift (Gunasekara et al. 2024).

    Each stage's tree learns the error that the stages before it leave in the log-odds. More than
    two classes get a booster each. A nominal feature becomes indicators, a missing number is the
    mean, and the weights of rows are ignored. Unlike in MOA, the probabilities are not inflated.

    Args:
        n_models: The number of stages.
        learning_rate: What each tree's output is multiplied by.
        feature_share: The share of the features that a stage sees.
        grace_period: The number of rows that a leaf learns between its attempts to split.
        split_confidence: The chance of a wrong split that the Hoeffding bound allows.
        tie_threshold: A leaf splits even without a clear winner once the bound is below this.
        n_thresholds: How many of a leaf's rows supply the thresholds that it tries. MOA tries them
            all.
        max_megabytes: The cap on the memory. At it, the trees start again one at a time.
        seed: Of the stages' features. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.SGBT(n_models=10)
        >>> for row in range(240):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    n_models: int = parameter(100, at_least=1, at_most=10_000)
    learning_rate: float = parameter(0.0125, above=0, at_most=1)
    feature_share: float = parameter(0.75, above=0, at_most=1)
    grace_period: int = parameter(25, at_least=1)
    split_confidence: float = parameter(0.05, above=0, below=1)
    tie_threshold: float = parameter(0.05, at_least=0)
    n_thresholds: int = parameter(16, at_least=1, at_most=1_024)
    max_megabytes: float = parameter(1024.0, above=0, at_most=1e9)
    seed: int | None = parameter(None, at_least=0)

    def build(self, seed: Seed) -> Classifier:
        memory = self.max_megabytes * 2**20
        samples = Samples(
            thresholds=self.n_thresholds,
            most_blocks=_SAMPLE_SHARE * memory // BLOCK_BYTES,
            recent=RecentVectors(64),
            pool=Pool(),
        )
        trees = RegressionTrees(
            grace_period=self.grace_period,
            split_confidence=self.split_confidence,
            tie_threshold=self.tie_threshold,
            most_nodes=_NODE_SHARE * memory // NODE_BYTES,
            samples=samples,
            pairs=Pool(),
        )
        return BoostingModel(
            stages=self.n_models,
            learning_rate=self.learning_rate,
            feature_share=self.feature_share,
            row_bytes=_ROW_SHARE * memory,
            seed=seed.number(),
            forest=trees,
        )


class BoostingModel(Classifier):
    """Booster c tells class c from the rest. Its trees are those from ``c * stages`` on."""

    stages: int
    learning_rate: float
    feature_share: float
    row_bytes: float
    seed: int
    forest: RegressionTrees
    boosters: int

    # The places in an encoded row that each stage may split on.
    listed_width: int = scratch()
    room: int = scratch(fill=LANES)
    places: IntMatrix = scratch("stages", "room")
    place_counts: Ints = scratch("stages")
    votes: Floats = scratch("classes")

    def resize(self, sizes: Layout) -> None:
        super().resize(sizes)
        self.listed_width = 0

    def vote(self, row: Row) -> Floats:
        forest, encoder = self.forest, self.forest.samples.recent.encoder
        encoder.read(row)
        fill(self.votes, 0.0)
        for booster in range(self.boosters):
            whole = 0.0
            for tree in range(booster * self.stages, (booster + 1) * self.stages):
                whole += forest.output(forest.roots[tree], encoder.raw)
            odds = math.exp(clipped(self.learning_rate * whole, 700.0))
            self.votes[booster] = odds / (1 + odds)
            if self.boosters == 1 and row.classes > 1:
                self.votes[1] = 1 / (1 + odds)
        return self.votes

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.store(row, label)
        x = self.forest.samples.recent.encoder.raw
        for booster in range(self.boosters):
            sign, log_odds = 1.0 if label == booster else -1.0, 0.0
            for stage in range(self.stages):
                # Newton's step on the log loss, (y - p) / (p (1 - p)).
                target = sign * (1 + math.exp(-sign * clipped(log_odds, _SUREST)))
                tree, places = booster * self.stages + stage, self.places[stage]
                output = self.forest.learn(tree, x, target, places, self.place_counts[stage])
                log_odds += self.learning_rate * output

    @inline
    def store(self, row: Row, label: int) -> None:
        """Keep the row for the split searches, and make room for what is new in it."""
        forest, recent = self.forest, self.forest.samples.recent
        if recent.seen == recent.capacity and 16 * recent.seen * (recent.room + 2) < self.row_bytes:
            recent.capacity *= 2
            recent.grow()
        recent.add(row, label, 1.0)
        if self.listed_width != recent.encoder.width:
            self.list_places()
        self.boosters = row.classes if row.classes > 2 else 1
        if forest.trees < self.boosters * self.stages:
            forest.trees = self.boosters * self.stages
            forest.grow()

    @interpreted
    def list_places(self) -> None:
        """A stage takes the features with its lowest draws, so a new feature displaces few."""
        encoder = self.forest.samples.recent.encoder
        self.listed_width, self.room = encoder.width, encoder.room
        self.grow()
        features = len(encoder.place_of)
        draws = np.random.default_rng(self.seed).random((features, self.stages))
        chosen = draws.argsort(axis=0)[: max(2, int(self.feature_share * features + 0.5))]
        self.places.fill(0)
        for stage, columns in enumerate(np.sort(chosen.T)):
            places = encoder.place_of[columns]
            self.place_counts[stage] = count = np.count_nonzero(places)
            self.places[stage, :count] = places[places > 0]

    def reset(self) -> None:
        for tree in range(self.forest.trees):
            self.forest.clear(tree)
        self.forest.samples.recent.forget()
        self.boosters = self.listed_width = self.forest.next_to_clear = 0
