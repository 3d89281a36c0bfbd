"""The ``--predictions`` file: each row's label and predictions, as `score` reads them."""

import os
import shutil
import zlib
from collections.abc import Hashable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import numpy as np

from kappaplus.common.arrays import Floats, IntMatrix, Ints
from kappaplus.common.csv_text import csv_cell, is_predictions, numbered
from kappaplus.common.errors import InputError
from kappaplus.common.files import FileKind, PathName, publish, writing
from kappaplus.evaluation.run import Run
from kappaplus.streams.stream import Block

PREDICTIONS = FileKind("file of predictions", is_predictions)


class PredictionsFile:
    """Rows go to a draft beside the file, which takes its place when the run ends.

    If the run fails, the draft is deleted, unless a checkpoint may need it to resume. So the
    draft has a fixed name, and a lock keeps a second run from writing to it.
    """

    def __init__(self, path: PathName, run: Run, keep_draft: bool) -> None:
        self.path = Path(path).resolve()
        if self.path in map(Path.resolve, run.stream.files):
            raise InputError(
                f"--predictions {path} would overwrite the input. Choose another name."
            )
        self._draft = self.path.with_name(f".{self.path.name}.partial")
        self._run, self._keep_draft = run, keep_draft
        self._size = self._checksum = 0
        self._classes = _Spelling(run.stream.schema.classes)
        self._entities = _Spelling(run.stream.schema.entities)

    def __enter__(self) -> Self:
        with writing(self.path), ExitStack() as stack:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._lock(stack)
            if self._size and not self._starts_as_marked(self._draft):
                self._recover_draft()
            if not self._keep_draft:
                stack.callback(self._draft.unlink, missing_ok=True)
            self._file = stack.enter_context(self._draft.open("ab"))
            self._file.truncate(self._size)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with writing(self.path), self._cleanup:
            self._file.close()
            if failure is None:
                publish(self._draft, self.path, PREDICTIONS)

    def _lock(self, stack: ExitStack) -> None:
        from filelock import FileLock, Timeout

        path = self._draft.with_suffix(".lock")
        try:
            stack.enter_context(FileLock(path, timeout=0))
        except Timeout:
            raise InputError(f"Another run is writing {self.path}. Choose another name.") from None
        stack.callback(_remove_lock, path)

    def write(self, block: Block, predictions: IntMatrix) -> None:
        """Append the block that the run has just taken."""
        rows = map(str, range(self._run.rows - len(block) + 1, self._run.rows + 1))
        columns: list[tuple[str, Iterable[str]]] = [("row", rows)]
        columns += zip(
            ["label", *self._run.names],
            map(self._classes, [block.labels, *predictions]),
            strict=True,
        )
        roles = self._run.stream.schema.roles  # named as in the data, so the same options serve
        if block.entities is not None:
            columns.append((roles.get("entity", "entity"), self._entities(block.entities)))
        for role, times in {"time": block.times, "label_time": block.label_times}.items():
            if times is not None:
                columns.append((roles.get(role, role), _times(times)))
        names, cells = zip(*columns, strict=True)
        header = "" if self._size else ",".join(map(csv_cell, numbered(names))) + "\n"
        data = (header + "\n".join(map(",".join, zip(*cells, strict=True))) + "\n").encode()
        with writing(self.path):
            self._file.write(data)
        self._size += len(data)
        self._checksum = zlib.crc32(data, self._checksum)

    def mark(self) -> list[int]:
        """Put all rows so far on disk, and return what `rewind` needs to come back here."""
        self._file.flush()
        os.fsync(self._file.fileno())
        return [self._size, self._checksum]

    def rewind(self, mark: list[int]) -> None:
        """Before opening: carry on from the draft of a killed run, or the file of a stopped one."""
        self._size, self._checksum = mark

    def _recover_draft(self) -> None:
        if not self._starts_as_marked(self.path):
            raise InputError(
                f"Cannot resume: {self.path} no longer holds the predictions made so far. "
                "Put it back, or delete the checkpoint to start again."
            )
        shutil.copyfile(self.path, self._draft)

    def _starts_as_marked(self, path: Path) -> bool:
        if not path.is_file():
            return False
        checksum, left = 0, self._size
        with path.open("rb") as file:
            while data := file.read(min(left, 1 << 20)):
                checksum, left = zlib.crc32(data, checksum), left - len(data)
        return left == 0 and checksum == self._checksum


class _Spelling:
    """Turns codes into CSV cells, as the list of names grows. Code -1 is an empty cell."""

    def __init__(self, names: list[Hashable] | None) -> None:
        self._names = [] if names is None else names
        self._cells = np.array([""], object)

    def __call__(self, codes: Ints) -> list[str]:
        if new := self._names[len(self._cells) - 1 :]:
            cells = np.array([*map(csv_cell, new), ""], object)
            self._cells = np.concatenate([self._cells[:-1], cells])
        return self._cells.take(codes).tolist()


def _remove_lock(path: Path) -> None:
    with suppress(OSError):  # Windows keeps an open file, and there the library removes it
        path.unlink()


def _times(times: Floats) -> list[str]:
    return ["" if time != time else repr(time) for time in times.tolist()]
