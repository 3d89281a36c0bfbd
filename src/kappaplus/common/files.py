"""All-or-nothing writing of files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kappaplus.common.errors import InputError


@contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of ``path`` only if the block succeeds."""
    given = Path(path)
    if given.exists() and not given.is_file():  # a device or a pipe must not be replaced
        yield given
        return
    target = given.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{os.urandom(6).hex()}.partial{target.suffix}")
    try:
        yield partial
        if target.exists():  # a private file stays private
            partial.chmod(target.stat().st_mode & 0o777)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """A failure to write in this block is bad input, and names the folder."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}.") from error
