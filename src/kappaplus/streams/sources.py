"""The way in: whatever the user calls data becomes a stream."""

import io
import os
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from kappaplus.common.errors import InputError, did_you_mean
from kappaplus.streams.datasets import DATASETS
from kappaplus.streams.formats.arff import ArffTable, is_arff
from kappaplus.streams.formats.delimited import DelimitedTable
from kappaplus.streams.formats.frames import BatchTable, frame_table, pair_table
from kappaplus.streams.formats.json_lines import JsonLinesTable
from kappaplus.streams.formats.parquet import ParquetTable, embedded_table
from kappaplus.streams.formats.records import RecordTable
from kappaplus.streams.formats.text import Text
from kappaplus.streams.formats.workbook import SUFFIXES, WorkbookTable
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.stream import Stream
from kappaplus.streams.table import RawTable
from kappaplus.streams.table_stream import TableStream

_DEFAULTS = ReadOptions()


def open_stream(data: object, options: ReadOptions = _DEFAULTS) -> Stream:
    """Open a dataset's name, a generator, a path, ``-``, a table, ``(X, y)`` or an iterable.

    A stream is returned as it is. Anything else has its first rows read, to infer a schema.
    """
    if isinstance(data, str | os.PathLike):
        table = _named_table(data)
    else:
        table = None if isinstance(data, Stream | type) else _python_table(data, options)
    if table is not None:
        return TableStream(table, options)

    from kappaplus.streams.generators.catalog import GENERATORS, open_generator

    if generator := open_generator(data, options):
        return generator
    if isinstance(data, Stream):
        return data
    if isinstance(data, str):
        hint = did_you_mean(data, [*DATASETS, *GENERATORS])
        raise InputError(f"There is no file, dataset or generator called {data}.{hint}")
    if isinstance(data, os.PathLike):
        raise InputError(f"There is no file called {data}.")
    raise InputError(
        f"Cannot read a {type(data).__name__}. Pass a name, a path, a data frame, an (X, y) pair "
        "or an iterable of (dict, label)."
    )


def _named_table(name: Any) -> RawTable | None:
    if name == "-":
        return _standard_input()
    path = Path(os.path.expanduser(name))
    if isinstance(name, str) and name.lower() in DATASETS and not os.path.isfile(path):
        return embedded_table(DATASETS[name.lower()])
    if name == "" or not os.path.exists(path):
        return None
    if path.is_dir():
        raise InputError(f"{name} is a folder. Name a file in it.")
    table = _file_table(path)
    table.path = path
    return table


def _file_table(path: Path) -> RawTable:
    if path.is_file():
        try:
            with path.open("rb") as file:
                magic = file.read(4)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        if magic == b"PAR1":
            return ParquetTable(path)
        if path.suffix.lower() in SUFFIXES and magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            return WorkbookTable(path)
    return _text_table(Text(path.name, partial(open, path, "rb"), repeatable=path.is_file()))


def _standard_input() -> RawTable:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input.")
    pipe: Any = sys.stdin.buffer
    if not hasattr(pipe, "peek"):
        pipe = io.BufferedReader(pipe)
    return _text_table(Text("standard input", partial(nullcontext, pipe), repeatable=False))


def _text_table(text: Text) -> RawTable:
    """The content tells the format, since a pipe has no name and names can mislead."""
    if is_arff(text.head.data):
        return ArffTable(text)
    if re.search(rb'(?m)^[\s\[]*\{\s*["}]', text.head.data[:1000]):
        return JsonLinesTable(text)
    if re.match(rb"[-+\d.]+( +\d+:[-+\d.eE]+){2}", text.head.data):
        raise InputError(f"{text.name} looks like LIBSVM, which cannot be read. Save it as ARFF.")
    return DelimitedTable(text)


def _python_table(data: Any, options: ReadOptions) -> RawTable | None:
    if isinstance(data, pa.RecordBatchReader):
        return BatchTable(data)
    if isinstance(data, tuple) and len(data) == 2 and not _is_record(data[0]):
        x, y = data
        if not (isinstance(x, list) and x and isinstance(x[0], Mapping)):
            return pair_table(x, y)
        if len(x) != len(y):
            raise InputError(f"X has {len(x):,} rows but y has {len(y):,}.")
        data = list(zip(x, y, strict=True))
    table = frame_table(data)
    if table is not None or not isinstance(data, Iterable) or hasattr(data, "shape"):
        return table
    roles = [options.target, options.entity, options.time, options.label_time]
    limit = options.limit if options.time is None else None  # the first by time may come last
    return RecordTable(data, limit, [name for name in (*roles, *options.predictions) if name])


def _is_record(item: Any) -> bool:
    return isinstance(item, tuple) and len(item) > 1 and isinstance(item[0], Mapping)
