"""Objects that a spec names as ``path/to/file.py:name``. Getting one runs the file."""

import ast
import hashlib
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from kappaplus.common.errors import InputError, did_you_mean

_WHOLE = re.compile(r"(?P<path>[^\0\n]+\.py):\w+")
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_WITHIN_SPEC = re.compile(rf"""{_QUOTED}|(?<![^\s,=(\[])([^\s,=()\[\]'"]+\.py:\w+)""")

_allowed = ContextVar("allowed", default=True)


@contextmanager
def forbidden() -> Iterator[None]:
    """For specs that come from a saved file, and not from the user."""
    token = _allowed.set(False)
    try:
        yield
    finally:
        _allowed.reset(token)


def is_reference(text: str) -> bool:
    """Whether the whole text is one. Alone, a path needs no quotes around spaces or brackets."""
    if text.endswith(".py") and "(" not in text and text.isprintable():
        raise InputError(f"Say which object in the file to use, as in {text}:model.")
    whole = _WHOLE.fullmatch(text)
    return bool(whole and ("(" not in text or os.path.exists(whole["path"])))


def quoted(spec: str) -> str:
    """The spec with its references as Python strings, so that it can be parsed."""
    return _WITHIN_SPEC.sub(lambda found: repr(found[1]) if found[1] else found[0], spec)


def fetch(reference: str) -> Any:
    """The object that a reference names."""
    source = _source(reference)
    path, name = _split(reference)
    module = _module(path, source)
    if not hasattr(module, name):
        public = [name for name in vars(module) if not name.startswith("_")]
        raise InputError(f"{path.name} defines no {name!r}.{did_you_mean(name, public)}")
    return getattr(module, name)


def instance(given: Any) -> tuple[Any, Callable[[], Any] | None, str]:
    """The object that a reference, a class or a function stands for, or else ``given`` itself.
    With it come the function that makes another and the reference, if there are any."""
    reference = given.strip() if isinstance(given, str) and is_reference(given.strip()) else ""
    found = fetch(reference) if reference else given
    # CapyMOA's classifiers cannot be made until the stream is known.
    needs_schema = hasattr(found, "from_params") and hasattr(found, "train")
    if isinstance(found, type | FunctionType | partial) and not needs_schema:
        return call(found), found, reference
    return found, None, reference


def factory(reference: str) -> Callable[..., Any]:
    """For a spec that gives arguments, as in ``file.py:Model(depth=3)``."""
    if not is_reference(reference):
        raise InputError(f"Cannot call {reference!r}: write path/to/file.py:name.")
    return partial(call, fetch(reference))


def call(function: Callable[..., Any], /, *positional: Any, **named: Any) -> Any:
    """Call a user's class or function, whose failure is bad input."""
    try:
        return function(*positional, **named)
    except InputError:
        raise
    except Exception as error:
        name = getattr(function, "__name__", type(function).__name__)
        raise InputError(f"Calling {name} failed: {type(error).__name__}: {error}") from error


def references(spec: str) -> list[str]:
    """Those that a spec holds, at any depth."""
    if is_reference(spec.strip()):
        return [spec.strip()]
    found = (match[1] or match[0][1:-1] for match in _WITHIN_SPEC.finditer(spec))
    return [text for text in found if _WHOLE.fullmatch(text)]


def fingerprint(reference: str) -> str:
    """Changes when the file does."""
    return hashlib.sha256(_source(reference)).hexdigest()


def code_fingerprint(path: str | os.PathLike[str]) -> str:
    """Changes when a file of code does, or a module beside it that it imports, at any depth."""
    digest, files = hashlib.sha256(), [Path(path).expanduser().resolve()]
    folder = files[0].parent
    for file in files:  # which grows
        digest.update(source := _source(f"{file}:"))
        found = (local for local in _imported(source, file.parent, folder) if local.is_file())
        files += [local for local in dict.fromkeys(found) if local not in files]
    return digest.hexdigest()


def _imported(source: bytes, package: Path, folder: Path) -> Iterator[Path]:
    """Where each module that the code imports would be, if it were under ``folder``."""
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):  # running the file says what is wrong
        return
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, module = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for alias in node.names:
                place = package.joinpath(*[".."] * (level - 1)).resolve() if level else folder
                for part in filter(None, f"{module}.{alias.name}".split(".")):
                    place /= part
                    yield from (place.with_suffix(".py"), place / "__init__.py")


def _split(reference: str) -> tuple[Path, str]:
    path, _, name = reference.rpartition(":")
    return Path(path).expanduser().resolve(), name


def _source(reference: str) -> bytes:
    if not _allowed.get():
        raise InputError(f"A saved file may not name code to run, as this one does: {reference}.")
    try:
        return _split(reference)[0].read_bytes()
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot open {reference.rpartition(':')[0]}: {reason}.") from error


@cache
def _module(path: Path, source: bytes) -> ModuleType:
    """Run once for each content. The name is the same in every process, for pickle's sake."""
    name = f"user_file_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:  # last, so that its neighbours hide no library
        sys.path.append(str(path.parent))
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        place = f"{path.name}{lines[-1] if lines else ''}"
        raise InputError(f"{place} failed: {type(error).__name__}: {error}") from error
    return module
