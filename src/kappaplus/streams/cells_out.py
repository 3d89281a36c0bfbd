"""The arrays of a block as cells of text, for the files that kappaplus writes."""

from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np

from kappaplus.common.arrays import Floats, Ints
from kappaplus.common.csv_text import csv_cell
from kappaplus.streams.stream import Block, Schema


class CodeCells:
    """Turns codes into the names that they stand for, as the list of names grows."""

    def __init__(
        self, names: Sequence[Hashable] | None, spell: Callable[[Hashable], str] = csv_cell
    ) -> None:
        """A negative code is spelt as None is."""
        self._names, self._spell = [] if names is None else names, spell
        self._cells = np.array([spell(None)], object)

    def __call__(self, codes: Ints) -> list[str]:
        if new := self._names[len(self._cells) - 1 :]:
            cells = np.array([*map(self._spell, [*new, None])], object)
            self._cells = np.concatenate([self._cells[:-1], cells])
        return self._cells.take(codes).tolist()


def number_cells(numbers: Floats, missing: str = "") -> list[str]:
    """The shortest text that reads back as each number."""
    return [repr(x).removesuffix(".0") if x == x else missing for x in numbers.tolist()]


def time_columns(schema: Schema, block: Block) -> list[tuple[str, list[str]]]:
    """The block's times and label times, exactly, under the names that they had in the data."""
    roles = {
        "time": (block.times, block.time_remainders),
        "label_time": (block.label_times, block.label_time_remainders),
    }
    write = _dates if schema.clock.dates else _numbers
    return [
        (
            schema.roles.get(role, role),
            write(times, np.zeros(len(block), int) if rest is None else rest),
        )
        for role, (times, rest) in roles.items()
        if times is not None
    ]


def lines(columns: Iterable[Iterable[str]]) -> bytes:
    return ("\n".join(map(",".join, zip(*columns, strict=True))) + "\n").encode(errors="replace")


def _numbers(times: Floats, remainders: Ints) -> list[str]:
    cells = number_cells(times)
    for row in np.flatnonzero((np.abs(times) >= 2**53) & (np.abs(times) < 2**63)).tolist():
        cells[row] = str(int(times[row]) + int(remainders[row]))
    return cells


def _dates(times: Floats, nanoseconds: Ints) -> list[str]:
    known = np.isfinite(times)
    seconds = np.floor(np.where(known, times, 0))
    fractions = 1000 * np.round(1e6 * np.where(known, times - seconds, 0)).astype(int) + nanoseconds
    cells = np.where(known, seconds.astype(np.int64).astype("M8[s]").astype(str), "").tolist()
    for row in np.flatnonzero(fractions).tolist():
        cells[row] += f".{fractions[row]:09}".rstrip("0")
    return cells
