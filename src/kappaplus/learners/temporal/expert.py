"""The interface of the ensemble's experts, and the arithmetic that they share."""

import math

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.compiled import State, kernel
from kappaplus.compiled.elementary import exp
from kappaplus.compiled.lanes import LANES, load, store
from kappaplus.compiled.vectors import largest_of, sum_of
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.learners.core.scales import RunningScales

TINY = 1e-100  # keeps a divisor from 0, and a fading number from the slow subnormal range
WIDE = 128  # features, beyond which memories shorten and columns get less attention
_FEWEST_ROWS = 128


class Expert(State, dynamic=("advise", "observe", "learn")):
    """Like a `Classifier`, but it may hold several opinions, and is always asked for them just
    before it observes a row."""

    opinions: int = 1

    price = 0.0  # its time beside a network's, if it may sleep when it does not pay for that

    def first_weights(self) -> Floats:
        """How far the stack trusts each opinion before it has learned."""
        return np.full(self.opinions, 0.06)

    def emptied(self) -> "Expert":
        """What takes its place when its store of rows has become too wide to afford."""
        return self

    def advise(self, row: Row, advice: FloatMatrix) -> None:
        """Add each opinion, as scores for the classes, to a row of ``advice``. It comes as zeros,
        and zeros abstain. This must change nothing that a later answer depends on."""

    def observe(self, row: Row) -> None:
        """Keep, under ``row.ticket``, whatever `learn` will need to know about this moment."""

    def learn(self, row: Row, label: int, weight: float) -> None:
        """Learn from a row that was observed."""


def affordable(rows: int, sizes: Layout) -> int:
    """How many of ``rows`` to remember: fewer on a wide stream, and few if it has no features."""
    features = sizes["features"]
    return min(rows, max(_FEWEST_ROWS, rows * WIDE // features if features else 0))


def column_scales() -> RunningScales:
    """They follow slow drift, and one wild value does not flatten the rest."""
    return RunningScales(memory=5000, outlier=10)


@kernel
def copy_matrix(source: FloatMatrix, target: FloatMatrix) -> None:
    for line in range(len(source)):
        for column in range(source.shape[1]):
            target[line, column] = source[line, column]


@kernel
def softmax(scores: Floats, classes: int, shares: Floats) -> None:
    """Of the first ``classes`` scores. The two arrays may be the same."""
    for start in range(0, len(scores), LANES):
        store(shares, start, load(scores, start))
    for label in range(max(classes, 1), len(shares)):
        shares[label] = -math.inf
    top = largest_of(shares)
    for start in range(0, len(shares), LANES):
        store(shares, start, exp(load(shares, start) - top))
    scale = 1 / sum_of(shares)
    for start in range(0, len(shares), LANES):
        store(shares, start, load(shares, start) * scale)
