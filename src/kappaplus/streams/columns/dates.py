"""Dates and times as people write them, turned into seconds since 1970.

Arrow reads ISO 8601, and DuckDB a format that was stated. Other dates are split into a day and
a time of day, each of which has few different values, and Python reads those.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kappaplus.common.arrays import Floats, Ints
from kappaplus.common.errors import InputError
from kappaplus.streams.columns.cells import (
    CellError,
    Cells,
    as_array,
    distinct,
    first_row,
    flags,
    from_numpy,
    is_text,
    view,
)
from kappaplus.streams.columns.numbers import PLACEHOLDERS, NumberReader, decimal_mark, is_number

_FILLERS = re.compile(r"(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|st|nd|rd|th|of|at")
_DAY_AND_CLOCK = (
    r"(?is)^\s*(?P<day>.*?)"
    r"(?:(?:^|T|[\s_]+)(?P<clock>\d\d?:\d\d.*?)|[\s_T]+(?P<dotted>\d\d?\.\d\d(?:\.\d\d)?\b.*?))??\s*$"
)
_CLOCK = re.compile(
    r"([01]?\d|2[0-4])[:.]([0-5]\d)(?:[:.]([0-6]\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?"
    r"\s*(?:z|utc|gmt)?\s*(?:([-+])(\d\d?):?(\d\d)?)?",
    re.IGNORECASE,
)
_PERIOD = re.compile(r"(?i)(\d{4})\W?(?:W(\d\d?)|Q([1-4]))|Q([1-4])\W?(\d{4})")
_LOG_FORMATS = (  # as programs write them, which cannot be split into a day and a time of day
    *(f"%Y%m%d{clock}" for clock in ("T%H%M%S", "T%H%M%SZ", "_%H%M%S", "-%H%M%S", " %H%M%S")),
    *(f"%Y%m%d {clock}" for clock in ("%H:%M", "%H:%M:%S")),
    *(f"%Y-%m-%d{gap}%H-%M-%S" for gap in "-_T"),
    "%d/%b/%Y:%H:%M:%S %z",
    "%a %b %d %H:%M:%S %Y",
    "%a %b %d %H:%M:%S %z %Y",
)
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_EPOCH = datetime(1970, 1, 1)
_NO_TIME = np.iinfo(np.int64).min
_STATE_IT = "State the format with --date-format, or write dates as 2024-01-31 18:30:00"


@lru_cache(maxsize=1 << 14)
def readings(day: str) -> dict[str, int]:
    """Seconds since 1970, for each order of day, month and year in which the text is a date."""
    words = re.findall(r"\d+|[^\W\d]+", day.lower().replace("sept ", "sep "))
    words = [word for word in words if not _FILLERS.fullmatch(word)]
    if re.fullmatch(r"\d{4}-\d\d|[A-Za-z]+\W\d{4}", day):  # a month
        words.append("1")
    if words and not words[0].isdecimal():  # the name of a month goes in the middle
        words[:2] = reversed(words[:2])
    if len(words) != 3:
        return {}
    found = {}
    for order in _ORDERS:
        parts = dict(zip(order, words, strict=True))
        year = "%Y" if len(parts["y"]) == 4 else "%y"
        month = "%m" if parts["m"].isdecimal() else "%b" if len(parts["m"]) == 3 else "%B"
        if parts["d"].isdecimal() and parts["y"].isdecimal():
            with suppress(ValueError):
                moment = datetime.strptime("{d} {m} {y}".format(**parts), f"%d {month} {year}")
                found[order] = int((moment - _EPOCH).total_seconds())
    if not "".join(words).isdecimal() or len(words[0]) == 4:  # these leave no doubt
        return dict.fromkeys(_ORDERS, next(iter(found.values()))) if found else {}
    if "." in day:  # nobody writes the month first with dots
        found.pop("mdy", None)
    if len("".join(words)) != 6:  # nor the year first without leading zeros
        found.pop("ymd", None)
    return found


def period_start(text: str) -> int | None:
    """Seconds since 1970 at the start of a week like 2024-W05, or a quarter like 2024Q1."""
    if not (match := _PERIOD.fullmatch(text.strip())):
        return None
    year, week, quarter = int(match[1] or match[5]), match[2], match[3] or match[4]
    with suppress(ValueError):
        if week:
            return int((datetime.fromisocalendar(year, int(week), 1) - _EPOCH).total_seconds())
        return int((datetime(year, 3 * int(quarter) - 2, 1) - _EPOCH).total_seconds())
    return None


def parse_clock(text: str) -> int | None:
    """Nanoseconds after midnight UTC. A time with no zone is taken as it stands."""
    match = _CLOCK.fullmatch(text or "0:00")
    if not match:
        return None
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = match.groups("0")
    hour = int(hours) if half == "0" else int(hours) % 12 + 12 * (half in "pP")
    zone = (60 * int(zone_hours) + int(zone_minutes)) * (-1 if sign == "-" else 1)
    return int(
        (60 * (60 * hour + int(minutes) - zone) + Decimal(seconds.replace(",", "."))) * 10**9
    )


def looks_like_time(text: str) -> bool:
    """Whether the text is a date, a time of day, or both."""
    parts = re.match(_DAY_AND_CLOCK, text[:60])
    assert parts  # the pattern matches anything
    if not parts["day"]:
        return bool(parts["clock"])
    return bool(readings(parts["day"]) or re.fullmatch(r"\d\d?\.\d\d\.\d\d", parts["day"]))


def rough_dates(texts: Iterable[str]) -> list[datetime]:
    """A lenient reading, without zones, of those that name a month and a day. It is good enough to
    tell that rows are out of order, but not to sort them."""
    from dateutil import parser

    dates = []
    for text in texts:
        with suppress(ValueError, OverflowError):
            first, second = (
                parser.parse(text, default=default, fuzzy=True, ignoretz=True)
                for default in (datetime(2000, 1, 1), datetime(2000, 2, 2))
            )
            dates += [first] if first == second else []
    return dates


class TimeReader:
    """Reads the time and label-time columns, which must both hold numbers or both dates."""

    def __init__(self, date_format: str | None = None) -> None:
        """``date_format`` is as for strptime. Without it, the dates show their own format."""
        self.numbers: NumberReader | None = None
        self.dates = date_format is not None
        self._format = date_format
        # The orders of day, month and year that fit all dates so far, and the days that each spans.
        self._spans: dict[str, tuple[float, float]] = dict.fromkeys(_ORDERS, (np.inf, -np.inf))

    @property
    def day_first(self) -> bool | None:
        """None while the dates so far could be read in more than one way."""
        orders = self._orders()
        return orders == ["dmy"] if len(orders) == 1 else None

    def study(self, cells: Cells) -> bool:
        """Learn how times are written. True if nothing in these cells is left in doubt."""
        cells = self._typed(cells)
        if self._format or not (self.dates and is_text(cells)) or _iso(cells[:20]) is not None:
            return True
        days = [readings(day or "") for day in distinct(_split(cells)[0])[0]]
        for day in days:
            fitting = [order for order in self._spans if order in day]
            if fitting not in ([], ["ymd"]):  # one slip such as 31/02/24 must not turn all around
                spans = ((order, *self._spans[order], day[order]) for order in fitting)
                self._spans = {o: (min(low, at), max(high, at)) for o, low, high, at in spans}
        # A date like 1/1/2024 can be read, but leaves the order of later ones in doubt.
        return len(self._spans) == 1 or all(len(day) in (0, 3) and _agree(day) for day in days)

    def __call__(self, cells: Cells) -> Floats:
        return self.exact(cells)[0]

    def exact(self, cells: Cells) -> tuple[Floats, Ints]:
        """The times as floats, with NaN for missing, and what the floats are too short to hold.

        That is a date's nanoseconds past the microsecond, or the last digits of a whole number.
        """
        cells = self._typed(cells)
        if self.numbers:
            if _is_instant(cells):
                raise CellError(0, "is a date, but the other times are numbers")
            times = self.numbers(cells)
            return times, _lost_digits(cells, times)
        if not _is_instant(cells):
            cells = cells.cast(pa.string())
            parsed = parse_dates(cells, self._format) if self._format else _iso(cells)
            if parsed is None:
                return self._inferred(cells)
            cells = parsed
        if getattr(cells.type, "unit", None) == "ns":
            return _as_times(*np.divmod(view(cells, np.int64), 1000), flags(cells.is_null()))
        cells = cells.cast(pa.timestamp("us", getattr(cells.type, "tz", None)))
        return _as_times(view(cells, np.int64), 0, flags(cells.is_null()))

    def _typed(self, cells: Cells) -> pa.Array:
        """The cells as an array. The first that are not empty decide between numbers and dates."""
        cells = as_array(cells)
        if self.dates or self.numbers:
            return cells
        if _is_instant(cells):
            self.dates = True
            return cells
        texts = [str(value) for value in distinct(cells)[0][:100]]
        texts = [text for text in texts if text.strip().lower() not in PLACEHOLDERS]
        if texts and is_number(texts[0]) and not looks_like_time(texts[0]):
            self.numbers = NumberReader(decimal_mark(texts) or ".")
        else:
            self.dates = bool(texts)
            self._format = _log_format(texts[0]) if texts else None
        return cells

    def _inferred(self, cells: pa.Array) -> tuple[Floats, Ints]:
        self.study(cells)
        days, *clocks = _split(cells)
        seconds = _parse_each(days, self._day)
        nanoseconds = sum(_parse_each(clock, parse_clock) for clock in clocks)
        microseconds, remainders = np.divmod(nanoseconds, 1000)
        return _as_times(seconds * 10**6 + microseconds, remainders, seconds == _NO_TIME)

    def _orders(self) -> list[str]:
        """Most dates like 13/02/24 could be year first. That counts if it brings them closer."""
        spans = {order: high - low for order, (low, high) in self._spans.items()}
        closest = min(spans, key=spans.__getitem__)
        return [order for order in spans if order != "ymd" or order == closest]

    def _day(self, text: str) -> int | None:
        if text.lower() in PLACEHOLDERS:
            return _NO_TIME
        day, orders = readings(text), self._orders()
        fitting = {order: day[order] for order in orders if order in day}
        if not _agree(fitting):
            raise ValueError(f"could be {' or '.join(map(_ORDERS.__getitem__, fitting))}")
        if list(fitting) == ["ymd"] or list(day) == ["ymd"]:
            raise ValueError("is a date only if the year comes first")
        if day and not fitting:
            raise ValueError(f"is not a date like the others, which are {_ORDERS[orders[0]]}")
        return next(iter(fitting.values())) if fitting else period_start(text)


def _log_format(text: str) -> str | None:
    for date_format in _LOG_FORMATS:
        with suppress(ValueError):
            datetime.strptime(text.strip(), date_format)
            return date_format
    return None


def _agree(day: dict[str, int]) -> bool:
    return len(set(day.values())) < 2


def _is_instant(cells: pa.Array) -> bool:
    return pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type)


def _as_times(
    microseconds: Ints, remainders: Ints | int, missing: np.ndarray
) -> tuple[Floats, Ints]:
    return np.where(missing, np.nan, microseconds / 1e6), np.where(missing, 0, remainders)


def _lost_digits(cells: pa.Array, times: Floats) -> Ints:
    lost = np.zeros(len(times), np.int64)
    long = (np.abs(times) >= 2**53) & (np.abs(times) < 2**63)
    if long.any() and not pa.types.is_floating(cells.type):
        cells = cells.filter(from_numpy(long.view(np.uint8)).cast(pa.bool_()))
        try:
            whole = view(cells.cast(pa.int64()), np.int64)
        except pa.ArrowInvalid:  # such as 1.7e18, or one with a stray space
            digits = (re.sub(r"[^\d.e+-]", "", text.lower()) for text in cells.to_pylist())
            whole = np.array([int(Decimal(text)) for text in digits])
        lost[long] = whole - times[long].astype(np.int64)
    return lost


def _iso(cells: pa.Array) -> pa.Array | None:
    for unit in ("us", "ns"):
        for iso in (pa.timestamp(unit), pa.timestamp(unit, "UTC")):
            with suppress(pa.ArrowInvalid):
                cells[:20].cast(iso)  # a cast that fails is slow, so try a few first
                return cells.cast(iso)
    return None


def parse_dates(cells: pa.Array, date_format: str) -> pa.Array:
    """Text as timestamps, in a format as for strptime."""
    import duckdb

    pattern = date_format.replace("%f", "%n").replace("'", "''")  # %n takes up to nine digits
    query = f"try_strptime(trim(text), '{pattern}')"
    try:
        with duckdb.connect(config={"threads": 1}) as database:
            relation = database.from_arrow(pa.Table.from_arrays([cells], ["text"]))
            parsed = relation.select(query).to_arrow_table().column(0).combine_chunks()
    except duckdb.Error as error:
        reason = str(error).splitlines()[0].rpartition(": ")[2]
        raise InputError(f"Cannot use the date format {date_format!r}: {reason}.") from None
    for row in np.flatnonzero(flags(parsed.is_null())).tolist():
        if (cells[row].as_py() or "").strip().lower() not in PLACEHOLDERS:
            raise CellError(row, f"is not a date in the format {date_format}")
    return parsed


def _split(cells: pa.Array) -> list[pa.Array]:
    """The day, then the time of day as written with colons and as written with dots."""
    return pc.extract_regex(cells, _DAY_AND_CLOCK).flatten()


def _parse_each(cells: pa.Array, parse: Callable[[str], int | None]) -> Ints:
    texts, indices = distinct(cells)
    parsed = np.empty(len(texts), np.int64)
    for index, text in enumerate(texts):
        try:
            if (number := parse(text or "")) is None:
                raise ValueError("is not a date in a form that kappaplus knows")
        except ValueError as doubt:
            raise CellError(first_row(indices, index), f"{doubt}. {_STATE_IT}") from None
        parsed[index] = number
    return parsed[indices]
