"""Alarms against drifts whose rows are known."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from kappaplus.analysis.alarms.result import Detections
from kappaplus.common.arrays import Ints


class KnownDrifts:
    """The first alarm within ``tolerance`` rows of a drift detects it. Every other is false.

    The tolerance is by default a quarter of a typical concept. It counts from when the drift can
    first be seen, ``delay`` rows late, and a gradual drift can be seen over all of its ``width``.
    """

    def __init__(
        self,
        drifts: Sequence[int],
        rows: int,
        *,
        tolerance: int | None = None,
        width: int = 0,
        delay: int = 0,
    ) -> None:
        self.drifts = np.array(sorted({row for row in drifts if 0 < row < rows}), np.int64)
        concepts = np.diff(self.drifts, prepend=0, append=rows)
        self.tolerance = tolerance or max(1, int(np.median(concepts)) // 4)
        self._starts = self.drifts + delay - width // 2
        next_starts = np.append(self._starts[1:], rows)[: len(self.drifts)]
        self._ends = np.minimum(self._starts + width + self.tolerance, next_starts)

    def match(self, alarms: Ints) -> Detections:
        """``alarms`` are the rows at which they were raised, in order."""
        first = np.append(alarms, np.iinfo(np.int64).max)[np.searchsorted(alarms, self._starts)]
        delays = (first - self.drifts)[first < self._ends]
        detected, drifts = len(delays), len(self.drifts)
        return Detections(
            detected=detected,
            missed=drifts - detected,
            false_alarms=len(alarms) - detected,
            delay=float(delays.mean()) if detected else None,
            f1=2 * detected / (drifts + len(alarms)) if drifts else None,
        )


def average(trials: Sequence[Detections]) -> Detections:
    """The mean of each figure. The delay is over all detections, so trials with none add none."""
    table = np.array([astuple(trial) for trial in trials], float)
    detected, missed, false_alarms, _, f1 = table.mean(axis=0).tolist()
    delay = float(np.nansum(table[:, 0] * table[:, 3]) / table[:, 0].sum()) if detected else None
    return Detections(detected, missed, false_alarms, delay, None if np.isnan(f1) else f1)
