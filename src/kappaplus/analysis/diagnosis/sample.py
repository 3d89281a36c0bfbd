"""A sample of a stream that reaches from its start to its end, and keeps neighbours together."""

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Ints
from kappaplus.streams.memory import join
from kappaplus.streams.stream import NO_LABEL, Block, Schema

CHUNK = 64  # consecutive labelled rows
MIN_ROWS, MAX_ROWS, MAX_CELLS = 1_024, 32_768, 4_000_000
_MOST_VALUES = 8  # of a nominal column, that get an indicator each


class SpreadSample:
    """Keeps every chunk of rows until it is full, then every second one, every fourth, and so on.

    Features that appear after the first row are left out.
    """

    def __init__(self) -> None:
        self._stride = 1
        self._rows = self._labelled = 0
        self._blocks: list[Block] = []
        self._places: list[Ints] = []  # each kept row's number among all rows, and among labelled

    def update(self, block: Block) -> None:
        width = (self._blocks[0] if self._blocks else block).x.shape[1]
        capacity = min(max(MAX_CELLS // max(1, width), MIN_ROWS), MAX_ROWS)
        labelled = np.flatnonzero(block.labels != NO_LABEL)
        ranks = self._labelled + np.arange(len(labelled))
        self._labelled += len(labelled)
        while self._labelled > capacity * self._stride:
            self._stride *= 2
            kept = [self._is_kept(places[1]) for places in self._places]
            self._blocks = [held[rows] for held, rows in zip(self._blocks, kept, strict=True)]
            self._places = [held[:, rows] for held, rows in zip(self._places, kept, strict=True)]
        chosen = self._is_kept(ranks)
        if len(chosen) or not self._blocks:
            rows = labelled[chosen]
            identifiers = None if block.identifiers is None else block.identifiers[rows]
            self._blocks.append(
                Block(block.x[rows, :width], block.labels[rows], identifiers=identifiers)
            )
            self._places.append(np.array([self._rows + rows, ranks[chosen]]))
        self._rows += len(block)
        if len(self._blocks) > 256:  # thinning leaves ever more of them empty
            self._blocks, self._places = [join(self._blocks)], [np.hstack(self._places)]

    def _is_kept(self, ranks: Ints) -> Ints:
        return np.flatnonzero(ranks & (CHUNK * (self._stride - 1)) == 0)

    def result(self) -> tuple[Block, Ints]:
        """The rows, and their numbers in the stream. There must have been a block."""
        return join(self._blocks), np.hstack(self._places)[0]


def numeric_inputs(x: FloatMatrix, schema: Schema) -> FloatMatrix:
    """The inputs as standard scores, with outliers pulled in and missing values at the mean.

    A nominal column becomes an indicator for each of its commoner values but the first. Columns
    that never change are left out, and so are those that only count time.
    """
    nominal = np.array([feature.nominal for feature in schema.features[: x.shape[1]]], bool)
    parts = [_without_outliers(x[:, ~nominal])]
    for codes in x.T[nominal]:
        counts = np.bincount(codes[~np.isnan(codes)].astype(np.int64))
        parts.append(codes[:, None] == np.argsort(-counts, kind="stable")[1:_MOST_VALUES])
    inputs = np.hstack(parts, dtype=float)
    missing = np.isnan(inputs)
    inputs[missing] = 0
    inputs -= inputs.sum(axis=0) / np.maximum(1, len(inputs) - missing.sum(axis=0))
    inputs[missing] = 0
    clock = np.linspace(-1, 1, len(inputs))
    spread = np.sqrt(np.einsum("rc,rc->c", inputs, inputs) / len(inputs))
    varies = np.abs(clock @ inputs) < 0.98 * len(inputs) * clock.std() * spread
    return inputs[:, varies] / spread[varies]


def _without_outliers(x: FloatMatrix) -> FloatMatrix:
    """Scaled to run from 0 to 1 between the extremes, less the outermost 0.5% at either end."""
    ordered = np.sort(x[:: 1 + len(x) // 4_000].T, axis=1)  # missing values come last
    last = np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0)
    low, high = (ordered[np.arange(len(last)), at] / 2 for at in (last // 200, last - last // 200))
    return np.clip((x / 2 - low) / np.where(high > low, high - low, np.inf), 0, 1)


def most_telling(inputs: FloatMatrix, labels: Ints, count: int) -> FloatMatrix:
    """The ``count`` columns that go best with the label in some part of the stream, best first."""
    scores = np.zeros(inputs.shape[1])
    classes = np.argsort(-np.bincount(labels), kind="stable")[:10]
    for x, part in zip(np.array_split(inputs, 8), np.array_split(labels, 8), strict=True):
        members = part == classes[:, None]
        centred = members - members.sum(axis=1, keepdims=True) / max(1, len(part))
        scores += ((centred @ x) ** 2).sum(axis=0)
    return inputs[:, np.argsort(-scores, kind="stable")[:count]]
