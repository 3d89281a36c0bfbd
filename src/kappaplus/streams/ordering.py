"""Putting a table in time order, on disk where it does not fit in memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa

from kappaplus.common.arrays import Floats, Ints
from kappaplus.common.errors import InputError
from kappaplus.streams.columns.cells import as_array, from_numpy, view
from kappaplus.streams.table import Rows, run_size


def in_time_order(
    runs: Iterable[Rows], times: Callable[[Rows], Floats], name: str
) -> Iterator[Rows]:
    """The same rows by time. Rows of equal time keep their order."""
    import duckdb  # most tables are in order already, and need not wait for this

    # Python values would not survive the database, so they wait here under their row numbers.
    objects: defaultdict[int, list[Any]] = defaultdict(list)
    batches = _numbered(runs, times, objects)
    first = next(batches)
    unsorted = pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))
    with TemporaryDirectory(prefix="kappaplus-") as folder:
        settings: dict[str, Any] = {"temp_directory": folder, "memory_limit": "256MB", "threads": 2}
        try:
            with duckdb.connect(config=settings) as database:
                database.execute("SET enable_progress_bar = false")
                ordered = database.from_arrow(unsorted).order('"time", "row"')
                for batch in ordered.to_arrow_reader(run_size(first.num_columns)):
                    numbers = view(batch["row"], np.int64)
                    cells = {int(column): batch[column] for column in batch.schema.names[2:]}
                    for column, values in objects.items():
                        cells[column] = [values[number] for number in numbers.tolist()]
                    yield Rows(len(batch), cells, _by_number(numbers))
        except (duckdb.Error, OSError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"Cannot put {name} in time order: {reason}") from error


def _numbered(
    runs: Iterable[Rows], times: Callable[[Rows], Floats], objects: defaultdict[int, list[Any]]
) -> Iterator[pa.RecordBatch]:
    start = 0
    for rows in runs:
        numbers = np.arange(start, start + rows.count, dtype=np.int64)
        arrays = {"time": from_numpy(times(rows)), "row": from_numpy(numbers)}
        for column, cells in rows.cells.items():
            if isinstance(cells, list):
                objects[column] += [None] * (start - len(objects[column])) + cells
            else:
                arrays[str(column)] = as_array(cells)
        yield pa.RecordBatch.from_arrays(list(arrays.values()), list(arrays))
        start += rows.count


def _by_number(numbers: Ints) -> Callable[[int], str]:
    return lambda row: f"row {numbers[row] + 1:,}"
