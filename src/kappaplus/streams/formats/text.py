"""Text from a file or a pipe, in chunks of whole lines."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import select
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa
from pyarrow import csv

from kappaplus.common.errors import InputError
from kappaplus.streams.columns.cells import from_strings
from kappaplus.streams.table import LOOK_AHEAD, SAMPLE_ROWS, Rows

CHUNK_BYTES = 1 << 21
MAX_ROW_BYTES = 1 << 25
_CHUNK_LINES = 400  # at least, since each column of a chunk costs a few calls
_FIRST_WAIT = 2.0  # seconds that a slow pipe is given to fill the sample
_LATER_WAIT = 0.2
_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {  # by how a file starts
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda file: io.BufferedReader(pa.CompressedInputStream(file, "zstd")),
}
_NOT_TEXT = {
    b"PK\x03\x04": "is a zip archive. Unpack it or, if it is a workbook, end its name in .xlsx",
    b"PAR1": "is Parquet, which can be read only from an uncompressed file",
}


class Chunk(NamedTuple):
    line: int  # the number of its first line
    data: bytes  # valid UTF-8, with every line ending in \n

    def after(self, lines: int) -> "Chunk":
        parts = self.data.split(b"\n", lines)
        return Chunk(self.line + lines, parts[lines] if len(parts) > lines else b"")

    def lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(self.data.decode().split("\n")[:-1], self.line)


class Text:
    """``head`` is the first chunk, which is long enough to hold a table's sample."""

    def __init__(
        self, name: str, opener: Callable[[], AbstractContextManager[Any]], repeatable: bool
    ) -> None:
        self.name = name
        self.repeatable = repeatable
        self._opener = opener
        rest = self._read()
        self.head = next(rest, Chunk(1, b""))
        self._rest = None if repeatable else rest

    def chunks(self) -> Iterator[Chunk]:
        return self._read() if self._rest is None else chain([self.head], self._rest)

    def _read(self) -> Iterator[Chunk]:
        try:
            with self._opener() as file:
                line = 1
                for data in self._whole_lines(file):
                    yield Chunk(line, self._checked(data, line))
                    line += data.count(b"\n")
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot read {self.name}: {reason}.") from None

    def _whole_lines(self, file: io.BufferedReader) -> Iterator[bytes]:
        live = not self.repeatable
        for magic, decompress in _DECOMPRESSORS.items():
            if re.match(magic, file.peek(10)):
                file, live = decompress(file), False
                break
        pending, ended = _gather(file, live, _FIRST_WAIT, 3 * SAMPLE_ROWS, LOOK_AHEAD + 1)
        for magic, complaint in _NOT_TEXT.items():
            if pending.startswith(magic):
                raise InputError(f"{self.name} {complaint}.")
        pending = pending.removeprefix(codecs.BOM_UTF8)
        while not ended:
            # A final \r may be the first half of \r\n.
            end = (pending.rfind(b"\n") + 1) or (pending.rfind(b"\r", 0, -1) + 1)
            if end:
                yield _unix(pending[:end])
            elif len(pending) > MAX_ROW_BYTES:
                raise InputError(f"{self.name} has a line longer than {MAX_ROW_BYTES >> 20} MB.")
            more, ended = _gather(file, live, _LATER_WAIT, _CHUNK_LINES)
            pending = pending[end:] + more
        if pending := _unix(pending.removesuffix(b"\x1a")):
            yield pending if pending.endswith(b"\n") else pending + b"\n"

    def _checked(self, data: bytes, line: int) -> bytes:
        fault = data.find(b"\0")
        if fault < 0 and not data.isascii():
            try:
                data.decode()
            except UnicodeDecodeError as error:
                fault = error.start
        if fault >= 0:
            line += data.count(b"\n", 0, fault)
            raise InputError(f"{self.name}, line {line:,}: not UTF-8 text. Save the file as UTF-8.")
        return data


def _gather(
    file: io.BufferedReader, live: bool, wait: float, lines: int = 0, fewest_lines: int = 0
) -> tuple[bytes, bool]:
    """A chunk of at least so many lines, or what a slow pipe gives in time; and if that was all."""
    pieces: list[bytes] = []
    size = seen = 0
    deadline = 0.0
    while size < CHUNK_BYTES or (seen < lines and size < MAX_ROW_BYTES):
        if live and pieces and seen >= fewest_lines and not _is_ready(file, deadline):
            break
        piece = file.read1(CHUNK_BYTES)
        if not piece:
            return b"".join(pieces), True
        deadline = deadline or time.monotonic() + wait
        pieces.append(piece)
        size += len(piece)
        if seen < lines:
            seen += piece.count(b"\n") or piece.count(b"\r")
    return b"".join(pieces), False


def _is_ready(file: io.BufferedReader, deadline: float) -> bool:
    left = deadline - time.monotonic()
    try:
        return left > 0 and bool(select.select([file], [], [], left)[0])
    except (OSError, ValueError):  # Windows cannot wait on a pipe
        return True


def _unix(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def split_regular(
    data: bytes, width: int, dialect: csv.ParseOptions, nulls: Sequence[str] = ()
) -> list[pa.Array] | None:
    """Columns of strings, or None unless every line has ``width`` fields."""
    names = [str(column) for column in range(width)]
    types = csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.string()),
        check_utf8=False,
        null_values=list(nulls),
        strings_can_be_null=bool(nulls),
        quoted_strings_can_be_null=False,
    )
    whole = csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1)
    try:
        table = csv.read_csv(pa.BufferReader(data), whole, dialect, types)
    except pa.ArrowInvalid:
        return None
    return [column.chunk(0) for column in table.combine_chunks().columns] if len(table) else None


def gather_rows(
    records: Iterable[tuple[int, Sequence[str | None]]], size: int, unit: str = "line"
) -> Iterator[Rows]:
    """Runs of numbered records, all of one width. The rows before a fault are yielded first."""
    run: list[tuple[int, Sequence[str | None]]] = []
    fault = None
    try:
        for record in records:
            run.append(record)
            if len(run) == size:
                yield _as_rows(run, unit)
                run = []
    except InputError as error:
        fault = error
    if run:
        yield _as_rows(run, unit)
    if fault:
        raise fault


def _as_rows(run: list[tuple[int, Sequence[str | None]]], unit: str) -> Rows:
    numbers, records = zip(*run, strict=True)
    cells = dict(enumerate(map(from_strings, zip(*records, strict=True))))
    return Rows(len(run), cells, lambda row: f"{unit} {numbers[row]:,}")
