"""What the times in a stream's blocks mean, and exact arithmetic on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import Floats, Ints
from kappaplus.common.errors import InputError

_EPOCH = datetime(1970, 1, 1)


class Times(NamedTuple):
    """Times as a `Block` holds them. They compare by value, and then by remainder."""

    values: Floats
    remainders: Ints

    @staticmethod
    def of(values: Floats, remainders: Ints | None = None) -> "Times":
        return Times(values, np.zeros(len(values), np.int64) if remainders is None else remainders)

    @staticmethod
    def one(value: float, remainder: int = 0) -> "Times":
        return Times(np.array([value], float), np.array([remainder], np.int64))

    @staticmethod
    def joined(parts: Sequence["Times"]) -> "Times":
        return Times(*map(np.concatenate, zip(*parts, strict=True)))

    def at(self, places: Any) -> "Times":
        return Times(self.values[places], self.remainders[places])

    def before(self, other: "Times") -> NDArray[np.bool_]:
        close = (self.values == other.values) & (self.remainders < other.remainders)
        return (self.values < other.values) | close

    def where(self, keep: NDArray[np.bool_], other: "Times") -> "Times":
        """These times where ``keep`` holds, and the others elsewhere."""
        return Times(*(np.where(keep, *pair) for pair in zip(self, other, strict=True)))

    def steps(self, previous: "Times | None" = None) -> NDArray[np.int8]:
        """For each time 1, 0 or -1, as it is after, at or before the one that precedes it."""
        earlier = Times.joined([previous or Times.one(-np.inf), self.at(slice(-1))])
        return earlier.before(self).view(np.int8) - self.before(earlier).view(np.int8)

    def last(self) -> "Times":
        return self.at([-1])


@dataclass(frozen=True)
class Clock:
    """Dates are held as seconds since 1970, and numbers as they were written."""

    dates: bool = False  # whether the column holds dates, not numbers
    per_second: int | None = None  # 1 for dates, 1,000 for milliseconds since 1970; None if unknown
    simultaneous: bool = True  # whether rows that share a time are kept from each other's labels

    def date(self, time: float) -> datetime | None:
        """The time as a date, in UTC if it had a zone. None if the times are plain numbers."""
        if self.per_second is None:
            return None
        try:
            return _EPOCH + timedelta(seconds=float(time) / self.per_second)
        except (OverflowError, ValueError):
            return None

    def text(self, time: float) -> str:
        """For a sentence: "2024-01-31", "2024-01-31 18:30:00", or the plain number."""
        date = self.date(time)
        if date is None:
            return f"{time:.15g}"
        return date.isoformat(" ", "seconds").removesuffix(" 00:00:00")

    def check_duration(self, option: str, span: object, has_times: bool) -> None:
        """Refuse a duration unless the stream's times can measure one."""
        if not has_times:
            raise InputError(
                f"{option} {span} is a duration, but the rows have no times. Name their column "
                "with --time, or give a number of rows."
            )
        if self.per_second is None:
            raise InputError(
                f"{option} {span} is a duration, but the times are numbers of no known unit. Write "
                "them as dates or as seconds since 1970, or give a number of rows."
            )

    def later(self, times: Times, microseconds: Ints | int) -> Times:
        """The very times that reading a date or a number this much later would give."""
        assert self.per_second is not None
        values, remainders = times
        if self.per_second == 10**9:  # too long for a float
            whole = values.astype(np.int64) + remainders + np.multiply(microseconds, 1000)
            values = whole.astype(float)
            return Times(values, whole - values.astype(np.int64))
        scale = 10**6 // self.per_second
        values = (np.round(values * scale) + microseconds) / scale
        return Times(values, np.broadcast_to(remainders, values.shape).copy())
