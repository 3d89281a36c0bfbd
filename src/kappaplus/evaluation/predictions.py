"""The ``--predictions`` file: each row's label and predictions, as `score` reads them."""

import os
import re
import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from kappaplus.common.arrays import FloatMatrix, IntMatrix
from kappaplus.common.csv_text import csv_cell, is_predictions, numbered
from kappaplus.common.errors import InputError
from kappaplus.common.files import FileKind, PathName, exclusively, publish, replacing, writing
from kappaplus.evaluation.input_order import InputOrder
from kappaplus.evaluation.run import Run
from kappaplus.streams.cells_out import CodeCells, lines, number_cells, time_columns
from kappaplus.streams.order.names import TURN
from kappaplus.streams.stream import Block

PREDICTIONS = FileKind("file of predictions", is_predictions)


class PredictionsFile:
    """Rows go to a draft beside the file, which takes its place when the run ends.

    If the run fails, the draft is deleted, unless a checkpoint may need it to resume. So the
    draft has a fixed name, and a lock keeps a second run from writing to it.
    """

    def __init__(
        self, path: PathName, run: Run, keep_draft: bool, probabilities: bool = False
    ) -> None:
        self.path = Path(path).resolve()
        if self.path in map(Path.resolve, run.stream.files):
            raise InputError(
                f"--predictions {path} would overwrite the input. Choose another name."
            )
        self._draft = self.path.with_name(f".{self.path.name}.partial")
        self._run, self._keep_draft = run, keep_draft
        self._probabilities = probabilities
        self._size = self._checksum = 0
        self._order = InputOrder()
        self._classes = CodeCells(run.stream.schema.classes)
        self._entities = CodeCells(run.stream.schema.entities)

    def __enter__(self) -> Self:
        with writing(self.path), ExitStack() as stack:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(exclusively(self.path, wait=False))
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
            if failure is None:  # past the mark, so a resumed run writes them again
                self._file.write(_encoded(self._order.rest()))
            self._file.close()
            if failure is None:
                self._finish()

    def write(
        self, block: Block, predictions: IntMatrix, probabilities: Sequence[FloatMatrix | None] = ()
    ) -> None:
        """Append the block that the run has just taken.

        ``probabilities`` has a matrix of rows by classes for each model, if the file holds them.
        """
        schema, last = self._run.stream.schema, self._run.rows
        names = ["row", "label", *self._run.names]
        turns = np.arange(last - len(block), last) + 1
        rows = (turns if block.moves is None else turns + block.moves).tolist()
        columns = [[*map(str, rows)]]
        columns += map(self._classes, [block.labels, *predictions[: len(self._run.names)]])
        roles = time_columns(schema, block)  # named as in the data, so that the same options serve
        if block.entities is not None:
            roles.insert(0, (schema.roles.get("entity", "entity"), self._entities(block.entities)))
        if block.moves is not None:
            roles.append((TURN, [*map(str, turns.tolist())]))
        names += [name for name, _ in roles]
        columns += [cells for _, cells in roles]
        for code in range(len(schema.classes) if self._probabilities else 0):
            columns += (_shares(matrix, code, len(block)) for matrix in probabilities)
        header = _line([*numbered(names), *self._probability_names()])
        if block.moves is None:
            data = lines(columns)
        else:
            texts = [*map(",".join, zip(*columns, strict=True))]
            data = _encoded(self._order.due(rows, texts, last))
        data = data if self._size else header + data
        with writing(self.path):
            self._file.write(data)
        self._size += len(data)
        self._checksum = zlib.crc32(data, self._checksum)

    def _probability_names(self) -> list[str]:
        """They come last, class by class, so that a late class only adds to the end of a row."""
        classes = self._run.stream.schema.classes if self._probabilities else []
        return [f"{model}:{label}" for label in classes for model in numbered(self._run.names)]

    def _finish(self) -> None:
        """Publish the draft or, if a class came after its header, a copy with columns for it."""
        with self._draft.open("rb") as draft:
            records = _records(draft)
            header, names = next(records, b""), self._probability_names()
            known = next(
                (n for n in range(len(names), 0, -1) if _ends_with(header, names[n - 1])), 0
            )
            if header and known < len(names):
                header = header[:-1] + b"," + _line(names[known:])
                width, models = _count_cells(header), len(self._run.names)
                with replacing(self.path, PREDICTIONS) as copy, copy.open("wb") as file:
                    file.write(header)
                    file.writelines(_widened(record, width, models) for record in records)
                return
        publish(self._draft, self.path, PREDICTIONS)

    def mark(self) -> list[Any]:
        """Put all rows so far on disk, and return what `rewind` needs to come back here."""
        self._file.flush()
        os.fsync(self._file.fileno())
        return [self._size, self._checksum, *self._order.held()]

    def rewind(self, mark: list[Any]) -> None:
        """Before opening: carry on from the draft of a killed run, or the file of a stopped one."""
        self._size, self._checksum, *held = mark
        self._order = InputOrder(held)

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


def _line(names: Sequence[str]) -> bytes:
    return lines([csv_cell(name)] for name in names)


def _encoded(texts: Sequence[str]) -> bytes:
    return lines([texts]) if texts else b""


def _ends_with(header: bytes, name: str) -> bool:
    return header.endswith(b"," + _line([name]))


def _shares(matrix: FloatMatrix | None, code: int, rows: int) -> list[str]:
    """One class's probabilities. A class that the model has not met has none of its mass."""
    if matrix is None or not matrix.shape[1]:
        return [""] * rows
    return number_cells(matrix[:, code] if code < matrix.shape[1] else 0 * matrix[:, 0])


def _records(file: IO[bytes]) -> Iterator[bytes]:
    """The rows of a CSV file, in which a quoted cell may hold a line break."""
    record = b""
    for line in file:
        record += line
        if record.count(b'"') % 2 == 0:
            yield record
            record = b""


def _count_cells(record: bytes) -> int:
    return re.sub(rb'"[^"]*"', b"", record).count(b",") + 1


def _widened(record: bytes, width: int, models: int) -> bytes:
    """The row with a probability of 0 for each later class, from each model that gave any."""
    shares = record[:-1].rsplit(b",", models)[1:]
    zeros = b"".join(b",0" if re.fullmatch(rb"[\d.e-]+", share) else b"," for share in shares)
    return record[:-1] + zeros * ((width - _count_cells(record)) // models) + b"\n"
