"""A folder of reports, which each run replaces while sparing the user's files."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from kappaplus.common.files import atomic, exclusively, writing_in


class ReportFolder:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser()
        self._ledger = self.folder / ".kappaplus-written"  # a digest and a name on each line
        with writing_in(self.folder):  # refused now, not after a long run
            self.folder.mkdir(parents=True, exist_ok=True)
            self._ledger.touch()

    def publish(self, files: Mapping[str, bytes]) -> dict[str, Path]:
        """Replace the last run's reports, and say where each went.

        A file that the user made or edited keeps its name, and ours takes a number.
        """
        with writing_in(self.folder), exclusively(self._ledger, wait=True):
            lines = self._ledger.read_text(errors="replace").splitlines()
            ours = {path for path in self._reports() if _line(path, path.read_bytes()) in lines}
            paths = {name: _free(self.folder / name, ours, files[name]) for name in files}
            new_lines = "".join(f"{_line(paths[name], files[name])}\n" for name in files)
            with self._ledger.open("a") as ledger:  # first, in case the run is killed
                ledger.write("\n" + new_lines)
            for name, path in paths.items():
                with atomic(path) as partial:
                    partial.write_bytes(files[name])
            for stale in ours - set(paths.values()):
                stale.unlink()
            with atomic(self._ledger) as partial:
                partial.write_text(new_lines)
        return paths

    def _reports(self) -> Iterator[Path]:
        """The files in the folder that have a name from the ledger."""
        names = set(self._ledger.read_text(errors="replace").split())
        return (path for path in self.folder.iterdir() if path.name in names and path.is_file())


def publication_notes(files: Mapping[str, Path]) -> list[str]:
    """What to tell the user of `ReportFolder.publish`'s answer."""
    notes = [
        f"Kept your {name}, and wrote {path.name} beside it."
        for name, path in files.items()
        if path.name != name
    ]
    if files:
        notes.append(f"Wrote {files['report.html']}, with tables and figures beside it.")
    return notes


def _line(path: Path, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {path.name}"


def _free(wanted: Path, ours: set[Path], content: bytes) -> Path:
    numbered = (wanted.with_stem(f"{wanted.stem}.{n}") if n > 1 else wanted for n in count(1))
    return next(
        path
        for path in numbered
        if path in ours
        or not os.path.lexists(path)
        or (path.is_file() and path.read_bytes() == content)
    )
