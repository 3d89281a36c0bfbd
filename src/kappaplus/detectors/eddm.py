"""The early drift detection method."""

import math

from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, WARNING, Detector, Monitor
from kappaplus.recipes.parameters import parameter


class EDDM(Detector):
    """Signals when errors come closer together than at their best (Baena-García et al. 2006).

    Args:
        min_errors: The errors before the first signal.
        warning_ratio: It warns when the gaps between errors, as their mean plus two standard
            deviations, fall below this share of their best.
        drift_ratio: The same, for a drift.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.EDDM()
        >>> errors = [0, 0, 0, 0, 1, 1] * 100 + [1] * 500
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        657
    """

    min_errors: int = parameter(30, at_least=1)
    warning_ratio: float = parameter(0.95, above=0, at_most=1)
    drift_ratio: float = parameter(0.9, above=0, at_most=1)

    def build(self, seed: Seed) -> Monitor:
        return EDDMMonitor(**self.parameters())


class EDDMMonitor(Monitor):
    min_errors: int
    warning_ratio: float
    drift_ratio: float

    rows: int
    errors: int
    last_error: int
    mean_gap: float
    gap_scatter: float
    widest_reach: float
    signal: int

    def update(self, error: float) -> int:
        self.rows += 1
        if error < 0.5:  # only errors change anything, so a warning outlasts right predictions
            return self.signal
        gap, old_mean = self.rows - self.last_error, self.mean_gap
        self.errors += 1
        self.last_error = self.rows
        self.mean_gap += (gap - old_mean) / self.errors
        self.gap_scatter += (gap - self.mean_gap) * (gap - old_mean)
        reach = self.mean_gap + 2 * math.sqrt(self.gap_scatter / self.errors)

        self.signal = NORMAL
        if reach > self.widest_reach:
            if self.rows >= self.min_errors:
                self.widest_reach = reach
        elif self.errors > self.min_errors:
            if reach / self.widest_reach < self.drift_ratio:
                self.reset()
                return DRIFT
            if reach / self.widest_reach < self.warning_ratio:
                self.signal = WARNING
        return self.signal

    def reset(self) -> None:
        self.rows = self.errors = self.last_error = 0
        self.mean_gap = self.gap_scatter = self.widest_reach = 0.0
        self.signal = NORMAL
