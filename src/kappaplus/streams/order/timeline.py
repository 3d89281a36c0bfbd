"""The times of a table's rows and labels, and the table in their order."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.streams.clock import Clock, Times
from kappaplus.streams.columns.dates import TimeReader
from kappaplus.streams.columns.numbers import NumberReader
from kappaplus.streams.columns.roles import Roles
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.order.candidates import counter_columns, panel_column
from kappaplus.streams.order.choice import Candidate, choose_time
from kappaplus.streams.order.column import (
    Survey,
    TimeColumn,
    are_compact_dates,
    epoch_unit,
    studied_reader,
)
from kappaplus.streams.order.names import TURN
from kappaplus.streams.order.sorting import StoredTable
from kappaplus.streams.order.ties import TieOrderedTable
from kappaplus.streams.table import RawTable, Rows, sample_size
from kappaplus.streams.views import PeekedTable

_UNITS = {1: "seconds", 10**3: "milliseconds", 10**6: "microseconds", 10**9: "nanoseconds"}


class Timeline:
    """Finds the time column, and sorts the table by it if need be.

    Attributes:
        table: In time order. `with_ties_ordered` settles the rows that share a time.
        time: None if the rows have no times to go by, and keep their order.
        end: The latest time, unless the table can be read only once.
    """

    def __init__(self, source: RawTable, roles: Roles, options: ReadOptions) -> None:
        self._roles, self._options = roles, options
        self.table: RawTable = PeekedTable(source, roles.undropped())
        self._sample = sample = self.table.first.head(sample_size(len(source.columns)))
        self.time: TimeColumn | None = None
        self.end: Times | None = None
        self.clock = Clock(simultaneous=False)
        self.notes: list[str] = []
        self._leading: list[int] | None = None  # the columns that order ties, if they are ordered
        self._coded = False  # see Candidate
        self._lenient = False  # whether a few rows may have no time, or a wrong one

        if roles.time is not None:
            self._follow_named(source, roles.time)
        elif self._may_infer(source) and (
            candidate := choose_time(source, roles, sample, options.date_format)
        ):
            self._follow_inferred(source, candidate)
        if self.time is None and roles.label_time is not None:
            raise InputError(
                f"{source.name} has times for its labels ({source.column_name(roles.label_time)}) "
                "but none for its rows: --label-time needs --time."
            )

    @property
    def columns(self) -> list[int]:
        """The time column and any that completes it."""
        return self.time.columns if self.time else []

    def with_ties_ordered(self, table: RawTable, contents: Sequence[int]) -> RawTable:
        """``table`` is `self.table` or a view of it; ``contents`` are the columns in use."""
        if self.time is None or self._leading is None:
            return table
        return TieOrderedTable(table, self._read, self.time.columns, self._leading, contents)

    def label_times(self, rows: Rows) -> Times | None:
        if self.time is None or self._roles.label_time is None:
            return None
        times = Times(*self.table.convert(rows, self._roles.label_time, self.time.reader.exact))
        unit = None if self.clock.dates else self.clock.per_second
        if unit and (own := epoch_unit(times.values)) and own != unit:
            raise InputError(
                f"{self.table.name}: {self.time.name} counts {_UNITS[unit]} since 1970, but "
                f"{self.table.column_name(self._roles.label_time)} counts {_UNITS[own]}. "
                "Write both in one unit."
            )
        return times

    def follower(self) -> Callable[[Rows], Times | None]:
        """For one pass: gives the times of each run in turn, and refuses any out of order."""
        survey, highest = Survey(), -np.inf

        def follow(rows: Rows) -> Times | None:
            nonlocal highest
            if self.time is None:
                return None
            times = self.time.read(rows) if self._lenient else self._read(rows)
            latest, steps_back = survey.latest, survey.steps_back
            survey.add(times)
            if survey.steps_back > steps_back and not (self._lenient and self._is_misdated(survey)):
                raise self._out_of_order(rows, times, latest)
            if survey.steps_back or survey.missing:  # such a row has the time of the one before
                filled = np.fmax.accumulate(np.append(highest, times.values))[1:]
                times = Times.of(np.where(np.isfinite(filled), filled, self._first_time()))
            highest = times.values[-1]
            return times

        return follow

    # Finding the order

    def _may_infer(self, table: RawTable) -> bool:
        """Pairs of a dict and a label are a stream already, unless they have entities."""
        is_stream = table.grows and table.target is not None
        return not is_stream or self._roles.entity is not None

    def _follow_named(self, table: RawTable, column: int) -> None:
        self.time = TimeColumn(table, column, self._reader(table, column))
        self.clock = self.time.clock(self._sample)
        self._arrange(table, self._survey(table))

    def _follow_inferred(self, table: RawTable, found: Candidate) -> None:
        name, survey = found.time.name, found.survey
        is_series = self._roles.entity is None and found.in_order
        if found.fault and self._needs_times():
            raise found.fault
        if found.fault and not (found.guessed and found.in_order and not is_series):
            if not is_series:
                raise InputError(f"{found.fault} {_way_out(name)}")
            if not found.guessed:
                self.notes.append(
                    f"{name} cannot all be read as times, so it was not used. If the rows may be "
                    "out of order, state its form with --date-format."
                )
            return
        if found.misdated:
            self.notes.append(
                f"{name} steps back at {survey.steps_back:,} of its {survey.changes:,} values. "
                "The rows are otherwise one series in order, and were left so."
            )
            if table.repeatable:
                return
        self.time, self.clock, self._coded = found.time, found.clock, found.coded
        if self._needs_times():
            self.time.reader = self._reader(table, self.time.column)
            self.clock, survey = self.time.clock(self._sample), self._survey(table)
        self._lenient = is_series and not self._needs_times()
        self._arrange(table, survey)

    def _needs_times(self) -> bool:
        """Whether the result depends on the times themselves, and not only on their order."""
        return self._roles.label_time is not None or self._options.has_duration()

    def _reader(self, table: RawTable, column: int) -> TimeReader:
        """One reader serves times and label times, and either may show whether days come first."""
        date_format = self._options.date_format
        if date_format is None and self._options.has_duration():
            numbers = NumberReader().plain(self._sample.cells[column])
            date_format = "%Y%m%d" if numbers is not None and are_compact_dates(numbers) else None
        columns = [c for c in (column, self._roles.label_time) if c is not None]
        return studied_reader(table, self._sample, columns, date_format)

    def _survey(self, table: RawTable) -> Survey:
        survey = Survey()
        for rows in table.read(self.columns) if table.repeatable else ():
            survey.add(self._read(rows))
        return survey

    def _arrange(self, table: RawTable, survey: Survey) -> None:
        """Sort the table if it is out of order, and decide what rows that share a time are."""
        assert self.time is not None
        roles, sample, has_ties = self._roles, self._sample, survey.has_ties
        sorts = table.repeatable and survey.steps_back > 0
        if sorts:
            self.table = table  # which ends the first pass, and frees its buffers
            self.table = stored = StoredTable(table, roles.undropped(), self._read)
            first = next(stored.read(roles.undropped()))
            sample, has_ties = first.head(sample_size(len(table.columns))), stored.has_ties
            keep = f" To keep the file's order, pass --drop {self.time.name}."
            self.notes.append(f"Rows were put in order of {self.time.name}.{keep * self._inferred}")
            self.end = stored.end
        elif table.repeatable:
            self.table, self.end = table, survey.latest
        if table.repeatable and not has_ties:
            self.clock = replace(self.clock, simultaneous=False)
            return

        free = [column for column in roles.free_in(sample) if column not in self.time.columns]
        counters, entity = counter_columns(table, free), roles.entity
        if entity is None:
            entity = panel_column(table, sample, free, self.time.read(sample).values)
        # A single series in order is taken as it comes. Sorted, it needs a counter to be one.
        is_series = self._inferred and entity is None and (not sorts or bool(counters))
        if table.columns[roles.target].verbatim:  # our own predictions, which say what they are
            is_series &= all(table.columns[column].name != TURN for column in counters)
        self.clock = replace(self.clock, simultaneous=not is_series)
        if sorts or not is_series:
            self._lenient = False
            self._leading = counters if entity is None else [*counters, entity]
        if self._inferred and not is_series and has_ties:
            self.notes.append(f"Rows of the same {self.time.name} do not see each other's labels.")

    @property
    def _inferred(self) -> bool:
        return self._roles.time is None

    # Reading

    def _read(self, rows: Rows) -> Times:
        assert self.time is not None
        try:
            return self.time.read_all(rows)
        except InputError as fault:
            if not self._inferred:
                raise
            raise InputError(f"{fault} {_way_out(self.time.name)}") from None

    def _is_misdated(self, survey: Survey) -> bool:
        return not self.table.repeatable and survey.is_misdated(self.clock, self._coded)

    def _first_time(self) -> float:
        assert self.time is not None
        return float(np.nanmin(self.time.read(self._sample).values))

    def _out_of_order(self, rows: Rows, times: Times, latest: Times | None) -> InputError:
        assert self.time is not None
        known = np.flatnonzero(np.isfinite(times.values))
        fault = self.time.fault(
            rows,
            int(known[times.at(known).steps(latest).argmin()]),
            "is earlier than the row before. A pipe or an iterator must be in time order: sort it, "
            "or pass a file or a table",
        )
        return InputError(f"{fault} {_way_out(self.time.name)}") if self._inferred else fault


def _way_out(name: str) -> str:
    return f"If {name} is not the row's time, leave it out with --drop {name}."
