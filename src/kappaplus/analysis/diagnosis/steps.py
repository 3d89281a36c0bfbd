"""The most accurate step function from one number to a class."""

import math
from typing import NamedTuple

import numpy as np

from kappaplus.common.arrays import Floats, Ints

MAX_STEP_CLASSES = 10


class Steps(NamedTuple):
    """``labels[i]`` holds above ``thresholds[i - 1]``, up to and including ``thresholds[i]``."""

    thresholds: tuple[float, ...]
    labels: tuple[int, ...]

    def predict(self, values: Floats) -> Ints:
        return np.array(self.labels)[np.searchsorted(self.thresholds, values)]


class StepFit:
    """Dynamic programming over the sorted values, one round for each further step.

    There may be one step more than there are classes, which allows for a band. Each threshold
    has to earn a few rows. ``score`` is the rows that are right, less that price.
    """

    def __init__(self, values: Floats, labels: Ints) -> None:
        known = np.flatnonzero(np.isfinite(values))
        order = known[np.argsort(values[known])]
        self._values, labels = values[order], labels[order]
        counts = np.bincount(labels, minlength=1)
        commonest = np.argsort(-counts, kind="stable")[:MAX_STEP_CLASSES]
        self._classes = commonest[: max(1, np.count_nonzero(counts))]

        # A threshold can only fall between two different values.
        self._edges = np.flatnonzero(np.diff(self._values, prepend=-np.inf, append=np.inf))
        self._below = np.zeros((len(self._classes), len(labels) + 1), np.int32)
        np.cumsum(labels == self._classes[:, None], axis=1, out=self._below[:, 1:])
        self._below = self._below.take(self._edges, axis=1)

        # best[t][e]: the most rows below edge e that t thresholds can get right.
        self._best = [self._below.max(axis=0)]
        for _ in self._classes:
            started = np.maximum.accumulate(self._best[-1] - self._below, axis=1)
            self._best.append((started + self._below).max(axis=0))
        self._price = max(2, 0.01 * (len(labels) - counts.max()))
        scores = [best[-1] - self._price * cuts for cuts, best in enumerate(self._best)]
        self._cuts = int(np.argmax(scores))
        self.score = float(scores[self._cuts])

    def steps(self) -> Steps:
        end = len(self._edges) - 1
        edges: list[int] = []
        classes: list[int] = []
        for best in reversed(self._best[: self._cuts]):
            right = best[: end + 1] + self._below[:, end, None] - self._below[:, : end + 1]
            label, end = divmod(int(right.argmax()), end + 1)
            edges.insert(0, end)
            classes.insert(0, label)
        classes.insert(0, int(self._below[:, end].argmax()))
        thresholds = [roundest(*self._values[self._edges[edge] - 1 :][:2]) for edge in edges]
        if len(edges) == 1 and self._zero_will_do(*classes):
            thresholds = [0.0]
        return Steps(tuple(thresholds), tuple(self._classes[classes].tolist()))

    def _zero_will_do(self, lower: int, upper: int) -> bool:
        """Whether no more than noise in the labels speaks against a threshold of zero."""
        zero = np.searchsorted(self._edges, np.searchsorted(self._values, 0, side="right"))
        right = self._below[lower, zero] + self._below[upper, -1] - self._below[upper, zero]
        most = self._best[1][-1]
        return most - right <= math.sqrt(len(self._values) - most) / 4


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is at least ``low`` and below ``high``."""
    rounded = [float(f"{low / 2 + high / 2:.{digits}g}") for digits in range(1, 17)]
    return next(float(number) for number in (0.0, *rounded, low) if low <= number < high)
