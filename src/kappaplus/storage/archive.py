"""The file format of saved models and checkpoints: JSON and arrays in a zip, and never code."""

import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.common.files import FileKind, replacing

FORMAT_VERSION = 2  # of the container; each stored class has a version of its own
_HEADER, _DATA = "header.json", "arrays.bin"
FILE = FileKind(
    "model or checkpoint", lambda head: head[:2] == b"PK" and head[30:41] == _HEADER.encode()
)

Arrays = dict[str, np.ndarray]


def write(path: str | os.PathLike[str], kind: str, meta: Any, arrays: Arrays) -> None:
    """Save JSON-able ``meta`` and numeric ``arrays``. The file is replaced whole or not at all."""
    index = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    data = b"".join(array.tobytes() for array in arrays.values())
    header = {"format_version": FORMAT_VERSION, "kind": kind, "meta": meta, "arrays": index}
    header["checksum"] = _checksum(json.loads(json.dumps(header)), data)
    with (
        replacing(path, FILE) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped,
    ):
        zipped.writestr(_HEADER, json.dumps(header))
        zipped.writestr(_DATA, data)


def read(path: str | os.PathLike[str], kind: str) -> tuple[Any, Arrays]:
    """The ``meta`` and ``arrays`` that `write` saved. Compiled code trusts them, so they are
    refused unless they are exactly what was written."""
    try:
        with zipfile.ZipFile(os.path.expanduser(path)) as zipped:
            header, data = json.loads(zipped.read(_HEADER)), zipped.read(_DATA)
        newer = header["format_version"] > FORMAT_VERSION
        intact = newer or header.pop("checksum") == _checksum(header, data)
        if intact and not newer:
            found, meta, arrays = header["kind"], header["meta"], _unpack(header["arrays"], data)
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error
    except (
        zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, TypeError,
        ValueError,
    ):  # fmt: skip
        intact = newer = False
    if newer:
        raise InputError(f"{path} was written by a later release. Upgrade kappaplus to open it.")
    if not intact:
        raise InputError(f"{path} is damaged, or is not a kappaplus {kind}.")
    if found != kind:
        raise InputError(f"{path} is a {found}, not a {kind}.")
    return meta, arrays


def nested(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The arrays under names that start with ``prefix``, to store them beside others."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def within(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The inverse of `nested`."""
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}


def _checksum(header: Any, data: bytes) -> str:
    digest = hashlib.sha256(json.dumps(header).encode())
    digest.update(data)
    return digest.hexdigest()


def _unpack(index: list[Any], data: bytes) -> Arrays:
    arrays, offset = {}, 0
    for name, dtype, shape in index:
        if np.dtype(dtype).kind not in "biuf":  # objects would be raw pointers
            raise TypeError(dtype)
        arrays[name] = np.ndarray(shape, dtype, data, offset).copy()
        offset += arrays[name].nbytes
    return arrays
