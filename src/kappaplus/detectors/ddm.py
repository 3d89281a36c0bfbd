"""The drift detection method."""

import math

from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, WARNING, Detector, Monitor
from kappaplus.recipes.parameters import parameter


class DDM(Detector):
    """Signals when the error rate rises standard deviations above its best (Gama et al. 2004).

    Args:
        min_rows: No signal is given until about this many inputs have been seen.
        warning_level: The standard deviations that are a warning.
        drift_level: The standard deviations that are a drift.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.DDM()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        1032
    """

    min_rows: int = parameter(30, at_least=1)
    warning_level: float = parameter(2.0, above=0)
    drift_level: float = parameter(3.0, above=0)

    def build(self, seed: Seed) -> Monitor:
        return DDMMonitor(**self.parameters())


class DDMMonitor(Monitor):
    min_rows: int
    warning_level: float
    drift_level: float

    rows: int
    rate: float
    best_rate: float = math.inf
    best_deviation: float

    def update(self, error: float) -> int:
        self.rows += 1
        self.rate += (error - self.rate) / self.rows
        if self.rows < self.min_rows - 1:
            return NORMAL
        deviation = math.sqrt(self.rate * (1 - self.rate) / self.rows)
        level = self.rate + deviation
        if level <= self.best_rate + self.best_deviation:
            self.best_rate, self.best_deviation = self.rate, deviation
        if level > self.best_rate + self.drift_level * self.best_deviation:
            self.reset()
            return DRIFT
        return (
            WARNING if level > self.best_rate + self.warning_level * self.best_deviation else NORMAL
        )

    def reset(self) -> None:
        self.rows, self.rate, self.best_rate = 0, 0.0, math.inf
