"""A column's cells, as an Arrow array or a list of Python values.

PyArrow's own conversions to and from NumPy and Python import pandas, which takes longer than
reading most files. These go through buffers instead.
"""

from collections.abc import Hashable, Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kappaplus.common.arrays import Floats
from kappaplus.streams.values import is_hashable, is_null

Cells: TypeAlias = Any  # pa.Array | list[Any]

MISSING = frozenset(["", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "\\n"])


class CellError(Exception):
    """A cell contradicts its column. The stream adds the place and the value to the message."""

    def __init__(self, row: int, complaint: str) -> None:
        super().__init__(complaint)
        self.row = row


def is_text(cells: Cells) -> bool:
    return not isinstance(cells, list) and pa.types.is_string(cells.type)


def view(array: pa.Array, dtype: type) -> NDArray[Any]:
    """The array's values without a copy. Those of its nulls are arbitrary."""
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]


def holds(texts: pa.Array, character: str) -> bool:
    """Whether any cell has this ASCII character."""
    _, offsets, data = texts.buffers()
    ends = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    return data is not None and character.encode() in bytes(memoryview(data)[ends[0] : ends[-1]])


def flags(array: pa.Array) -> NDArray[np.bool_]:
    return view(array.cast(pa.uint8()), np.bool_)


def floats(array: pa.Array) -> Floats:
    """Numbers as float64, with NaN for null."""
    plain = array if array.type == pa.float64() else array.cast(pa.float64(), safe=False)
    values = view(plain, np.float64)
    return np.where(flags(array.is_null()), np.nan, values) if array.null_count else values


def from_numpy(values: NDArray[Any]) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def from_strings(values: Sequence[Any]) -> pa.Array:
    """An array of strings, with null for None."""
    valid = None
    if None in values:
        present = np.array([value is not None for value in values])
        valid = pa.py_buffer(np.packbits(present, bitorder="little"))
        values = [value or "" for value in values]
    joined = "".join(values)
    if not joined.isascii():
        values = [value.encode(errors="replace") for value in values]
    offsets = np.zeros(len(values) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, values), np.int32, len(values)), out=offsets[1:])
    buffers = [valid, pa.py_buffer(offsets), pa.py_buffer(joined.encode(errors="replace"))]
    return pa.Array.from_buffers(pa.string(), len(values), buffers)


def as_array(cells: Cells) -> pa.Array:
    """Python values become text."""
    if isinstance(cells, list):
        return from_strings([None if value is None else str(value) for value in cells])
    return cells


def concatenated(parts: Sequence[Cells]) -> Cells:
    return list(chain(*parts)) if isinstance(parts[0], list) else pa.concat_arrays(parts)


def distinct(cells: Cells) -> tuple[list[Any], NDArray[np.int32]]:
    """The different values in order of first appearance, and each cell's index among them."""
    try:
        if isinstance(cells, list):
            index: dict[Hashable, int] = {value: i for i, value in enumerate(dict.fromkeys(cells))}
            return list(index), np.fromiter(map(index.__getitem__, cells), np.int32, len(cells))
        array, indices = distinct_array(cells)
    except (TypeError, pa.ArrowNotImplementedError):
        values = cells if isinstance(cells, list) else cells.to_pylist()
        row = next((i for i, value in enumerate(values) if not is_hashable(value)), 0)
        raise CellError(row, "is not a single value") from None
    return array.to_pylist(), indices


def distinct_array(cells: pa.Array) -> tuple[pa.Array, NDArray[np.int32]]:
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    return encoded.dictionary, view(encoded.indices, np.int32)


def first_row(indices: NDArray[np.int32], index: int) -> int:
    return int(np.argmax(indices == index))


def is_missing(value: object) -> bool:
    return value.strip().lower() in MISSING if isinstance(value, str) else is_null(value)
