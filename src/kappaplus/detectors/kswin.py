"""Kolmogorov-Smirnov windowing."""

import math

import numpy as np

from kappaplus.common.arrays import Floats, Ints
from kappaplus.common.errors import InputError
from kappaplus.compiled import inline, scratch
from kappaplus.compiled.lanes import LANES, count, largest, load, minimum, padded, repeat, where
from kappaplus.compiled.random import Random, Seed
from kappaplus.detectors.base import DRIFT, NORMAL, Detector, Monitor
from kappaplus.detectors.latest import LatestInputs
from kappaplus.recipes.parameters import parameter


class KSWIN(Detector):
    """Signals when the newest inputs are distributed unlike earlier ones (Raab et al. 2020).

    It runs the exact Kolmogorov-Smirnov test against a random sample of the rest of a sliding
    window, as River does. It takes any finite number, signals a fall too, and gives no warnings.

    Args:
        significance: The p-value at or below which there is a drift.
        window: The number of inputs in the sliding window.
        sample_size: The number of newest inputs, and of earlier ones that are drawn.
        seed: For the draws. By default it comes from the run's seed.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.KSWIN()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        1017
    """

    significance: float = parameter(0.005, above=0, below=1)
    window: int = parameter(100, at_least=2, at_most=1_000_000)
    sample_size: int = parameter(30, at_least=1, at_most=1_000)
    seed: int | None = parameter(None, at_least=0)

    takes_any_number = True

    def check(self) -> None:
        if self.window < 2 * self.sample_size:
            raise InputError("KSWIN's window must be at least twice its sample_size.")

    def build(self, seed: Seed) -> Monitor:
        size = self.sample_size
        gaps = range(size // 10 + 1, size + 1)  # River also asks for a gap of over 0.1
        return KSWINMonitor(
            sample_size=size,
            least_gap=next((k for k in gaps if _p_value(k, size) <= self.significance), size + 1),
            window=LatestInputs(size=self.window),
            ages=np.arange(size, self.window),
            random=Random(seed),
            room=padded(size),
        )


def _p_value(gap: int, size: int) -> float:
    """The chance that two samples' cumulative counts are ever ``gap`` apart."""
    terms = (math.comb(2 * size, size - j * gap) for j in range(1, size // gap + 1))
    return 2 * sum((-1) ** j * term for j, term in enumerate(terms)) / math.comb(2 * size, size)


class KSWINMonitor(Monitor):
    sample_size: int
    least_gap: int
    window: LatestInputs
    ages: Ints  # of the earlier inputs, with the drawn ones first
    random: Random

    room: int
    newest: Floats = scratch("room")
    drawn: Floats = scratch("room")

    def update(self, error: float) -> int:
        self.window.add(error)
        if self.window.count < self.window.size:
            return NORMAL
        self.take_samples()
        if self.largest_gap() >= self.least_gap:
            self.reset()
            return DRIFT
        return NORMAL

    @inline
    def take_samples(self) -> None:
        ages = self.ages
        for place in range(self.sample_size):
            other = place + self.random.below(len(ages) - place)
            ages[place], ages[other] = ages[other], ages[place]
            self.newest[place] = self.window.back(place)
            self.drawn[place] = self.window.back(ages[place])
        for place in range(self.sample_size, self.room):
            self.newest[place] = self.drawn[place] = math.inf

    @inline
    def largest_gap(self) -> int:
        """Between the samples' counts up to each distinct value, of which errors have only two."""
        widest, value = 0, -math.inf
        while value < math.inf:
            gap, above = 0, repeat(math.inf)
            for start in range(0, self.room, LANES):
                newest, drawn = load(self.newest, start), load(self.drawn, start)
                gap += count(newest <= value) - count(drawn <= value)
                above = minimum(above, where(newest > value, newest, math.inf))
                above = minimum(above, where(drawn > value, drawn, math.inf))
            widest, value = max(widest, abs(gap)), -largest(0 - above)
        return widest

    def reset(self) -> None:
        self.window.keep(0)
        for place in range(len(self.ages)):
            self.ages[place] = self.sample_size + place
