"""Drift detectors of other libraries."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.compiled import interpreted
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, WARNING, Detector, Monitor
from kappaplus.recipes.parameters import parameter
from kappaplus.recipes.prototypes import Prototype


class ForeignDetector(Detector):
    """Stands for an object with River's ``update`` or CapyMOA's ``add_element``."""

    prototype: Prototype = parameter(kw_only=False)

    foreign = True
    takes_any_number = True

    def check(self) -> None:
        example = self.prototype.example
        fits = hasattr(example, "update") or hasattr(example, "add_element")
        if not fits or isinstance(example, Collection):
            raise InputError(f"{self} is not a detector: it needs a method update(error).")

    def build(self, seed: Seed) -> Monitor:
        return ForeignMonitor(self.prototype, seed)

    def __repr__(self) -> str:
        return self.prototype.name


class ForeignMonitor(Monitor):
    def __init__(self, prototype: Prototype, seed: Seed) -> None:
        super().__init__()
        self._prototype, self._seed = prototype, seed
        self.renew()

    def update(self, error: float) -> int:
        return self.feed(error)

    def reset(self) -> None:
        self.renew()

    @interpreted
    def feed(self, error: float) -> int:
        drift, warning = _update(self._detector, int(error) if error in (0, 1) else error)
        return DRIFT if drift else WARNING if warning else NORMAL

    @interpreted
    def renew(self) -> None:
        self._detector = self._prototype.fresh(self._seed)

    def dump(self, prefix: str = "") -> dict[str, np.ndarray]:
        return {f"{prefix}pickle": self._prototype.pickle(self._detector)}

    def load(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
        self._detector = self._prototype.unpickle(arrays[f"{prefix}pickle"])


def _update(detector: Any, error: float) -> tuple[object, object]:
    """Whether there is a drift, and a warning."""
    if not hasattr(detector, "update"):
        detector.add_element(error)
        return detector.detected_change(), detector.detected_warning()
    answer = detector.update(error)
    drift = getattr(detector, "drift_detected", answer)
    if callable(drift) or drift is detector or isinstance(drift, tuple):  # each is always true
        raise TypeError("update() must return True on a drift, or set the attribute drift_detected")
    return drift, getattr(detector, "warning_detected", False)
