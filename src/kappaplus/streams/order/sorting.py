"""Copying a table, in time order or as it comes, to disk where it does not fit in memory.

Sorting is a merge sort. Pieces of the table are sorted and written out. The result is then put
together one stretch of time after another, each from its share of every piece.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import count, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from kappaplus.common.arrays import Floats, Ints
from kappaplus.common.errors import InputError
from kappaplus.streams.clock import Times
from kappaplus.streams.columns.cells import from_numpy, view
from kappaplus.streams.table import RawTable, Rows, run_size, sample_size
from kappaplus.streams.views import TableView, alike, regrouped, temporary_folder

PIECE_BYTES = 1 << 25
_BATCHES = 128  # in a piece on disk; a batch is the least that can be read back
_LEAST_BATCH_ROWS = 64
_KEYS = ("row", "time", "remainder")


class _Piece(NamedTuple):
    path: Path
    starts: Floats  # the first time of each batch


class StoredTable(TableView):
    """The wanted columns of a table, which is read once. With ``times``, in their order."""

    def __init__(
        self,
        source: RawTable,
        wanted: Collection[int],
        times: Callable[[Rows], Times] | None = None,
        limit: int | None = None,
    ) -> None:
        super().__init__(source)
        self.repeatable = True
        self._limit = limit
        self.has_ties = False
        self.end: Times | None = None
        # Python values have no form on disk, so they wait here under their row numbers.
        self._objects: defaultdict[int, list[Any]] = defaultdict(list)
        self._file_numbers = count()
        self._parts: list[pa.RecordBatch | _Piece] = []
        with self._on_disk():
            for part in self._arranged(self._numbered(wanted, times)):
                keys = Times(view(part["time"], float), view(part["remainder"], np.int64))
                self.has_ties |= not keys.steps().all()
                self.end = keys.last()
                self._parts.append(self._write(part) if self._parts else part)

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        return regrouped(self._runs(wanted), sample_size(len(self.columns)))

    def _runs(self, wanted: Collection[int]) -> Iterator[Rows]:
        size = run_size(len(wanted))
        for part in self._parts:
            with self._on_disk():
                whole = _stacked(_batches(part.path)) if isinstance(part, _Piece) else part
            stored = set(whole.schema.names)
            for start in range(0, len(whole), size):
                batch = whole.slice(start, size)
                numbers = view(batch["row"], np.int64)
                cells = {column: batch[str(column)] for column in wanted if str(column) in stored}
                for column, values in self._objects.items():
                    cells[column] = [values[number] for number in numbers.tolist()]
                yield Rows(len(batch), cells, self._places(numbers))

    def _numbered(
        self, wanted: Collection[int], times: Callable[[Rows], Times] | None
    ) -> Iterator[pa.RecordBatch]:
        start = 0
        for rows in self.source.read(wanted):
            numbers = np.arange(start, start + rows.count, dtype=np.int64)
            keys = times(rows) if times else Times.of(numbers.astype(float))
            arrays = dict(zip(_KEYS, map(from_numpy, (numbers, *keys)), strict=True))
            for column in sorted(rows.cells if self.grows else wanted):
                cells = rows.cells[column]
                if isinstance(cells, list):
                    self._objects[column] += [None] * (start - len(self._objects[column])) + cells
                else:
                    arrays[str(column)] = cells
            yield pa.RecordBatch.from_arrays(list(arrays.values()), list(arrays))
            start += rows.count
            if self._limit and start >= self._limit:
                break
        self.length = start

    def _arranged(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """All rows in order, in parts that no tie spans."""
        pieces: list[_Piece] = []
        held: list[pa.RecordBatch] = []
        size = 0
        for batch in batches:
            if size >= PIECE_BYTES:
                pieces.append(self._write(_sorted(held)))
                held, size = [], 0
            held.append(batch)
            size += batch.nbytes
        if not pieces:
            yield from [_sorted(held)] if held else []
            return
        pieces.append(self._write(_sorted(held)))
        held.clear()
        starts = np.sort(np.concatenate([piece.starts for piece in pieces]))
        bounds = np.unique(starts[:: len(pieces[0].starts)])
        for low, high in pairwise([*bounds, np.inf]):
            yield _sorted([batch for piece in pieces for batch in _between(piece, low, high)])
        for piece in pieces:
            piece.path.unlink()

    def _write(self, rows: pa.RecordBatch) -> _Piece:
        path = self._folder / f"{next(self._file_numbers)}.arrow"
        size = max(_LEAST_BATCH_ROWS, -(-len(rows) // _BATCHES))
        with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, rows.schema) as writer:
            for start in range(0, len(rows), size):
                writer.write_batch(rows.slice(start, size))
        return _Piece(path, view(rows["time"], float)[::size].copy())

    @cached_property
    def _folder(self) -> Path:
        return temporary_folder(self)

    @contextmanager
    def _on_disk(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot keep a copy of {self.name} in the temporary folder: "
                f"{error.strerror or error}. Set TMPDIR to a folder with room for it."
            ) from error

    def _places(self, numbers: Ints) -> Callable[[int], str]:
        """A row's place in the source, which is read again only for the sake of a message."""

        def where(row: int) -> str:
            left = int(numbers[row])
            for rows in self.source.read([0]) if self.source.repeatable else ():
                if left < rows.count:
                    return rows.where(left)
                left -= rows.count
            return f"row {numbers[row] + 1:,}"

        return where


def _sorted(batches: Sequence[pa.RecordBatch]) -> pa.RecordBatch:
    """Rows of equal time keep their order."""
    rows = _stacked(batches)
    times, remainders = view(rows["time"], float), view(rows["remainder"], np.int64)
    return rows.take(from_numpy(np.lexsort([remainders, times] if remainders.any() else [times])))


def _stacked(batches: Sequence[pa.RecordBatch]) -> pa.RecordBatch:
    columns = zip(*(batch.columns for batch in batches), strict=True)
    arrays = [pa.concat_arrays(alike(parts)) for parts in columns]
    return pa.RecordBatch.from_arrays(arrays, batches[0].schema.names)


def _batches(path: Path, places: slice = slice(None)) -> list[pa.RecordBatch]:
    with pa.OSFile(str(path)) as file:
        reader = pa.ipc.open_file(file)
        return [reader.get_batch(place) for place in range(reader.num_record_batches)[places]]


def _between(piece: _Piece, low: float, high: float) -> Iterator[pa.RecordBatch]:
    """The piece's rows from the time ``low`` until before ``high``."""
    first, stop = np.searchsorted(piece.starts, [low, high])
    for batch in _batches(piece.path, slice(max(0, first - 1), stop)) if stop else ():
        start, end = np.searchsorted(view(batch["time"], float), [low, high])
        if end > start:
            yield batch.slice(start, end - start)
