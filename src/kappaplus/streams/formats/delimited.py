"""CSV, TSV and their kin. Arrow splits regular chunks, and Python's reader the untidy ones."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ParseOptions

from kappaplus.common.csv_text import is_predictions, unescaped
from kappaplus.common.errors import InputError
from kappaplus.streams.columns.numbers import is_number
from kappaplus.streams.formats.bounds import CONTENT, Record, TableBounds, commonest
from kappaplus.streams.formats.text import MAX_ROW_BYTES, Chunk, Text, gather_rows, split_regular
from kappaplus.streams.table import LOOK_AHEAD, RawTable, Rows, run_size

_WIDE = 100  # columns, past which the first chunk may be the whole file
_SEPARATORS = "\t;|, "  # of those that fit equally well, the first is least likely to be chance


class DelimitedTable(RawTable):
    def __init__(self, text: Text, separator: str | None = None, header: int | None = None) -> None:
        """The separator and the header's line are inferred unless they are given."""
        csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
        self.name, self.repeatable = text.name, text.repeatable
        self._text = text
        self._unread = True
        self._held: tuple[Chunk, Rows | None] | None = None
        top = text.head.after(header - 1) if header else text.head
        top = Chunk(top.line, top.data[: top.data.find(b"\n", 1 << 20) + 1 or None])
        self._ours = is_predictions(top.data)
        if self._ours:
            separator, header = ",", 1
        self._separator = separator or max(_SEPARATORS, key=lambda mark: self._fit(top, mark))
        self._bounds = TableBounds(self.name, self._first_records(top, self._separator), header)
        self.columns, self.notes = self._bounds.columns, self._bounds.notes
        self.decimal = {",": ".", ";": ","}.get(self._separator)
        for column in self.columns if self._ours else ():
            column.name, column.verbatim = unescaped(str(column.name)), True

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        for chunk in self._closed_chunks():
            escapes = self._ours and (b"'" in chunk.data or b"\\" in chunk.data)
            if not escapes and (rows := self._split(chunk)):
                yield rows
                continue
            records = self._bounds.data(self._records(chunk, self._separator))
            if escapes:
                records = ((line, [*map(unescaped, fields)]) for line, fields in records)
            yield from gather_rows(records, run_size(len(self.columns)))

    def _split(self, chunk: Chunk) -> Rows | None:
        """The first chunk is read for the sample and then for the first pass, and split once."""
        held, self._held = self._held, None
        if held and held[0] == chunk:
            return held[1]
        rows = self._regular(chunk)
        if self._unread and len(self.columns) > _WIDE:
            self._held = chunk, rows
        self._unread = False
        return rows

    def _fit(self, top: Chunk, separator: str) -> float:
        """The share of lines that the separator splits alike, not counting a title's."""
        if separator != "," and separator.encode() not in top.data:
            return 0.0
        records = [fields for _, fields in self._first_records(top, separator) if fields]
        widths = [len(fields) for fields in records]
        words = separator == " " and not any(is_number(f) for row in records[:20] for f in row)
        if words or max(widths, default=0) < 2:
            return 0.3 if separator == "," else 0.0  # a single column
        usual = commonest(width for width in widths if width > 1)
        # R's header, and one with no trailing separator, are a field short.
        fits = [(width > 1) * {0: 1.0, 1: 0.5}.get(abs(width - usual), 0.0) for width in widths]
        start = next((i for i in range(max(1, len(fits) - 3)) if all(fits[i : i + 4])), 0)
        return sum(fits[start:]) / len(fits) / (2 if separator == " " else 1)

    def _first_records(self, top: Chunk, separator: str) -> list[Record]:
        records: list[Record] = []
        with suppress(InputError):  # reading proper will report it
            records.extend(islice(self._records(top, separator), LOOK_AHEAD))
        return records

    def _records(self, chunk: Chunk, separator: str) -> Iterator[Record]:
        lines = io.StringIO(chunk.data.decode(), newline="\n")
        reader = csv.reader(
            map(str.strip, lines) if separator == " " else lines,
            delimiter=separator,
            skipinitialspace=True,
        )
        number = chunk.line
        try:
            for fields in reader:
                yield number, fields
                number = chunk.line + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"{self.name}, line {number:,}: {error}. Is a quote left open?"
            ) from None

    def _closed_chunks(self) -> Iterator[Chunk]:
        """Chunks of the data, joined wherever one ends inside a quoted field."""
        held = None
        for chunk in self._text.chunks():
            if held:
                chunk = Chunk(held.line, held.data + chunk.data)
            elif chunk.line < self._bounds.start:
                chunk = chunk.after(self._bounds.start - chunk.line)
            end = self._end_of_closed_rows(chunk.data)
            yield Chunk(chunk.line, chunk.data[:end])
            held = None
            if end < len(chunk.data):
                held = Chunk(chunk.line + chunk.data.count(b"\n", 0, end), chunk.data[end:])
                if len(held.data) > MAX_ROW_BYTES:
                    break
        if held:
            raise InputError(
                f"{self.name}, line {held.line:,}: a quote is opened and never closed."
            )

    def _end_of_closed_rows(self, data: bytes) -> int:
        """Where the first row starts whose quoted field runs on, or ends only at a stray quote."""
        if b'"' not in data:
            return len(data)
        codes = np.frombuffer(data, np.uint8)
        quotes, line_ends = (np.flatnonzero(codes == ord(mark)) for mark in '"\n')
        if not (np.searchsorted(quotes, line_ends) & 1).any():
            return len(data)
        separator = re.escape(self._separator).encode()
        field = rb'(?: *+"(?:[^"]|"")*+" *+| *+"[^"\n]*+"[^%b\n]*+|(?! *")[^%b\n]*+)'
        field %= (separator, separator)
        rows = re.match(rb"(?:%b(?:%b%b)*+\n)*+" % (field, separator, field), data)
        return rows.end() if rows else 0

    def _regular(self, chunk: Chunk) -> Rows | None:
        bounds, data = self._bounds, chunk.data
        quotes = b'"' in data
        if self._separator == " " or bounds.fields <= bounds.kept[-1]:
            return None
        if quotes and f'{self._separator} "'.encode() in data:
            return None
        dialect = ParseOptions(delimiter=self._separator, newlines_in_values=quotes)
        fields = split_regular(data, bounds.fields, dialect)
        if fields is None:
            return None
        columns = [fields[i] for i in bounds.kept]
        spare = set(range(bounds.fields)) - set(bounds.kept)
        if any(_has_content(fields[i]).true_count for i in spare):
            return None
        if bounds.may_repeat_header(columns[-1].unique().to_pylist()):
            return None
        columns = _without_blank_rows(columns)
        if not len(columns[0]) or bounds.is_total(columns[0][-1].as_py()):
            return None

        def where(row: int) -> str:
            records = bounds.data(self._records(chunk, self._separator))
            return f"line {next(islice(records, row, None))[0]:,}"

        return Rows(len(columns[0]), dict(enumerate(columns)), where)


def _has_content(cells: pa.Array) -> pa.Array:
    encoded = cells.dictionary_encode()
    return pc.match_substring_regex(encoded.dictionary, CONTENT).take(encoded.indices)


def _without_blank_rows(columns: list[pa.Array]) -> list[pa.Array]:
    filled = _has_content(columns[-1])
    for cells in columns[:-1]:
        if not filled.false_count:
            return columns
        filled = pc.or_(filled, _has_content(cells))
    return [cells.filter(filled) for cells in columns]
