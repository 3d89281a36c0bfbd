"""Counts of how labels follow one another, gathered in one pass and in bounded memory."""

import numpy as np
from numpy.typing import NDArray

from kappaplus.analysis.diagnosis.counting import FOLLOWED_ENTITIES, covering
from kappaplus.common.arrays import Floats, IntMatrix, Ints
from kappaplus.compiled import kernel
from kappaplus.streams.stream import NO_LABEL

MAX_LAG = 800  # two years of days, and four weeks of hours
# After so many rows, the far lags are counted at one row in eight, which then counts eightfold.
FULL_ROWS, _NEAR_LAGS, _THINNING = 250_000, 128, 8


class LabelCounts:
    """Runs, transitions and lagged agreement of the labels, within each entity.

    Runs and transitions pass over rows with no label, as No-Change does. Lags count such rows,
    since skipping them would blur a period.
    """

    def __init__(self) -> None:
        self.classes = np.zeros(0, np.int64)
        self.transitions = np.zeros((0, 0), np.int64)  # [previous label, label]
        self.successors = np.zeros(0, np.int64)  # what has followed each label most often
        self.successor_hits = 0  # of guessing so, from the transitions before each row
        self.longest_run = 0
        self.run_squares = np.zeros(0, np.int64)  # each class's sum of squared run lengths
        self.lagged = np.zeros((2, MAX_LAG), np.int64)  # pairs of labels, and equal pairs

        self._rows = 0
        self._latest = np.zeros(0, np.int64)
        self._run_lengths = np.zeros(0, np.int64)
        self._histories = np.zeros((0, 2 * MAX_LAG), np.int16)
        self._heads = np.zeros(0, np.int64)

    def update(self, labels: Ints, entities: Ints) -> None:
        self._make_room(int(labels.max()) + 1, int(entities.max()) + 1)
        self.classes += np.bincount(labels + 1, minlength=len(self.classes) + 1)[1:]
        hits, longest_run = _count_transitions(
            labels, entities, self._latest, self._run_lengths, self.run_squares, self.transitions,
            self.successors,
        )  # fmt: skip
        self.successor_hits += hits
        self.longest_run = max(self.longest_run, longest_run)
        lagged = np.zeros((2, MAX_LAG), np.int32)  # narrow, so that more fit in a vector
        _count_lagged(labels, entities, self._rows, self._histories, self._heads, *lagged)
        self.lagged += lagged
        self._rows += len(labels)

    def _make_room(self, classes: int, entities: int) -> None:
        self.classes = covering(self.classes, classes)
        self.run_squares = covering(self.run_squares, classes)
        self.transitions = covering(self.transitions, classes, classes)
        self.successors = covering(self.successors, classes, fill=NO_LABEL)
        self._latest = covering(self._latest, entities, fill=NO_LABEL)
        self._run_lengths = covering(self._run_lengths, entities)
        followed = min(entities, FOLLOWED_ENTITIES)
        self._histories = covering(self._histories, followed, fill=NO_LABEL)
        self._heads = covering(self._heads, followed)

    @property
    def labelled(self) -> int:
        return int(self.classes.sum())

    @property
    def pairs(self) -> int:
        """How many labels have a previous one."""
        return int(self.transitions.sum())

    @property
    def repeats(self) -> int:
        """How many labels equal the previous one."""
        return int(self.transitions.trace())

    @property
    def majority(self) -> float:
        return int(self.classes.max()) / self.labelled

    def variance_from_runs(self) -> Floats:
        """The long-run variance of each class's indicator, were the runs' lengths independent.
        A few runs say little of their mean length, so it is shrunk towards 0."""
        runs = self.classes - self.transitions.diagonal()
        spread = self.run_squares - self.classes.astype(float) ** 2 / (runs + 10)
        shares = self.classes / self.labelled
        total = (1 - shares) ** 2 * spread + shares**2 * (spread.sum() - spread)
        return np.maximum(total / self.labelled, shares * (1 - shares))

    @property
    def chance_of_equal(self) -> float:
        """The chance that the labels of two different rows are the same."""
        shares = self.classes / self.labelled
        return float(shares @ (self.classes - 1)) / (self.labelled - 1)


@kernel
def _count_transitions(
    labels: Ints,
    entities: Ints,
    latest: Ints,
    run_lengths: Ints,
    run_squares: Ints,
    transitions: IntMatrix,
    successors: Ints,
) -> tuple[int, int]:
    hits = longest_run = 0
    for row in range(len(labels)):
        label, entity = labels[row], entities[row]
        if label == NO_LABEL:
            continue
        previous = latest[entity]
        latest[entity] = label
        run_lengths[entity] = run_lengths[entity] + 1 if label == previous else 1
        run_squares[label] += 2 * run_lengths[entity] - 1
        if run_lengths[entity] > longest_run:
            longest_run = run_lengths[entity]
        if previous == NO_LABEL:
            continue
        guess = successors[previous]
        transitions[previous, label] += 1
        if guess == label:
            hits += 1
        elif guess == NO_LABEL or transitions[previous, label] > transitions[previous, guess]:
            successors[previous] = label
    return hits, longest_run


@kernel
def _count_lagged(
    labels: Ints,
    entities: Ints,
    first_row: int,
    histories: NDArray[np.int16],
    heads: Ints,
    pairs: NDArray[np.int32],
    equal: NDArray[np.int32],
) -> None:
    """A history is a ring written twice over, so its latest labels are always one slice."""
    for row in range(len(labels)):
        label, entity = np.int16(labels[row]), entities[row]
        if entity >= FOLLOWED_ENTITIES:
            continue
        head = heads[entity]
        if label != NO_LABEL:
            earlier = histories[entity, head:]
            for lag in range(_NEAR_LAGS):
                pairs[lag] += earlier[lag] != NO_LABEL
                equal[lag] += earlier[lag] == label
            # Multiples of the golden ratio fall evenly on the phases of any period.
            number = first_row + row
            if number < FULL_ROWS or (number & 0xFFFFFFF) * 0x9E3779B1 >> 29 & 7 == 0:
                weight = np.int32(1 if number < FULL_ROWS else _THINNING)
                for lag in range(_NEAR_LAGS, MAX_LAG):
                    pairs[lag] += weight if earlier[lag] != NO_LABEL else np.int32(0)
                    equal[lag] += weight if earlier[lag] == label else np.int32(0)
        head = heads[entity] = head - 1 if head else MAX_LAG - 1
        histories[entity, head] = histories[entity, head + MAX_LAG] = label
