"""Saves a run at intervals, and resumes it only if nothing that shaped it has changed."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.common.files import writing
from kappaplus.evaluation.fingerprint import Fingerprint
from kappaplus.evaluation.predictions import PredictionsFile
from kappaplus.evaluation.run import Run
from kappaplus.recipes.own_code import code_digest
from kappaplus.storage import archive
from kappaplus.streams.stream import Block

KIND = "checkpoint"
LEAST_SECONDS = 1.0  # between saves
_MOST_SHARE = 0.05  # of a run's time that goes on saving
_CATCH_UP_ROWS = 4096  # at a time, since each has a probability for each class and baseline
_OLD_TIES = "by release 0.1.0, in which rows that share a time saw each other's labels"


class Checkpoint:
    """To resume, the stream is read again from its start, and the rows already done are checked
    against a fingerprint and passed over. So a pipe resumes too, and a file may have grown."""

    def __init__(self, path: str | PathLike[str], run: Run, file: PredictionsFile | None) -> None:
        self.path, self._run, self._file = Path(path).expanduser(), run, file
        self._fingerprint = Fingerprint(run.stream.schema)
        self._code = [*map(code_digest, run.learners)]
        self._due = 0.0  # the first save comes at once, to find out early if it cannot be done

    def resume(self, blocks: Iterator[Block]) -> Iterator[Block]:
        """Restore the run, if it was saved before. Returns the blocks that are still to do."""
        if not self.path.exists() or self.path.stat().st_size == 0:
            return blocks
        saved, arrays = archive.read(self.path, KIND)
        self._check_settings(saved)
        if "code" not in saved:
            return self._resume_version_1(blocks, saved, arrays)
        rest = self._pass_over(blocks, saved)
        if (name := _first_difference(saved["columns"], self._fingerprint.columns())) is not None:
            raise self._refusal(f"with {name} read in another way")
        self._restore(self._run.restore, saved, arrays)
        return rest

    def passed(self, block: Block) -> None:
        """Take note of a block that the run has taken, and save if it is time."""
        self._fingerprint.add(block)
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        if not self._run.rows:
            return
        start = time.monotonic()
        meta = {
            "settings": self._settings(),
            "code": self._code,
            "rows": self._run.rows,
            "fingerprint": self._fingerprint.rows(),
            "columns": self._fingerprint.columns(),
            "classes": self._classes(),
            "predictions": self._file.mark() if self._file else None,
        }
        archive.write(self.path, KIND, meta, self._run.state())
        end = time.monotonic()
        self._due = end + max(LEAST_SECONDS, (end - start) / _MOST_SHARE)

    def _check_settings(self, saved: dict[str, Any]) -> None:
        then, now = saved["settings"], self._settings()
        if (name := _first_difference(then, now)) is not None:
            values = [settings.get(name, "its default") for settings in (then, now)]
            raise self._refusal(f"with {name} = {values[0]}, not {values[1]}")
        for name, old, new in zip(self._run.names, saved.get("code", ()), self._code, strict=False):
            if old != new:
                raise self._refusal(
                    f"with other code: {name}, or a library that it uses, has changed since it "
                    "was saved"
                )

    def _pass_over(
        self, blocks: Iterator[Block], saved: dict[str, Any], *takers: Callable[[Block], None]
    ) -> Iterator[Block]:
        """Check the rows that were done, hand them to the ``takers``, and return the rest."""
        rows = left = saved["rows"]
        for block in blocks:
            for take in self._fingerprint.add, *takers:
                take(block[:left])
            if len(block) >= left:
                self._check_rows(saved)
                return filter(len, chain([block[left:]], blocks))
            left -= len(block)
        raise self._refusal(f"on other data: it had {rows:,} rows or more, not {rows - left:,}")

    def _check_rows(self, saved: dict[str, Any]) -> None:
        found, classes = self._fingerprint.rows(), self._classes()[: len(saved["classes"])]
        if "code" not in saved:  # blocks have gained arrays, and times are found without --time
            compared = {"weights", "entities", "label_times", "predictions", *saved["fingerprint"]}
            found = {name: digest for name, digest in found.items() if name in compared}
        if found != saved["fingerprint"] or classes != saved["classes"][: len(classes)]:
            raise self._refusal(
                f"on other data, or on data read in another way: the first {saved['rows']:,} rows "
                "differ"
            )

    def _restore(
        self, restore: Callable[[archive.Arrays], None], saved: Any, arrays: archive.Arrays
    ) -> None:
        if self._file:
            self._file.rewind(saved["predictions"])
        restore(arrays)
        self._run.resumed_at = self._run.rows

    def _resume_version_1(
        self, blocks: Iterator[Block], saved: dict[str, Any], arrays: archive.Arrays
    ) -> Iterator[Block]:
        """The baselines and counts that release 0.1.0 lacked catch up on the rows that it did."""
        run, schema = self._run, self._run.stream.schema
        clock = schema.clock
        if "time" in schema.roles and clock.simultaneous:
            has_tie = _tie_finder(saved["rows"])
            if not run.stream.repeatable:
                blocks = self._refusing(has_tie, blocks)
            elif any(map(has_tie, run.stream.blocks())):
                return self._start_afresh(blocks)
        schema.clock = replace(clock, simultaneous=False)  # as its learners were taught
        try:
            rest = self._pass_over(blocks, saved, self._catch_up)
        finally:
            schema.clock = clock
        kinds = arrays.get("learner0/0.row.is_nominal")
        if kinds is not None and kinds.tolist() != self._fingerprint.kinds():
            raise self._refusal("with other columns read as nominal")
        self._restore(run.restore_version_1, saved, arrays)
        return rest

    def _refusing(
        self, has_tie: Callable[[Block], bool], blocks: Iterator[Block]
    ) -> Iterator[Block]:
        for block in blocks:
            if has_tie(block):
                raise self._refusal(_OLD_TIES)
            yield block

    def _start_afresh(self, blocks: Iterator[Block]) -> Iterator[Block]:
        if (kept := self.path.with_name(f"{self.path.name}.old")).exists():
            raise self._refusal(_OLD_TIES)
        with writing(kept):
            self.path.rename(kept)
        self._run.notes.append(
            f"Started afresh: the checkpoint was made {_OLD_TIES}. It is now {kept.name}."
        )
        return blocks

    def _catch_up(self, block: Block) -> None:
        for piece in block.split(_CATCH_UP_ROWS):
            self._run.catch_up(piece)

    def _classes(self) -> list[str]:
        return [str(name) for name in self._run.stream.schema.classes]

    def _settings(self) -> dict[str, Any]:
        settings = {"learners": self._run.names, **self._run.settings.as_json()}
        settings["a predictions file"] = self._file is not None
        return json.loads(json.dumps(settings))

    def _refusal(self, reason: str) -> InputError:
        return InputError(
            f"The checkpoint {self.path} was made {reason}. Delete it, or name another, to "
            "start afresh."
        )


def _tie_finder(rows: int) -> Callable[[Block], bool]:
    """Takes blocks in turn, and says if two of the first ``rows`` and the next share a time."""
    latest, left = -np.inf, rows + 1

    def has_tie(block: Block) -> bool:
        nonlocal latest, left
        times = np.append(latest, () if block.times is None else block.times[: max(left, 0)])
        latest, left = times[-1], left - len(block)
        return bool((np.diff(times) == 0).any())

    return has_tie


def _first_difference(then: dict[str, Any], now: dict[str, Any]) -> str | None:
    return next((name for name in now | then if then.get(name) != now.get(name)), None)
