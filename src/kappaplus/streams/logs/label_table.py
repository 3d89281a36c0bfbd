"""Labels from a second table, matched by a key. DuckDB joins them, on disk where need be."""

from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kappaplus.common.errors import InputError
from kappaplus.recipes.spans import Span
from kappaplus.streams.columns.cells import (
    Cells,
    as_array,
    distinct,
    from_numpy,
    from_strings,
    is_text,
    view,
)
from kappaplus.streams.columns.roles import find_column, is_label_name, listing
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.order.candidates import date_columns
from kappaplus.streams.order.column import studied_reader
from kappaplus.streams.table import Kind, RawTable, Rows, run_size
from kappaplus.streams.views import TableView, temporary_folder

_SETTINGS: Any = {"memory_limit": "320MB", "threads": 2, "preserve_insertion_order": False}

_REPEATED = "SELECT key FROM {} WHERE key IS NOT NULL GROUP BY key HAVING count(*) > 1"
_CONFLICT = r"""
    SELECT key, min(label::VARCHAR), max(label::VARCHAR) FROM repeats GROUP BY key
    HAVING count(DISTINCT regexp_replace(lower(trim(label::VARCHAR)), '\.0$', '')) > 1
    ORDER BY key LIMIT 1"""
_DROP_LATER_REPEATS = """
    DELETE FROM labels WHERE number IN (
        SELECT number FROM repeats
        QUALIFY row_number() OVER (PARTITION BY key ORDER BY instant NULLS LAST, number) > 1)"""
_JOIN = """
    CREATE TABLE joined AS
    SELECT log.number, labels.number AS match, labels.* EXCLUDE (number, key, instant)
    FROM log JOIN labels USING (key)"""


class LabelledTable(TableView):
    """The log's columns, then the label and perhaps its time. The log is read more than once.

    Attributes:
        options: Those given, naming the columns as they are called here.
    """

    def __init__(self, log: RawTable, labels: RawTable, options: ReadOptions) -> None:
        super().__init__(log)
        if log.grows:  # its columns are all known only once it has been read
            deque(log.read(range(len(log.columns))), maxlen=0)
            self.grows = False
        self._labels, self._key = labels, str(options.key)
        self._log_key, self._label_key = (find_column(t, options.key) for t in (log, labels))
        first = _first_rows(labels)
        self._brought = {"label": self._label_column(options, first)}
        if (time := self._time_column(options, first)) is not None:
            self._brought["time"] = time
            self._reader = studied_reader(labels, first, [time], options.date_format)
        self._types = {role: as_array(first.cells[c]).type for role, c in self._brought.items()}

        self._width, taken = len(log.columns), {str(column.name).lower() for column in log.columns}
        self.columns = list(log.columns)
        for column in map(labels.columns.__getitem__, self._brought.values()):
            twin = str(column.name).lower() in taken
            name = f"{column.name} in {labels.name}" if twin else column.name
            self.columns.append(replace(column, name=name))
        names: list[Any] = [column.name for column in self.columns[self._width :]]
        label_time = options.label_time if time is None else names[1]
        self.options = replace(options, target=names[0], label_time=label_time)

        self._path = temporary_folder(self) / "labels.arrow"
        keys = _first_rows(log).cells[self._log_key], first.cells[self._label_key]
        self._key_type = pa.int64() if all(map(_fits_int64, keys)) else pa.string()
        with self._database() as database:
            self._load(database)
            self._drop_repeats(database)
            self._join(database)

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        own = {column for column in wanted if column < self._width}
        if len(own) == len(wanted):
            yield from self.source.read(own)
            return
        with pa.OSFile(str(self._path)) as file:
            batches = pa.ipc.open_stream(file)
            held, start = batches.schema.empty_table(), 0
            for rows in self.source.read(own or {self._log_key}):
                stop = start + rows.count
                while not (len(held) and held["number"][-1].as_py() >= stop - 1):
                    if (batch := next(batches, None)) is None:
                        break
                    held = pa.concat_tables([held, pa.Table.from_batches([batch])])
                numbers = view(held["number"].combine_chunks(), np.int64)
                count = int(np.searchsorted(numbers, stop))
                places = np.full(rows.count, count)  # one past the matches, where a null is put
                places[numbers[:count] - start] = np.arange(count)
                cells = dict(rows.cells)
                for column, (role, kind) in enumerate(self._types.items(), self._width):
                    found = [held[role][:count].combine_chunks().cast(kind), pa.nulls(1, kind)]
                    cells[column] = pa.concat_arrays(found).take(from_numpy(places))
                yield Rows(rows.count, cells, rows.where)
                held, start = held[count:], stop

    # Choosing the columns

    def _label_column(self, options: ReadOptions, first: Rows) -> int:
        labels = self._labels
        if options.target is not None:
            return find_column(labels, options.target)
        taken = {self._label_key, labels.weight, *date_columns(labels, first)}
        with suppress(InputError):
            taken.add(find_column(labels, options.label_time))
        free = [i for i, c in enumerate(labels.columns) if i not in taken and c.kind != Kind.INDEX]
        if named := [column for column in free if is_label_name(labels.columns[column].name)]:
            return named[-1]
        if not free:
            raise InputError(
                f"{labels.name} has no column of labels beside {self._key}. If it only lists the "
                "events, add a column that holds their class, such as 1."
            )
        counts = {column: len(distinct(as_array(first.cells[column]))[0]) for column in free}
        rivals = [labels.column_name(c) for c in free if counts[c] <= counts[free[-1]]]
        if len(rivals) > 1:
            raise InputError(
                f"{labels.name} has several columns that could be the label ({listing(rivals)}). "
                "Name one with --target."
            )
        return free[-1]

    def _time_column(self, options: ReadOptions, first: Rows) -> int | None:
        """The one named, unless it is the log's. Without that or a delay, its column of dates."""
        labels = self._labels
        if options.label_time is not None:
            try:
                return find_column(labels, options.label_time)
            except InputError:
                with suppress(InputError):
                    find_column(self.source, options.label_time)
                    return None
                raise
        dates = set(date_columns(labels, first)) - {self._label_key, self._brought["label"]}
        if not dates or (options.delay and Span.coerce(options.delay)):
            return None
        names = listing([labels.column_name(column) for column in sorted(dates)])
        if len(dates) > 1:
            raise InputError(
                f"{labels.name} has several columns of dates ({names}). Name the one that says "
                "when each label arrived with --label-time."
            )
        self.own_notes.append(f"Took {names} in {labels.name} for the time of each label.")
        return dates.pop()

    # Joining

    @contextmanager
    def _database(self) -> Iterator[Any]:
        import duckdb

        path = self._path.with_name("join.duckdb")
        try:
            with duckdb.connect(path, config=dict(_SETTINGS)) as database:
                database.execute("SET enable_progress_bar = false")
                yield database
        except (duckdb.Error, OSError, pa.ArrowException) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"Cannot join {self._labels.name} to {self.name}: {reason}") from error
        path.unlink()

    def _load(self, database: Any) -> None:
        tables = {"log": self.source.read({self._log_key})}
        tables["labels"] = self._labels.read({self._label_key, *self._brought.values()})
        for name, runs in tables.items():
            start = 0
            for rows in runs:
                arrays = {"number": from_numpy(np.arange(start, start + rows.count))}
                key = self._log_key if name == "log" else self._label_key
                arrays["key"] = _keys(rows.cells[key]).cast(self._key_type)
                arrays |= self._label_arrays(rows) if name == "labels" else {}
                run = database.from_arrow(pa.Table.from_arrays([*arrays.values()], [*arrays]))
                (run.insert_into if start else run.create)(name)
                start += rows.count
        database.execute("DELETE FROM labels WHERE label IS NULL OR trim(label::VARCHAR) = ''")

    def _label_arrays(self, rows: Rows) -> dict[str, pa.Array]:
        arrays = {}
        for role, column in self._brought.items():
            cells = as_array(rows.cells[column]).cast(self._types[role])
            # DuckDB would round nanoseconds that have a zone.
            arrays[role] = cells.cast(pa.int64()) if pa.types.is_timestamp(cells.type) else cells
        instants = np.zeros(rows.count)
        if "time" in self._brought:
            instants = self._labels.convert(rows, self._brought["time"], self._reader)
        return arrays | {"instant": from_numpy(instants)}

    def _drop_repeats(self, database: Any) -> None:
        """Of a key's equal labels the earliest counts. Labels that differ are refused."""
        repeated = _REPEATED.format("labels")
        database.execute(f"CREATE TABLE repeats AS FROM labels WHERE key IN ({repeated})")
        for conflict in database.execute(_CONFLICT).fetchall():
            key, first, second = (listing([value]) for value in conflict)
            raise InputError(
                f"{self._labels.name} has conflicting labels for {self._key} {key}: {first} and "
                f"{second}. Keep one label for each key."
            )
        self._repeats = database.execute(_DROP_LATER_REPEATS).fetchall()[0][0]

    def _join(self, database: Any) -> None:
        def count(query: str) -> int:
            return int(database.execute(f"SELECT count(*) FROM ({query})").fetchall()[0][0])

        database.execute(_JOIN)
        rows, labels, matched = (count(f"FROM {name}") for name in ("log", "labels", "joined"))
        if not matched:
            raise InputError(f"No {self._key} in {self._labels.name} matches one in {self.name}.")
        used = count("SELECT DISTINCT match FROM joined")
        self.length = rows
        self.own_notes.append(
            f"Joined {self._labels.name} by {self._key}. Unmatched keys: {rows - matched:,} in the "
            f"log and {labels - used:,} among the labels. Duplicate keys: {matched - used:,} in "
            f"the log and {self._repeats:,} among the labels."
        )
        ordered = database.sql("SELECT * EXCLUDE (match) FROM joined ORDER BY number")
        batches = ordered.to_arrow_reader(run_size(4))
        with (
            pa.OSFile(str(self._path), "wb") as file,
            pa.ipc.new_stream(file, batches.schema) as to,
        ):
            for batch in batches:
                to.write_batch(batch)


def _first_rows(table: RawTable) -> Rows:
    first = next(table.read(range(len(table.columns))), None)
    if first is None:
        raise InputError(f"{table.name} has no rows.")
    return first


def _fits_int64(cells: Cells) -> bool:
    return pa.types.is_signed_integer(as_array(cells).type)


def _keys(cells: Cells) -> pa.Array:
    """Alike in every format: 17, 17.0 and " 17" are one key, and an empty cell is none."""
    cells = as_array(cells)
    if pa.types.is_floating(cells.type):
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.int64())
    if pa.types.is_binary(cells.type) or pa.types.is_fixed_size_binary(cells.type):
        return from_strings([key and key.hex() for key in cells.to_pylist()])
    if not is_text(cells):
        return cells
    cells = pc.utf8_trim_whitespace(cells)
    if pc.any(pc.ends_with(cells, ".0")).as_py():
        cells = pc.replace_substring_regex(cells, r"^(-?\d+)\.0$", r"\1")
    return pc.if_else(
        pc.utf8_length(cells).cast(pa.bool_()), cells, pa.nulls(len(cells), cells.type)
    )
