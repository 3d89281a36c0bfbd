"""What every drift detector must keep to."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from kappaplus.compiled.random import Seed
from kappaplus.contract.checklist import (
    Checklist,
    pickled,
    require,
    require_same,
    require_spec,
    share_draws,
)
from kappaplus.detectors.base import DRIFT, NORMAL, WARNING, Detector
from kappaplus.recipes.registry import as_detector

_STEP = 2000  # rows before and after the rise
_RATES = np.repeat([0.1, 0.5], _STEP)
_ERRORS = (np.random.default_rng(0).random(2 * _STEP) < _RATES).astype(float).tolist()


def check_detector(detector: Any, *, skip: Collection[str] = ()) -> list[str]:
    """Test that a drift detector is sound, and return the names of the checks passed.

    Clones of it must fire when errors rise, and signal alike in every run, after a reset and after
    pickling. docs/extending.md lists the checks.

    Args:
        detector: A detector, its class, a spec, or a detector of another library.
        skip: The names of checks to leave out.

    Raises:
        ContractError: With a line for each check that failed.

    Example:
        >>> import kappaplus as kp
        >>> "rising_errors" in kp.check_detector(kp.DDM())
        True
    """
    subject = as_detector(detector)
    subject.monitor(Seed())  # a monitor that does not compile is one error, not several
    return CHECKS.run(subject, repr(subject), skip)


def _signals(detector: Detector, errors: Iterable[float] = _ERRORS) -> list[int]:
    signals = []
    for row, error in enumerate(errors, 1):
        try:
            detector.update(error)
        except Exception as failure:
            failure.add_note(f"That was at row {row:,}, on the input {error:g}.")
            raise
        signals.append(detector.signal)
    return signals


CHECKS: Checklist[Detector] = Checklist()


@CHECKS.add
def signals(detector: Detector) -> None:
    """Each answer is NORMAL, WARNING or DRIFT, also if the learner is never or always wrong."""
    for errors in _ERRORS, [0.0] * 300 + [1.0] * 300, [1.0] * 300 + [0.0] * 300:
        for row, signal in enumerate(_signals(detector.clone(), errors)):
            if signal not in (NORMAL, WARNING, DRIFT):
                raise AssertionError(
                    f"it answers {signal} at row {row + 1:,}, on the input {errors[row]:g}."
                )


@CHECKS.add
def rising_errors(detector: Detector) -> None:
    """It takes 1 for an error, and so fires when the error rate rises from 0.1 to 0.5."""
    require(DRIFT in _signals(detector.clone())[_STEP:], "it misses a rise from 0.1 to 0.5.")


@CHECKS.add
def seeds(detector: Detector) -> None:
    """One seed gives one result. If there is a ``seed`` parameter, another seed gives another."""
    require_same(_signals(detector.clone()), _signals(detector.clone()), "in a second run")
    if "seed" in detector.parameters():
        first, second = (_signals(detector.replace(seed=seed)) for seed in (1, 2))
        require(first != second, "seeds 1 and 2 give the same signals.")


@CHECKS.add
def clones(detector: Detector) -> None:
    """The clone of a detector at work starts afresh."""
    used = detector.clone()
    expected = _signals(used, _ERRORS[:-7])
    require_same(expected, _signals(used.clone(), _ERRORS[:-7]), "in a clone")


@CHECKS.add
def resuming(detector: Detector) -> None:
    """A pickle continues as the detector would have."""
    resumed, found = detector.clone(), []
    for piece in np.array_split(_ERRORS, 7):
        resumed = pickled(resumed)
        found += _signals(resumed, piece)
    require_same(_signals(detector.clone()), found, "after saving and resuming")


@CHECKS.add
def reset(detector: Detector) -> None:
    """After ``reset`` it answers as a new one does."""
    used, new = detector.clone(), detector.clone()
    _signals(used, _ERRORS[: _STEP - 7])
    used.reset()
    share_draws(used.state, new.state)
    errors = _ERRORS[_STEP - 200 :]
    require_same(_signals(new, errors), _signals(used, errors), "with what came before a reset")


@CHECKS.add
def spec(detector: Detector) -> None:
    """Its ``repr`` is a spec that builds it again."""
    require_spec(detector)
