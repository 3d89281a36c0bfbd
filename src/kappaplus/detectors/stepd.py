"""The statistical test of equal proportions."""

import math
from statistics import NormalDist

from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, WARNING, Detector, Monitor
from kappaplus.detectors.latest import LatestInputs
from kappaplus.recipes.parameters import parameter


class STEPD(Detector):
    """Signals when the recent error rate differs from the earlier (Nishida and Yamauchi 2007).

    As in MOA, a fall signals too. Unlike in MOA, a gap smaller than the continuity correction is
    no evidence, so constant input raises no alarm.

    Args:
        window: The number of recent inputs.
        drift_significance: The two-sided p-value below which there is a drift.
        warning_significance: The same, for a warning.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.STEPD()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        1009
    """

    window: int = parameter(30, at_least=1, at_most=1_000_000)
    drift_significance: float = parameter(0.003, at_least=1e-300, below=1)
    warning_significance: float = parameter(0.05, at_least=1e-300, below=1)

    def build(self, seed: Seed) -> Monitor:
        return STEPDMonitor(
            drift_z=-NormalDist().inv_cdf(self.drift_significance / 2),
            warning_z=-NormalDist().inv_cdf(self.warning_significance / 2),
            recent=LatestInputs(size=self.window),
        )


class STEPDMonitor(Monitor):
    drift_z: float
    warning_z: float

    recent: LatestInputs
    rows: int
    errors: float

    def update(self, error: float) -> int:
        self.rows += 1
        self.errors += error
        self.recent.add(error)
        window, rate = self.recent.size, self.errors / self.rows
        if self.rows < 2 * window or not 0 < rate < 1:
            return NORMAL
        earlier = self.rows - window
        gap = abs((self.errors - self.recent.sum) / earlier - self.recent.sum / window)
        h = 1 / earlier + 1 / window
        z = (gap - h / 2) / math.sqrt(rate * (1 - rate) * h)
        if z > self.drift_z:
            self.reset()
            return DRIFT
        return WARNING if z > self.warning_z else NORMAL

    def reset(self) -> None:
        self.rows, self.errors = 0, 0.0
        self.recent.keep(0)
