"""The EWMA chart for concept drift detection."""

import math

from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, WARNING, Detector, Monitor
from kappaplus.recipes.parameters import parameter

_SMOOTHING = 0.2  # the control limit was fitted for this value


class ECDD(Detector):
    """Signals when a moving average of the errors leaves its control limit (Ross et al. 2012).

    The limit is the paper's for one false alarm in 400 rows, which is also MOA's. Those printed
    for 100 and 1,000 rows are not offered, since they miss their targets and turn negative. While
    half of the predictions or more are wrong, the limit is out of reach.

    Args:
        min_rows: The inputs before the first signal.
        warning_share: The share of the way to the control limit at which it warns.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.ECDD()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        1003
    """

    min_rows: int = parameter(30, at_least=1)
    warning_share: float = parameter(0.5, above=0, at_most=1)

    def build(self, seed: Seed) -> Monitor:
        return ECDDMonitor(**self.parameters())


class ECDDMonitor(Monitor):
    min_rows: int
    warning_share: float

    rows: int
    rate: float
    recent_rate: float

    def update(self, error: float) -> int:
        self.rows += 1
        self.rate += (error - self.rate) / self.rows
        self.recent_rate += _SMOOTHING * (error - self.recent_rate)
        if self.rows < self.min_rows:
            return NORMAL
        p = self.rate
        settled = 1 - (1 - _SMOOTHING) ** (2.0 * min(self.rows, 100))
        deviation = math.sqrt(p * (1 - p) * _SMOOTHING / (2 - _SMOOTHING) * settled)
        limit = 3.97 - 6.56 * p + 48.73 * p**3 - 330.13 * p**5 + 848.18 * p**7
        if self.recent_rate > p + limit * deviation:
            self.reset()
            return DRIFT
        return WARNING if self.recent_rate > p + self.warning_share * limit * deviation else NORMAL

    def reset(self) -> None:
        self.rows, self.rate, self.recent_rate = 0, 0.0, 0.0
