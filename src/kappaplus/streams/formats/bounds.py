"""Finding the table in a sheet of cells: past titles, blank rows and stray separators."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from kappaplus.common.errors import InputError
from kappaplus.streams.columns.dates import looks_like_time
from kappaplus.streams.columns.numbers import PLACEHOLDERS, is_number
from kappaplus.streams.table import LOOK_AHEAD, Kind, RawColumn

Record = tuple[int, list[str]]  # a line's number and its fields

CONTENT = r"[^\s,;]"  # a cell without any is blank
_TOTALS = ("total", "totals", "grand total")
_SKIPPED_TOTALS = "Skipped the row of totals."
_has_content = re.compile(CONTENT).search


class TableBounds:
    """Where a table starts, and which fields of a record are its columns."""

    def __init__(
        self, name: str, sheet: Iterable[Record], header: int | None = None, unit: str = "line"
    ) -> None:
        """``header`` is the number of the line that names the columns, 0 if none does, or None
        if that is to be inferred."""
        self._place = f"{name}, {unit}"
        sheet = islice((record for record in sheet if record[0] >= (header or 0)), LOOK_AHEAD)
        records = [record for record in sheet if any(map(_has_content, record[1]))]
        if header and not (records and records[0][0] == header):
            raise InputError(f"{self._place} {header:,}: there is no header here.")
        if not records:
            raise InputError(f"{name} is empty.")
        top = 0
        if header is None:
            top = _first_of_table([fields for _, fields in records])
            top += _is_caption(records[top : top + 3])
        first = [field.strip() for field in records[top][1]]
        body = [fields for _, fields in records[top + 1 :] if not _is_comment(fields)]
        self.fields = commonest(map(len, body)) if body else len(first)
        # R writes row names first and gives them no heading.
        row_names = (
            header != 0
            and self.fields == len(first) + 1
            and sum(bool(_has_content(fields[-1])) for fields in body) > len(body) / 2
            and len({fields[0] for fields in body}) == len(body)
        )
        named = _is_header(first, body, row_names) if header is None else header > 0
        self._header = first if named else None
        data = records[top + bool(self._header) :]
        self.start = data[0][0] if data else records[-1][0] + 1  # the number of the first row
        names = [""] * row_names + first
        self.kept = [
            i
            for i, name in enumerate(names)
            if _has_content(name) or any(_has_content("".join(row[i : i + 1])) for row in body)
        ]
        self.columns = [
            RawColumn(names[i].rstrip(",; ") if self._header else f"column{position}")
            for position, i in enumerate(self.kept, 1)
        ]
        if row_names:
            self.columns[0] = RawColumn("row names", Kind.ROW_NUMBERS)
        # Only where the first column names each row can "Total" there not be one of its values.
        keys = ["".join(fields[self.kept[0] : self.kept[0] + 1]) for fields in body[:-1]]
        self._keyed = len(set(keys)) == len(keys) or all(map(looks_like_time, keys))
        self.notes = [f"Skipped the text above {unit} {records[top][0]}."] if top else []
        if not self._header:
            self.notes.append("There is no header, so the columns are column1, column2 and so on.")

    def data(self, records: Iterable[Record]) -> Iterator[Record]:
        """The kept fields of each record that is a row of the table."""
        width = self.kept[-1] + 1
        plain = len(self.kept) == width
        for number, fields in records:
            if not any(map(_has_content, fields)) or self._repeats_header(fields):
                continue
            if len(fields) != width or not plain:
                if _is_comment(fields) and len(fields) != self.fields:
                    continue
                fields = self._kept_fields(number, fields)
            if not self.is_total(fields[0]):
                yield number, fields

    def is_total(self, first_cell: str) -> bool:
        """Whether a row that starts so is a spreadsheet's summary of the rows above it."""
        found = self._keyed and first_cell.strip(": ").lower() in _TOTALS
        if found and _SKIPPED_TOTALS not in self.notes:
            self.notes.append(_SKIPPED_TOTALS)
        return found

    def _kept_fields(self, number: int, fields: list[str]) -> list[str]:
        if len(fields) > self.kept[-1]:
            kept = [fields[i] for i in self.kept]
            if _filled(fields) == _filled(kept):
                return kept
        found = len(fields) - self.kept[0]
        raise InputError(
            f"{self._place} {number:,}: {found} field{'s' * (found != 1)} where the table has "
            f"{len(self.kept)} columns, starting {fields[0][:40]!r}. Correct or remove it."
        )

    def may_repeat_header(self, last_cells: Iterable[str]) -> bool:
        """Whether a header is among these cells of the last column, as in files joined together."""
        return bool(self._header) and str(self.columns[-1].name) in map(str.strip, last_cells)

    def _repeats_header(self, fields: list[str]) -> bool:
        header = self._header
        if not header or fields[-1].strip() != header[-1]:
            return False
        return [field.strip().lstrip("\ufeff") for field in fields] == header


def commonest(counts: Iterable[int]) -> int:
    """The commonest count, or the largest of the commonest."""
    return max((times, count) for count, times in Counter(counts).items())[1]


def _filled(fields: list[str]) -> int:
    return len(fields) - [*map(_has_content, fields)].count(None)


def _is_comment(fields: list[str]) -> bool:
    return fields[0].startswith("#") and not any(map(is_number, fields[1:]))


def _is_value(text: str) -> bool:
    return is_number(text) or looks_like_time(text)


def _first_of_table(rows: list[list[str]]) -> int:
    """The first row that is as full as a header would be. Titles and captions are emptier."""
    usual = commonest(map(_filled, rows))
    for index, fields in enumerate(rows[:-1]):
        filled, below = _filled(fields), rows[index + 1]
        if filled >= usual:
            return index
        # A header may lack a name for the row names, but then values follow it, not more names.
        if filled == usual - 1 and usual > 2 and not _is_comment(fields):
            names = not any(map(_is_value, below)) and _filled(below) >= usual
            recurs = any(set(below) & set(row) for row in rows[index + 2 :])
            if not names or recurs:
                return index
        elif filled > max(1, usual / 2) and len(fields) >= usual and any(map(_is_value, below)):
            return index
    return len(rows) - 1


def _is_caption(records: Sequence[Record]) -> bool:
    """Whether the first is a title as wide as the table: a gap, names, then values follow it."""
    if len(records) < 3:
        return False
    (title, _), (header, names), (row, values) = records
    words = not any(_is_value(name) or name.strip().lower() in PLACEHOLDERS for name in names)
    return header - title > row - header and words and any(map(_is_value, values))


def _is_header(first: list[str], body: list[list[str]], row_names: bool) -> bool:
    body = [fields for fields in body if [field.strip() for field in fields] != first]
    if row_names or not body:
        return row_names or not any(map(is_number, first))
    if len(first) > 2 and first[:-1] == [str(i) for i in range(len(first) - 1)]:
        return True  # as pandas names the columns of an array
    like_data = new_words = 0
    for i, cell in enumerate(first[:LOOK_AHEAD]):
        below = {fields[i].strip().lower() for fields in body if i < len(fields)} - PLACEHOLDERS
        if cell.lower() in PLACEHOLDERS or not below:
            continue
        if sum(map(_is_value, list(below)[:20])) > min(len(below), 20) / 2:
            if not _is_value(cell):
                return True
            like_data += 1
        elif cell.lower() in below:
            like_data += 1
        elif len(below) <= len(body) / 10:
            new_words += 1
    # Numbers over numbers are names only if the last column's name is a word it never holds.
    return not like_data or (new_words >= like_data) or (new_words > 0 and _are_rising(first[:-1]))


def _are_rising(cells: list[str]) -> bool:
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    return len(numbers) == len(cells) > 1 and numbers == sorted(set(numbers))
