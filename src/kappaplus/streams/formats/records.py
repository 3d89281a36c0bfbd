"""Iterables of ``(dict, label)``, such as River's datasets, and of plain dicts."""

import time
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from kappaplus.common.errors import InputError
from kappaplus.streams.columns.roles import listing
from kappaplus.streams.table import Kind, RawColumn, RawTable, Rows, counting_from, sample_size
from kappaplus.streams.values import _instant, as_number, feature_for, is_null, whole  # noqa: F401

_whole = whole  # pickled learners name this and _instant here
_WAIT = 0.2  # seconds for which a slow iterator's rows are held back
_LABEL, _WEIGHT = object(), object()  # the keys under which these join a row's dict
_WEIGHT_NAMES = {"w", "weight", "sample_weight"}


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
            if any(map(_has_extras, records if isinstance(records, list) else first)):
                self.columns.append(RawColumn("{weight}"))
                self._keys[_WEIGHT], self.weight = None, 1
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
            if len(record) == 2 and self.weight is None:
                x, label = record
                return {**x, _LABEL: label}
            x, label, extras = record if len(record) == 3 else (*record, {})
            fields = {**x, _LABEL: label, _WEIGHT: next(iter(extras.values()), 1.0)}
        except (TypeError, ValueError, AttributeError):
            raise InputError(
                f"{self.name}, row {row + 1:,}: expected a dict of features and a label, "
                f"but found {listing([repr(record)])}."
            ) from None
        if self.weight is None or len(extras) > 1 or not extras.keys() <= _WEIGHT_NAMES:
            raise InputError(
                f"{self.name}, row {row + 1:,}: a third item can only give the row's weight, as "
                "in (x, y, {'w': 10}), and then the first row needs one too."
            )
        return fields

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
            plain = column.restore in (float, whole)
            cells[position] = values if plain else [*map(as_number, values)]
        return Rows(len(run), cells, counting_from(start + 1))


def _column_for(key: Hashable, value: object) -> RawColumn:
    feature = feature_for(key, value)
    if feature is None:
        return RawColumn(key, Kind.OTHER)
    return RawColumn(
        key, Kind.NOMINAL if feature.nominal else Kind.NUMERIC, restore=feature.restore
    )


def _has_extras(record: Any) -> bool:
    return isinstance(record, tuple | list) and len(record) == 3
