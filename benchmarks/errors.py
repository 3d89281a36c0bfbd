"""Made-up series of errors, and a quick way to run a detector over them."""

import numpy as np

from kappaplus.compiled import entry_point, kernel
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, Monitor


@kernel
def _feed(monitor, errors, signals):
    for row in range(len(errors)):
        signals[row] = monitor.update(errors[row])


def alarm_rows(detector, errors, seed: int = 1) -> np.ndarray:
    """Where a fresh copy of the detector fires."""
    monitor = detector.monitor(Seed(seed))
    monitor.resize({})
    errors, signals = np.array(errors, float), np.zeros(len(errors), np.int64)
    entry_point(_feed, Monitor, errors, signals)(monitor, errors, signals)
    return np.flatnonzero(signals == DRIFT)


def lengths(random, count: int, mean: float, shape: str) -> np.ndarray:
    """Geometric, or log-normal with σ = 1."""
    if shape == "geometric":
        return random.geometric(1 / mean, count)
    return np.maximum(1, random.lognormal(np.log(mean) - 0.5, 1, count).round()).astype(int)


def held(random, rows: int, mean: float = 1, shape: str = "geometric") -> np.ndarray:
    """Uniform numbers, each of which repeats for a run. Those below a rate are errors."""
    count = int(2 * rows / mean) + 50
    return np.repeat(random.random(count), lengths(random, count, mean, shape))[:rows]


def alternating(random, rows: int, rate: float, mean: float, shape: str) -> np.ndarray:
    """Runs of errors of this mean length, between gaps that are as long as the rate requires."""
    count = int(2 * rows * rate / mean) + 50
    gaps = lengths(random, count, mean * (1 - rate) / rate, shape)
    both = np.c_[gaps, lengths(random, count, mean, shape)].ravel()
    return np.repeat(np.arange(2 * count) % 2, both)[:rows]


def seasonal(random, rows: int, rate: float, swing: float, period: int) -> np.ndarray:
    phase = np.arange(rows) / period + random.random()
    return random.random(rows) < rate + swing * np.sin(2 * np.pi * phase)
