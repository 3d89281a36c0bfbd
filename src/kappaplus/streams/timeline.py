"""The times of a table's rows and labels, and reading the rows in their order."""

from collections.abc import Collection, Iterator

import numpy as np

from kappaplus.common.arrays import Floats
from kappaplus.streams.clock import Clock
from kappaplus.streams.columns.cells import CellError
from kappaplus.streams.columns.dates import TimeReader
from kappaplus.streams.columns.roles import Roles
from kappaplus.streams.ordering import in_time_order
from kappaplus.streams.table import RawTable, Rows


class Timeline:
    def __init__(self, table: RawTable, roles: Roles, sample: Rows) -> None:
        self._table, self._time, self._label_time = table, roles.time, roles.label_time
        self._reader = TimeReader(table.day_first)
        self.in_order: bool | None = None  # found out on the first pass
        self._study(sample)
        self.clock = Clock(self._reader.dates, 1 if self._reader.dates else None)

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        """The table's rows, by time if they have one."""
        if self._time is not None and self.in_order is None:
            self.in_order = self._is_in_order(self._time)
        if self.in_order is False:
            return in_time_order(self._table.read(wanted), self._row_times, self._table.name)
        return self._table.read(wanted)

    def times(self, rows: Rows, latest: float) -> Floats | None:
        """The times of rows that must follow one at ``latest``."""
        if self._time is None:
            return None
        times = self._row_times(rows)
        early = np.diff(times, prepend=latest) < 0
        if early.any():
            complaint = (
                "is earlier than the row before. A pipe or an iterator must be in time order: "
                "sort it, or pass a file or a table"
            )
            raise self._table.fault(rows, self._time, CellError(int(early.argmax()), complaint))
        return times

    def label_times(self, rows: Rows) -> Floats | None:
        if self._label_time is None:
            return None
        return self._table.convert(rows, self._label_time, self._reader)

    def _study(self, sample: Rows) -> None:
        """Read on, if possible, until some date shows whether days or months come first."""
        columns = [column for column in (self._time, self._label_time) if column is not None]
        clear = [self._table.convert(sample, column, self._reader.study) for column in columns]
        if not all(clear) and self._table.repeatable:
            for rows in self._table.read(columns):
                for column in columns:
                    self._reader.study(rows.cells[column])
                if self._reader.day_first is not None:
                    return

    def _is_in_order(self, column: int) -> bool:
        in_order, latest = True, -np.inf
        for rows in self._table.read([column]):  # to the end, to meet any fault before sorting
            times = self._row_times(rows)
            in_order &= bool((np.diff(times, prepend=latest) >= 0).all())
            latest = times[-1]
        return in_order

    def _row_times(self, rows: Rows) -> Floats:
        assert self._time is not None
        times = self._table.convert(rows, self._time, self._reader)
        if not np.isfinite(times).all():
            fault = CellError(int(np.isfinite(times).argmin()), "gives no date or number to go by")
            raise self._table.fault(rows, self._time, fault)
        return times
