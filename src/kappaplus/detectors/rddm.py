"""The reactive drift detection method."""

import math

from kappaplus.compiled import inline
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, WARNING, Detector, Monitor
from kappaplus.detectors.latest import LatestInputs
from kappaplus.recipes.parameters import parameter


class RDDM(Detector):
    """DDM that forgets old rows, so that it stays quick in long concepts (Barros et al. 2017).

    Args:
        min_rows: The inputs before the first signal.
        warning_level: The standard deviations above the best error rate that are a warning.
        drift_level: The same, for a drift.
        longest_concept: After this many inputs, the error rate is taken from the buffer alone.
        buffer_size: The number of latest inputs that are kept.
        longest_warning: A warning that outlasts this many inputs becomes a drift.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.RDDM()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        1019
    """

    min_rows: int = parameter(129, at_least=1)
    warning_level: float = parameter(1.773, above=0)
    drift_level: float = parameter(2.258, above=0)
    longest_concept: int = parameter(40_000, at_least=1)
    buffer_size: int = parameter(7_000, at_least=1, at_most=1_000_000)
    longest_warning: int = parameter(1_400, at_least=1)

    def build(self, seed: Seed) -> Monitor:
        parameters = self.parameters()
        return RDDMMonitor(buffer=LatestInputs(size=parameters.pop("buffer_size")), **parameters)


class RDDMMonitor(Monitor):
    min_rows: int
    warning_level: float
    drift_level: float
    longest_concept: int
    longest_warning: int

    buffer: LatestInputs
    rows: int
    rate: float
    best_rate: float = math.inf
    best_deviation: float
    warnings: int  # in a row

    def update(self, error: float) -> int:
        self.buffer.add(error)
        level = self.absorb(error, self.min_rows)
        if self.rows < self.min_rows:
            return NORMAL
        if level > self.best_rate + self.drift_level * self.best_deviation:
            return self.drift(self.warnings + 1)
        if level > self.best_rate + self.warning_level * self.best_deviation:
            self.warnings += 1
            return self.drift(1) if self.warnings > self.longest_warning else WARNING
        self.warnings = 0
        if self.rows >= self.longest_concept:
            self.replay(self.buffer.size + 1)  # which leaves the best as it is
        return NORMAL

    @inline
    def absorb(self, error: float, first_best: int) -> float:
        """Returns the error rate plus its deviation, and keeps the best from ``first_best`` on."""
        self.rows += 1
        self.rate += (error - self.rate) / self.rows
        deviation = math.sqrt(self.rate * (1 - self.rate) / self.rows)
        level = self.rate + deviation
        if self.rows >= first_best and level < self.best_rate + self.best_deviation:
            self.best_rate, self.best_deviation = self.rate, deviation
        return level

    def drift(self, new_rows: int) -> int:
        self.buffer.keep(new_rows)
        self.best_rate = math.inf
        self.replay(self.min_rows + 1)
        return DRIFT

    def replay(self, first_best: int) -> None:
        self.rows, self.rate, self.warnings = 0, 0.0, 0
        for age in range(self.buffer.count - 1, -1, -1):
            self.absorb(self.buffer.back(age), first_best)

    def reset(self) -> None:
        self.drift(0)
