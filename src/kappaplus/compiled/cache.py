"""Compiled code on disk.

Numba's own cache misses an edited callee in another file, writes beside the source, and lets
processes that start together each compile everything. Here an entry is named by the content of
all that went into it, and is compiled under a lock. Entries that go unused are removed.
"""

import hashlib
import os
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache

from kappaplus.common.files import atomic
from kappaplus.common.notices import announce_compile
from kappaplus.compiled.entries import from_bytes, to_bytes

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from (kappaplus[\w.]*) import", re.MULTILINE)
# No machine code comes from these, so an edit to one of them spoils no entry.
_PYTHON_ONLY = tuple(
    f"kappaplus.{name}."
    for name in (
        "recipes", "storage", "common.errors", "common.files", "common.notices", "learners.base",
        "compiled.cache", "compiled.explaining", "compiled.storing",
    )
)  # fmt: skip
_ENTRY = re.compile(r"[\w.<>]+-[0-9a-f]{24}")
_HOUR = 3600
KEPT_SECONDS, KEPT_BYTES = 30 * 24 * _HOUR, 256 << 20
_MODULE = re.compile(r"\b(kappaplus[\w.]*)\.\w+")


def cache_directory() -> Path:
    if chosen := os.environ.get("KAPPAPLUS_CACHE_DIR"):
        return Path(chosen)
    if numba.config.CACHE_DIR:
        return Path(numba.config.CACHE_DIR, "kappaplus")
    return platformdirs.user_cache_path("kappaplus")


@cache
def _source(module: str) -> bytes:
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()


@cache
def _imports(module: str) -> list[str]:
    names = (match.decode() for match in _IMPORT.findall(_source(module)))
    return [name for name in names if not f"{name}.".startswith(_PYTHON_ONLY)]


def note_source(module: str) -> None:
    """Called while a module loads. Otherwise a process that outlives an upgrade would file the
    old code under the new source."""
    if module.startswith("kappaplus."):
        _source_digest(module)


@cache
def _source_digest(module: str) -> str:
    """A hash of a module, of what it imports, and so on through every module with kernels."""
    found, unread = set(), [module, "kappaplus.compiled.lowering", "kappaplus.compiled.entries"]
    while unread:
        name = unread.pop()
        if name not in found:
            found.add(name)
            if name == module or b"kappaplus.compiled" in _source(name):
                unread += _imports(name)
    return hashlib.sha256(b"".join(_source(name) for name in sorted(found))).hexdigest()


@cache
def evict(folder: Path) -> None:
    """Keep the entries used most recently. Runs once, in a process that compiles."""
    entries = []
    with suppress(OSError):
        for path in folder.iterdir():
            with suppress(OSError):  # another process may be evicting too
                if _ENTRY.fullmatch(path.name):
                    entries.append(((status := path.stat()).st_mtime, status.st_size, path))
    kept_bytes, oldest = 0, time.time() - KEPT_SECONDS
    for used, size, path in sorted(entries, reverse=True):
        kept_bytes += size
        if used < oldest or kept_bytes > KEPT_BYTES:
            with suppress(OSError):
                path.unlink()
                Path(f"{path}.lock").unlink()


def _note_use(path: Path) -> None:
    with suppress(OSError):  # a read-only cache still serves
        if path.stat().st_mtime < time.time() - _HOUR:
            os.utime(path)


@cache
def _warn_uncached(reason: str | None) -> None:
    warnings.warn(
        f"Compiled code cannot be kept in {cache_directory()} ({reason}), so every run compiles "
        "afresh. Set KAPPAPLUS_CACHE_DIR to a writable folder.",
        stacklevel=1,
    )


class KernelCache(NullCache):
    """The entries of one function, which ``module`` defines or inherits."""

    def __init__(self, function: Callable[..., Any], module: str) -> None:
        self._name = function.__qualname__
        self._module = module
        note_source(module)

    def _path(self, signature: Any, codegen: Any) -> Path:
        compiler_settings = numba.__version__, numba.config.BOUNDSCHECK, sys.version
        modules = {self._module, *_MODULE.findall(str(signature))}  # those of its states too
        key = sorted(map(_source_digest, modules)), signature, codegen.magic_tuple()
        digest = hashlib.sha256(repr((key, compiler_settings)).encode()).hexdigest()
        return cache_directory() / f"{self._name}-{digest[:24]}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            stored = (path := self._path(sig, target_context.codegen())).read_bytes()
        except OSError:
            return None
        checksum, payload = stored[:32], stored[32:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        _note_use(path)
        return from_bytes(payload, target_context)

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # addresses that only hold in this process
            return
        evict(cache_directory())
        payload = to_bytes(cres)
        try:
            with atomic(self._path(sig, cres.codegen)) as partial:
                partial.write_bytes(hashlib.sha256(payload).digest() + payload)
        except OSError as error:
            _warn_uncached(error.strerror)

    @contextmanager
    def locked(self, signature: Any, codegen: Any) -> Iterator[None]:
        """Make other processes wait for this entry, so that they load it instead of compiling."""
        from filelock import FileLock

        announce_compile(built_in=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(f"{self._path(signature, codegen)}.lock"))
            except OSError as error:
                _warn_uncached(error.strerror)
            yield
