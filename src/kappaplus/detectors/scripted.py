"""Recording a detector's signals and playing signals back, for the alarm test."""

import numpy as np

from kappaplus.common.arrays import Ints
from kappaplus.compiled import sized
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import NORMAL, Detector, Monitor
from kappaplus.recipes.parameters import parameter


class Recorded(Detector):
    """Passes on the signals of ``detector``, and keeps those of the monitor built last."""

    detector: Detector = parameter(kw_only=False)

    def build(self, seed: Seed) -> Monitor:
        self._recorder = Recorder(inner=self.detector.monitor(seed))
        return self._recorder

    @property
    def signals(self) -> Ints:
        return self._recorder.signals[: self._recorder.rows].copy()


class Recorder(Monitor):
    inner: Monitor
    rows: int
    capacity: int = 1024
    signals: Ints = sized("capacity")

    def update(self, error: float) -> int:
        if self.rows == self.capacity:
            self.capacity *= 2
            self.grow()
        signal = self.signals[self.rows] = self.inner.update(error)
        self.rows += 1
        return signal

    def reset(self) -> None:
        self.inner.reset()


class Replay(Detector):
    """Gives these signals in turn, whatever its inputs are."""

    signals: np.ndarray = parameter(kw_only=False)

    def build(self, seed: Seed) -> Monitor:
        return Player(signals=self.signals)


class Player(Monitor):
    signals: Ints
    rows: int

    def update(self, error: float) -> int:
        self.rows += 1
        return self.signals[self.rows - 1] if self.rows <= len(self.signals) else NORMAL
