"""A stretch of a stream, in rows or in time. Nothing heavy is imported here."""

import math
import numbers
import re
from datetime import timedelta
from fractions import Fraction
from typing import Any

from kappaplus.common.errors import InputError

_MICROSECONDS = {
    "w": 604_800 * 10**6,
    "d": 86_400 * 10**6,
    "h": 3_600 * 10**6,
    "m": 60 * 10**6,
    "s": 10**6,
    "ms": 10**3,
    "us": 1,
}
_WORDS = {"week": "w", "day": "d", "hour": "h", "hr": "h", "minute": "m", "min": "m"}
_WORDS |= {"second": "s", "sec": "s"}
_PART = r"\s*(\d{1,18}(?:\.\d{1,9})?)\s*([A-Za-z]+)\s*"
_MOST_ROWS = 10**15
_MOST_MICROSECONDS = 36_525 * _MICROSECONDS["d"]


class Span:
    """A number of rows, or a duration such as ``"90m"``, ``"12h"`` or ``"7d"``.

    A span of rows is an ``int`` and a duration is a ``str``, so both print and go into JSON as
    the user wrote them. A span of nothing is 0 rows, and is false.
    """

    @property
    def rows(self) -> int | None:
        """None for a duration."""
        return int(self) if isinstance(self, int) else None

    @property
    def microseconds(self) -> int | None:
        """None for a span of rows."""
        return _microseconds(self) if isinstance(self, str) else None

    def in_words(self) -> str:
        """For a sentence: "1 row", "4,800 rows" or "7d"."""
        return str(self) if self.rows is None else f"{self.rows:,} row{'s' * (self.rows != 1)}"

    @staticmethod
    def coerce(value: Any, subject: str = "A span") -> "Span":
        """The span that a whole number, a text or a ``timedelta`` stands for."""
        if getattr(getattr(value, "dtype", None), "kind", "") == "m":  # NumPy's timedelta64
            value = value.astype("timedelta64[us]").item()
        if isinstance(value, timedelta):
            value = _written(value // timedelta(microseconds=1))
        if isinstance(value, str) and re.fullmatch(r"\s*-?\d{1,18}\s*", value):
            value = int(value)
        if isinstance(value, str) and (length := _microseconds(value)) is not None:
            if length > _MOST_MICROSECONDS:
                raise InputError(f"{subject} must be at most 100 years, not {value}.")
            return _Duration("".join(value.split())) if length else _RowCount(0)
        number: Any = value if isinstance(value, numbers.Real) else math.nan
        if abs(number) > _MOST_ROWS:
            raise InputError(f"{subject} must be from 0 to {_MOST_ROWS:,} rows.")
        if number < 0:
            raise InputError(f"{subject} must be at least 0, not {value}.")
        if number % 1 == 0 and not isinstance(value, bool):
            return _RowCount(number)
        raise InputError(
            f"{subject} must be a whole number of rows, or a duration such as 30s, 90m, 12h, 7d or "
            f"2w, not {value!r:.40}."
        )


def check_spans(options: object, *names: str) -> None:
    """Refuse any of these attributes that is set but is no span, and say which."""
    for name in names:
        if (value := getattr(options, name)) is not None:
            Span.coerce(value, f"The option {name}")


class _RowCount(Span, int):
    pass


class _Duration(Span, str):
    __slots__ = ()


def _microseconds(text: str) -> int | None:
    """The length of a duration such as "1h30m", or None if the text is no duration."""
    if len(text) > 60 or not re.fullmatch(f"(?:{_PART})+", text):
        return None
    total = Fraction()
    for amount, word in re.findall(_PART, text):
        unit = _WORDS.get(word.lower().removesuffix("s"), word.lower())
        if unit not in _MICROSECONDS or word in ("M", "MS"):  # to pandas, these are months
            return None
        total += Fraction(amount) * _MICROSECONDS[unit]
    return int(total) if total.denominator == 1 else None


def _written(microseconds: int) -> str:
    """In the largest unit, up to days, that leaves no fraction."""
    units = (unit for unit, size in _MICROSECONDS.items() if microseconds % size == 0)
    unit = next(unit for unit in units if unit != "w")
    return f"{microseconds // _MICROSECONDS[unit]}{unit}"
