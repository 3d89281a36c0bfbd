"""The null hypothesis of the alarm test: the detector's own signals, at other times."""

import numpy as np

from kappaplus.common.arrays import Ints
from kappaplus.detectors.base import DRIFT, NORMAL


class Retiming:
    """Cuts a detector's signals after each alarm, shuffles the pieces and starts anywhere.

    Every draw has as many alarms, the same warnings before each, and the same gaps between them.
    The gaps matter: when labels come in runs, evenly spaced restarts score differently from
    scattered ones, so a clock would beat alarms that were placed independently.
    """

    def __init__(self, signals: Ints) -> None:
        """``signals`` holds at least one alarm."""
        self._length = len(signals)
        # On a circle, what follows the last alarm is the start of the first piece.
        circle = np.roll(signals, -1 - np.flatnonzero(signals == DRIFT)[-1])
        ends = np.flatnonzero(circle == DRIFT)
        marked = np.flatnonzero(circle != NORMAL)
        self._gaps = np.diff(ends, prepend=-1)
        self._signals = circle[marked]
        self._pieces = np.searchsorted(ends, marked)
        self._before_alarm = ends[self._pieces] - marked

    def draw(self, random: np.random.Generator) -> Ints:
        order = random.permutation(len(self._gaps))
        ends = np.empty_like(self._gaps)
        ends[order] = np.cumsum(self._gaps[order]) + random.integers(self._length)
        signals = np.full(self._length, NORMAL)
        signals[(ends[self._pieces] - self._before_alarm) % self._length] = self._signals
        return signals
