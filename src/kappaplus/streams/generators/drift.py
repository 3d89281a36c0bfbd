"""Abrupt and gradual changes of concept, at known rows."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import count, pairwise
from typing import Any

import numpy as np

from kappaplus.common.arrays import Floats, Ints
from kappaplus.common.errors import InputError
from kappaplus.recipes.parameters import parameter
from kappaplus.streams.generators.generator import DEFAULT_ROWS, Concept, Generator, Random
from kappaplus.streams.stream import Block, Feature


class Drift(Generator):
    """One concept after another, starting again from the first when they run out.

    Args:
        concepts: Plain generators with the same columns and classes.
        positions: The rows, from 0, at which the concept changes. By default the concepts share the
            rows equally.
        every: Instead of positions, a change after each so many rows.
        width: 0 for abrupt changes. Otherwise row t is of the new concept with chance
            1 / (1 + exp(-4 (t - position) / width)), as in MOA (Bifet et al., 2009).
        rows: The length; by default, the run's limit, or 100,000.
        seed: For the rows; by default, the run's.

    Example:
        >>> import kappaplus as kp
        >>> kp.Drift([kp.SEA(), kp.SEA(function=3)], rows=20_000).drifts
        (10000,)
    """

    concepts: Sequence[Concept] = parameter(kw_only=False)
    positions: Sequence[int] | None = parameter(None)
    every: int | None = parameter(None, at_least=1)
    width: int = parameter(0, at_least=0)

    def check(self) -> None:
        self.concepts = _checked_concepts(self.concepts)
        if self.positions is not None:
            if self.every is not None:
                raise InputError("Drift takes positions or every, not both.")
            self.positions = _checked_positions(self.positions)

    @property
    def drifts(self) -> tuple[int, ...]:  # type: ignore[override]
        if self.every:
            return tuple(range(self.every, self.length, self.every))
        return tuple(row for row in self._positions() if row < self.length)

    @property
    def drift_width(self) -> int:  # type: ignore[override]
        return self.width

    def notes(self) -> list[str]:
        return [] if self.drifts else [f"{self.name} ends before its first drift."]

    def _positions(self) -> Sequence[int]:
        rows, shares = self.rows or DEFAULT_ROWS, len(self.concepts)
        return self.positions or [max(1, rows * share // shares) for share in range(1, shares)]

    def _features(self) -> list[Feature]:
        return self.concepts[0]._features()

    def _classes(self) -> list[Hashable]:
        return self.concepts[0]._classes()

    def _chunks(self, random: Random) -> Iterator[Block]:
        size, width = self._chunk_size(), len(self._features())
        sources = [concept._rows(int(random.integers(2**63))) for concept in self.concepts]
        for start in count(0, size):
            rows = np.arange(start, start + size, dtype=np.float64)
            # A row moved by logistic noise passes a position with just the sigmoid's chance.
            blur = random.logistic(0, self.width / 4, size) if self.width else 0
            chosen = self._changes_before(rows + blur) % len(sources)
            x, labels = np.empty((size, width)), np.empty(size, dtype=np.int64)
            for concept in np.flatnonzero(np.bincount(chosen)):
                places = np.flatnonzero(chosen == concept)
                if part := sources[concept].take(len(places)):
                    x[places], labels[places] = part.x, part.labels
            yield Block(x, labels)

    def _changes_before(self, rows: Floats) -> Ints:
        if self.every:
            return (rows.clip(0) / self.every).astype(np.int64)
        return np.searchsorted(self._positions(), rows, side="right")


def _checked_concepts(concepts: Any) -> list[Concept]:
    if not isinstance(concepts, list | tuple) or len(concepts) < 2:
        raise InputError("Drift needs a list of concepts, as in Drift([SEA(), SEA(function=3)]).")
    for concept in concepts:
        if not isinstance(concept, Concept):
            raise InputError(
                f"Drift joins plain generators, and {concept!r} is not one. List every concept in "
                "one Drift, and put Autocorrelated outside it."
            )
        if concept.rows is not None:
            raise InputError(f"Give rows or positions to Drift itself, not rows to {concept!r}.")
        if concept.schema != concepts[0].schema:
            raise InputError(
                f"Drift cannot join {concepts[0]!r} and {concept!r}: columns or classes differ."
            )
    return list(concepts)


def _checked_positions(positions: Any) -> list[int]:
    rows = np.atleast_1d(np.array(positions, dtype=object)).tolist()
    whole = rows and all(isinstance(row, int | np.integer) for row in rows)
    if not whole or any(later <= earlier for earlier, later in pairwise([0, *rows, 2**53])):
        raise InputError(f"Drift: positions must be rising row numbers above 0, not {positions!r}.")
    return [int(row) for row in rows]
