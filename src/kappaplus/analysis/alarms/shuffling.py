"""The null hypothesis of the drift test: the stream's own blocks of rows, in another order."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import Floats, Ints
from kappaplus.streams.stream import NO_LABEL, Block, Schema


class BlockShuffle:
    """Cuts rows into blocks of about ``length``, and draws copies with the blocks shuffled.

    Rows that share a time stay together. With ``at_runs``, cuts are at one phase of the ``period``
    and, if possible, where a run of the commonest class starts. The labels then go on across a
    seam as they would have (the regenerative bootstrap; Bertail and Clémençon 2006).
    """

    def __init__(
        self, schema: Schema, rows: Block, length: int, period: int = 1, at_runs: bool = True
    ) -> None:
        self._rows = rows
        merit = _merit_of_cuts(rows.labels) if at_runs else np.ones(len(rows), np.int64)
        merit *= _may_start(schema, rows)
        if period > 1:
            phases = np.arange(len(rows)) % period
            merit *= phases == np.bincount(phases, merit).argmax()
        stretches = np.pad(merit, (0, -len(rows) % length)).reshape(-1, length)
        cuts = length * np.arange(len(stretches)) + stretches.argmax(axis=1)
        self._starts = np.union1d(0, cuts[stretches.any(axis=1)])
        self.blocks = len(self._starts)

    def draw(self, random: np.random.Generator) -> Block:
        """The first block and the last stay in place, since they are not whole."""
        order = np.arange(self.blocks)
        random.shuffle(order[1:-1])
        starts = self._starts[order]
        lengths = np.diff(self._starts, append=len(self._rows))[order]
        moved_by = np.repeat(np.cumsum(lengths) - lengths - starts, lengths)
        copy = self._rows[np.arange(len(self._rows)) - moved_by]
        if copy.times is None:
            return copy
        shifts = np.repeat(self._time_shifts(order), lengths)
        # Rounding must not turn the clock back at a seam.
        times = np.maximum.accumulate(copy.times + shifts)
        label_times = None if copy.label_times is None else copy.label_times + shifts
        return replace(copy, times=times, label_times=label_times)

    def _time_shifts(self, order: Ints) -> Floats:
        """Each block keeps its duration, and so its ties, its gaps and its labels' delays."""
        assert self._rows.times is not None
        old = self._rows.times[self._starts]
        durations = np.diff(old, append=old[-1])[order]
        shifts: Floats = old[0] + np.cumsum(durations) - durations - old[order]
        return shifts


def _merit_of_cuts(labels: Ints) -> Ints:
    """Before each row: 4 if a run of the commonest class starts, 3 inside one, and then 2 and 1
    for other classes."""
    commonest = np.bincount(labels[labels != NO_LABEL], minlength=1).argmax()
    merit: Ints = 1 + 2 * (labels == commonest) + (np.diff(labels, prepend=labels[0]) != 0)
    return merit


def _may_start(schema: Schema, rows: Block) -> NDArray[np.bool_]:
    if rows.times is None or not schema.clock.simultaneous:
        return np.ones(len(rows), bool)
    return np.diff(rows.times, prepend=-np.inf) > 0
