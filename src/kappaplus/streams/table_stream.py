"""The one path from a table of raw cells, whatever its format, to blocks."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.common.errors import InputError
from kappaplus.streams.columns.cells import CellError, Cells, distinct
from kappaplus.streams.columns.codes import Classes, Entities, Identifiers, Key, key_for, name_key
from kappaplus.streams.columns.inference import Sample
from kappaplus.streams.columns.numbers import NumberReader
from kappaplus.streams.columns.roles import Roles
from kappaplus.streams.columns.target import check_target
from kappaplus.streams.features import Features, transposed
from kappaplus.streams.notes import ReadCounts, remarks, summary
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sampling import Sampling
from kappaplus.streams.stream import Block, Schema, Stream
from kappaplus.streams.table import RawTable, Rows
from kappaplus.streams.timeline import Timeline

T = TypeVar("T")

_MOST_IDENTIFIERS = 8
_NOMINAL_HINT = " Correct it, or name the column with --nominal or --drop."


class TableStream(Stream):
    """Opening infers the schema from the first rows. Each pass then reads the table anew."""

    def __init__(self, table: RawTable, options: ReadOptions) -> None:
        self.name, self.path, self.repeatable = table.name, table.path, table.repeatable
        self.files = [table.path] if table.path else []
        if table.length is not None:
            self.length = min(table.length, options.limit or table.length)
        self._table = table
        self._limit = options.limit
        self._roles = roles = Roles(table, options)
        self._is_log = bool(options.predictions)
        self._features = Features(table, roles)
        self._entities = Entities()
        self._tally = ReadCounts()

        find_entities = options.identifiers and roles.entity is None
        free = [column for column in range(len(table.columns)) if roles.is_free(column)]
        sample = self._take_sample(free if find_entities or not self._is_log else [])
        check_target(table, roles, sample)
        self._classes = Classes(self._class_key(sample), table.columns[roles.target].values)
        if not self._is_log:
            self._features.extend(sample)
        self._identifiers = _likely_entities(sample, free) if find_entities else []
        self._timeline = Timeline(table, roles, sample.rows)
        self.schema = Schema(
            self._features.features,
            str(table.columns[roles.target].name),
            self._classes.values,
            self._classes.closed,
            None if roles.entity is None else self._entities.values,
            [table.columns[column].name for column in self._identifiers],
            roles.names(),
            self._timeline.clock,
            tuple(map(str, options.predictions)),
        )

    def blocks(self, size: int | None = None) -> Iterator[Block]:
        runs = self._runs()
        self._tally = tally = ReadCounts()
        identifiers = Identifiers(self._identifiers)
        latest = -np.inf
        for rows in runs:
            if self._limit is not None:
                rows = rows.head(self._limit - tally.rows)
            block = self._encode(rows, identifiers, tally, latest)
            if block.times is not None:
                latest = block.times[-1]
            for part in block.split(size):
                tally.rows += len(part)
                yield part
            if tally.rows == self._limit:
                return

    def notes(self) -> list[str]:
        said = remarks(self._features, self._classes, self.schema.target, self._tally)
        if self._timeline.in_order is False and self._roles.time is not None:
            said.append(f"Rows were put in order of {self._table.column_name(self._roles.time)}.")
        if rival := self._roles.rival_target():
            said.append(f"The target is the last column; for {rival}, pass --target.")
        second_line = " ".join([*self._table.notes, *said])
        first_line = summary(self.name, self.schema, self._tally)
        return [first_line, second_line] if second_line else [first_line]

    # Opening

    def _take_sample(self, free: list[int]) -> Sample:
        table, roles = self._table, self._roles
        sorts = self.repeatable and roles.time is not None  # so any row may be among the first
        inputs = [] if self._is_log else [c for c in free if not roles.is_nominal(c)]
        sampling = Sampling(table, roles.special + free, inputs, None if sorts else self._limit)
        self._sample_size = sampling.size
        # A pipe resumes where the sample left it. So does an iterable, which may not start again.
        resumes = not self.repeatable or (table.grows and roles.time is None)
        self._unread = sampling.resume(self._confirm) if resumes else None
        return sampling.sample

    def _confirm(self, early: Sample, full: Sample) -> None:
        """So that a source's speed changes no result, both samples must give the same reading."""
        roles, reading = self._roles, self._features.reading
        check_target(self._table, roles, full)
        inputs = [] if self._is_log else filter(roles.is_free, early.rows.cells)
        changed = [column for column in inputs if reading(column, early) != reading(column, full)]
        if self._class_key(full) is not self._classes.key:
            changed.append(roles.target)
        if changed:
            raise InputError(
                f"{self.name}: scoring began after {early.rows.count:,} rows, but the first "
                f"{full.rows.count:,} show column {self._table.column_name(changed[0])} to be of "
                "another kind. Name it with --keep, --nominal or --drop, or read from a file."
            )

    def _class_key(self, sample: Sample) -> Key:
        target = self._roles.target
        return name_key if self._roles.is_kept(target) else key_for(sample.rows.cells[target])

    # Reading

    def _runs(self) -> Iterable[Rows]:
        runs, self._unread = self._unread, None
        if runs is not None:
            return runs
        if not self.repeatable:
            raise InputError(f"{self.name} has been read already, and can be read only once.")
        return self._timeline.read(
            {*self._roles.special, *self._features.readers, *self._identifiers}
        )

    def _encode(
        self, rows: Rows, identifiers: Identifiers, tally: ReadCounts, latest: float
    ) -> Block:
        roles, weight = self._roles, self._table.weight
        if self._table.grows and not self._is_log:
            self._features.extend(Sample(self._table, rows))
        labels, predictions = self._labels(rows, first=tally.rows == 0)
        times, label_times = self._timeline.times(rows, latest), self._timeline.label_times(rows)
        if times is not None and label_times is not None:
            tally.early_labels += int(np.count_nonzero(label_times < times))
        return Block(
            self._inputs(rows, tally),
            labels,
            weights=self._read_if(rows, weight, _weights),
            entities=self._read_if(rows, roles.entity, self._entities.codes),
            times=times,
            label_times=label_times,
            predictions=predictions,
            identifiers=identifiers(rows.cells, rows.count) if self._identifiers else None,
        )

    def _labels(self, rows: Rows, first: bool) -> tuple[Ints, IntMatrix | None]:
        classes, target, columns = self._classes, self._roles.target, self._roles.predictions
        if not columns:
            return self._table.convert(rows, target, classes.labels), None
        if first:  # so that predictions have no say in the order or spelling of the classes
            self._table.convert(rows.head(self._sample_size), target, classes.labels)
        logged = [rows.cells[column] for column in columns]
        self._table.convert(rows, target, lambda cells: classes.meet(cells, logged))
        labels = self._table.convert(rows, target, classes.labels)
        codes = [
            self._table.convert(rows, c, lambda cells: classes.predictions(cells, labels))
            for c in columns
        ]
        return labels, np.stack(codes, axis=1)

    def _inputs(self, rows: Rows, tally: ReadCounts) -> FloatMatrix:
        readers = self._features.readers
        columns = np.empty((len(readers), rows.count))
        for values, (column, reader) in zip(columns, readers.items(), strict=True):
            if column not in rows.cells:  # a key that first appears further on
                values[:] = np.nan
                continue
            values[:] = self._table.convert(rows, column, reader, _NOMINAL_HINT)
        if not np.isfinite(columns).all():
            infinite = np.isinf(columns)
            tally.infinite += int(infinite.sum())
            columns[infinite] = np.nan
            tally.missing += int(np.count_nonzero(np.isnan(columns)))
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


def _weights(cells: Cells) -> Floats:
    weights = NumberReader()(cells)
    valid = np.isfinite(weights) & (weights >= 0)
    if not valid.all():
        raise CellError(int(valid.argmin()), "is not a weight of 0 or more")
    return weights.copy()
