"""The one path from a table of raw cells, whatever its format, to blocks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.common.csv_text import printable
from kappaplus.common.errors import InputError
from kappaplus.streams.clock import Times
from kappaplus.streams.columns.cells import CellError, Cells, as_array, distinct
from kappaplus.streams.columns.codes import Entities, Identifiers
from kappaplus.streams.columns.inference import Sample
from kappaplus.streams.columns.labels import LabelReader
from kappaplus.streams.columns.numbers import NumberReader
from kappaplus.streams.columns.roles import Roles
from kappaplus.streams.columns.target import check_target
from kappaplus.streams.exportable import ExportableStream
from kappaplus.streams.features import Features, transposed
from kappaplus.streams.logs.arrivals import ArrivedClasses
from kappaplus.streams.logs.assumed import AssumedTable
from kappaplus.streams.logs.probabilities import (
    ProbabilityReader,
    find_probabilities,
    refuse_late_probabilities,
)
from kappaplus.streams.notes import ReadCounts, remarks, summary
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.order.ties import MovedRows
from kappaplus.streams.order.timeline import Timeline
from kappaplus.streams.sampling import Sampling
from kappaplus.streams.stream import Block, Schema
from kappaplus.streams.table import RawTable, Rows

T = TypeVar("T")

_MOST_IDENTIFIERS = 8
_NOMINAL_HINT = " Correct it, or name the column with --nominal or --drop."


class TableStream(ExportableStream):
    """Opening puts the rows in order and infers the schema from the first. Each pass reads anew."""

    def __init__(self, table: RawTable, options: ReadOptions, files: Sequence[Path] = ()) -> None:
        self._options = options
        self._roles = roles = Roles(table, options)
        self._timeline = timeline = Timeline(table, roles, options)
        self._assumed = None if options.after is None else AssumedTable(timeline, roles, options)
        self._table = table = timeline.with_ties_ordered(
            self._assumed or timeline.table, roles.contents()
        )
        self.name, self.files, self.repeatable = table.name, files, table.repeatable
        if table.length is not None:
            self.length = min(table.length, options.limit or table.length)
        self._features = Features(table, roles)
        self._entities = Entities()
        self._counts = ReadCounts()

        find_entities = options.identifiers and roles.entity is None
        free = [column for column in range(len(table.columns)) if roles.is_free(column)]
        sample = self._take_sample(free if find_entities or not options.is_log else [])
        self._open_labels(sample)
        if not options.is_log:
            self._features.extend(sample)
        self._texts = list(self._features.texts)
        candidates = [column for column in free if column not in timeline.columns]
        self._identifiers = _likely_entities(sample, candidates) if find_entities else []
        self.schema = Schema(
            self._features.features,
            str(table.columns[roles.target].name),
            self._labels.classes.values,
            self._labels.classes.closed,
            None if roles.entity is None else self._entities.values,
            [table.columns[column].name for column in self._identifiers],
            roles.names(next(iter(timeline.columns), None)),
            timeline.clock,
            tuple(roles.logged),
            self._probabilities.places if self._probabilities else (),
            [table.columns[column].name for column in self._texts],
        )

    def blocks(self, size: int | None = None) -> Iterator[Block]:
        runs, limit = self._runs(), self._options.limit
        self._counts = counts = ReadCounts()
        identifiers, arrived = Identifiers(self._identifiers), ArrivedClasses()
        times_of = self._timeline.follower()
        timed = self._roles.label_time is not None
        may_be_one_sided = not self._assumed and (timed or self._options.is_log)
        for rows in runs:
            if limit is not None:
                rows = rows.head(limit - counts.rows)
            block = self._encode(rows, times_of(rows), identifiers, counts)
            if self._assumed:
                block = self._assumed.settle(block, counts.rows)
            if may_be_one_sided:
                arrived.add(block)
            for part in block.split(size):
                counts.rows += len(part)
                yield part
            if counts.rows == limit:
                break
        self._labels.finish()
        arrived.check(self.name, self.schema.classes, timed)

    def notes(self) -> list[str]:
        classes = self._labels.classes
        said = remarks(self._features, classes, self.schema.target, self._counts)
        said += self._labels.remarks() + self._timeline.notes
        said += self._assumed.remarks() if self._assumed else []
        if rival := self._roles.rival_target():
            said.append(f"The target is the last column; for {rival}, pass --target.")
        second_line = " ".join([*self._table.notes, *said])
        first_line = summary(self.name, self.schema, self._counts, classes.only_predicted())
        return [printable(line) for line in (first_line, second_line) if line]

    # Opening

    def _take_sample(self, free: list[int]) -> Sample:
        table, roles = self._table, self._roles
        inputs = [] if self._options.is_log else [c for c in free if not roles.is_nominal(c)]
        wanted = {*roles.special, *self._timeline.columns, *free}
        sampling = Sampling(table, wanted, inputs, self._options.limit)
        # A pipe resumes where the sample left it. So does an iterable, which may not start again.
        resumes = not self.repeatable or (table.grows and self._timeline.time is None)
        self._unread = sampling.resume(self._confirm) if resumes else None
        return sampling.sample

    def _open_labels(self, sample: Sample) -> None:
        table, roles, options = self._table, self._roles, self._options
        if roles.predictions:
            find_probabilities(table, roles, sample)
        if self._assumed:
            self._assumed.check(sample.rows)
        check_target(table, roles, sample)
        self._labels = LabelReader(table, roles, sample, options.tidy_labels)
        self._probabilities = None
        if roles.probabilities:
            classes = self._labels.classes
            self._probabilities = ProbabilityReader(table, roles, sample, classes, options)

    def _confirm(self, early: Sample, full: Sample) -> None:
        """So that a source's speed changes no result, both samples must give the same reading."""
        roles, reading = self._roles, self._features.reading
        check_target(self._table, roles, full)
        inputs = [] if self._options.is_log else filter(roles.is_free, early.rows.cells)
        changed = [column for column in inputs if reading(column, early) != reading(column, full)]
        if self._labels.key_for(full) != self._labels.classes.key:
            changed.append(roles.target)
        if changed:
            raise InputError(
                f"{self.name}: scoring began after {early.rows.count:,} rows, but the first "
                f"{full.rows.count:,} show column {self._table.column_name(changed[0])} to be of "
                "another kind. Name it with --keep, --nominal or --drop, or read from a file."
            )

    # Reading

    def _runs(self) -> Iterable[Rows]:
        runs, self._unread = self._unread, None
        if runs is not None:
            return runs
        if not self.repeatable:
            raise InputError(f"{self.name} has been read already, and can be read only once.")
        inputs = [*self._features.readers, *self._texts, *self._identifiers]
        return self._table.read({*self._roles.special, *self._timeline.columns, *inputs})

    def _encode(
        self, rows: Rows, times: Times | None, identifiers: Identifiers, counts: ReadCounts
    ) -> Block:
        table, roles = self._table, self._roles
        if table.grows and not self._options.is_log:
            self._features.extend(Sample(table, rows))
        labels, predictions = self._labels.read(rows, first=counts.rows == 0)
        arrays: dict[str, Any] = {}
        if predictions is not None:
            refuse_late_probabilities(table, roles, rows, predictions, self._labels.classes)
        if self._probabilities:
            read = self._probabilities.read
            predictions, arrays["probabilities"] = read(rows, labels, predictions)
        if times:
            arrays["times"], arrays["time_remainders"] = times
        if times and (label_times := self._timeline.label_times(rows)):
            arrays["label_times"], arrays["label_time_remainders"] = label_times
            counts.early_labels += int(np.count_nonzero(label_times.before(times)))
        if isinstance(rows, MovedRows) and self._timeline.clock.simultaneous:
            arrays["moves"] = rows.moves
        return Block(
            self._inputs(rows, counts),
            labels,
            weights=self._read_if(rows, roles.weight, _weights),
            entities=self._read_if(rows, roles.entity, self._entities.codes),
            predictions=predictions,
            identifiers=identifiers(rows.cells, rows.count) if self._identifiers else None,
            texts=_texts(rows, self._texts) if self._texts else None,
            **arrays,
        )

    def _inputs(self, rows: Rows, counts: ReadCounts) -> FloatMatrix:
        readers = self._features.readers
        columns = np.empty((len(readers), rows.count))
        for values, (column, reader) in zip(columns, readers.items(), strict=True):
            if column not in rows.cells:  # a key that first appears further on
                values[:] = np.nan
                continue
            values[:] = self._table.convert(rows, column, reader, _NOMINAL_HINT)
        if not np.isfinite(columns).all():
            infinite = np.isinf(columns)
            counts.infinite += int(infinite.sum())
            columns[infinite] = np.nan
            counts.missing += int(np.count_nonzero(np.isnan(columns)))
        return transposed(columns)

    def _read_if(self, rows: Rows, column: int | None, reader: Callable[[Cells], T]) -> T | None:
        return None if column is None else self._table.convert(rows, column, reader)


def _likely_entities(sample: Sample, columns: list[int]) -> list[int]:
    ranked = [
        (rank, -len(distinct(sample.rows.cells[column])[0]), column)
        for column in columns
        if (rank := sample.entity_rank(column)) is not None
    ]
    return sorted(column for *_, column in sorted(ranked)[:_MOST_IDENTIFIERS])


def _texts(rows: Rows, columns: list[int]) -> NDArray[np.object_]:
    texts = np.full((rows.count, len(columns)), None)
    for place, column in enumerate(columns):
        if column in rows.cells:
            texts[:, place] = [text or None for text in as_array(rows.cells[column]).to_pylist()]
    return texts


def _weights(cells: Cells) -> Floats:
    weights = NumberReader()(cells)
    valid = np.isfinite(weights) & (weights >= 0)
    if not valid.all():
        raise CellError(int(valid.argmin()), "is not a weight of 0 or more")
    return weights.copy()
