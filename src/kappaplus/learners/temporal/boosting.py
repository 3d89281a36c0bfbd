"""The expert that is boosted trees, the oldest of which are regrown on a sample of the memory."""

import math

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import interpreted, kernel, scratch, sized
from kappaplus.compiled.random import Random, Seed
from kappaplus.learners.core.row import Row
from kappaplus.learners.temporal.expert import Expert, softmax
from kappaplus.learners.temporal.grower import Grower
from kappaplus.learners.temporal.memory import MISS, Memory
from kappaplus.learners.temporal.setback import Setback
from kappaplus.learners.temporal.terms import Terms
from kappaplus.learners.temporal.trees import TREES, Trees

_TREES_IN_A_ROUND = 8

# The pause between rounds, in labels, is a share of those since the latest setback. Setbacks
# cannot make rounds more than a few times as frequent, on average, as they would be without.
_PAUSE_SHARE, _SHORTEST_PAUSE, _LONGEST_PAUSE = 1 / 12, 8, 2048
_HURRY, _SAVED_ROUNDS = 3, 32

_SAMPLE, _SCORES = 1024, 1 << 15  # rows; rows times classes
_CELLS, _MOST_TERMS = 36 * _SAMPLE, 256  # rows times terms
_HALF_WEIGHT_AGE = 10_000  # labels
_BEFORE_SETBACK = 0.05  # the weight of a row from before it
_EASY, _STAYS_HARD = 0.005, 0.9  # the least appeal of a row; how its miss fades at each round


class TreeExpert(Expert):
    """Works in rounds, at growing intervals. A round drops the oldest trees and grows new ones on
    what the others leave unexplained, so the cost is spread and old concepts fade."""

    memory: Memory = scratch()
    trees: Trees
    terms: Terms
    grower: Grower = scratch()
    random: Random
    setback: Setback
    grown: int
    due: float = 12.0  # labels until the next round
    savings: float  # rounds that may still be had
    shares: Floats = scratch("classes")
    waiting: FloatMatrix = sized("tickets", "classes")

    price = 1.5

    def __init__(self, memory: Memory, seed: Seed) -> None:
        trees = Trees()
        super().__init__(
            memory=memory,
            trees=trees,
            terms=Terms(memory),
            grower=Grower(trees=trees),
            random=Random(seed),
            setback=Setback(factor=1.5, threshold=8.0),
        )

    def first_weights(self) -> Floats:
        return np.array([0.6])

    def advise(self, row: Row, advice: FloatMatrix) -> None:
        self.trees.score(self.memory.described.values, self.shares)
        softmax(self.shares, row.classes, self.shares)
        for label in range(row.classes):
            advice[0, label] = self.shares[label]

    def observe(self, row: Row) -> None:
        for label in range(len(self.shares)):
            self.waiting[row.ticket, label] = self.shares[label]

    def learn(self, row: Row, label: int, weight: float) -> None:
        rows, miss = self.memory.rows, 1 - self.waiting[row.ticket, label]
        rows.values[rows.slot(0), MISS] = miss
        self.due = 0.0 if self.setback.add(miss) else self.due - 1
        self.savings = min(self.savings + _HURRY / self.pause(rows.seen), _SAVED_ROUNDS)
        if self.due <= 0 and self.savings >= 1 and row.classes > 1:
            self.due, self.savings = self.pause(self.setback.settled), self.savings - 1
            self.run_round(row.classes)

    def catch_up(self) -> None:
        """Grow every tree on the rows in memory, if this expert has not seen them arrive."""
        rows = self.memory.rows
        self.setback.settled = rows.seen
        classes = int(rows.labels.max()) + 1
        for _ in range(2 * TREES // _TREES_IN_A_ROUND if classes > 1 else 0):
            _run_round(self, classes)

    def pause(self, labels: int) -> float:
        return min(max(labels * _PAUSE_SHARE, _SHORTEST_PAUSE), _LONGEST_PAUSE)

    def run_round(self, classes: int) -> None:
        self.prepare_round(classes)
        self.grower.read(self.memory.rows)
        for _ in range(_TREES_IN_A_ROUND):
            self.grower.grow_tree(self.grown % TREES, classes)
            self.grown += 1
        self.end_round()

    @interpreted
    def prepare_round(self, classes: int) -> None:
        random = np.random.default_rng(self.random.bits(31))
        oldest = (self.grown + np.arange(_TREES_IN_A_ROUND)) % TREES
        self.trees.leaves[oldest], self.trees.splits[oldest] = 0.0, (0, 0, 0, 0, math.inf)
        slots, weights = self._sample(random, min(_SAMPLE, max(_SCORES // classes, 256)))
        offer = self.terms.offer(random, min(_CELLS // len(slots), _MOST_TERMS), classes)
        self.grower.take(slots, weights, offer, random)

    def _sample(self, random: np.random.Generator, size: int) -> tuple[Ints, Floats]:
        """Slots, and weights that undo the preference for hard rows (Ibragimov and Gusev 2019)."""
        rows = self.memory.rows
        slots = np.arange(rows.size())
        ages, given = (rows.seen - 1 - slots) % rows.capacity, rows.weights[slots]
        weights = given / given.mean() / (1 + ages / _HALF_WEIGHT_AGE)
        weights[ages > self.setback.settled] *= _BEFORE_SETBACK
        if len(slots) <= size:
            return slots, weights
        appeal = weights * (rows.values[slots, MISS] + _EASY)
        chances = np.minimum(appeal * (size / appeal.sum()), 1.0)
        taken = np.flatnonzero(np.diff(np.floor(np.cumsum(chances) + random.random()), prepend=0))
        return taken, weights[taken] / chances[taken]

    @interpreted
    def end_round(self) -> None:
        grower, values = self.grower, self.memory.rows.values
        misses = 1 - grower.shares[np.arange(len(grower.slots)), grower.labels]
        values[grower.slots, MISS] = np.maximum(misses, _STAYS_HARD * values[grower.slots, MISS])
        self.terms.credit(grower.terms, grower.gains)


@kernel
def _run_round(expert: TreeExpert, classes: int) -> None:
    expert.run_round(classes)
