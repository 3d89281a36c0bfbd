"""A digest of the user's own code in a learner, so that nothing stored outlives an edit."""

import hashlib
import inspect
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from kappaplus.recipes import user_files
from kappaplus.recipes.parameters import Recipe

_PLAIN = bool, int, float, complex, str, bytes, type(None)
_DEEPEST = 6  # levels of containers and of objects' attributes


def code_digest(recipe: Recipe) -> str:
    """Changes with the code and constants that the recipe's classes use, in a notebook too, and
    with the files that they come from. Installed libraries count by their versions."""
    reader = _Reader()
    words = [*reader.describe(recipe, 0)]
    words += sorted(map(user_files.code_fingerprint, reader.files))
    return hashlib.sha256("\n".join([*words, *sorted(reader.libraries)]).encode()).hexdigest()


class _Reader:
    def __init__(self) -> None:
        self.files: set[str] = set()
        self.libraries: set[str] = set()
        self._seen: dict[int, object] = {}  # held, so that no other object takes an id

    def describe(self, value: Any, depth: int) -> Iterator[str]:
        if isinstance(value, _PLAIN):
            yield ascii(value)
        elif isinstance(value, np.ndarray | np.generic) and value.dtype != object:
            yield hashlib.sha256(value.tobytes()).hexdigest()
        elif isinstance(value, set | frozenset):
            yield from sorted(ascii(item) for item in value if isinstance(item, _PLAIN))
        elif id(value) not in self._seen and depth <= _DEEPEST:
            self._seen[id(value)] = value
            is_code = isinstance(value, type | CodeType | Recipe) or inspect.isfunction(value)
            for part in self._parts(value):
                yield from self.describe(part, 0 if is_code else depth + 1)

    def _parts(self, value: Any) -> list[Any]:
        if isinstance(value, list | tuple):
            return [*value]
        if isinstance(value, dict):
            return [part for pair in value.items() for part in pair]
        if isinstance(value, Recipe):  # its repr covers our own classes and plain parameters
            return [type(value), *(v for v in value.parameters().values() if not _is_plain(v))]
        if isinstance(value, CodeType):
            return [value.co_code, value.co_names, *value.co_consts]
        if isinstance(value, property):
            return [value.fget]
        if inner := _wrapped(value):
            return inner
        if inspect.isfunction(value):
            return _used_by(value) if self._is_own(value.__module__) else []
        if isinstance(value, type):
            return _members(value) if self._is_own(value.__module__) else []
        if isinstance(value, ModuleType):
            self._is_own(value.__name__)
            return []
        return [type(value), *getattr(value, "__dict__", {}).values()]

    def _is_own(self, name: str | None) -> bool:
        """Whether a module is the user's. Notes its file, or else its library's version."""
        library = str(name).partition(".")[0]
        if library == "kappaplus" or library in sys.stdlib_module_names:
            return False
        file = getattr(sys.modules.get(str(name)), "__file__", None)
        version = getattr(sys.modules.get(library), "__version__", None)
        if file and version and {"site-packages", "dist-packages"} & {*Path(file).parts}:
            self.libraries.add(f"{library} {version}")
            return False
        # The script that starts a run is not taken whole, since it also holds the limit.
        if file and file.endswith(".py") and name != "__main__" and Path(file).is_file():
            self.files.add(file)
        return True


def _is_plain(value: Any) -> bool:
    return isinstance(value, _PLAIN)


def _wrapped(value: Any) -> list[Any]:
    """What a kernel, a method or a `functools.partial` calls, and the last's arguments."""
    if isinstance(value, staticmethod | classmethod) or inspect.ismethod(value):
        return [value.__func__]
    if "py_func" in getattr(value, "__dict__", ()):
        return [value.py_func]
    return [value.func, value.args, value.keywords] if isinstance(value, partial) else []


def _members(cls: type) -> list[Any]:
    """Python adds members such as ``__slotnames__`` as a class is used, so those do not count."""
    members = vars(cls).items()
    return [*cls.__bases__, *(v for k, v in members if inspect.isfunction(v) or k[:2] != "__")]


def _used_by(function: Any) -> list[Any]:
    codes, names = [function.__code__], set()
    for code in codes:  # which grows
        names.update(code.co_names)
        codes += filter(inspect.iscode, code.co_consts)
    used = [function.__globals__[name] for name in sorted(names & function.__globals__.keys())]
    closure = inspect.getclosurevars(function).nonlocals
    return [function.__code__, function.__defaults__, function.__kwdefaults__, closure, *used]
