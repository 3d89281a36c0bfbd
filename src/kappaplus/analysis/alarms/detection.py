"""Alarms against drifts whose rows are known."""

from collections.abc import Iterable, Sequence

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
        delay: int | Ints = 0,
    ) -> None:
        self.drifts = np.array(sorted({row for row in drifts if 0 < row < rows}), np.int64)
        concepts = np.diff(self.drifts, prepend=0, append=rows)
        self.tolerance = tolerance or max(1, int(np.median(concepts)) // 4)
        self._rows, self._width = rows, width
        late = delay if isinstance(delay, int) else delay[self.drifts]
        self._starts = self.drifts + late - width // 2
        next_starts = np.append(self._starts[1:], rows)[: len(self.drifts)]
        self._ends = np.minimum(self._starts + width + self.tolerance, next_starts)

    def match(self, runs: Iterable[Ints]) -> Detections:
        """Each run has the rows at which alarms were raised, in order. Counts are means over the
        runs, and the other figures are over all of them together."""
        never, firsts, counts = np.iinfo(np.int64).max - 1, [], []
        for run in runs:
            firsts.append(np.append(run, never)[np.searchsorted(run, self._starts)])
            counts.append(len(run))
        first, drifts = np.array(firsts), len(self.drifts)
        found = first < self._ends
        detected, alarms = _mean(int(found.sum()), len(first)), _mean(sum(counts), len(first))
        delay = float((first - self.drifts)[found].mean()) if detected else None

        # An alarm is false anywhere but between a drift and its detection.
        waits = np.minimum(first + 1, self._ends) - self._starts.clip(0)
        quiet_rows = self._rows - float(waits.clip(0).sum()) / len(first)
        mtfa = quiet_rows / max(1, alarms - detected)
        mtr = 0.0 if delay is None else mtfa / (delay + self._width // 2 + 1) * detected / drifts
        return Detections(
            detected=detected,
            missed=drifts - detected,
            false_alarms=alarms - detected,
            delay=delay,
            f1=2 * detected / (drifts + alarms) if drifts else None,
            mtfa=mtfa,
            mtr=mtr if drifts else None,
        )


def _mean(total: int, runs: int) -> float:
    """A single run's count stays a whole number."""
    return total if runs == 1 else total / runs
