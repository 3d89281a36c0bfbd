"""JSON Lines: one object a line. The keys of a nested object become columns such as user.age."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from kappaplus.common.errors import InputError
from kappaplus.streams.columns.roles import listing
from kappaplus.streams.formats.text import Chunk, Text, gather_rows
from kappaplus.streams.table import SAMPLE_ROWS, Kind, RawColumn, RawTable, Rows, run_size

# Numbers stay text, which keeps their spelling and sends them the same way as those of a CSV.
_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode
_FLAT = {str, type(None)}
_MOST_IGNORED = 100


class JsonLinesTable(RawTable):
    def __init__(self, text: Text) -> None:
        self.name, self.repeatable = text.name, text.repeatable
        self._text = text
        self._lists: set[str] = set()
        self._ignored: dict[str, None] = {}
        objects = self._objects(text.head)
        first = [next(objects)[1]]
        with suppress(InputError):  # reading proper will report it
            first.extend(fields for _, fields in islice(objects, SAMPLE_ROWS - 1))
        self._keys = _keys_of(first)
        self._hurried = not text.repeatable and len(first) < SAMPLE_ROWS
        self._position = {key: i for i, key in enumerate(self._keys)}
        self._folded = {_fold(key): key for key in reversed(self._keys)}
        self._respelt = ""
        self.columns = [RawColumn(k, Kind.OTHER if k in self._lists else None) for k in self._keys]

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        for chunk in self._text.chunks():
            records = ((line, self._record(fields, line)) for line, fields in self._objects(chunk))
            yield from gather_rows(records, run_size(len(self.columns)))

    def _objects(self, chunk: Chunk) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in chunk.lines():
            if not line or line.isspace():
                continue
            try:
                fields = _decode(line)
                if not isinstance(fields, dict):
                    raise ValueError
                if not _FLAT.issuperset(map(type, fields.values())):
                    fields = dict(self._flattened(fields))
            except (ValueError, RecursionError):
                raise InputError(
                    f"{self.name}, line {number:,}: {line.strip()[:40]!r} is not a whole JSON "
                    "object. JSON Lines has one object on each line."
                ) from None
            yield number, fields

    def _flattened(self, fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
        for key, value in fields.items():
            if isinstance(value, dict):
                yield from self._flattened(value, f"{prefix}{key}.")
                continue
            if isinstance(value, list):
                self._lists.add(prefix + key)
            yield prefix + key, value if type(value) in _FLAT else json.dumps(value)

    def _record(self, fields: dict[str, Any], line: int) -> list[str | None]:
        if list(fields) == self._keys:
            return list(fields.values())
        record: list[str | None] = [None] * len(self._keys)
        for key, value in fields.items():
            position = self._position.get(key)
            if position is None and key not in self._ignored:
                position = self._respelling(key, fields)
            if position is not None:
                record[position] = value
            elif value is not None and key not in self._ignored:
                self._ignore(key, line)
        return record

    def _respelling(self, key: str, fields: dict[str, Any]) -> int | None:
        """The column whose key differs only in case, unless the object has both keys."""
        usual = self._folded.get(_fold(key))
        if usual is None or sum(_fold(other) == _fold(key) for other in fields) > 1:
            return None
        self._respelt = self._respelt or f"Read the key {key} as {usual}."
        self._note()
        return self._position[usual]

    def _note(self) -> None:
        keys = listing(list(self._ignored))
        absent = keys and f"Set aside, as absent from the first {SAMPLE_ROWS:,} rows: {keys}."
        self.notes = [note for note in (absent, self._respelt) if note]

    def _ignore(self, key: str, line: int) -> None:
        if self._hurried and line <= SAMPLE_ROWS:  # from a file, it would have been a column
            raise InputError(
                f"{self.name}, line {line:,}: the key {key} is new, and scoring began without it. "
                "Give it on the first line too, as null, or read the rows from a file."
            )
        if len(self._ignored) < _MOST_IGNORED:
            self._ignored[key] = None
            self._note()


def _keys_of(objects: list[dict[str, Any]]) -> list[str]:
    """Every key. One that some objects omit keeps its place before the keys that follow it."""
    keys = list(objects[0])
    orders = dict.fromkeys(map(tuple, objects))
    # Keys that differ only in case are one, unless some object has both.
    twins = {name for order in orders for name, n in Counter(map(_fold, order)).items() if n > 1}

    def identity(key: str) -> str:
        return key if _fold(key) in twins else _fold(key)

    known = set(map(identity, keys))
    for order in orders:
        for position, key in enumerate(order):
            if identity(key) not in known:
                known.add(identity(key))
                later = next((other for other in order[position + 1 :] if other in keys), None)
                keys.insert(len(keys) if later is None else keys.index(later), key)
    # The last column is the default target, which an occasional extra key must not become.
    counts = Counter(key for fields in objects for key in fields)
    usual = [key for key in keys if key in objects[0] or counts[key] > len(objects) / 2]
    return sorted(keys, key=lambda key: [key] == usual[-1:])


def _fold(key: str) -> str:
    return key.strip().casefold()
