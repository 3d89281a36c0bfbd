"""Tables that another library reads on demand: an Arrow dataset, or a Polars LazyFrame."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from kappaplus.common.errors import InputError
from kappaplus.streams.formats.frames import arrow_columns, arrow_rows, frame_table
from kappaplus.streams.order.sorting import StoredTable
from kappaplus.streams.table import RawTable, Rows, run_size
from kappaplus.streams.views import regrouped


def lazy_table(data: Any) -> RawTable | None:
    """None for other data."""
    if hasattr(data, "scanner") and hasattr(data, "to_batches"):
        return DatasetTable(data)
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):
        # A query need not give its rows in the same order twice, and may be costly: run it once.
        table = LazyFrameTable(data)
        return StoredTable(table, range(len(table.columns)))
    return None


class DatasetTable(RawTable):
    name = "the dataset"

    def __init__(self, dataset: Any) -> None:
        self._dataset = dataset
        self.files = [*map(Path, getattr(dataset, "files", ()))]
        # Arrow puts the columns that folders name last, where they would be taken for the label.
        partitioning = getattr(getattr(dataset, "partitioning", None), "schema", None)
        folders = {part.partition("=")[0] for path in self.files[:1] for part in path.parts}
        moved = folders.intersection(partitioning.names if partitioning else ())
        columns = arrow_columns(dataset.schema)
        self.columns = sorted(columns, key=lambda column: column.name not in moved)

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        columns, size = sorted(wanted), run_size(len(wanted))
        names = [self.columns[column].name for column in columns]
        try:
            batches = self._dataset.to_batches(
                columns=names, batch_size=size, batch_readahead=1, fragment_readahead=1
            )
            yield from arrow_rows(batches, columns, size)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"Cannot read {self.name}: {str(error).splitlines()[0]}") from error


class LazyFrameTable(RawTable):
    name = "the data"
    repeatable = False

    def __init__(self, query: Any) -> None:
        self._query = query
        self.columns = _table_of(query.clear().collect()).columns

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        size = run_size(len(self.columns))
        if not hasattr(self._query, "collect_batches"):
            raise InputError("Reading a LazyFrame needs Polars 1.34 or later. Pass its collect().")
        frames = self._query.collect_batches(chunk_size=size)
        return regrouped((rows for frame in frames for rows in _table_of(frame).read(wanted)), size)


def _table_of(frame: Any) -> RawTable:
    table = frame_table(frame)
    assert table is not None
    return table
