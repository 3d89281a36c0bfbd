"""Labels that silence implies: "no chargeback within 60 days means no fraud"."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kappaplus.common.errors import InputError
from kappaplus.streams.clock import Times
from kappaplus.streams.columns.cells import Cells, as_array, distinct, from_strings, is_missing
from kappaplus.streams.columns.inference import present_texts
from kappaplus.streams.columns.roles import Roles, listing
from kappaplus.streams.columns.spellings import category_key
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.order.timeline import Timeline
from kappaplus.streams.stream import NO_LABEL, Block
from kappaplus.streams.table import Rows
from kappaplus.streams.views import TableView, cells_at


class AssumedTable(TableView):
    """The timeline's table, in which a row that had no label in time has the assumed one.

    `settle` then dates those labels, and takes away all labels of the rows that are too young.
    Were the young rows scored whose label has come, the sample would hold nothing but events.
    """

    def __init__(self, timeline: Timeline, roles: Roles, options: ReadOptions) -> None:
        assert options.after is not None
        super().__init__(timeline.table)
        self._timeline, self._roles = timeline, roles
        self._label, self._after = str(options.assume), options.after
        if self._after.rows is None:
            timeline.clock.check_duration("--after", self._after, timeline.time is not None)
        elif roles.label_time is not None:
            raise InputError("With label times, --after must be a duration, such as 60d.")
        elif self.length is None:
            self.length = sum(rows.count for rows in self.source.read([roles.target]))
        self._late = 0

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        target, time, label_time = self._roles.target, self._timeline.time, self._roles.label_time
        if target not in wanted:
            yield from self.source.read(wanted)
            return
        more = [*time.columns, label_time] if time and label_time is not None else []
        self._late = 0
        for rows in self.source.read({*wanted, *more}):
            values, indices = distinct(rows.cells[target])
            silent = np.array([is_missing(value) for value in values])[indices]
            if time and (label_times := self._timeline.label_times(rows)):
                late = self._deadlines(time.read(rows)).before(label_times)
                other = [category_key(value) != category_key(self._label) for value in values]
                self._late += int(np.count_nonzero(late & ~silent & np.array(other)[indices]))
                silent |= late
            labels = _filled(rows.cells[target], silent, self._label)
            yield replace(rows, cells=rows.cells | {target: labels})

    def check(self, sample: Rows) -> None:
        """Refuse an assumed label that is spelt unlike the class that the models predict."""
        labels = set(map(category_key, present_texts(sample.cells[self._roles.target])[0]))
        for column in self._roles.predictions:
            predicted = present_texts(sample.cells[column])[0]
            keys = set(map(category_key, predicted))
            if len(keys) > 1 and keys - labels and category_key(self._label) not in keys:
                raise InputError(
                    f"--assume {self._label} is not among the classes that "
                    f"{self.column_name(column)} predicts ({listing(predicted)})."
                )

    def settle(self, block: Block, start: int) -> Block:
        """``start`` is the number of rows before the block."""
        if self._after.rows is not None:
            young = start + np.arange(len(block)) + self._after.rows >= (self.length or 0)
            return replace(block, labels=np.where(young, NO_LABEL, block.labels))
        assert block.times is not None
        assert self._timeline.end is not None
        deadlines = self._deadlines(Times.of(block.times, block.time_remainders))
        young = self._timeline.end.before(deadlines)
        block = replace(block, labels=np.where(young, NO_LABEL, block.labels))
        if block.label_times is None:
            return block
        came = Times.of(block.label_times, block.label_time_remainders)
        times, remainders = came.where(came.before(deadlines), deadlines)
        times[young] = np.nan
        return replace(block, label_times=times, label_time_remainders=remainders)

    def remarks(self) -> list[str]:
        said = [f"A row with no label after {self._after.in_words()} was taken for {self._label}."]
        if self._late:
            said.append(f"That includes {self._late:,} whose label came later and was another.")
        return said

    def _deadlines(self, times: Times) -> Times:
        return self._timeline.clock.later(times, self._after.microseconds or 0)


def _filled(cells: Cells, places: NDArray[np.bool_], label: str) -> Cells:
    """The cells with the label in those places, in their own type if it has such a value."""
    cells, filler = as_array(cells), from_strings([label])
    with suppress(pa.ArrowException):
        if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
            key = category_key(label)  # so that false is 0
            filler = from_strings([str(int(key))]) if isinstance(key, bool) else filler
        filler = filler.cast(cells.type)
    both = pa.concat_arrays([cells.cast(filler.type), filler])
    return cells_at(both, np.where(places, len(cells), np.arange(len(cells))))
