"""Dates and times as people write them, turned into seconds since 1970."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from math import nan

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kappaplus.common.arrays import Floats
from kappaplus.streams.columns.cells import (
    CellError,
    Cells,
    as_array,
    distinct,
    first_row,
    floats,
    is_text,
)
from kappaplus.streams.columns.numbers import PLACEHOLDERS, NumberReader, decimal_mark, is_number

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTH_NUMBERS = {
    name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, 9)
}
_FILLERS = {name[:length] for name in _WEEKDAYS.split() for length in (3, 9)}
_FILLERS |= {"st", "nd", "rd", "th", "of", "at"}
_DAY_AND_CLOCK = (
    r"(?is)^\s*(?P<day>.*?)(?:(?:^|T|[\s_]+)(?P<clock>\d\d?(?::\d\d|\.\d\d\.\d\d\b).*?))??\s*$"
)
_CLOCK = re.compile(
    r"([01]?\d|2[0-4])[:.]([0-5]\d)(?:[:.]([0-6]\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?"
    r"\s*(?:z|utc|gmt)?\s*(?:([-+])(\d\d?):?(\d\d)?)?",
    re.IGNORECASE,
)
_EPOCH = date(1970, 1, 1).toordinal()
_NOT_A_DATE = "is not a date like the others. Write dates as 2024-01-31 or 2024-01-31 18:30:00"


def parse_day(text: str, day_first: bool) -> float | None:
    """Midnight on that day. ``day_first`` matters only to dates like 01/02/2024."""
    words = [word for word in re.findall(r"\d+|[^\W\d]+", text.lower()) if word not in _FILLERS]
    numbers = [word for word in words if word.isdecimal()]
    names = [word for word in words if not word.isdecimal()]
    if re.fullmatch(r"\d{4}-\d\d|[A-Za-z]+\W\d{4}", text):  # a month
        numbers.append("1")
    if len(names) == 1 and len(numbers) == 2 and names[0] in _MONTH_NUMBERS:
        year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
        month = str(_MONTH_NUMBERS[names[0]])
    elif names or len(numbers) != 3:
        return None
    elif len(numbers[0]) == 4:
        year, month, day = numbers
    elif day_first or "." in text:  # nobody writes the month first with dots
        day, month, year = numbers
    else:
        month, day, year = numbers
    if len(year) not in (2, 4):
        return None
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    try:
        return 86_400.0 * (date(century + int(year), int(month), int(day)).toordinal() - _EPOCH)
    except (ValueError, OverflowError):
        return None


def parse_clock(text: str) -> float | None:
    """Seconds after midnight UTC. A time with no zone is taken as it stands."""
    match = _CLOCK.fullmatch(text or "0:00")
    if not match:
        return None
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = match.groups("0")
    hour = int(hours) if half == "0" else int(hours) % 12 + 12 * (half in "pP")
    zone = (60 * int(zone_hours) + int(zone_minutes)) * (-1 if sign == "-" else 1)
    return 60 * (60 * hour + int(minutes) - zone) + float(seconds.replace(",", "."))


def looks_like_time(text: str) -> bool:
    """Whether the text is a date, a time of day, or both."""
    parts = re.match(_DAY_AND_CLOCK, text[:60])
    assert parts  # the pattern matches anything
    if not parts["day"]:
        return bool(parts["clock"])
    return any(parse_day(parts["day"], day_first) is not None for day_first in (True, False))


class TimeReader:
    """Reads the time and label-time columns, which must both hold numbers or both dates."""

    def __init__(self, day_first: bool | None = None) -> None:
        self.numbers: NumberReader | None = None
        self.dates = False
        self.day_first = day_first

    def study(self, cells: Cells) -> bool:
        """Learn how times are written. True if nothing in these cells is left in doubt."""
        cells = as_array(cells)
        if not (self.dates or self.numbers):
            self._choose_kind(cells)
        if not (self.dates and is_text(cells)) or self.day_first is not None:
            return True
        doubt = False
        for day in distinct(_split(cells)[0])[0]:
            as_day_first, as_month_first = (parse_day(day or "", first) for first in (True, False))
            if (as_day_first is None) != (as_month_first is None):
                self.day_first = as_month_first is None
                return True
            doubt |= as_day_first != as_month_first or bool(re.match(r"\d\d?[-/]\d", day or ""))
        return not doubt

    def __call__(self, cells: Cells) -> Floats:
        cells = as_array(cells)
        if not (self.dates or self.numbers):
            self._choose_kind(cells)
        if self.numbers:
            if _is_instant(cells):
                raise CellError(0, "is a date, but the other times are numbers")
            return self.numbers(cells)
        if _is_instant(cells):
            return _seconds(cells)
        cells = cells.cast(pa.string())
        for iso in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
            with suppress(pa.ArrowInvalid):
                cells[:20].cast(iso)  # a cast that fails is slow, so try a few first
                return _seconds(cells.cast(iso))
        self.study(cells)
        days, clocks = _split(cells)
        seconds = _parse_each(days, self._day) + _parse_each(clocks, parse_clock)
        return np.round(seconds * 1e6) / 1e6  # as Arrow's microseconds would give

    def _choose_kind(self, cells: pa.Array) -> None:
        if _is_instant(cells):
            self.dates = True
            return
        texts = [str(value) for value in distinct(cells)[0][:100]]
        texts = [text for text in texts if text.strip().lower() not in PLACEHOLDERS]
        if texts and is_number(texts[0]) and not looks_like_time(texts[0]):
            self.numbers = NumberReader(decimal_mark(texts) or ".")
        else:
            self.dates = bool(texts)

    def _day(self, text: str) -> float | None:
        if text.lower() in PLACEHOLDERS:
            return nan
        seconds = parse_day(text, bool(self.day_first))
        if self.day_first is None and seconds != parse_day(text, True):
            raise ValueError("could be day first or month first. Write dates as 2024-01-31")
        return seconds


def _is_instant(cells: pa.Array) -> bool:
    return pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type)


def _seconds(cells: pa.Array) -> Floats:
    zone = getattr(cells.type, "tz", None)
    return floats(cells.cast(pa.timestamp("us", zone), safe=False).view(pa.int64())) / 1e6


def _split(cells: pa.Array) -> list[pa.Array]:
    """Days and times of day apart. Each has few different values, so Python can parse those."""
    return pc.extract_regex(cells, _DAY_AND_CLOCK).flatten()


def _parse_each(cells: pa.Array, parse: Callable[[str], float | None]) -> Floats:
    texts, indices = distinct(cells)
    parsed = np.empty(len(texts))
    for index, text in enumerate(texts):
        try:
            seconds = parse(text or "")
        except ValueError as doubt:
            raise CellError(first_row(indices, index), str(doubt)) from None
        if seconds is None:
            raise CellError(first_row(indices, index), _NOT_A_DATE)
        parsed[index] = seconds
    return parsed[indices]
