"""Detectors that ignore their input: what a real one has to beat."""

from kappaplus.compiled.random import Random, Seed
from kappaplus.detectors.base import DRIFT, NORMAL, Detector, Monitor
from kappaplus.recipes.parameters import parameter


class RandomAlarm(Detector):
    """Signals a drift at random, whatever its input is (Žliobaitė 2013).

    Args:
        rho: The probability of an alarm after each row.
        seed: For the draws. By default it comes from the run's seed.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.RandomAlarm()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        5
    """

    rho: float = parameter(0.01, kw_only=False, at_least=0, at_most=1)
    seed: int | None = parameter(None, at_least=0)

    takes_any_number = True

    def build(self, seed: Seed) -> Monitor:
        return RandomMonitor(rho=self.rho, random=Random(seed))


class RandomMonitor(Monitor):
    rho: float
    random: Random

    def update(self, error: float) -> int:
        return DRIFT if self.random.uniform() < self.rho else NORMAL


class PeriodicAlarm(Detector):
    """Signals a drift at regular intervals, whatever its input is (Bifet 2017).

    Args:
        period: The rows from one alarm to the next.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.PeriodicAlarm()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        59
    """

    period: int = parameter(60, kw_only=False, at_least=1)

    takes_any_number = True

    def build(self, seed: Seed) -> Monitor:
        return PeriodicMonitor(period=self.period)


class PeriodicMonitor(Monitor):
    period: int
    rows: int

    def update(self, error: float) -> int:
        self.rows += 1
        return DRIFT if self.rows % self.period == 0 else NORMAL

    def reset(self) -> None:
        self.rows = 0
