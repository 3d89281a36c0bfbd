"""How a stream's entities stand to each other: whether they move together, and differ for good."""

import math

import numpy as np

from kappaplus.common.arrays import Floats, Ints
from kappaplus.learners.temporal.rule_signals import group_rows

PANEL_ROWS = 200_000  # the first so many labelled rows are studied


class Panel:
    """A step is one row of each entity, such as a day of all shops.

    Attributes:
        width: The rows in a step.
        inflation: By how much moving together multiplies the variance of a count of repeats.
        shared: The same for a lagged product, as a share of ``width``; 0 if they do not.
        turn: The rows from one of an entity's to its next, if they take turns; otherwise 1.
        pairs: How many of the labels have a previous one.
        repeats: The share of those that equal it.
        shuffled_repeats: The same, were each entity's own labels shuffled.
    """

    def __init__(self, labels: Ints, entities: Ints) -> None:
        rows, starts = group_rows(entities)
        labels, ages = labels[rows], np.arange(len(rows)) - starts
        later = np.flatnonzero(ages)
        self.width = self.inflation = self.turn = 1.0
        self.shared = self.repeats = self.shuffled_repeats = 0.0
        self.pairs = len(later)
        if not self.pairs:
            return
        repeated = (labels[later] == labels[later - 1]).astype(float)
        self.repeats = float(repeated.mean())
        self.shuffled_repeats = _repeats_if_shuffled(labels, starts) / self.pairs
        low, gap, high = np.percentile(rows[later] - rows[later - 1], [25, 50, 75]).tolist()
        self.turn = gap if high - low < gap else 1.0

        commonest = (labels == np.bincount(labels).argmax()).astype(float)
        # Steps are stretches of the stream; or, if it is sorted by entity, rows of the same age.
        for steps in (rows // int(gap), ages):
            width = float((np.bincount(steps) ** 2).sum() / len(steps))
            of_labels = _design_effect(commonest, steps)
            of_repeats = _design_effect(repeated, steps[later])
            if max(of_labels, of_repeats) > 1.3 + 4 * math.sqrt(2 * width / len(steps)):
                correlation = max(of_labels - 1, 0) / (width - 1)
                self.width = max(self.width, width)
                self.inflation = max(self.inflation, of_repeats, 1 + width * correlation**2)
                self.shared = self.inflation / self.width


def _design_effect(values: Floats, groups: Ints) -> float:
    """The variance of the values' sum if whole groups are independent, over that if rows are."""
    centred = values - values.mean()
    return float((np.bincount(groups, centred) ** 2).sum() / max((centred**2).sum(), 1e-9))


def _repeats_if_shuffled(labels: Ints, starts: Ints) -> float:
    classes = int(labels.max()) + 1
    cells, counts = np.unique(starts * classes + labels, return_counts=True)
    return float((counts * (counts - 1) / np.bincount(starts)[cells // classes]).sum())
