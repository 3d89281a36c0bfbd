"""Tables that are made from other tables, and cutting and joining their runs of rows."""

import shutil
import tempfile
import weakref
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, chain
from pathlib import Path

import pyarrow as pa

from kappaplus.common.arrays import Ints
from kappaplus.common.errors import InputError
from kappaplus.streams.columns.cells import Cells, concatenated, from_numpy
from kappaplus.streams.table import RawTable, Rows

_ATTRIBUTES = [
    name
    for name in {*RawTable.__annotations__, *vars(RawTable)} - {"notes"}
    if not name.startswith("_") and not callable(getattr(RawTable, name, None))
]


class TableView(RawTable):
    """Starts out with the name, columns and other attributes of its source."""

    def __init__(self, source: RawTable) -> None:
        self.source = source
        self.own_notes: list[str] = []
        for name in _ATTRIBUTES:
            setattr(self, name, getattr(source, name))

    @property
    def notes(self) -> Sequence[str]:  # type: ignore[override]
        return [*self.source.notes, *self.own_notes]


class PeekedTable(TableView):
    """Shows its first run. The next pass goes on from there, so a pipe loses nothing and a
    file is not read twice. That pass can want no more columns than the first run has.
    """

    def __init__(self, source: RawTable, wanted: Collection[int]) -> None:
        super().__init__(source)
        rest = source.read(wanted)
        first = next(rest, None)
        if first is None:
            raise InputError(f"{self.name} has no rows.")
        self.first = first
        self._rest: Iterator[Rows] | None = rest

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        rest, self._rest = self._rest, None
        return self.source.read(wanted) if rest is None else chain([self.first], rest)


def temporary_folder(owner: object) -> Path:
    """A new folder, which is deleted with its owner or when the program ends."""
    folder = tempfile.mkdtemp(prefix="kappaplus-")
    weakref.finalize(owner, shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def cut(rows: Rows, start: int, stop: int | None = None) -> Rows:
    count = len(range(rows.count)[start:stop])
    cells = {column: cells[start:stop] for column, cells in rows.cells.items()}
    return Rows(count, cells, lambda row: rows.where(start + row))


def cells_at(cells: Cells, places: Ints) -> Cells:
    if isinstance(cells, list):
        return [cells[place] for place in places.tolist()]
    return cells.take(from_numpy(places))


def rows_at(rows: Rows, places: Ints) -> Rows:
    cells = {column: cells_at(cells, places) for column, cells in rows.cells.items()}
    return Rows(len(places), cells, lambda row: rows.where(int(places[row])))


def only(rows: Rows, columns: Collection[int]) -> Rows:
    return Rows(rows.count, {c: rows.cells[c] for c in columns if c in rows.cells}, rows.where)


def stacked(runs: Sequence[Rows]) -> Rows:
    """One run, in which each row keeps its place for messages. Absent columns are empty."""
    if len(runs) == 1:
        return runs[0]
    starts = [0, *accumulate(rows.count for rows in runs)]
    places = [rows.where for rows in runs]

    def where(row: int) -> str:
        run = bisect_right(starts, row) - 1
        return places[run](row - starts[run])

    cells = {
        column: concatenated(alike([rows.cells.get(column, [None] * rows.count) for rows in runs]))
        for column in runs[-1].cells
    }
    return Rows(starts[-1], cells, where)


def regrouped(runs: Iterable[Rows], least: int) -> Iterator[Rows]:
    """The same rows, in runs of which all but the last have ``least`` rows or more."""
    held: list[Rows] = []
    count = 0
    for rows in runs:
        held.append(rows)
        count += rows.count
        if count >= least:
            yield stacked(held)
            held, count = [], 0
    if held:
        yield stacked(held)


def alike(parts: Sequence[Cells]) -> Sequence[Cells]:
    """A column's parts in one type: one day's file may hold whole numbers, and the next floats."""
    if isinstance(parts[0], list) or len({part.type for part in parts}) == 1:
        return parts
    filled = [part for part in parts if part.null_count < len(part)] or parts[:1]
    schemas = [pa.schema([("", part.type)]) for part in filled]
    with suppress(pa.ArrowException):
        return _cast(parts, pa.unify_schemas(schemas, promote_options="permissive").types[0])
    return _cast(parts, pa.string())


def _cast(parts: Sequence[pa.Array], kind: pa.DataType) -> list[pa.Array]:
    return [p.cast(kind) if p.null_count < len(p) else pa.nulls(len(p), kind) for p in parts]
