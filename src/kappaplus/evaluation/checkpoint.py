"""Saves a run at intervals, and resumes it on the same data and settings only."""

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.evaluation.predictions import PredictionsFile
from kappaplus.evaluation.run import Run
from kappaplus.storage import archive
from kappaplus.streams.stream import Block

KIND = "checkpoint"
LEAST_SECONDS = 1.0  # between saves
_MOST_SHARE = 0.05  # of a run's time that goes on saving


class Checkpoint:
    """To resume, the stream is read again from its start, and the rows already done are checked
    against a fingerprint and passed over. So a pipe resumes too, and a file may have grown."""

    def __init__(self, path: str | PathLike[str], run: Run, file: PredictionsFile | None) -> None:
        self.path, self._run, self._file = Path(path), run, file
        self._hashes: dict[str, Any] = defaultdict(hashlib.sha256)
        self._due = 0.0  # the first save comes at once, to find out early if it cannot be done

    def resume(self, blocks: Iterator[Block]) -> Iterator[Block]:
        """Restore the run, if it was saved before. Returns the blocks that are still to do."""
        if not self.path.exists() or self.path.stat().st_size == 0:
            return blocks
        saved, arrays = archive.read(self.path, KIND)
        for name, now in self._settings().items():
            if (then := saved["settings"][name]) != now:
                raise self._refusal(f"with {name} = {then}, not {now}")
        rest = self._skip(blocks, saved["rows"])
        classes = self._classes()[: len(saved["classes"])]
        found = self._fingerprint()
        if "format" not in saved:  # the first release's blocks had fewer arrays
            found = {name: found.get(name, "") for name in saved["fingerprint"]}
        if found != saved["fingerprint"] or classes != saved["classes"][: len(classes)]:
            raise self._refusal(f"on other data: the first {saved['rows']:,} rows differ")
        if self._file:
            self._file.rewind(saved["predictions"])
        self._run.restore(arrays)
        self._run.resumed_at = self._run.rows
        return rest

    def passed(self, block: Block) -> None:
        """Take note of a block that the run has taken, and save if it is time."""
        self._absorb(block)
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        if not self._run.rows:
            return
        start = time.monotonic()
        try:
            meta = {
                "format": 2,
                "settings": self._settings(),
                "rows": self._run.rows,
                "fingerprint": self._fingerprint(),
                "classes": self._classes(),
                "predictions": self._file.mark() if self._file else None,
            }
            archive.write(self.path, KIND, meta, self._run.state())
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {error.strerror}.") from error
        end = time.monotonic()
        self._due = end + max(LEAST_SECONDS, (end - start) / _MOST_SHARE)

    def _skip(self, blocks: Iterator[Block], rows: int) -> Iterator[Block]:
        left = rows
        for block in blocks:
            self._absorb(block[:left])
            if len(block) >= left:
                return chain([block[left:]], blocks)
            left -= len(block)
        raise self._refusal(f"on other data: it had {rows:,} rows or more, not {rows - left:,}")

    def _absorb(self, block: Block) -> None:
        for name, array in vars(block).items():
            if array is None or not array.size or name == "identifiers":
                continue
            if array.dtype == object:
                self._hashes[name].update("".join(map("{!a},".format, array.flat)).encode())
            else:
                self._hashes[name].update(np.ascontiguousarray(array))

    def _fingerprint(self) -> dict[str, str]:
        return {name: digest.hexdigest() for name, digest in self._hashes.items()}

    def _classes(self) -> list[str]:
        return [str(name) for name in self._run.stream.schema.classes]

    def _settings(self) -> dict[str, Any]:
        settings = {"learners": self._run.names, **asdict(self._run.settings)}
        settings["a predictions file"] = self._file is not None
        return json.loads(json.dumps(settings))

    def _refusal(self, reason: str) -> InputError:
        return InputError(
            f"The checkpoint {self.path} was made {reason}. Delete it, or name another, to "
            "start afresh."
        )
