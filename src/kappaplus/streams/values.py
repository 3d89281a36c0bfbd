"""The one way to type the values of a dict, for streams of dicts and for row-by-row calls."""

from collections.abc import Hashable
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from kappaplus.streams.stream import Feature

_EPOCH = datetime(1970, 1, 1)


def is_null(value: object) -> bool:
    """Whether a value is missing: None, NaN, NaT or pandas' NA."""
    if isinstance(value, float | np.floating | np.datetime64 | np.timedelta64 | Decimal):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def is_hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def feature_for(name: Hashable, value: object) -> Feature | None:
    """The feature whose first value is this one, or None if it is a list or the like.

    Numbers, dates and durations are numeric. Anything else is nominal, and so are booleans and
    whole numbers too long for a float, which can only be names.
    """
    value = _plain(value)
    if isinstance(value, bool | np.bool_):
        return Feature(name, [])
    if isinstance(value, Integral):
        return Feature(name, restore=whole) if abs(int(value)) <= 2**53 else Feature(name, [])
    if isinstance(value, Real | Decimal):
        return Feature(name)
    if isinstance(value, date):
        return Feature(name, restore=partial(_instant, like=value))
    if isinstance(value, timedelta):
        return Feature(name, restore=_duration)
    return Feature(name, []) if is_hashable(value) else None


def as_number(value: Any) -> Any:
    """A date as seconds since 1970, and a duration as seconds. Other values stay as they are."""
    value = None if is_null(value) else _plain(value)
    if isinstance(value, datetime):
        return value.timestamp() if value.tzinfo else (value - _EPOCH).total_seconds()
    if isinstance(value, date):
        return (value - _EPOCH.date()).total_seconds()
    return value.total_seconds() if isinstance(value, timedelta) else value


def whole(number: float) -> float:
    return int(number) if number.is_integer() else number


def _plain(value: Any) -> Any:
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value.astype(f"{value.dtype.char}8[us]").item()
    return value


def _duration(seconds: float) -> timedelta:
    return timedelta(seconds=seconds)


def _instant(seconds: float, like: date) -> date:
    moment = _EPOCH + timedelta(seconds=seconds)
    if not isinstance(like, datetime):
        return moment.date()
    return moment.replace(tzinfo=UTC).astimezone(like.tzinfo) if like.tzinfo else moment
