"""The two drift detection methods that rest on Hoeffding's and McDiarmid's bounds."""

import math

from kappaplus.compiled import State, inline
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, WARNING, Detector, Monitor
from kappaplus.recipes.parameters import parameter


class HDDMA(Detector):
    """Signals when the mean error has risen since its best moment (Frías-Blanco et al. 2015).

    The rise must pass Hoeffding's bound. This is MOA's HDDM_A_Test, which suits abrupt drift.

    Args:
        drift_confidence: The bound's chance of error, for a drift.
        warning_confidence: The same, for a warning.
        two_sided: Whether a fall restarts the detector. As in MOA, that is never a drift.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.HDDMA()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        1005
    """

    drift_confidence: float = parameter(0.001, above=0, below=1)
    warning_confidence: float = parameter(0.005, above=0, below=1)
    two_sided: bool = parameter(True)

    def build(self, seed: Seed) -> Monitor:
        return HDDMAMonitor(
            mark_log=math.log(1 / self.drift_confidence),
            drift_log=math.log(2 / self.drift_confidence),
            warning_log=math.log(2 / self.warning_confidence),
            two_sided=self.two_sided,
        )


class HDDMAMonitor(Monitor):
    mark_log: float
    drift_log: float
    warning_log: float
    two_sided: bool

    rows: int
    errors: float
    # The moments at which the mean was most surely low, and most surely high.
    low_rows: int
    low_mean: float
    low_limit: float = math.inf
    high_rows: int
    high_mean: float
    high_limit: float = -math.inf

    def update(self, error: float) -> int:
        self.rows += 1
        self.errors += error
        mean, margin = self.errors / self.rows, math.sqrt(self.mark_log / (2 * self.rows))
        if mean + margin <= self.low_limit:
            self.low_rows, self.low_mean, self.low_limit = self.rows, mean, mean + margin
        if mean - margin >= self.high_limit:
            self.high_rows, self.high_mean, self.high_limit = self.rows, mean, mean - margin

        if self.exceeds(mean - self.low_mean, self.low_rows, self.drift_log):
            self.reset()
            return DRIFT
        warning = self.exceeds(mean - self.low_mean, self.low_rows, self.warning_log)
        if self.two_sided and self.exceeds(self.high_mean - mean, self.high_rows, self.drift_log):
            self.reset()
        return WARNING if warning else NORMAL

    @inline
    def exceeds(self, gap: float, mark: int, log: float) -> bool:
        """Whether the mean has moved by more than Hoeffding's bound since the ``mark``."""
        return gap > 0 and gap * gap * 2 * mark * self.rows >= (self.rows - mark) * log

    def reset(self) -> None:
        self.rows, self.errors = 0, 0.0
        self.low_limit, self.high_limit = math.inf, -math.inf


class HDDMW(Detector):
    """Signals when a weighted mean error has risen since its best (Frías-Blanco et al. 2015).

    The rise must pass McDiarmid's bound. This is MOA's HDDM_W_Test, which suits gradual drift.

    Args:
        drift_confidence: The bound's chance of error, for a drift.
        warning_confidence: The same, for a warning.
        weight: The weight of the newest input in the exponentially weighted means.
        two_sided: Whether a fall restarts the detector. As in MOA, that is never a drift.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.HDDMW()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        1014
    """

    drift_confidence: float = parameter(0.001, above=0, below=1)
    warning_confidence: float = parameter(0.005, above=0, below=1)
    weight: float = parameter(0.05, above=0, at_most=1)
    two_sided: bool = parameter(False)

    def build(self, seed: Seed) -> Monitor:
        def side() -> Side:
            return Side(since=WeightedMean(weight=self.weight))

        return HDDMWMonitor(
            drift_log=math.log(1 / self.drift_confidence),
            warning_log=math.log(1 / self.warning_confidence),
            two_sided=self.two_sided,
            overall=WeightedMean(weight=self.weight),
            rising=side(),
            falling=side(),
        )


class WeightedMean(State):
    weight: float
    mean: float
    squared_weights: float  # their sum; 0 while there is no input

    @inline
    def add(self, value: float) -> None:
        if self.squared_weights == 0:
            self.mean, self.squared_weights = value, 1.0
        else:
            self.mean = self.weight * value + (1 - self.weight) * self.mean
            self.squared_weights = self.weight**2 + (1 - self.weight) ** 2 * self.squared_weights


class Side(State):
    """The overall mean as it stood at its record, and the mean of the inputs since."""

    mean: float
    squared_weights: float
    since: WeightedMean

    @inline
    def follow(self, overall: WeightedMean, error: float, is_record: bool) -> None:
        if is_record:
            self.mean, self.squared_weights = overall.mean, overall.squared_weights
            self.since.squared_weights = 0.0
        else:
            self.since.add(error)

    @inline
    def moved(self, direction: int, log: float) -> bool:
        """Whether the two means differ by more than McDiarmid's bound."""
        if self.squared_weights == 0 or self.since.squared_weights == 0:
            return False
        bound = math.sqrt((self.squared_weights + self.since.squared_weights) * log / 2)
        return direction * (self.since.mean - self.mean) > bound


class HDDMWMonitor(Monitor):
    drift_log: float
    warning_log: float
    two_sided: bool

    overall: WeightedMean
    rising: Side
    falling: Side
    lowest: float = math.inf
    highest: float  # from 0, as in MOA, so a fall from a low error rate goes unseen

    def update(self, error: float) -> int:
        overall = self.overall
        overall.add(error)
        margin = math.sqrt(overall.squared_weights * self.drift_log / 2)
        self.rising.follow(overall, error, overall.mean + margin < self.lowest)
        self.lowest = min(self.lowest, overall.mean + margin)
        if self.rising.moved(1, self.drift_log):
            self.reset()
            return DRIFT
        if self.two_sided:
            self.falling.follow(overall, error, overall.mean - margin > self.highest)
            self.highest = max(self.highest, overall.mean - margin)
            if self.falling.moved(-1, self.drift_log):
                self.reset()
                return NORMAL
        return WARNING if self.rising.moved(1, self.warning_log) else NORMAL

    def reset(self) -> None:
        self.overall.squared_weights = self.falling.squared_weights = 0.0
        self.lowest, self.highest = math.inf, 0.0
