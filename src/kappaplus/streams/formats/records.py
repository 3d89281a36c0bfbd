"""Iterables of ``(dict, label)``, such as River's datasets, and of plain dicts."""

import time
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from numbers import Integral, Real
from typing import Any

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.streams.columns.cells import is_hashable, is_null
from kappaplus.streams.columns.roles import listing
from kappaplus.streams.table import Kind, RawColumn, RawTable, Rows, counting_from, sample_size

_WAIT = 0.2  # seconds for which a slow iterator's rows are held back
_EPOCH = datetime(1970, 1, 1)
_LABEL = object()  # the key under which a pair's label joins its dict


class RecordTable(RawTable):
    """A key becomes a column at the first row that gives it a value, and that value sets its type.

    Dicts hold the features that the user chose, so no column is set aside for its looks.
    """

    grows = True

    def __init__(self, records: Iterable[Any], limit: int | None, named: Collection[Any]) -> None:
        """``named`` are the keys that have a role. They are columns from the start."""
        iterator = iter(records)
        self.repeatable = iterator is not records
        dataset = self.repeatable and not isinstance(records, list | tuple)
        self.name = type(records).__name__ if dataset else "the data"
        first = list(islice(iterator, 1))
        if not first:
            spent = "" if self.repeatable else " An iterator can be read only once: is it spent?"
            raise InputError(f"There are no rows in {self.name}.{spent}")
        self._records = records
        self._opened: Iterator[Any] | None = chain(first, iterator)
        self._longest = 0  # the most rows that a pass has seen
        self._limit = limit
        self._pairs = not isinstance(first[0], Mapping)
        self.columns = []
        self._keys: dict[Hashable, None] = {}
        self._named = {str(name).casefold() for name in named}
        if self._pairs:
            self.columns, self._keys, self.target = [RawColumn("label")], {_LABEL: None}, 0
        self._add_columns(self._as_dict(first[0], 0))

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        run: list[dict[Any, Any]] = []
        start, size, deadline = 0, sample_size(len(self.columns)), time.monotonic() + _WAIT
        known = self._keys.keys()
        records, self._opened = self._opened or self._records, None
        for record in islice(records, self._limit):
            fields = self._as_dict(record, start + len(run))
            widens = not fields.keys() <= known and any(self._news(fields))
            if not widens:
                run.append(fields)
            if run and (widens or len(run) >= size or time.monotonic() > deadline):
                yield self._rows(run, start)
                start, run, deadline = start + len(run), [], time.monotonic() + _WAIT
            if widens:
                self._add_columns(fields)
                run, size = [fields], sample_size(len(self.columns))
        if start + len(run) < self._longest:
            raise InputError(f"{self.name} gave fewer rows when read again. Pass a list of them.")
        if run:
            yield self._rows(run, start)

    def _as_dict(self, record: Any, row: int) -> dict[Any, Any]:
        """A copy, since a generator may hand out one dict again and again."""
        try:
            if not self._pairs:
                return {**record}
            x, label = record
            return {**x, _LABEL: label}
        except (TypeError, ValueError):
            raise InputError(
                f"{self.name}, row {row + 1:,}: expected a dict of features and a label, "
                f"but found {listing([repr(record)])}."
            ) from None

    def _news(self, fields: dict[Any, Any]) -> Iterator[RawColumn]:
        for key, value in fields.items():
            if key not in self._keys:
                if str(key).casefold() in self._named:
                    yield RawColumn(key, Kind.OTHER)
                elif not is_null(value):
                    yield _column_for(key, value)

    def _add_columns(self, fields: dict[Any, Any]) -> None:
        for column in list(self._news(fields)):
            self._keys[column.name] = None
            self.columns.append(column)

    def _rows(self, run: list[dict[Any, Any]], start: int) -> Rows:
        self._longest = max(self._longest, start + len(run))
        cells = {}
        for position, (key, column) in enumerate(zip(self._keys, self.columns, strict=True)):
            values = [fields.get(key) for fields in run]
            cells[position] = values if column.restore in (float, _whole) else _seconds(values)
        return Rows(len(run), cells, counting_from(start + 1))


def _column_for(key: Hashable, value: object) -> RawColumn:
    if isinstance(value, bool | np.bool_):
        return RawColumn(key, Kind.NOMINAL)
    if isinstance(value, Integral):  # one too long for a float must be a name
        exact = abs(int(value)) <= 2**53
        return RawColumn(key, Kind.NUMERIC if exact else Kind.NOMINAL, restore=_whole)
    if isinstance(value, Real | Decimal):
        return RawColumn(key, Kind.NUMERIC)
    if isinstance(value, date):
        return RawColumn(key, Kind.NUMERIC, restore=partial(_instant, like=value))
    return RawColumn(key, Kind.NOMINAL if is_hashable(value) else Kind.OTHER)


def _whole(number: float) -> float:
    return int(number) if number.is_integer() else number


def _instant(seconds: float, like: date) -> date:
    moment = _EPOCH + timedelta(seconds=seconds)
    if not isinstance(like, datetime):
        return moment.date()
    return moment.replace(tzinfo=UTC).astimezone(like.tzinfo) if like.tzinfo else moment


def _seconds(values: list[Any]) -> list[Any]:
    def convert(value: Any) -> Any:
        if is_null(value) or not isinstance(value, date):
            return value
        if not isinstance(value, datetime):
            return (value - _EPOCH.date()).total_seconds()
        return value.timestamp() if value.tzinfo else (value - _EPOCH).total_seconds()

    return [convert(value) for value in values]
