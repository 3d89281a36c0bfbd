"""Reading a table's times, and finding out whether they are in order."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from kappaplus.common.arrays import Floats
from kappaplus.common.errors import InputError
from kappaplus.streams.clock import Clock, Times
from kappaplus.streams.columns.cells import CellError, Cells, as_array, from_strings
from kappaplus.streams.columns.dates import TimeReader
from kappaplus.streams.table import RawTable, Rows

DAY = 86_400
_EPOCH_SECONDS = 6e8, 4e9  # 1989 to 2096: narrow enough to tell seconds from their thousandths
_MOST_MISDATED = 0.05  # of a series' dates
_MOST_DATES = 200_000
_FIRST_DAY, _NOTHING = from_strings(["1970-01-01 ", ""])


class TimeColumn:
    """A column of dates or numbers, and perhaps another with the time of day."""

    def __init__(
        self, table: RawTable, column: int, reader: TimeReader, time_of_day: int | None = None
    ) -> None:
        self.column, self.reader, self.name = column, reader, table.column_name(column)
        self.columns = [column] if time_of_day is None else [column, time_of_day]
        self._table, self._time_of_day = table, time_of_day

    def read(self, rows: Rows) -> Times:
        """NaN where a row has no time."""
        times = Times(*self._table.convert(rows, self.column, self.reader.exact))
        if self._time_of_day is None:
            return times
        seconds = self._table.convert(rows, self._time_of_day, _seconds_into_day)
        return Times(np.round((times.values + seconds) * 1e6) / 1e6, times.remainders)

    def read_all(self, rows: Rows) -> Times:
        """Refuses a row that has no time."""
        times = self.read(rows)
        if not (known := np.isfinite(times.values)).all():
            raise self.fault(rows, int(known.argmin()), "gives no date or number to go by")
        return times

    def fault(self, rows: Rows, row: int, complaint: str) -> InputError:
        return self._table.fault(rows, self.column, CellError(row, complaint))

    def clock(self, sample: Rows) -> Clock:
        if self.reader.dates:
            return Clock(dates=True, per_second=1)
        return Clock(per_second=epoch_unit(self.read(sample).values))


def studied_reader(
    table: RawTable, sample: Rows, columns: Sequence[int], date_format: str | None
) -> TimeReader:
    """Reads on, if possible, until some date shows whether days or months come first."""
    reader = TimeReader(date_format=date_format)
    clear = [table.convert(sample, column, reader.study) for column in columns]
    for rows in table.read(columns) if table.repeatable and not all(clear) else ():
        for column in columns:
            table.convert(rows, column, reader.study)
        if reader.day_first is not None:
            break
    return reader


def are_compact_dates(numbers: Floats) -> bool:
    """Whether these look like 20240131."""
    numbers = numbers[np.isfinite(numbers)]
    months, days = np.divmod(numbers % 10_000, 100)
    valid = (months >= 1) & (months <= 12) & (days >= 1) & (days <= 31) & (days % 1 == 0)
    return bool(len(numbers) and (valid & (numbers > 1900e4) & (numbers < 2101e4)).all())


def may_end_in_years(numbers: Floats) -> bool:
    """Whether these may be dates like 31012024 or 013124, which do not rise with time."""
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers) or (numbers % 1).any() or are_compact_dates(numbers):
        return False
    pair = np.divmod(numbers // (100 if numbers.max() < 10**6 else 10_000), 100)
    low, high = np.minimum(*pair), np.maximum(*pair)
    return bool(low.min() >= 1 and low.max() <= 12 and high.max() <= 31)


def epoch_unit(numbers: Floats) -> int | None:
    """How many of these make a second, if they count from 1970."""
    numbers = numbers[np.isfinite(numbers)]
    if are_compact_dates(numbers // 100) and (numbers % 100 <= 24).all():  # 2024013118
        return None
    low, high = _EPOCH_SECONDS
    for unit in (1, 10**3, 10**6, 10**9) if len(numbers) else ():
        if low * unit <= numbers.min() and numbers.max() <= high * unit:
            return unit
    return None


def _seconds_into_day(cells: Cells) -> Floats:
    texts = as_array(cells).cast(_FIRST_DAY.type)
    return TimeReader().exact(pc.binary_join_element_wise(_FIRST_DAY, texts, _NOTHING))[0]


class Survey:
    """How a column's times follow one another, over the rows added so far."""

    def __init__(self) -> None:
        self.rows = 0  # that have a time
        self.missing = 0
        self.changes = 0  # rows whose time is not that of the row before, and the first row
        self.steps_back = 0
        self.latest: Times | None = None
        self._dates: list[Floats] = []  # the time at each change, while they are few

    def add(self, times: Times) -> None:
        known = np.isfinite(times.values)
        self.missing += int(np.count_nonzero(~known))
        if not known.any():
            return
        times = times if known.all() else times.at(known)
        steps = times.steps(self.latest)
        self.rows += len(steps)
        self.changes += int(np.count_nonzero(steps))
        self.steps_back += int(np.count_nonzero(steps < 0))
        self.latest = times.last()
        if self.changes <= _MOST_DATES and steps.any():
            self._dates.append(times.values[steps != 0])

    @property
    def has_ties(self) -> bool:
        return self.changes < self.rows

    def is_misdated(self, clock: Clock, coded: bool) -> bool:
        """Whether this is a series in order, of several rows a date, with a few dates wrong.

        To sort it would lose the order within each date, which only the file knows. A wrong date
        stands alone: without it, its neighbours are in order. That cannot be asked of plain
        numbers, which may be dates in a form that does not rise, as in Elec2. Numbers that
        are ``coded`` like 31012024 step back every month, even with one row a date.
        """
        coarse = (coded or self.rows >= 2 * self.changes) and self.changes <= _MOST_DATES
        if not (coarse and 0 < self.steps_back <= _MOST_MISDATED * self.changes):
            return False
        dates = np.concatenate([[-np.inf], *self._dates, [np.inf]])
        back = np.flatnonzero(np.diff(dates) < 0)
        alone = (dates[back - 1] <= dates[back + 1]) | (dates[back] <= dates[back + 2])
        return clock.per_second is None or bool(alone.all())
