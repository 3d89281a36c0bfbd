"""Matching the labels of a stream with those that a foreign model uses."""

import numbers
import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

TRUTHS = {
    **dict.fromkeys(("1", "1.0", "true", "yes"), True),
    **dict.fromkeys(("0", "0.0", "false", "no"), False),
}
_WHOLE_NUMBER = re.compile(r"-?[1-9]\d{0,17}|0")


def spelling(label: Hashable) -> tuple[None, object]:
    """A key that no label is, and that is the same for 1, 1.0, True, "1" and "true"."""
    text = str(label).casefold()
    return None, {"true": "1", "false": "0"}.get(text, text.removesuffix(".0"))


def as_pandas_reads(labels: Sequence[Hashable]) -> list[Hashable]:
    """Labels from a text file are text here, and numbers in the user's own loop."""
    if all(isinstance(label, str) and _WHOLE_NUMBER.fullmatch(label) for label in labels):
        return [int(str(label)) for label in labels]
    return list(labels)


def for_arrays(labels: Sequence[Hashable]) -> list[Any]:
    """The user's own labels, if scikit-learn takes them, and otherwise their codes."""
    names: list[Any] = as_pandas_reads(labels)
    text = all(isinstance(name, str) for name in names)
    whole = all(isinstance(name, numbers.Real | np.bool_) and name % 1 == 0 for name in names)
    return names if text or whole else list(range(len(names)))


def rekeyed(by_label: Mapping[Any, Any], labels: Sequence[Hashable]) -> dict[Hashable, Any]:
    """The entries for ``labels``, however the keys of a parameter spell them."""
    spelt = {spelling(key): value for key, value in by_label.items()} | dict(by_label)
    found = {label: spelt.get(label, spelt.get(spelling(label))) for label in labels}
    return {label: value for label, value in found.items() if value is not None}
