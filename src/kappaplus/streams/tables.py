"""Whatever the user calls a table becomes a stream: files, frames, iterables and their labels."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from kappaplus.common.errors import InputError
from kappaplus.streams.datasets import DATASETS
from kappaplus.streams.formats.opening import file_table, standard_input
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.order.sorting import StoredTable
from kappaplus.streams.stream import Stream
from kappaplus.streams.table import RawTable
from kappaplus.streams.table_stream import TableStream

# Each reader is imported only where it is needed, to keep short commands quick.


class _Opened(NamedTuple):
    table: RawTable
    files: list[Path]


def open_table(data: object, options: ReadOptions) -> Stream | None:
    """None if the data is no table, and names none."""
    labels = None if options.labels is None else _label_table(options)
    opened = _open(data, options, {path.resolve() for path in labels.files} if labels else ())
    if opened is None:
        return None
    table, files = opened
    if labels or options.needs_end():
        table = _repeatable(table, options.limit if options.after is None else None)
    if labels:
        from kappaplus.streams.logs.label_table import LabelledTable

        table = joined = LabelledTable(table, _repeatable(labels.table), options)
        options, files = joined.options, files + labels.files
    return TableStream(table, options, files)


def _label_table(options: ReadOptions) -> _Opened:
    # A list of dicts must be read to its end, and its key is a column whatever it holds.
    opened = _open(options.labels, replace(options, limit=None, entity=options.key), ())
    if opened is None:
        raise InputError(
            f"--labels must be a file or a table, and there is no {options.labels!s:.80}."
        )
    if opened.table.name == "the data":
        opened.table.name = "the labels"
    return opened


def _repeatable(table: RawTable, limit: int | None = None) -> RawTable:
    return table if table.repeatable else StoredTable(table, range(len(table.columns)), limit=limit)


def _open(data: Any, options: ReadOptions, others: Collection[Path]) -> _Opened | None:
    """``others`` are files that a folder or a glob must leave out."""
    if isinstance(data, Stream | type):
        return None
    if _is_name(data):
        return _named(data, options, others)
    if isinstance(data, list | tuple) and data and all(map(_is_name, data)):
        if len(data) == 1:
            return _open(data[0], options, others)
        return _several(f"the {len(data):,} files", [*map(_existing, data)], options, others)
    table = _python_table(data, options)
    return None if table is None else _Opened(table, getattr(table, "files", []))


def _named(name: Any, options: ReadOptions, others: Collection[Path]) -> _Opened | None:
    if name == "-":
        return _Opened(standard_input(options), [])
    path = Path(os.path.expanduser(name))
    if isinstance(name, str) and name.lower() in DATASETS and not os.path.isfile(path):
        from kappaplus.streams.formats.parquet import embedded_table

        return _Opened(embedded_table(DATASETS[name.lower()]), [])
    if name != "" and os.path.exists(path):
        if path.is_dir():
            return _several(path.resolve().name, [path], options, others)
        return _Opened(file_table(path, options), [path])
    if set("*?[").isdisjoint(str(path)):
        return None
    from kappaplus.streams.logs.files import matching

    paths = [match for match in matching(str(path)) if match.resolve() not in others]
    if "**" in path.parts:  # which names a folder's files, and the folder too
        paths = [match for match in paths if not match.is_dir()]
    return _several(str(name), paths, options, others) if paths else None


def _several(
    name: str, paths: list[Path], options: ReadOptions, others: Collection[Path]
) -> _Opened:
    from kappaplus.streams.logs.files import FilesTable, files_in

    files = [f for path in paths for f in (files_in(path, others) if path.is_dir() else [path])]
    seen: set[Path] = set()
    for file in files:
        if not file.exists():
            raise InputError(f"Cannot read {file}: it is a link to nothing.")
        if file.resolve() in seen:
            raise InputError(f"{file} is named twice, so its rows would count twice.")
        seen.add(file.resolve())
    return _Opened(FilesTable(name, files, options), files)


def _is_name(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def _existing(name: Any) -> Path:
    if name == "" or not os.path.exists(path := Path(os.path.expanduser(name))):
        raise InputError(f"There is no file called {name!s:.200}.")
    return path


def _python_table(data: Any, options: ReadOptions) -> RawTable | None:
    from kappaplus.streams.formats.frames import BatchTable, frame_table, pair_table
    from kappaplus.streams.formats.records import RecordTable
    from kappaplus.streams.logs.lazy import lazy_table

    if isinstance(data, pa.RecordBatchReader):
        return BatchTable(data)
    if isinstance(data, tuple) and len(data) == 2 and not _is_record(data[0]):
        x, y = data
        if not (isinstance(x, list) and x and isinstance(x[0], Mapping)):
            return pair_table(x, y)
        if len(x) != len(y):
            raise InputError(f"X has {len(x):,} rows but y has {len(y):,}.")
        data = list(zip(x, y, strict=True))
    table = lazy_table(data) or frame_table(data)
    if table is not None or not isinstance(data, Iterable) or hasattr(data, "shape"):
        return table
    roles = [options.target, options.entity, options.time, options.label_time, options.weight]
    if isinstance(data, list) and data and isinstance(data[0], Mapping) and options.is_log:
        # A log has no inputs, so its dates stay dates, which label times can be compared with.
        roles += [key for key, value in data[0].items() if isinstance(value, date)]
    # The first rows by time may come last.
    limit = None if options.time is not None or isinstance(data, list | tuple) else options.limit
    return RecordTable(data, limit, [name for name in (*roles, *options.predictions) if name])


def _is_record(item: Any) -> bool:
    return isinstance(item, tuple) and len(item) > 1 and isinstance(item[0], Mapping)
