"""Checks on the files that a command will write, made before any work is done."""

import os
from contextlib import suppress
from pathlib import Path

from kappaplus.commands.curve_file import CURVES
from kappaplus.common.errors import InputError
from kappaplus.common.files import FileKind, check_writable
from kappaplus.evaluation.predictions import PREDICTIONS

PathName = str | os.PathLike[str]

_KINDS = {
    "predictions": PREDICTIONS,
    "curve": CURVES,
    # An existing checkpoint is opened to resume from, which refuses any other file.
    "checkpoint": FileKind("checkpoint", lambda head: True),
}


def output_paths(data: object, **outputs: PathName | None) -> dict[str, Path]:
    """The files to write, by option. Refuses any that is the input, another, or the user's."""
    paths = {name: Path(path).expanduser() for name, path in outputs.items() if path is not None}
    taken: dict[Path, str] = {}
    for name, path in paths.items():
        if _is_input(path, data):
            raise InputError(f"--{name} {path} would overwrite the input. Choose another name.")
        if (other := taken.setdefault(path.resolve(), name)) != name:
            raise InputError(f"--{other} and --{name} both name {path}.")
        if name != "curve" and os.path.exists(path) and not path.is_file():
            raise InputError(f"Cannot write --{name} {path}: it is not a file.")
        check_writable(path, _KINDS[name])
    return paths


def _is_input(path: Path, data: object) -> bool:
    with suppress(OSError, ValueError):
        if isinstance(data, str | os.PathLike):
            source = os.fstat(0) if data == "-" else Path(data).expanduser().stat()
            return os.path.samestat(source, path.stat())
    return False
