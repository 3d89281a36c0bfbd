"""Several files as one table: a list, a folder, a glob or a partitioned dataset."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from kappaplus.common.errors import InputError
from kappaplus.streams.columns.cells import from_strings
from kappaplus.streams.columns.roles import listing
from kappaplus.streams.format_options import FormatOptions
from kappaplus.streams.formats.opening import file_table
from kappaplus.streams.table import RawColumn, RawTable, Rows, run_size
from kappaplus.streams.views import TableView, regrouped

_DATA = re.compile(r"(?i)\.(csv|tsv|txt|log|parquet|pq|jsonl?|ndjson|arff|xls[xmb]?|ods)$")
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def matching(pattern: str) -> list[Path]:
    """The files and folders that a glob names, with day2 before day10."""
    found = map(Path, glob.glob(pattern, recursive=True))
    return sorted((path for path in found if not _is_hidden(path.name)), key=_natural)


def files_in(folder: Path, others: Collection[Path] = ()) -> list[Path]:
    """The data files in a folder and all below it, but for ``others``, whose paths are resolved."""
    if (folder / "_delta_log").exists() or any(folder.glob("metadata/*.metadata.json")):
        raise InputError(
            f"{folder} is a Delta or Iceberg table, whose folder holds deleted rows too. Open it "
            "with its own library, and pass the Arrow dataset or the LazyFrame."
        )
    by_format: defaultdict[str, list[Path]] = defaultdict(list)
    for parent, folders, names in os.walk(folder, onerror=_unreadable):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        for path in (Path(parent, name) for name in names if not _is_hidden(name)):
            data = _DATA.search(re.sub(r"(?i)\.(gz|bz2|xz|zst|lz4)$", "", path.name))
            if path.resolve() not in others and (data or not path.suffix):
                by_format[data[1].lower() if data else ""].append(path)
    formats = sorted(by_format.keys() - {""}) or list(by_format)
    if not formats:
        raise InputError(f"There are no data files in {folder}.")
    if len(formats) > 1:
        raise InputError(
            f"{folder} holds files of several formats ({listing(formats)}). Name those of the "
            f"stream with a glob, such as '{folder / '**' / '*'}.{formats[0]}'."
        )
    return sorted(by_format[formats[0]], key=_natural)


class FilesTable(TableView):
    """One file after another, with the columns of the first, which are matched by name.

    A folder named like ``day=2024-01-31`` gives a column too. Those come before the files' own,
    so that the last column is still the label.
    """

    def __init__(self, name: str, paths: Sequence[Path], options: FormatOptions) -> None:
        self._paths = [path for path in paths if path.stat().st_size]
        if not self._paths:
            raise InputError(f"{name} has no rows.")
        self._options = options
        self._root = Path(os.path.commonpath([path.absolute().parent for path in self._paths]))
        super().__init__(first := self._open(self._paths[0]))
        self.name, self.path = name, None
        self._own = _places(first)
        self._partitions = [key for key in self._partition(self._paths[0]) if key not in self._own]
        self.columns = [*map(RawColumn, self._partitions), *first.columns]
        shift = len(self._partitions)
        self.target = None if first.target is None else first.target + shift
        self.weight = None if first.weight is None else first.weight + shift
        if first.length is not None:
            self.length = sum(self._open(path).length or 0 for path in self._paths)
        count, ends = len(self._paths), map(self._shown, (self._paths[0], self._paths[-1]))
        self.own_notes = ["Read {:,} files, from {} to {}.".format(count, *ends)] * (count > 1)
        self._noted: set[str] = set()

    def read(self, wanted: Collection[int]) -> Iterator[Rows]:
        runs = (rows for path in self._paths for rows in self._file_rows(path, wanted))
        return regrouped(runs, run_size(max(len(wanted), len(self.columns))))

    def _file_rows(self, path: Path, wanted: Collection[int]) -> Iterator[Rows]:
        table, partition = self._open(path), self._partition(path)
        places = self._checked(table)
        names = [*self._partitions, *self._own]
        sources = {column: places[names[column]] for column in wanted if names[column] in places}
        for rows in table.read(set(sources.values()) or {0}):
            cells = {column: rows.cells[place] for column, place in sources.items()}
            for column in set(wanted) - sources.keys():
                value = from_strings([partition.get(names[column])])[0]
                cells[column] = pa.repeat(value, rows.count)
            yield Rows(rows.count, cells, _within(table.name, rows.where))

    def _checked(self, table: RawTable) -> dict[str, int]:
        """Where the file has each column. It may gain or lose a few, but not rename any."""
        places, first = _places(table), self.source
        lost = [name for name in self._own if name not in places]
        gained = [name for name in places if name not in self._own]
        if type(table) is not type(first):
            raise InputError(f"{self.name}: {table.name} is not in the format of {first.name}.")
        if (lost and gained) or 2 * len(lost) > len(self._own):
            instead = f", and has {listing(gained)} instead" if gained else ""
            raise InputError(
                f"{self.name}: {table.name} lacks {listing(lost)}, which {first.name} has{instead}."
            )
        for name in places.keys() & self._own.keys():
            if table.columns[places[name]].values != first.columns[self._own[name]].values:
                raise InputError(
                    f"{self.name}: {table.name} and {first.name} declare other values for {name}."
                )
        self._note(lost, f"Read as empty, as absent from {table.name} and perhaps later files")
        self._note(gained, f"Set aside, as absent from {first.name}")
        return places

    def _note(self, names: list[str], words: str) -> None:
        if names := [name for name in names if name not in self._noted]:
            self._noted.update(names)
            self.own_notes.append(f"{words}: {listing(names)}.")

    def _open(self, path: Path) -> RawTable:
        table = file_table(path, self._options)
        if not table.repeatable:
            raise InputError(f"{path} is a pipe, which cannot be one of several files.")
        table.name = self._shown(path)
        return table

    def _shown(self, path: Path) -> str:
        return path.absolute().relative_to(self._root).as_posix()

    def _partition(self, path: Path) -> dict[str, str | None]:
        """From the folders named key=value, up to the first above the files' own that is not."""
        folders, own = path.absolute().parent.parts, len(self._root.parts)
        while own > 0 and "=" in folders[own - 1]:
            own -= 1
        pairs = (map(unquote, name.split("=", 1)) for name in folders[own:] if "=" in name)
        return {key: None if value == _NO_PARTITION else value for key, value in pairs}


def _places(table: RawTable) -> dict[str, int]:
    places = {str(column.name): place for place, column in enumerate(table.columns)}
    if len(places) < len(table.columns):
        raise InputError(f"{table.name} has two columns of the same name.")
    return places


def _within(name: str, where: Callable[[int], str]) -> Callable[[int], str]:
    return lambda row: f"{name}, {where(row)}"


def _is_hidden(name: str) -> bool:
    """Writers of datasets keep their own records in files like _SUCCESS and .part-0.crc."""
    return name.startswith((".", "_", "~$")) or name.lower().startswith(("readme", "license"))


def _natural(path: Path) -> list[list[str | int]]:
    split = (re.split(r"(\d+)", part, flags=re.ASCII) for part in path.parts)
    return [[int(run) if place % 2 else run for place, run in enumerate(runs)] for runs in split]


def _unreadable(error: OSError) -> None:
    raise InputError(f"Cannot read {error.filename}: {error.strerror}.")
