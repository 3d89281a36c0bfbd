"""Detectors that ignore their input: what a real one has to beat."""

from kappaplus.compiled.random import Random, Seed
from kappaplus.detectors.base import DRIFT, NORMAL, Detector, Monitor
from kappaplus.recipes.parameters import parameter


class RandomAlarm(Detector):
    """Signals a drift after any row with probability ``rho`` (Žliobaitė 2013)."""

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
    """Signals a drift after every ``period`` rows (Bifet 2017)."""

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
