"""Numbering of classes, nominal values and entities, in order of first appearance."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kappaplus.common.arrays import Floats, IntMatrix, Ints
from kappaplus.common.limits import MAX_CLASSES
from kappaplus.streams.columns.cells import (
    CellError,
    Cells,
    as_array,
    distinct,
    distinct_array,
    first_row,
)
from kappaplus.streams.columns.spellings import Key, exact_key, name_key

ABSENT = -1
_OVERFLOW = -2
_MAX_IDENTIFIERS = 300_000
_MANY = 1_000


class Codebook:
    """The values of a column, each as it was first spelt. A code is an index into them."""

    def __init__(
        self, key: Key, limit: int | None = None, declared: Sequence[Hashable] | None = None
    ) -> None:
        self.values: list[Hashable] = list(declared or ())
        self.closed = declared is not None
        self.overflowed = False
        self.respelt: tuple[str, str] | None = None  # one example of two spellings taken as one
        self.placeholder: str | None = None  # one example of a word taken as missing
        self.key = key
        self._limit = limit
        self._last: tuple[pa.Array, Ints] = (None, np.empty(0, np.int64))
        # Keys and the spellings met so far. Declared spellings win over keys.
        self._codes: dict[Hashable, int] = {None: ABSENT}
        for code, value in enumerate(self.values):
            self._codes.setdefault(key(value), code)
        self._codes.update({value: code for code, value in enumerate(self.values)})

    def codes(self, cells: Cells) -> Ints:
        """ABSENT where missing, and below it for new values that there is no room for."""
        codes, indices = self._look_up(cells)
        return codes.take(indices)

    def __call__(self, cells: Cells) -> Floats:
        """Codes for a feature: NaN where missing."""
        codes, indices = self._look_up(cells)
        return np.where(codes < 0, np.nan, codes).take(indices)

    def _look_up(self, cells: Cells) -> tuple[Ints, NDArray[np.int32]]:
        """A code for each different value, and each cell's index among those."""
        if isinstance(cells, list) or pa.types.is_nested(cells.type):
            values, indices = distinct(cells)
            return self._code_each(values, indices), indices
        # Python is slow to look up 100,000 entities in every run. With the last run's values put
        # in front of the cells, Arrow matches those and leaves only the others.
        met, codes = self._last
        if _MANY < len(codes) < 2 * len(cells) and met.type == cells.type:
            cells = pa.concat_arrays([met, cells])
        else:
            codes = codes[:0]
        met, indices = distinct_array(cells)
        known, indices = len(codes), indices[len(codes) :]
        codes = np.append(codes, self._code_each(met[known:].to_pylist(), indices, known))
        self._last = met, codes
        return codes, indices

    def _code_each(self, values: list[Any], indices: NDArray[np.int32], first: int = 0) -> Ints:
        codes = list(map(self._codes.get, values))
        for index in [index for index, code in enumerate(codes) if code is None]:
            if self.closed and self.key(values[index]) not in self._codes:
                raise CellError(first_row(indices, first + index), "is not a declared value")
            codes[index] = self._add(values[index])
        return np.array(codes, dtype=np.int64)

    def _add(self, value: Any) -> int:
        key = self.key(value)
        if key is None:
            if isinstance(value, str):
                self.placeholder = self.placeholder or value.strip()
            return ABSENT
        code = self._codes.get(key)
        if code is None:
            if self._limit is not None and len(self.values) >= self._limit:
                self.overflowed = True
                return _OVERFLOW
            code = self._codes[key] = len(self.values)
            trim = isinstance(value, str) and self.key is not exact_key
            self.values.append(value.strip() if trim else value)
        elif isinstance(value, str) and value.strip() != str(self.values[code]):
            self.respelt = self.respelt or (value.strip(), str(self.values[code]))
        self._codes[value] = code
        return code


class Classes(Codebook):
    """The one table of classes that labels and logged predictions share."""

    def __init__(self, key: Key, declared: Sequence[Hashable] | None = None) -> None:
        super().__init__(key, MAX_CLASSES, declared)
        self.labelled: set[int] = set()  # the codes that have been a label
        self._from_predictions: set[int] = set()

    def code(self, value: Any, is_label: bool = False) -> int:
        """ABSENT if missing, and below that if it is no class, or none that a label may have."""
        if value in self._codes or self.key(value) in self._codes:
            code = self._codes[value] if value in self._codes else self._add(value)
            return (
                _OVERFLOW if is_label and self.closed and code in self._from_predictions else code
            )
        return _OVERFLOW

    def is_new(self, value: Any) -> bool:
        return self.code(value) == _OVERFLOW

    def admit(self, value: Any, predicted: bool) -> None:
        known = len(self.values)
        if self._add(value) == known and predicted:
            self._from_predictions.add(known)

    def only_predicted(self) -> list[Hashable]:
        return [self.values[code] for code in sorted(self._from_predictions - self.labelled)]

    def complaint(self) -> str:
        """Why a value has no code."""
        if self.closed and not self.overflowed:
            return "is not a declared value"
        return f"is past the limit of {MAX_CLASSES:,} classes. This may not be a column of classes"


class Entities(Codebook):
    """Rows that name no entity belong together, to the entity None."""

    def __init__(self) -> None:
        super().__init__(lambda value: () if (key := name_key(value)) is None else key)
        del self._codes[None]

    def _add(self, value: Any) -> int:
        return super()._add(None if name_key(value) is None else value)


class Identifiers:
    """Codes for columns that might name entities, for one pass over the rows."""

    def __init__(self, columns: Sequence[int]) -> None:
        self._books = {column: Codebook(name_key, _MAX_IDENTIFIERS) for column in columns}

    def __call__(self, cells: dict[int, Cells], count: int) -> IntMatrix:
        matrix = np.full((count, len(self._books)), ABSENT, dtype=np.int64)
        for position, (column, book) in enumerate(self._books.items()):
            if not book.overflowed:  # from there on, the column is not worth its cost
                codes = book.codes(as_array(cells[column]))
                end = np.argmax(codes == _OVERFLOW) if book.overflowed else count
                matrix[:end, position] = codes[:end]
        return matrix
