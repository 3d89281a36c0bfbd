"""The keys of an experiment file, and the checks on their values."""

import numbers
from collections.abc import Mapping
from typing import Any

from kappaplus.common.errors import InputError, did_you_mean
from kappaplus.recipes.options import declared_options
from kappaplus.recipes.spans import Span
from kappaplus.streams.options import ReadOptions

READING_KEYS = tuple(
    name for name, (_, one) in declared_options(ReadOptions).items() if "evaluate" in one.commands
)
DATASET_KEYS = ("data", "name", *READING_KEYS)
METHOD_KEYS = ("spec", "name")
PROTOCOL_KEYS = ("metric", "miss_cost", "warm_up", "last", "label_share", "delay_spread")
EXPERIMENT_KEYS = (
    "title", "datasets", "learners", "detectors", "seeds", "delays", "limit", "positive",
    *PROTOCOL_KEYS, "metrics", "tune", "trials", "tolerance", "ranked", "control", "rope",
    "release", "sweep",
)  # fmt: skip


def check_keys(table: Mapping[str, Any], known: tuple[str, ...], subject: str) -> None:
    for key in table:
        if key not in known:
            advice = did_you_mean(str(key), known) or f" The keys are: {', '.join(known)}."
            raise InputError(f"{subject} has no key {key!r}.{advice}")


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | range) else [value]


def _is_whole(value: Any, least: int) -> bool:
    whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    return whole and least <= value < 2**63


def whole_numbers(values: Any, key: str) -> list[int]:
    # A bare number is refused: `seeds = 5` might mean one seed or five.
    is_list = isinstance(values, list | tuple | range)
    if not is_list or not values or not all(_is_whole(value, 0) for value in values):
        raise InputError(f"{key} must be a list of whole numbers from 0 up, not {values!r}.")
    return list(dict.fromkeys(map(int, values)))


def spans(values: Any, key: str) -> list[Span]:
    if not isinstance(values, list | tuple | range) or not values:
        raise InputError(f"{key} must be a list of rows or durations, not {values!r}.")
    try:
        return list(dict.fromkeys(map(Span.coerce, values)))
    except InputError as error:
        raise InputError(f"{key} must be a list of rows or durations: {error}") from None


def count(value: Any, key: str) -> int | None:
    """A whole number above 0, or None."""
    if value is not None and not _is_whole(value, 1):
        raise InputError(f"{key} must be a whole number above 0, not {value!r}.")
    return value and int(value)
