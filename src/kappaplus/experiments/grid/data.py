"""A grid's datasets: how a worker opens one, and how a change in one is noticed."""

import hashlib
import os
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from kappaplus.common.errors import InputError, did_you_mean
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.streams.datasets import DATASETS
from kappaplus.streams.generators.catalog import GENERATORS, Autocorrelated, as_generator
from kappaplus.streams.logs.files import files_in, matching
from kappaplus.streams.memory import MemoryStream, collect
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream
from kappaplus.streams.stream import Stream

_LARGEST_HELD_CELLS = 1 << 24
_SAMPLE_ROWS = 1_000


@dataclass(frozen=True)
class Source:
    """A dataset as text, which any machine with the same files can open."""

    data: str  # a built-in name, an absolute path or a generator's spec
    options: ReadOptions
    fingerprint: str
    seeded: bool  # whether its rows depend on the seed

    @classmethod
    def find(cls, data: str, options: ReadOptions, folder: Path) -> "Source":
        """Check that ``data`` opens. A relative path starts at ``folder``."""
        data = _located(data, folder)
        fingerprint = _fingerprint(data)
        next(open_stream(data, options).blocks(_SAMPLE_ROWS), None)
        return cls(data, options, fingerprint, seeded=as_generator(data) is not None)

    def open(self, seed: int, schedule: ScheduleOptions) -> Stream:
        if _fingerprint(self.data) != self.fingerprint:
            raise InputError(f"{self.data} is not what it was when and where the grid started.")
        options = replace(self.options, seed=seed) if self.seeded else self.options
        spans = {name: getattr(schedule, name) for name in ("delay", "warm_up", "last")}
        if (timed := replace(options, **spans)).has_duration():  # which needs the rows' times
            options = timed
        return _held(self.data, options, self.fingerprint) or open_stream(self.data, options)


def find_file(name: str, folder: Path) -> Path | None:
    """In the experiment's folder, or failing that in the working directory."""
    paths = (start / os.path.expanduser(name) for start in (folder, Path()))
    return next((path.absolute() for path in paths if os.path.isfile(path)), None)


def _located(data: str, folder: Path) -> str:
    """The one spelling of ``data``, which does not depend on the working directory."""
    if path := find_file(data, folder):
        return str(path)
    if data.casefold() in DATASETS:
        return data.casefold()
    if (generator := as_generator(data)) is not None:
        if isinstance(generator, Autocorrelated):
            inner = _located(str(generator.data), folder)
            generator = generator.replace(data=as_generator(inner) or inner)
        return repr(generator)
    for start in (folder, Path()):
        if os.path.isdir(path := start / os.path.expanduser(data)) or _matches(str(path)):
            return str(path.absolute())
    if data == "-" or os.path.exists(folder / data):
        raise InputError("A grid reads its data many times, and so needs an ordinary file.")
    hint = did_you_mean(data, [*DATASETS, *GENERATORS])
    raise InputError(
        f"No dataset or generator has that name, nor a file in {folder.absolute()}.{hint}"
    )


def _fingerprint(data: str) -> str:
    generator = as_generator(data)
    if generator is None:
        path = DATASETS[data].path if data in DATASETS else Path(data)
        files = files_in(path) if path.is_dir() else [] if path.exists() else _matches(data)
        if not files:
            return _fingerprint_of_file(path)
        # Names count too: they give the order of the files, and a partition's values.
        root = os.path.commonpath(files)
        parts = [(os.path.relpath(file, root), _fingerprint_of_file(file)) for file in files]
        return hashlib.sha256(repr(parts).encode()).hexdigest()
    if isinstance(generator, Autocorrelated):
        described = repr(generator.replace(data=_fingerprint(str(generator.data))))
        return hashlib.sha256(described.encode()).hexdigest()
    # The sample tells when another release of NumPy draws other numbers.
    sample = next(generator.blocks(_SAMPLE_ROWS)).labels.tolist()
    return hashlib.sha256(f"{data}{sample}".encode()).hexdigest()


def _matches(pattern: str) -> list[Path]:
    found = matching(pattern) if set("*?[") & set(pattern) else []
    return [file for path in found for file in (files_in(path) if path.is_dir() else [path])]


def _fingerprint_of_file(path: Path) -> str:
    try:
        status = path.stat()
        return _file_digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


@lru_cache(maxsize=4096)
def _file_digest(path: Path, *_unless_changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@lru_cache(maxsize=1)
def _held(data: str, options: ReadOptions, _fingerprint: str) -> MemoryStream | None:
    """The rows, if they are few enough to keep for the cells that follow."""
    stream = open_stream(data, options)
    most_rows = _LARGEST_HELD_CELLS // max(8, len(stream.schema.features))
    rows = stream.length or options.limit
    if rows is None:  # only reading tells
        start = collect(open_stream(data, replace(options, limit=most_rows + 1)))
        return start if len(start.rows) <= most_rows else None
    return collect(stream) if rows <= most_rows else None


def release() -> None:
    """Free the rows that were kept."""
    _held.cache_clear()
