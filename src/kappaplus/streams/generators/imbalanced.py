"""Chosen class shares, made by sampling another generator's rows."""

import math
import numbers
from collections.abc import Hashable, Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Ints
from kappaplus.common.errors import InputError
from kappaplus.recipes.parameters import parameter
from kappaplus.streams.generators.generator import DEFAULT_ROWS, Concept, Random
from kappaplus.streams.generators.random_tree import RandomTree
from kappaplus.streams.generators.rows import Rows
from kappaplus.streams.stream import Block, Feature

_MOST_DRAWS = 2_000  # chunks read in search of one chunk's rows


class Imbalanced(Concept):
    """The rows of another generator, with the classes in chosen shares, which can drift.

    Each row's class is drawn first, and the concept's next row of that class is taken. For shares
    that change at known rows, put several of these in a `Drift`.

    Args:
        concept: A plain generator.
        shares: Of each class, in order. They sum to 1; classes past the end get none.
        final_shares: If given, the shares move to these in a straight line over ``rows`` rows.
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's.

    Example:
        >>> import kappaplus as kp
        >>> rare = kp.Imbalanced(kp.SEA(), [0.98, 0.02], rows=5000)
        >>> round(kp.evaluate(rare, "NaiveBayes").baselines["majority"], 2)
        0.98
    """

    concept: Concept = parameter(RandomTree(), kw_only=False)
    shares: Sequence[float] = parameter([0.9, 0.1], kw_only=False)
    final_shares: Sequence[float] | None = parameter(None)

    def check(self) -> None:
        if not isinstance(self.concept, Concept) or self.concept.rows is not None:
            raise InputError(
                f"Imbalanced takes a plain generator without rows, not {self.concept!r}. Put Drift "
                "and Autocorrelated outside it."
            )
        self.shares = self._checked(self.shares)
        if self.final_shares is not None:
            self.final_shares = self._checked(self.final_shares)

    def _checked(self, shares: Any) -> list[float]:
        classes = len(self._classes())
        listed = list(shares) if isinstance(shares, list | tuple | np.ndarray) else []
        valid = all(isinstance(share, numbers.Real) and float(share) >= 0 for share in listed)
        if not valid or len(listed) > classes or not math.isclose(sum(listed), 1, abs_tol=1e-6):
            raise InputError(
                f"Imbalanced: shares must be up to {classes} numbers that sum to 1, not {shares!r}."
            )
        return [float(share) for share in listed]

    def _features(self) -> list[Feature]:
        return self.concept._features()

    def _classes(self) -> list[Hashable]:
        return self.concept._classes()

    def _moves(self) -> bool:
        return self.final_shares is not None or self.concept._moves()

    def _chunks(self, random: Random) -> Iterator[Block]:
        size, classes = self._chunk_size(), len(self._classes())
        source = self.concept._rows(int(random.integers(2**63)))
        first, last = (
            np.pad(shares, (0, classes - len(shares))).cumsum()
            for shares in (self.shares, self.final_shares or self.shares)
        )
        for start in count(0, size):
            progress = np.minimum(np.arange(start, start + size) / (self.rows or DEFAULT_ROWS), 1)
            bounds = first + np.outer(progress, last - first)
            labels = (random.random((size, 1)) * bounds[:, -1:] >= bounds).sum(axis=1)
            yield Block(self._inputs_for(labels, source), labels)

    def _inputs_for(self, labels: Ints, source: Rows) -> FloatMatrix:
        """Rows that are not wanted are dropped. Queued, they would show a moving concept late."""
        x = np.empty((len(labels), len(self._features())))
        unfilled = {label: np.flatnonzero(labels == label) for label in np.unique(labels).tolist()}
        for _ in range(_MOST_DRAWS):
            drawn = source.take(len(labels))
            assert drawn is not None  # a concept has no end
            for label, places in unfilled.items():
                found = drawn.x[drawn.labels == label][: len(places)]
                x[places[: len(found)]], unfilled[label] = found, places[len(found) :]
            if not (unfilled := {label: left for label, left in unfilled.items() if len(left)}):
                return x
        raise InputError(f"{self.concept!r} gives too few rows of class {min(unfilled)}, or none.")
