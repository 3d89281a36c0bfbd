"""What every format is read as: named columns of raw cells, in runs of rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import TypeVar

from kappaplus.common.errors import InputError
from kappaplus.streams.columns.cells import CellError, Cells, as_array, concatenated, is_text

T = TypeVar("T")

SAMPLE_ROWS = 10_000
LOOK_AHEAD = 200  # rows from which a layout is judged, and the fewest that a sample is cut to


class Kind(Enum):
    """What a column holds. For all but the first two, the value says why it is no feature."""

    NUMERIC = "numeric"
    NOMINAL = "nominal"
    TIMESTAMPS = "timestamps"
    ROW_NUMBERS = "row numbers"
    IDENTIFIERS = "identifiers"
    FREE_TEXT = "free text"
    INDEX = "the index"
    OTHER = "neither numbers nor categories"


@dataclass
class RawColumn:
    """A column's name, and whatever its source declares about it."""

    name: Hashable
    kind: Kind | None = None  # inferred if the source does not say
    values: Sequence[Hashable] | None = None  # declared, in order
    numeric: bool = False  # declared to hold numbers, which may yet be row numbers or timestamps
    restore: Callable[[float], object] = float  # see Feature
    decimal: str | None = None  # the decimal mark, if the user has stated it
    verbatim: bool = False  # whether kappaplus wrote it, so that each spelling is a value
    parse: Callable[[Cells], Cells] | None = None  # turns text into the type that is declared


@dataclass(frozen=True)
class Rows:
    """Consecutive rows."""

    count: int
    cells: dict[int, Cells]  # by the column's position
    where: Callable[[int], str]  # a row's place as the user would look for it: "line 12"

    def head(self, count: int) -> "Rows":
        if count >= self.count:
            return self
        return Rows(count, {i: cells[:count] for i, cells in self.cells.items()}, self.where)


def joined(runs: Sequence[Rows]) -> Rows:
    """The columns of the first run, over all the runs."""
    if len(runs) == 1:
        return runs[0]
    cells = {
        column: concatenated([rows.cells[column] for rows in runs]) for column in runs[0].cells
    }
    return Rows(sum(rows.count for rows in runs), cells, counting_from(1))


class RawTable(ABC):
    """A source of raw rows."""

    name: str
    columns: list[RawColumn]
    path: Path | None = None
    length: int | None = None
    repeatable = True
    grows = False  # whether reading may append columns
    chosen = False  # whether the user picked the columns as features, as in (X, y)
    target: int | None = None  # a column that the source marks as the label
    weight: int | None = None
    decimal: str | None = None  # the likelier decimal mark, for 1,234 with nothing else to go by
    notes: Sequence[str] = ()

    @abstractmethod
    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        """The rows from the start, with at least the wanted columns. No run is empty.

        The first run holds the sample from which types are inferred, so it should have
        ``sample_size`` rows if they can be had.
        """

    def convert(self, rows: Rows, column: int, reader: Callable[[Cells], T], hint: str = "") -> T:
        """Apply a reader to a column, and give any cell that it refuses its place."""
        try:
            parse, cells = self.columns[column].parse, rows.cells[column]
            return reader(parse(cells) if parse and is_text(cells) else cells)
        except CellError as error:
            raise self.fault(rows, column, error, hint) from None

    def fault(self, rows: Rows, column: int, error: CellError, hint: str = "") -> InputError:
        cell = as_array(rows.cells[column][error.row : error.row + 1]).to_pylist()[0]
        value = "an empty cell" if cell in (None, "") else repr(str(cell)[:60])
        place = f"{self.name}, {rows.where(error.row)}, column {self.column_name(column)}"
        return InputError(f"{place}: {value} {error}.{hint}")

    def column_name(self, column: int) -> str:
        """Short and on one line, for a message."""
        return " ".join(str(self.columns[column].name or column + 1).split())[:40]


def sample_size(width: int) -> int:
    return min(SAMPLE_ROWS, max(100, 500_000 // max(width, 1)))


def run_size(width: int) -> int:
    """Rows to handle at once: enough to spread the cost of each call, few enough for the cache."""
    return min(250_000, max(200, 1_000_000 // max(width, 1)))


def counting_from(first: int) -> Callable[[int], str]:
    return lambda row: f"row {first + row:,}"
