"""The fast Hoeffding drift detection method."""

import math

from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, Detector, Monitor
from kappaplus.detectors.latest import LatestInputs
from kappaplus.recipes.parameters import parameter


class FHDDM(Detector):
    """Signals when a window's error rate is far above its lowest (Pesaranghader and Viktor 2016).

    The rise must pass Hoeffding's bound. There are no warnings.

    Args:
        window: The number of inputs in the sliding window.
        confidence: The bound's chance of error.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.FHDDM()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        1033
    """

    window: int = parameter(100, at_least=1, at_most=1_000_000)
    confidence: float = parameter(1e-6, above=0, below=1)

    def build(self, seed: Seed) -> Monitor:
        bound = math.sqrt(math.log(1 / self.confidence) / (2 * self.window))
        return FHDDMMonitor(most_extra=bound * self.window, recent=LatestInputs(size=self.window))


class FHDDMMonitor(Monitor):
    most_extra: float  # errors in the window
    recent: LatestInputs
    fewest: float = math.inf

    def update(self, error: float) -> int:
        recent = self.recent
        recent.add(error)
        if recent.count < recent.size:
            return NORMAL
        self.fewest = min(self.fewest, recent.sum)
        if recent.sum - self.fewest > self.most_extra:
            self.reset()
            return DRIFT
        return NORMAL

    def reset(self) -> None:
        self.recent.keep(0)
        self.fewest = math.inf
