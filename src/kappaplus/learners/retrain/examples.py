"""The labelled rows that a batch model is fitted on."""

from typing import Any, NamedTuple

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints

Texts = np.ndarray  # of objects: a dict of free text for each row, or None


class Examples(NamedTuple):
    x: FloatMatrix
    texts: Texts
    labels: Ints
    weights: Floats
    positions: Floats  # in the stream, from 0
    times: Floats

    def take(self, rows: slice | np.ndarray) -> "Examples":
        taken: list[Any] = [array[rows] for array in self]
        return Examples(*taken)


class Store:
    """Examples in the order of their rows, whichever order their labels came in."""

    def __init__(self) -> None:
        self._parts: list[Examples] = []
        self.count = 0

    def add(self, examples: Examples) -> None:
        self._parts.append(examples)
        self.count += len(examples.labels)

    def joined(self) -> Examples:
        width = max(part.x.shape[1] for part in self._parts)
        parts = [part._replace(x=widened(part.x, width)) for part in self._parts]
        whole = Examples(*map(np.concatenate, zip(*parts, strict=True)))
        if (np.diff(whole.positions) < 0).any():
            whole = whole.take(np.argsort(whole.positions))
        self._parts = [whole]
        return whole

    def keep(self, rows: slice | np.ndarray) -> None:
        """Drop all but these of the `joined` examples."""
        self._parts = [self.joined().take(rows)]
        self.count = len(self._parts[0].labels)


def widened(x: FloatMatrix, width: int) -> FloatMatrix:
    """A column that appeared late is missing in the rows before it."""
    absent = width - x.shape[1]
    return np.pad(x, ((0, 0), (0, absent)), constant_values=np.nan) if absent > 0 else x[:, :width]
