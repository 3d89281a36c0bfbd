"""The Page-Hinkley test."""

from kappaplus.compiled import inline
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import Detector, Monitor
from kappaplus.detectors.cusum import CUSUMMonitor
from kappaplus.recipes.parameters import parameter


class PageHinkley(Detector):
    """Signals when inputs have stood above their mean for long enough (Page 1954).

    As in MOA, the sum fades and its running minimum is not subtracted, so detection is slower
    after a long stable period. It takes any finite number, and gives no warnings.

    Args:
        min_rows: No drift is signalled until about this many inputs have been seen.
        tolerance: Taken off the sum at each input, so smaller rises are ignored.
        threshold: The summed excess over the mean that is a drift.
        fading: The sum is multiplied by this at each input.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.PageHinkley()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        1075
    """

    min_rows: int = parameter(30, at_least=1)
    tolerance: float = parameter(0.005, at_least=0)
    threshold: float = parameter(50.0, above=0)
    fading: float = parameter(0.9999, above=0, at_most=1)

    takes_any_number = True

    def build(self, seed: Seed) -> Monitor:
        return PageHinkleyMonitor(**self.parameters())


class PageHinkleyMonitor(CUSUMMonitor):
    """Its sum fades, and may fall below 0."""

    fading: float

    @inline
    def excess_with(self, error: float) -> float:
        return self.fading * self.excess + (error - self.mean - self.tolerance)
