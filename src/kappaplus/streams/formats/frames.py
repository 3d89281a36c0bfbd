"""Data in memory: pandas, Polars and Arrow tables, and ``(X, y)`` pairs."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from kappaplus.common.errors import InputError
from kappaplus.streams.columns.cells import Cells, from_numpy
from kappaplus.streams.table import Kind, RawColumn, RawTable, Rows, counting_from, run_size
from kappaplus.streams.values import whole


class FrameTable(RawTable):
    """Whole columns, which are not copied where their memory can be shared."""

    length: int

    def __init__(self, columns: list[RawColumn], cells: list[Cells]) -> None:
        self.name = "the data"
        self.columns, self.cells = columns, cells
        lengths = sorted({len(column) for column in cells})
        if len(lengths) > 1:
            raise InputError(f"The columns differ in length: {lengths[0]:,} and {lengths[-1]:,}.")
        self.length = lengths[0] if lengths else 0

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        size = run_size(len(wanted))
        for start in range(0, self.length, size):
            cells = {i: _plain(self.cells[i][start : start + size]) for i in wanted}
            yield Rows(min(size, self.length - start), cells, counting_from(start + 1))


class BatchTable(RawTable):
    """An Arrow reader, whose batches can be had only once."""

    name = "the data"
    repeatable = False

    def __init__(self, reader: pa.RecordBatchReader) -> None:
        self.columns = arrow_columns(reader.schema)
        self._reader = reader

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        return arrow_rows(self._reader, range(len(self.columns)), run_size(len(self.columns)))


def frame_table(data: Any) -> FrameTable | None:
    """A data frame, an Arrow table or a dict of columns as a table; None for anything else."""
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        # An index is there for --time or --entity to name, and otherwise no part of the table.
        levels = [name for name in data.index.names if name is not None and name not in data]
        columns = [RawColumn(name, Kind.INDEX) for name in levels]
        cells = [_cells(data.index.get_level_values(name)) for name in levels]
        for name, series in data.items():
            cells.append(_cells(series))
            columns.append(_declared(name, cells[-1]))
        return FrameTable(columns, cells)
    if hasattr(data, "get_columns"):  # Polars, not all of whose types Arrow has
        data = {series.name: series for series in data.get_columns()}
    if isinstance(data, Mapping):
        cells = [_cells(values) for values in data.values()]
        columns = [_declared(name, c) for name, c in zip(data, cells, strict=True)]
        return FrameTable(columns, cells)
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):
        table = pa.table(data)
        return FrameTable(arrow_columns(table.schema), table.columns)
    return None


def pair_table(x: Any, y: Any) -> FrameTable:
    table = frame_table(x) or _matrix_table(x)
    if hasattr(y, "columns") or getattr(y, "ndim", 1) > 1:
        if np.shape(y)[1:] != (1,):
            raise InputError(f"y should have one label a row, but its shape is {np.shape(y)}.")
        y = np.asarray(y)[:, 0]
    labels = list(y) if isinstance(y, list | tuple | range) else _cells(y)
    if table.columns and len(labels) != table.length:
        raise InputError(f"X has {table.length:,} rows but y has {len(labels):,}.")
    name = getattr(y, "name", None) or "label"
    pair = FrameTable([*table.columns, RawColumn(name)], [*table.cells, labels])
    pair.target, pair.chosen = len(table.columns), True
    return pair


def _matrix_table(x: Any) -> FrameTable:
    """Columns named 0, 1, 2 and so on. Every column of a numeric matrix is a feature."""
    try:
        matrix = x.toarray() if hasattr(x, "toarray") else np.asarray(x)
    except ValueError:
        raise InputError("The rows of X differ in length.") from None
    if matrix.ndim != 2:
        raise InputError(f"X should have rows and columns, but its shape is {matrix.shape}.")
    if np.ma.isMaskedArray(x):
        matrix = np.ma.filled(x.astype(float), np.nan)
    if matrix.dtype.kind in "fiub":
        columns = [RawColumn(i, Kind.NUMERIC) for i in range(matrix.shape[1])]
        return FrameTable(columns, list(matrix.T))
    cells = [column.tolist() for column in np.asarray(x, dtype=object).T]
    return FrameTable([RawColumn(i) for i in range(len(cells))], cells)


def arrow_columns(schema: pa.Schema) -> list[RawColumn]:
    index = (schema.pandas_metadata or {}).get("index_columns", [])  # pandas saves these last
    return [
        RawColumn(field.name, Kind.INDEX) if field.name in index else _declared(field.name, field)
        for field in schema
    ]


def arrow_rows(
    batches: Iterable[pa.RecordBatch], columns: Sequence[int], size: int
) -> Iterator[Rows]:
    """Runs of at least ``size`` rows, however short the batches are."""
    held: list[pa.RecordBatch] = []
    start = count = 0

    def run() -> Rows:
        arrays = map(_plain, pa.Table.from_batches(held).columns)
        return Rows(count, dict(zip(columns, arrays, strict=True)), counting_from(start + 1))

    for batch in batches:
        held.append(batch)
        count += len(batch)
        if count >= size:
            yield run()
            held, start, count = [], start + count, 0
    if count:
        yield run()


def _declared(name: Hashable, typed: Any) -> RawColumn:
    """What the type of an array or an Arrow field says: categories, or whole numbers."""
    kind = getattr(typed, "type", pa.null())
    if pa.types.is_dictionary(kind):
        return RawColumn(name, Kind.NOMINAL)
    integers = pa.types.is_integer(kind) or (
        isinstance(typed, np.ndarray) and typed.dtype.kind in "iu"
    )
    return RawColumn(name, restore=whole if integers else float)


def _cells(values: Any) -> Cells:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if isinstance(values, np.ndarray) and values.dtype.kind in "fiu" and values.ndim == 1:
        return values
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"Expected a column of values, but found {values!r:.40}.")
    if hasattr(values, "to_arrow"):
        return _from_polars(values)
    if getattr(values, "dtype", object) != np.dtype(object):
        with suppress(pa.ArrowException, TypeError):
            array = pa.array(values, from_pandas=True)
            if "extension" not in str(array.type):  # periods and intervals mean more as objects
                return array
    return list(values)


def _from_polars(series: Any) -> Cells:
    kind = str(getattr(series, "dtype", ""))
    if kind in ("Int128", "UInt128"):
        narrow = series.cast(int, strict=False)
        series = narrow if narrow.null_count() == series.null_count() else series.cast(str)
    return series.to_list() if kind == "Object" else series.to_arrow()


def _plain(cells: Cells) -> Cells:
    """One array, of one of the few types that the column readers know."""
    if isinstance(cells, list):
        return cells
    if isinstance(cells, np.ndarray):
        native = np.uint8 if cells.dtype.kind == "b" else cells.dtype.newbyteorder("=")
        cells = from_numpy(cells.astype(np.float64 if cells.dtype.kind == "f" else native))
    if isinstance(cells, pa.ChunkedArray):
        parts = [_plain(chunk) for chunk in cells.chunks]
        return parts[0] if len(parts) == 1 else pa.concat_arrays(parts)
    kind = cells.type
    if isinstance(kind, pa.BaseExtensionType):
        return _plain(cells.storage)
    if pa.types.is_dictionary(kind):
        return _plain(cells.dictionary).take(cells.indices)
    if pa.types.is_large_string(kind) or pa.types.is_string_view(kind) or pa.types.is_null(kind):
        return cells.cast(pa.string())
    if pa.types.is_duration(kind):
        return cells.cast(pa.int64())
    if pa.types.is_decimal(kind):
        text = cells.cast(pa.string())  # a direct cast to floats is off in the last bit
        return text.cast(pa.float64()) if kind.scale else text  # whole ones may be long names
    return cells.cast(pa.float64()) if pa.types.is_floating(kind) else cells
