"""Checks on the files that a command will write, made before any work is done."""

import os
from contextlib import suppress
from pathlib import Path

from kappaplus.common.errors import InputError

PathName = str | os.PathLike[str]


def output_paths(data: object, **outputs: PathName | None) -> dict[str, Path]:
    """The files to write, by option. Refuses any that is the input, another, or not writable."""
    paths = {name: Path(path).expanduser() for name, path in outputs.items() if path is not None}
    taken: dict[Path, str] = {}
    for name, path in paths.items():
        if _is_input(path, data):
            raise InputError(f"--{name} {path} would overwrite the input. Choose another name.")
        if (other := taken.setdefault(path.resolve(), name)) != name:
            raise InputError(f"--{other} and --{name} both name {path}.")
        nearest = next(place for place in (path, *path.absolute().parents) if os.path.exists(place))
        if not (nearest.is_file() if nearest is path else nearest.is_dir()):
            kind = "file" if nearest is path else "folder"
            raise InputError(f"Cannot write --{name} {path}: {nearest} is not a {kind}.")
        if not os.access(nearest, os.W_OK) or (
            nearest is path and not os.access(path.parent, os.W_OK)
        ):
            raise InputError(f"Cannot write --{name} {path}: permission denied.")
    return paths


def _is_input(path: Path, data: object) -> bool:
    with suppress(OSError, ValueError):
        if isinstance(data, str | os.PathLike):
            source = os.fstat(0) if data == "-" else Path(data).expanduser().stat()
            return os.path.samestat(source, path.stat())
    return False
