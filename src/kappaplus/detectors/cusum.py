"""The cumulative sum test."""

from kappaplus.compiled import inline
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, Detector, Monitor
from kappaplus.recipes.parameters import parameter


class CUSUM(Detector):
    """Signals when the inputs' summed excess over their mean passes a threshold (Page 1954).

    The sum never falls below 0. It takes any finite number, and gives no warnings.

    Args:
        min_rows: No drift is signalled until about this many inputs have been seen.
        tolerance: Taken off the sum at each input, so smaller rises are ignored.
        threshold: The sum that is a drift.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.CUSUM()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        1064
    """

    min_rows: int = parameter(30, at_least=1)
    tolerance: float = parameter(0.005, at_least=0)
    threshold: float = parameter(50.0, above=0)

    takes_any_number = True

    def build(self, seed: Seed) -> Monitor:
        return CUSUMMonitor(**self.parameters())


class CUSUMMonitor(Monitor):
    min_rows: int
    tolerance: float
    threshold: float

    rows: int
    mean: float
    excess: float

    def update(self, error: float) -> int:
        self.rows += 1
        self.mean += (error - self.mean) / self.rows
        self.excess = self.excess_with(error)
        if self.rows >= self.min_rows - 1 and self.excess > self.threshold:
            self.reset()
            return DRIFT
        return NORMAL

    @inline
    def excess_with(self, error: float) -> float:
        return max(0.0, self.excess + error - self.mean - self.tolerance)

    def reset(self) -> None:
        self.rows, self.mean, self.excess = 0, 0.0, 0.0
