"""The Page-Hinkley test."""

from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, Detector, Monitor
from kappaplus.recipes.parameters import parameter


class PageHinkley(Detector):
    """Signals when inputs have stood above their mean for long enough (Page 1954).

    As in MOA, the sum fades and its running minimum is not subtracted, so detection is slower
    after a long stable period.
    """

    min_rows: int = parameter(30, at_least=1)
    tolerance: float = parameter(0.005, at_least=0)
    threshold: float = parameter(50.0, above=0)
    fading: float = parameter(0.9999, above=0, at_most=1)

    takes_any_number = True

    def build(self, seed: Seed) -> Monitor:
        return PageHinkleyMonitor(**self.parameters())


class PageHinkleyMonitor(Monitor):
    min_rows: int
    tolerance: float
    threshold: float
    fading: float

    rows: int
    mean: float
    excess: float

    def update(self, error: float) -> int:
        self.rows += 1
        self.mean += (error - self.mean) / self.rows
        self.excess = self.fading * self.excess + (error - self.mean - self.tolerance)
        if self.rows >= self.min_rows - 1 and self.excess > self.threshold:
            self.reset()
            return DRIFT
        return NORMAL

    def reset(self) -> None:
        self.rows, self.mean, self.excess = 0, 0.0, 0.0
