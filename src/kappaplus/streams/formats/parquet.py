"""Parquet files, a run of rows at a time and only the columns that are wanted."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from kappaplus.common.errors import InputError
from kappaplus.streams.datasets import Dataset
from kappaplus.streams.formats.frames import arrow_columns, arrow_rows
from kappaplus.streams.table import Kind, RawTable, Rows, run_size


class ParquetTable(RawTable):
    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._path = path
        with self._open() as file:
            self.length = file.metadata.num_rows
            self._names = file.schema_arrow.names
            self.columns = arrow_columns(file.schema_arrow)
        if len(set(self._names)) < len(self._names):
            raise InputError(f"{self.name} has two columns of the same name.")

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        columns = sorted(wanted)
        names = [self._names[column] for column in columns]
        size = run_size(len(columns))
        with self._open() as file:
            batches = file.iter_batches(size, columns=names, use_threads=False)
            yield from arrow_rows((batch.select(names) for batch in batches), columns, size)

    @contextmanager
    def _open(self) -> Iterator[parquet.ParquetFile]:
        try:
            with parquet.ParquetFile(
                self._path, buffer_size=1 << 16, pre_buffer=False, page_checksum_verification=True
            ) as file:
                yield file
        except (pa.ArrowException, OSError) as error:
            reason = str(error).splitlines()[0].rstrip(".")
            raise InputError(f"Cannot read {self.name} as Parquet: {reason}.") from None


def embedded_table(dataset: Dataset) -> RawTable:
    table = ParquetTable(dataset.path)
    table.name = dataset.name
    *features, target = table.columns
    numeric = len(features) - dataset.binary_features
    for position, column in enumerate(features):
        column.restore = float  # as in the published files, however they are stored here
        column.kind, column.values = (
            (Kind.NUMERIC, None) if position < numeric else (Kind.NOMINAL, (0, 1))
        )
    target.kind, target.values = Kind.NOMINAL, dataset.classes
    return table
