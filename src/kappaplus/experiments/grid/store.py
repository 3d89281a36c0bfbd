"""Finished cells on disk, a file for each."""

import json
import os
from pathlib import Path

from kappaplus.common.files import atomic, writing_in
from kappaplus.experiments.grid.cell import Record, digest

FORMAT_VERSION = 1


class Store:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._cells = Path(folder).expanduser() / "cells"
        with writing_in(self._cells):  # refused now, not after the first cell
            self._cells.mkdir(parents=True, exist_ok=True)

    def load(self, key: str) -> Record | None:
        """The stored cell, unless it is absent, cut short or altered."""
        try:
            stored = json.loads((self._cells / f"{key}.json").read_bytes())
            record = stored["cell"]
            intact = stored["checksum"] == digest([key, record])
            return record if intact and stored["format_version"] == FORMAT_VERSION else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def save(self, key: str, record: Record) -> None:
        stored = {"format_version": FORMAT_VERSION, "checksum": digest([key, record])}
        with writing_in(self._cells), atomic(self._cells / f"{key}.json") as partial:
            partial.write_text(json.dumps(stored | {"cell": record}) + "\n")
