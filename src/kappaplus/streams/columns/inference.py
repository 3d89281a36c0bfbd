"""What a column holds, judged from a sample of its first rows.

The rules look at values, not at how a format stores them, so that the format changes nothing.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kappaplus.common.arrays import Floats
from kappaplus.common.errors import InputError
from kappaplus.streams.columns.cells import (
    Cells,
    as_array,
    distinct,
    holds,
    is_missing,
    is_text,
)
from kappaplus.streams.columns.dates import looks_like_time
from kappaplus.streams.columns.numbers import NumberReader, decimal_mark, is_number, parse_number
from kappaplus.streams.columns.spellings import category_key
from kappaplus.streams.table import Kind, RawTable, Rows
from kappaplus.streams.values import is_hashable

ENOUGH = 20  # rows that it takes to trust a pattern
_LONG_RUN = 200  # rows after which counting up is no longer likely to be a sorted feature
_COUNTER = re.compile(
    r"(?i)(|id|idx|index|n[or]?|seq(uence)?|(row|line|record)[ _]?(id|no|num|number)?|unnamed: 0|#)"
)
_IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|key))$|[a-z](Id|ID)$")
_INSTANT = re.compile(r"(?i)^time$|(^|[\W_])(ts|at|timestamp|epoch|date|datetime)($|[\W_])")
_TIME = re.compile(r"(?i)time($|[\W_])")
_AMBIGUOUS = re.compile(r"\D*[1-9]\d{0,2},\d{3}\D*")


class Sample:
    """The first rows of a table, and what can be told from them."""

    def __init__(self, table: RawTable, rows: Rows) -> None:
        self._table = table
        self.rows = rows
        self._marks: dict[int, str | None] | None = None
        self._kinds: dict[int, Kind] = {}
        self._parsed: dict[int, Floats | None] = {}

    def kind(self, column: int) -> Kind:
        if declared := self._table.columns[column].kind:
            return declared
        if column not in self._kinds:
            self._kinds[column] = self._inferred_kind(column)
        return self._kinds[column]

    def _inferred_kind(self, column: int) -> Kind:
        declared = self._table.columns[column]
        cells = self.rows.cells[column]
        if isinstance(cells, list) and not all(map(is_hashable, cells)):
            return Kind.OTHER
        cells = as_array(cells)
        if pa.types.is_boolean(cells.type):
            return Kind.NOMINAL
        if pa.types.is_temporal(cells.type):
            return Kind.TIMESTAMPS
        if pa.types.is_nested(cells.type) or "binary" in str(cells.type):
            return Kind.OTHER
        numbers = self._numbers(column, cells)
        if numbers is None:
            return Kind.NUMERIC if declared.numeric else _kind_of_text(cells)
        return _kind_of_numbers(numbers, str(declared.name), self._table.chosen)

    def kept_kind(self, column: int) -> Kind:
        """Numeric or nominal, for a column that is to be a feature whatever it looks like."""
        kind = self.kind(column)
        if kind in (Kind.NUMERIC, Kind.NOMINAL):
            return kind
        cells = as_array(self.rows.cells[column])
        if kind is Kind.OTHER or pa.types.is_temporal(cells.type):
            return kind
        return Kind.NOMINAL if self._numbers(column, cells) is None else Kind.NUMERIC

    def is_empty(self, column: int) -> bool:
        cells = as_array(self.rows.cells[column])
        if not is_text(cells):
            return bool(cells.null_count == len(cells))
        return is_missing(cells[0].as_py()) and all(map(is_missing, distinct(cells)[0]))

    def is_in_doubt(self, column: int) -> bool:
        """Whether more rows may well give another kind: text that repeats may be categories."""
        if self.kind(column) not in (Kind.IDENTIFIERS, Kind.FREE_TEXT):
            return self.is_empty(column)
        texts, count = present_texts(self.rows.cells[column])
        return len(texts) < count

    def number_reader(self, column: int) -> NumberReader:
        """A reader for a numeric column. Refuses one whose decimal mark is in doubt."""
        decimal = self._decimal(column)
        if decimal is None and column in self._decimal_marks():
            values, indices = distinct(as_array(self.rows.cells[column]))
            for index, value in enumerate(values):
                if value and _AMBIGUOUS.fullmatch(value):
                    raise InputError(
                        f"{self._table.name}, {self.rows.where(int(np.argmax(indices == index)))}, "
                        f"column {self._table.columns[column].name}: the comma in {value!r} could "
                        "mark decimals or thousands. Say which with --decimal."
                    )
        return NumberReader(decimal or ".")

    def entity_rank(self, column: int) -> int | None:
        """How likely the column is to name entities, 0 being likeliest; None if it cannot."""
        kind, name = self.kind(column), str(self._table.columns[column].name)
        if kind in (Kind.TIMESTAMPS, Kind.OTHER):
            return None
        if kind in (Kind.NUMERIC, Kind.ROW_NUMBERS):
            numbers = self._numbers(column, as_array(self.rows.cells[column]))
            if numbers is None or not _are_whole(numbers) or name == "row":
                return None
            return 0 if _IDENTIFIER.search(name) else 2 if _has_three_values(numbers) else None
        values = self._table.columns[column].values or distinct(self.rows.cells[column])[0]
        if {category_key(value) for value in values} <= {0, 1, "yes", "no", None}:
            return None
        return 0 if _IDENTIFIER.search(name) else 1

    def _numbers(self, column: int, cells: pa.Array) -> Floats | None:
        """The column's numbers, if it is numeric but for a few stray words."""
        if column not in self._parsed:
            self._parsed[column] = self._parse(column, cells)
        return self._parsed[column]

    def _parse(self, column: int, cells: pa.Array) -> Floats | None:
        reader = NumberReader(self._decimal(column) or ".")
        numbers = reader.plain(cells)
        if numbers is None:
            texts, indices = distinct(cells)
            parsed = [parse_number(str(text), reader.decimal) for text in texts]
            numbers = np.array(parsed, dtype=np.float64)
            words = np.array([number is None for number in parsed])
            known = ~np.isnan(numbers)
            rare = 100 * words[indices].sum() < known[indices].sum()
            if not (rare or known.sum() > 3 * words.sum()):
                return None
            numbers = numbers[indices]
        return numbers[np.isfinite(numbers)]

    def _decimal(self, column: int) -> str | None:
        if stated := self._table.columns[column].decimal:
            return stated
        marks = self._decimal_marks()
        if not marks:
            return "."
        others = set(marks.values()) - {None}
        if marks.get(column) or len(others) == 1:
            return marks.get(column) or others.pop()
        return self._table.decimal if column in marks and not others else None

    def _decimal_marks(self) -> dict[int, str | None]:
        """What each column with a comma or point in it proves; nothing if none has a comma."""
        if self._marks is None:
            inferred = (i for i in self.rows.cells if not self._table.columns[i].kind)
            arrays = {i: as_array(self.rows.cells[i]) for i in inferred}
            texts = {i: cells for i, cells in arrays.items() if is_text(cells)}
            self._marks = {}
            if any(map(_has_comma_in_number, texts.values())):
                for column, cells in texts.items():
                    marked = _matching(cells, r"[.,]\d").unique()[:1000].to_pylist()
                    if marked and sum(map(is_number, marked)) > len(marked) / 2:
                        self._marks[column] = decimal_mark(marked)
        return self._marks


def _matching(cells: Cells, pattern: str) -> pa.Array:
    return cells.filter(pc.match_substring_regex(cells, pattern))


def _has_comma_in_number(cells: pa.Array) -> bool:
    return holds(cells, ",") and len(_matching(cells, r"\d,\d")) > 0


def _are_whole(numbers: Floats) -> bool:
    return len(numbers) > 0 and bool((numbers == np.floor(numbers)).all())


def _has_three_values(numbers: Floats) -> bool:
    return bool(((numbers > numbers.min()) & (numbers < numbers.max())).any())


def present_texts(cells: Cells) -> tuple[list[str], int]:
    """The different values that are not missing, as text, and how many cells hold one."""
    values, indices = distinct(as_array(cells))
    present = [not is_missing(value) for value in values]
    texts = [str(value) for value, there in zip(values, present, strict=True) if there]
    return texts, int(np.array(present)[indices].sum())


def are_times(texts: list[str]) -> bool:
    return sum(map(looks_like_time, texts[:50])) > 0.8 * len(texts[:50])


def _kind_of_numbers(numbers: Floats, name: str, chosen: bool) -> Kind:
    """It takes a telling name, or a long and unbroken pattern, to set numbers aside."""
    if len(numbers) < 2:
        return Kind.NUMERIC
    steps = np.diff(numbers)
    ordered = numbers[0] != numbers[-1] and bool((steps >= 0).all() or (steps <= 0).all())
    long_run = ordered and len(numbers) >= _LONG_RUN and not chosen
    if _are_instants(numbers, name, ordered, long_run):
        return Kind.TIMESTAMPS
    if not _are_whole(numbers):
        return Kind.NUMERIC
    counter, by_ones = _COUNTER.fullmatch(name), (np.abs(steps) == 1).all()
    if (counter and ordered and steps.all()) or (long_run and by_ones):
        return Kind.ROW_NUMBERS
    named = counter or _IDENTIFIER.search(name)
    if named and len(np.unique(numbers)) == len(numbers) >= ENOUGH:
        return Kind.IDENTIFIERS
    return Kind.NUMERIC


def _are_instants(numbers: Floats, name: str, ordered: bool, long_run: bool) -> bool:
    low, high = numbers.min(), numbers.max()
    close = high < 1.25 * low  # as instants are, and durations and amounts are not
    named = bool(_INSTANT.search(name) or (close and _TIME.search(name)))
    # From 1989 to 2096, in seconds or their thousandths, millionths or billionths.
    if any(low >= 6e8 * unit and high <= 4e9 * unit for unit in (1, 1e3, 1e6, 1e9)):
        return named or (close and long_run)
    serial = ordered and low >= 25_569 and high <= 73_050  # a spreadsheet's days, 1970 to 2099
    return named and bool(serial or (low >= 1900_01_01 and high <= 2100_12_31))


def _kind_of_text(cells: pa.Array) -> Kind:
    texts, count = present_texts(cells)
    if are_times(texts):
        return Kind.TIMESTAMPS
    wordy = sum(len(text.split()) for text in texts) >= 3 * len(texts)
    if count >= ENOUGH and len(texts) > count * (0.5 if wordy or count > 200 else 0.9):
        return Kind.FREE_TEXT if wordy else Kind.IDENTIFIERS
    return Kind.NOMINAL
