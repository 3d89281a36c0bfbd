"""Drift detectors of other libraries."""

import numbers
from collections.abc import Collection, Mapping
from typing import Any
from weakref import WeakSet

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.compiled import interpreted
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, WARNING, Detector, Monitor
from kappaplus.recipes.parameters import parameter
from kappaplus.recipes.prototypes import Prototype

_HOW_TO_SIGNAL = "update() must return True on a drift and False otherwise, or set drift_detected"

# A new detector is tried on an error rate that jumps between 0.1 and 0.9.
_ROWS_BEFORE, _ROWS_AFTER = 400, 300
_TRIES = 8  # a detector that fires at random fails all of them less than once in 60,000 times

_tried: WeakSet[Prototype] = WeakSet()


class ForeignDetector(Detector):
    """Stands for an object with River's or Frouros's ``update``, or CapyMOA's ``add_element``."""

    prototype: Prototype = parameter(kw_only=False)

    foreign = True
    takes_any_number = True

    def __init__(self, prototype: Prototype) -> None:
        super().__init__(prototype)
        if prototype not in _tried:
            _try_out(prototype)
            _tried.add(prototype)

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
        drift, warning = _update(self._detector, error)
        return DRIFT if drift else WARNING if warning else NORMAL

    @interpreted
    def renew(self) -> None:
        self._detector = self._prototype.fresh(self._seed)

    def dump(self, prefix: str = "") -> dict[str, np.ndarray]:
        return {f"{prefix}pickle": self._prototype.pickle(self._detector)}

    def load(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
        self._detector = self._prototype.unpickle(arrays[f"{prefix}pickle"])


def _update(detector: Any, error: float) -> tuple[object, object]:
    """Whether there is a drift, and a warning. None if the detector says nothing."""
    if not hasattr(detector, "update"):
        detector.add_element(float(error))
        return detector.detected_change(), detector.detected_warning()
    drift = detector.update(int(error) if error in (0, 1) else error)
    if hasattr(detector, "drift_detected"):
        drift, warning = detector.drift_detected, getattr(detector, "warning_detected", False)
        drift = False if drift is None else drift
    elif drift is not True and isinstance(getattr(detector, "drift", None), bool | np.bool_):
        drift, warning = detector.drift, getattr(detector, "warning", False)
        if drift and hasattr(detector, "reset"):  # Frouros leaves this to the loop
            detector.reset()
    else:
        warning = getattr(detector, "warning_detected", False)
    if not isinstance(drift, numbers.Integral | np.bool_ | None):  # which could be always true
        raise TypeError(_HOW_TO_SIGNAL)
    return drift, warning


def _try_out(prototype: Prototype) -> None:
    """Refuse a detector that has no way to signal, or that takes 1 for a right prediction."""
    rates = np.repeat([0.1, 0.9], [_ROWS_BEFORE, _ROWS_AFTER])
    for attempt in range(_TRIES):
        rising = np.random.default_rng(attempt).random(len(rates)) < rates
        on_rise = _answers(prototype, rising)
        if any(on_rise[_ROWS_BEFORE:]):
            return
        on_fall = _answers(prototype, ~rising)
        if all(answer is None for answer in on_rise + on_fall):
            raise InputError(f"{prototype} never says whether there is a drift: {_HOW_TO_SIGNAL}.")
        if not any(on_fall[_ROWS_BEFORE:]):
            return
    raise InputError(
        f"{prototype} fires when errors fall, and not when they rise. A detector must take 1 for "
        "an error: wrap it in an object whose update() passes on 1 - error."
    )


def _answers(prototype: Prototype, errors: np.ndarray) -> list[object]:
    detector = prototype.fresh(Seed())
    try:
        return [_update(detector, float(error))[0] for error in errors]
    except Exception as error:
        reason = f"{type(error).__name__}: {error}"
        raise InputError(f"{prototype} fails on a series of errors. {reason}") from error
