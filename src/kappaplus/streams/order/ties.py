"""An order for rows that share a time, which does not depend on the order they came in."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kappaplus.common.arrays import Floats, Ints
from kappaplus.streams.clock import Times
from kappaplus.streams.columns.cells import (
    Cells,
    as_array,
    distinct_array,
    flags,
    floats,
    from_strings,
    is_text,
    view,
)
from kappaplus.streams.columns.numbers import PLACEHOLDERS, NumberReader
from kappaplus.streams.table import RawTable, Rows, sample_size
from kappaplus.streams.views import TableView, cells_at, cut, only, rows_at, stacked

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$"
_WORD_AND_NUMBER = r"(?s)^(?P<word>.*?)(?P<number>\d{0,15})$"
_PLACEHOLDERS = from_strings(sorted(PLACEHOLDERS))


@dataclass(frozen=True)
class MovedRows(Rows):
    moves: Ints  # see Block.moves

    def head(self, count: int) -> "MovedRows":
        rows = super().head(count)
        return MovedRows(rows.count, rows.cells, rows.where, self.moves[:count])


class TieOrderedTable(TableView):
    """Of a table in time order. Rows of one time go by the ``leading`` columns, else by chance.

    The chance is the same however the rows came: they are sorted by their ``contents``, and then
    shuffled in a way that the time decides. Sorting alone would make runs of labels.
    """

    def __init__(
        self,
        source: RawTable,
        times: Callable[[Rows], Times],
        time_columns: Collection[int],
        leading: Sequence[int],
        contents: Sequence[int],
    ) -> None:
        super().__init__(source)
        self._times, self._leading, self._contents = times, leading, contents
        self._needed = {*time_columns, *leading, *contents}

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        wanted = {*wanted, *self._needed}
        # A pipe's rows are passed on as soon as they can be. Otherwise a run holds a whole sample.
        least = sample_size(len(self.columns)) if self.repeatable and not self.grows else 1
        held: list[Rows] = []  # up to the rows of the latest time, of which more may come
        held_times: list[Times] = []
        for rows in self.source.read(wanted):
            rows = rows if self.grows else only(rows, wanted)
            times = self._times(rows)
            starts = np.flatnonzero(times.steps(held_times[-1].last() if held else None))
            if len(starts) and sum(run.count for run in held) + starts[-1] >= least:
                end = int(starts[-1])
                yield self._ordered([*held, cut(rows, 0, end)], [*held_times, times.at(slice(end))])
                held, held_times = [], []
                rows, times = cut(rows, end), times.at(slice(end, None))
            held.append(rows)
            held_times.append(times)
        if held:
            yield self._ordered(held, held_times)

    def _ordered(self, runs: Sequence[Rows], parts: Sequence[Times]) -> MovedRows:
        rows, times = stacked([rows for rows in runs if rows.count]), Times.joined(parts)
        starts, order = times.steps() != 0, np.arange(rows.count)
        places = order - np.maximum.accumulate(order * starts)  # among the rows of one time
        _refine(order, starts, rows, self._leading)
        if not starts.all():
            _refine(order, starts.copy(), rows, self._contents)
            keys = (np.cumsum(starts) << 32) + _scrambled(times.values, places)
            order = order[np.argsort(keys, kind="stable")]
        moves = order - np.arange(rows.count)
        rows = rows_at(rows, order) if moves.any() else rows
        return MovedRows(rows.count, rows.cells, rows.where, moves)


def _refine(order: Ints, starts: NDArray[np.bool_], rows: Rows, columns: Sequence[int]) -> None:
    """Sort each group of ``order`` by the columns, and mark in ``starts`` where it now splits."""
    for column in columns:
        tied = np.flatnonzero(~(starts & np.append(starts[1:], True)))
        if not len(tied):
            return
        if column in rows.cells:
            ranked = ranks(cells_at(rows.cells[column], order[tied]))
            keys = np.cumsum(starts[tied]) * len(tied) + ranked
            moves = np.argsort(keys, kind="stable")
            order[tied] = order[tied[moves]]
            starts[tied] = np.diff(keys[moves], prepend=-1) != 0


def ranks(cells: Cells) -> Ints:
    """Each cell's place among the different values: numbers, words (c2 before c10), then gaps.

    A number ranks the same whether or not its format stores it as text.
    """
    cells = as_array(cells)
    if pa.types.is_nested(cells.type):
        return np.zeros(len(cells), np.int64)
    values, indices = distinct_array(cells)
    numbers = NumberReader().plain(values)
    if numbers is not None:
        return np.unique(numbers, return_inverse=True)[1][indices]
    keys = _text_keys(values) if is_text(values) else [_dense_ranks(values)]
    order = np.lexsort(keys[::-1])
    differs = np.any([key[order][1:] != key[order][:-1] for key in keys], axis=0)
    ranked = np.empty(len(values), np.int64)
    ranked[order] = np.cumsum(np.append(False, differs))
    return ranked[indices]


def _text_keys(texts: pa.Array) -> list[np.ndarray]:
    texts = pc.utf8_trim_whitespace(pc.coalesce(texts, _PLACEHOLDERS[0]))
    missing = flags(pc.is_in(pc.utf8_lower(texts), _PLACEHOLDERS))
    numbers = _numbers_in(texts)
    words, endings = pc.extract_regex(texts, _WORD_AND_NUMBER).flatten()
    spelling = [_dense_ranks(words), _numbers_in(endings), _dense_ranks(texts)]
    is_word = np.isinf(numbers) & ~missing
    return [missing, numbers, *(np.where(is_word, key, 0) for key in spelling)]


def _numbers_in(texts: pa.Array) -> Floats:
    """Infinity where a text is no number."""
    matches = pc.match_substring_regex(texts, _NUMBER)
    numbers = np.full(len(texts), np.inf)
    numbers[flags(matches)] = floats(texts.filter(matches))
    return numbers


def _dense_ranks(values: pa.Array) -> Ints:
    return view(pc.rank(values, tiebreaker="dense"), np.int64)


def _scrambled(times: Floats, places: Ints) -> Ints:
    """Random-looking numbers below 2^32 that only a time and a place decide, by SplitMix64."""
    bits = times.view(np.uint64) + (places.view(np.uint64) + 1) * 0x9E3779B97F4A7C15
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits = (bits ^ (bits >> shift)) * factor
    return (bits >> 32).view(np.int64)
