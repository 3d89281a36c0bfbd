"""Running named checks, and reporting all that fail."""

import copy
import pickle
from collections.abc import Callable, Collection, Iterator
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from kappaplus.common.errors import InputError, LearnerError, did_you_mean
from kappaplus.compiled import State
from kappaplus.compiled.random import Random
from kappaplus.recipes import registry, specs
from kappaplus.recipes.parameters import Recipe

Subject = TypeVar("Subject")
Check = Callable[[Subject], None]


class ContractError(AssertionError):
    """Raised by `check_learner` and `check_detector`, with a line for each check that failed.

    Args:
        name: The learner or detector that was checked.
        failures: The error of each failed check, by the check's name. Kept as ``failures``.

    Example:
        >>> import kappaplus as kp
        >>> try:
        ...     kp.check_detector(kp.PeriodicAlarm(period=10**6))
        ... except kp.ContractError as error:
        ...     print(list(error.failures))
        ['rising_errors']
    """

    def __init__(self, name: str, failures: dict[str, Exception]) -> None:
        lines = [f"  {check}: {_reason(error)}" for check, error in failures.items()]
        super().__init__("\n".join([f"{name} breaks the contract.", *lines]))
        self.failures = failures


class Checklist(dict[str, Check[Subject]], Generic[Subject]):
    """Checks by name, in the order in which they are defined."""

    def add(self, check: Check[Subject]) -> Check[Subject]:
        self[check.__name__] = check
        return check

    def run(self, subject: Subject, name: str, skip: str | Collection[str]) -> list[str]:
        skip = [skip] if isinstance(skip, str) else skip
        for unknown in sorted(set(skip) - self.keys()):
            advice = did_you_mean(unknown, self) or f" There are: {', '.join(self)}."
            raise InputError(f"There is no check {unknown!r}.{advice}")
        chosen = [check for check in self if check not in skip]
        failures = {}
        for check in chosen:
            try:
                self[check](subject)
            except Exception as error:
                failures[check] = error
        if failures:
            raise ContractError(name, failures) from next(iter(failures.values()))
        return chosen


def _reason(error: Exception) -> str:
    plain = type(error) in (AssertionError, LearnerError)
    text = str(error) if plain else f"{type(error).__name__}: {error}"
    return ". ".join([text.rstrip("."), *error.__notes__]) if hasattr(error, "__notes__") else text


def require(condition: object, complaint: str) -> None:
    """Unlike ``assert``, this holds under ``python -O``."""
    if not condition:
        raise AssertionError(complaint)


def require_same(
    expected: ArrayLike, found: ArrayLike, when: str, describe: Callable[[int], str] = lambda _: ""
) -> None:
    """``describe`` says what a row held, counting from 0."""
    expected, found = np.asarray(expected), np.asarray(found)
    if len(differing := np.flatnonzero(expected != found)):
        row = int(differing[0])
        raise AssertionError(
            f"{len(differing):,} of {found.size:,} answers change {when}, the first at row "
            f"{row + 1:,}, from {expected[row]} to {found[row]}. {describe(row)}".strip()
        )


def require_spec(recipe: Recipe) -> None:
    """What ``repr`` prints is one line, and builds an object with the same parameters."""
    text, parts = repr(recipe), list(recipe.walk())
    require("\n" not in text, "its repr has several lines.")
    if any(part.foreign for part in parts):
        return
    names = dict(registry.NAMES) | {type(part).__name__: type(part) for part in parts}
    rebuilt = specs.parse(text, names)
    require(_settings(rebuilt) == _settings(recipe), f"the spec {text} gives other parameters.")


def _settings(value: Any) -> Any:
    if isinstance(value, Recipe):
        return type(value), _settings([*value.parameters().values()])
    return [*map(_settings, value)] if isinstance(value, list | tuple) else value


def pickled(subject: Subject) -> Subject:
    try:
        data = pickle.dumps(subject)
    except (pickle.PicklingError, AttributeError):  # a class that cannot be imported by name
        return copy.deepcopy(subject)
    return pickle.loads(data)


def share_draws(source: State, target: State) -> None:
    """Have ``target`` draw the numbers that ``source`` will, since a reset does not rewind them."""
    for theirs, ours in zip(_generators(source), _generators(target), strict=True):
        ours.state = theirs.state


def _generators(state: State) -> Iterator[Random]:
    return (part for part in state.walk() if isinstance(part, Random))
