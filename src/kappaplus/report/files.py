"""Write reports without ever leaving half a file or replacing one of the user's."""

import os
from pathlib import Path

from kappaplus.common.errors import InputError
from kappaplus.common.files import atomic

_OUR_PAGE = b'<meta name="generator" content="kappaplus'


def write_file(path: Path, content: str | bytes) -> None:
    """Replace the file in one step, making its folder if need be."""
    try:
        with atomic(path) as partial:
            partial.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def report_path(folder: str | os.PathLike[str]) -> Path:
    """Where the page goes in ``folder``. Ask before a long run, to be refused early."""
    path = Path(folder).expanduser() / "report.html"
    nearest = next(parent for parent in path.absolute().parents if parent.exists())
    if not nearest.is_dir():
        raise InputError(f"Cannot write {path}: {nearest} is a file, not a folder.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write {path}: {nearest} is read-only. Choose another with --out.")
    if path.exists() and not (path.is_file() and _OUR_PAGE in path.read_bytes()[:500]):
        raise InputError(f"{path} is not a kappaplus report. Move it, or choose another --out.")
    return path
