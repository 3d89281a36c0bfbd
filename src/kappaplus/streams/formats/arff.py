"""Weka's ARFF: dense and sparse rows, quotes, comments and weights."""

import re
from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice

import numpy as np
from pyarrow.csv import ParseOptions

from kappaplus.common.errors import InputError
from kappaplus.streams.columns.cells import CellError, Cells, from_numpy, from_strings
from kappaplus.streams.columns.dates import parse_dates
from kappaplus.streams.columns.roles import is_label_name
from kappaplus.streams.formats.text import Chunk, Text, gather_rows, split_regular
from kappaplus.streams.table import Kind, RawColumn, RawTable, Rows, run_size

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|[{{}},]|%.*|['"]|[^\s{{}},%]+""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_ISO_8601 = re.compile(r"(yyyy-MM-dd(('?T'?| )HH:mm(:ss)?)?)?")
# The fields of Java's SimpleDateFormat, and strptime's for each, by the letter's count.
_DATE_FIELDS = {
    "y": ("%Y", "%y", "%Y"), "M": ("%m", "%m", "%b", "%B"), "d": ("%d",), "D": ("%j",),
    "E": ("%a", "%a", "%a", "%A"), "a": ("%p",), "H": ("%H",), "h": ("%I",), "m": ("%M",),
    "s": ("%S",), "S": ("%g", "%g", "%g", "%f"), "z": ("%Z",), "Z": ("%z",), "X": ("%z",),
}  # fmt: skip


class _Malformed(Exception):
    """What is wrong with a line."""


class ArffTable(RawTable):
    decimal = "."

    def __init__(self, text: Text) -> None:
        self.name, self.repeatable = text.name, text.repeatable
        self._text = text
        self.columns = []
        self._omitted: list[str | None] = []  # each column's value in a sparse row that omits it
        self._start = self._read_header()
        self._find_class()
        self.weight = len(self.columns)
        self.columns.append(RawColumn("{weight}"))

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        for chunk in self._text.chunks():
            if chunk.line < self._start:
                chunk = chunk.after(self._start - chunk.line)
            rows = self._regular(chunk)
            if rows:
                yield rows
            else:
                yield from gather_rows(self._records(chunk), run_size(len(self.columns)))

    def _read_header(self) -> int:
        """Collect the attributes, and return the number of the line after @data."""
        unfinished = ""
        for number, raw in enumerate(_lines(self._text.head.data), 1):
            line = raw.strip()
            if not line or line.startswith("%"):
                continue
            line, unfinished = unfinished + line, ""
            keyword = re.split(r"[\s%]", line.lower(), maxsplit=1)[0]
            try:
                if keyword == "@data" and self.columns:
                    return number + 1
                if keyword == "@attribute":
                    tokens = _tokens(line)
                    if "{" in tokens and "}" not in tokens:  # a list of values over several lines
                        unfinished = " ".join(tokens) + " "
                    else:
                        self._add_attribute(line)
                elif keyword != "@relation":
                    raise _Malformed(f"expected @attribute, then @data, but found {line[:40]!r}")
            except _Malformed as error:
                raise InputError(f"{self.name}, line {number:,}: {error}.") from None
        cause = "a list of values is never closed" if unfinished else "there is no @data line"
        raise InputError(f"{self.name}: {cause}.")

    def _add_attribute(self, line: str) -> None:
        match = _ATTRIBUTE.fullmatch(line)
        tokens = _tokens(match[2]) if match else []
        if not match:
            raise _Malformed("an attribute needs a name and a type")
        if not tokens:
            raise _Malformed(f"attribute {_unquoted(match[1])} has no type")
        column, kind = RawColumn(_unquoted(match[1])), tokens[0].lower()
        omitted: str | None = None
        if kind == "{" and tokens[-1] == "}":
            values = [_unquoted(token) for token in _items(tokens[1:-1]) if token]
            column.kind, column.values = Kind.NOMINAL, list(dict.fromkeys(values))
            omitted = values[0] if values else None
        elif kind in ("numeric", "real", "integer"):
            column.numeric, omitted = True, "0"
        elif kind == "date":
            column.kind = Kind.TIMESTAMPS
            pattern = " ".join(map(_unquoted, tokens[1:]))
            if not _ISO_8601.fullmatch(pattern):
                column.parse = partial(_dates, pattern)
        elif kind != "string":
            raise _Malformed(
                f"attribute {column.name} has the type {match[2][:40]!r}; "
                "only numeric, string, date and {a,b,c} can be read"
            )
        self.columns.append(column)
        self._omitted.append(omitted)

    def _find_class(self) -> None:
        """Weka's text filters move the class to the front, leaving a word count last."""
        if self.columns[-1].numeric:
            for position, column in enumerate(self.columns):
                if column.values and is_label_name(column.name):
                    self.target = position

    def _regular(self, chunk: Chunk) -> Rows | None:
        data = chunk.data
        if any(mark in data for mark in (b"{", b"%", b'"', b"\\", b"\t")):
            return None
        quotes = data.count(b"'") if b"'" in data else 0
        if b" " in data:
            data = data if quotes else data.replace(b", ", b",")
            if data.startswith(b" ") or any(gap in data for gap in (b", ", b" ,", b"\n ", b" \n")):
                return None
        dialect = ParseOptions(quote_char="'", double_quote=False)
        nulls = ["?"] if b"?" in data else []
        columns = split_regular(data, len(self._omitted), dialect, nulls)
        if columns is None or quotes % 2:
            return None
        count = len(columns[0])
        if quotes and count != sum(map(bool, data.split(b"\n"))):
            return None  # an open quote has swallowed lines

        def where(row: int) -> str:
            filled = (number for number, line in chunk.lines() if line)
            return f"line {next(islice(filled, row, None)):,}"

        weights = from_strings(["1"]).take(from_numpy(np.zeros(count, np.int8)))
        return Rows(count, dict(enumerate([*columns, weights])), where)

    def _records(self, chunk: Chunk) -> Iterator[tuple[int, list[str | None]]]:
        for number, line in chunk.lines():
            try:
                if tokens := _tokens(line):
                    yield number, self._record(tokens)
            except _Malformed as error:
                raise InputError(f"{self.name}, line {number:,}: {error}.") from None

    def _record(self, tokens: list[str]) -> list[str | None]:
        weight = "1"
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            weight, tokens = tokens[-2], tokens[:-3]
        if tokens[0] == "{":
            return [*self._sparse(tokens), weight]
        width = len(self._omitted)
        values = _items(tokens) if "," in tokens else tokens
        while len(values) > width and not values[-1]:
            values.pop()
        if len(values) != width:
            raise _Malformed(f"{len(values)} values where {width} attributes are declared")
        return [*map(_value, values), weight]

    def _sparse(self, tokens: list[str]) -> list[str | None]:
        *pairs, closing = [token for token in tokens[1:] if token != ","] or [""]
        if closing != "}" or len(pairs) % 2:
            raise _Malformed("a sparse row should look like {0 1.5, 3 yes}")
        values = self._omitted.copy()
        for index, value in zip(pairs[::2], pairs[1::2], strict=True):
            if not (index.isdecimal() and len(index) < 10 and int(index) < len(values)):
                raise _Malformed(f"{index[:40]!r} is not an index from 0 to {len(values) - 1}")
            values[int(index)] = _value(value)
        return values


def _dates(pattern: str, cells: Cells) -> Cells:
    """Dates in a pattern of Java's. Only a column that is used as a time is read so."""

    def translate(match: re.Match[str]) -> str:
        if match[1] is None:
            return "%%" if match[0] == "%" else match[0][1:-1].replace("%", "%%") or "'"
        if match[1] not in _DATE_FIELDS:
            raise CellError(0, f"has the format {pattern}, in which {match[0]} cannot be read")
        return _DATE_FIELDS[match[1]][: len(match[0])][-1]

    date_format = re.sub(r"'[^']*'|%|([A-Za-z])\1*", translate, pattern)
    if "%p" not in date_format:  # hh with no AM or PM can only mean the 24-hour clock
        date_format = date_format.replace("%I", "%H")
    return parse_dates(cells, date_format)


def _lines(data: bytes) -> Iterator[str]:
    return (match[0].decode() for match in re.finditer(rb"[^\n]*\n", data))


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    if tokens and tokens[-1].startswith("%"):
        tokens.pop()
    if "'" in tokens or '"' in tokens:
        raise _Malformed("a quote is opened and never closed")
    return tokens


def _items(tokens: list[str]) -> list[str]:
    """What stands between the commas."""
    items = [""]
    for token in tokens:
        if token == ",":
            items.append("")
        else:
            items[-1] += f" {token}" if items[-1] else token
    return items


def _value(token: str) -> str | None:
    return None if token == "?" else _unquoted(token)


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])
