"""What every drift detector offers."""

import math
from functools import cached_property
from typing import Any, Self

from kappaplus.common.errors import InputError
from kappaplus.compiled import State, entry_point, python_kernel
from kappaplus.compiled.random import Seed
from kappaplus.recipes import registry
from kappaplus.recipes.pickling import StoredRecipe

NORMAL, WARNING, DRIFT = 0, 1, 2


class Monitor(State, dynamic=("update", "reset")):
    """A detector's state."""

    def update(self, error: float) -> int:
        """Take 1 for an error and 0 otherwise; answer NORMAL, WARNING or DRIFT."""
        return NORMAL

    def reset(self) -> None:
        """Forget every input."""


class Detector(StoredRecipe):
    """The base of every drift detector: it watches a model's errors, and signals when they rise.

    Calls from several threads take turns. To write your own, declare its parameters and define
    `build`: see docs/extending.md.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.ADWIN()
        >>> isinstance(detector, kp.Detector)
        True
        >>> any(detector.update(error) for error in [0] * 200 + [1] * 200)
        True
    """

    signal = NORMAL
    takes_any_number = False  # otherwise only errors, from 0 to 1

    @classmethod
    def coerce(cls, value: Any) -> "Detector":
        return registry.as_detector(value)

    def build(self, seed: Seed) -> Monitor:
        """A new monitor."""
        raise NotImplementedError

    def monitor(self, seed: Seed) -> Monitor:
        """`build`, for a detector in a learner: its own ``seed`` parameter, if set, prevails."""
        return self.build(seed.unless_set(self))

    def clone(self) -> Self:
        """Make a copy with the same parameters that has seen nothing.

        Example:
            >>> import kappaplus as kp
            >>> kp.ADWIN(delta=0.01).clone()
            ADWIN(delta=0.01)
        """
        return self.replace()

    def update(self, error: float) -> bool:
        """Take the outcome of one prediction, and return whether it signals a drift.

        Args:
            error: 1 if the prediction was wrong, and 0 if it was right.

        Example:
            >>> import kappaplus as kp
            >>> kp.DDM().update(1)
            False
        """
        if not (math.isfinite(error) if self.takes_any_number else 0 <= error <= 1):
            raise InputError(
                f"{type(self).__name__} takes 1 for an error and 0 otherwise, not {error!r}."
            )
        self._lock.acquire()  # `with` would take as long as the update
        try:
            self.signal = self._update(self._holder, float(error))
            return self.signal == DRIFT
        finally:
            self._lock.release()

    def reset(self) -> None:
        """Forget every input.

        Example:
            >>> import kappaplus as kp
            >>> detector = kp.PeriodicAlarm(period=1)
            >>> detector.update(0)
            True
            >>> detector.reset()
            >>> detector.drift_detected
            False
        """
        with self._lock:
            self.signal = NORMAL
            self.state.reset()

    @property
    def state(self) -> Monitor:
        """The monitor that `update` feeds."""
        with self._lock:
            return self._holder.monitor

    @property
    def drift_detected(self) -> bool:
        """Whether the latest `update` signalled a drift."""
        return self.signal == DRIFT

    @property
    def warning_detected(self) -> bool:
        """Whether the latest `update` warned that a drift may be coming."""
        return self.signal == WARNING

    @cached_property
    def _holder(self) -> "_Holder":
        holder = _Holder(monitor=self.monitor(Seed()))
        holder.resize({})
        return holder

    @cached_property
    def _update(self) -> Any:
        return entry_point(_update, self._holder, 0.0)

    def _learned(self) -> dict[str, Any]:
        state = self._holder.dump() if "_holder" in vars(self) else {}
        return {"signal": self.signal, "state": {name: a.copy() for name, a in state.items()}}

    def _take_on(self, learned: dict[str, Any]) -> None:
        self.signal = learned["signal"]
        if learned["state"]:
            self._holder.load(learned["state"])
            self._holder.resize({})


class _Holder(State):
    """Hides the monitor's class, so that one compiled entry point serves every detector."""

    monitor: Monitor


@python_kernel
def _update(holder: _Holder, error: float) -> int:
    return holder.monitor.update(error)
