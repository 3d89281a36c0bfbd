"""Choosing the reader for a file. Its content decides, since names mislead and a pipe has none.

Each reader is imported only when it is needed, to keep short commands quick.
"""

import io
import re
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from kappaplus.common.errors import InputError
from kappaplus.streams.format_options import FormatOptions
from kappaplus.streams.table import RawTable

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def file_table(path: Path, options: FormatOptions) -> RawTable:
    """The table in a file or a named pipe."""
    magic = b""
    if path.is_file():
        try:
            with path.open("rb") as file:
                magic = file.read(4)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    table: RawTable
    if magic == b"PAR1":
        from kappaplus.streams.formats.parquet import ParquetTable

        table = ParquetTable(path)
    elif path.suffix.lower() in _WORKBOOKS and magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from kappaplus.streams.formats.workbook import WorkbookTable

        table = WorkbookTable(path, options.header)
    else:
        table = _text_table(path.name, partial(open, path, "rb"), path.is_file(), options)
    table.path = path
    return _with_decimal(table, options)


def standard_input(options: FormatOptions) -> RawTable:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input.")
    pipe: Any = sys.stdin.buffer
    if not hasattr(pipe, "peek"):
        pipe = io.BufferedReader(pipe)
    table = _text_table("standard input", partial(nullcontext, pipe), False, options)
    return _with_decimal(table, options)


def _with_decimal(table: RawTable, options: FormatOptions) -> RawTable:
    for column in table.columns:
        column.decimal = options.decimal
    return table


def _text_table(name: str, opener: Any, repeatable: bool, options: FormatOptions) -> RawTable:
    from kappaplus.streams.formats.text import Text

    text = Text(name, opener, repeatable)
    head = text.head.data
    if re.match(rb"(?i)(?:\s++|%[^\n]*+)*+@(relation|attribute)\b", head):
        from kappaplus.streams.formats.arff import ArffTable

        return ArffTable(text)
    if options.separator is None and re.search(rb'(?m)^[\s\[]*\{\s*["}]', head[:1000]):
        from kappaplus.streams.formats.json_lines import JsonLinesTable

        return JsonLinesTable(text)
    if re.match(rb"[-+\d.]+( +\d+:[-+\d.eE]+){2}", head):
        raise InputError(f"{name} looks like LIBSVM, which cannot be read. Save it as ARFF.")
    from kappaplus.streams.formats.delimited import DelimitedTable

    return DelimitedTable(text, options.separator_character, options.header)
