"""The first rows of a table, from which its columns' kinds are inferred."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import chain

from kappaplus.common.errors import InputError
from kappaplus.streams.columns.inference import Sample
from kappaplus.streams.table import Kind, RawTable, Rows, joined, sample_size


class Sampling:
    """Takes the sample, and can hand on the pass that it began, as a pipe needs.

    A slow source is scored before its sample is full, as soon as no column is in doubt.
    """

    def __init__(
        self, table: RawTable, wanted: Collection[int], inputs: Collection[int], limit: int | None
    ) -> None:
        """``inputs`` are the wanted columns whose kinds are to be inferred."""
        self._table, self._runs = table, table.read(wanted)
        self.size = sample_size(len(table.columns) - (table.weight is not None))
        inputs = [c for c in inputs if not (table.columns[c].kind or table.columns[c].numeric)]
        self._taken: list[Rows] = []
        for rows in self._runs:
            self._taken.append(rows)
            self.sample = self._sample_of(self._taken)
            full = self.sample.rows.count == self.size
            if full or not any(map(self.sample.is_in_doubt, inputs)):
                break
        if not self._taken:
            raise InputError(f"{table.name} has no rows.")
        if table.repeatable:
            self._look_further(set(filter(self.sample.is_empty, inputs)), limit)

    def resume(self, confirm: Callable[[Sample, Sample], None]) -> Iterator[Rows]:
        """All the rows. If the sample was not full, ``confirm`` gets it and the one that is."""
        early, runs, held = self.sample, chain(iter(self._taken), self._runs), []
        count = 0
        for rows in runs:
            held.append(rows)
            count += rows.count
            if count >= self.size:
                runs = chain(iter([rows]), runs)
                break
            yield rows
        if min(count, self.size) > early.rows.count:
            confirm(early, self._sample_of(held))
        yield from runs

    def _sample_of(self, runs: list[Rows]) -> Sample:
        return Sample(self._table, joined(runs).head(self.size))

    def _look_further(self, empty: set[int], limit: int | None) -> None:
        """A column with no values yet counts as numeric, unless its first ones show otherwise."""
        if not empty:
            return
        count = 0
        with suppress(InputError):  # reading proper will report it
            for rows in self._table.read(set(empty)):
                later = Sample(self._table, rows.head(limit - count) if limit else rows)
                for column in [column for column in empty if not later.is_empty(column)]:
                    empty.remove(column)
                    if (kind := later.kind(column)) is not Kind.NUMERIC:
                        self._table.columns[column].kind = kind
                count += rows.count
                if not empty or (limit and count >= limit):
                    return
