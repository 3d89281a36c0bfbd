"""An object of another library, as the pattern for fresh copies. No library is imported for it."""

import hashlib
import inspect
import pickle
import re
import textwrap
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.compiled.random import Seed
from kappaplus.recipes import user_files
from kappaplus.recipes.copies import descends_from, library_of, river_parameters, untrained

_LONGEST_NAME = 60
_PLAIN = bool, int, float, str, type(None)
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


class Prototype:
    """Copies are untrained where the library can make them so, and otherwise deep.

    ``factory`` makes them instead, if the user gave one. ``reference`` is ``file.py:name``.
    """

    def __init__(
        self, example: Any, factory: Callable[[], Any] | None = None, reference: str = ""
    ) -> None:
        self.example, self.factory = example, factory
        described = _ADDRESS.sub("", _describe(example))
        self.name = reference or _shortened(described)
        source = user_files.fingerprint(reference) if reference else ""
        self._digest = hashlib.sha256((described + source).encode()).digest()

    @classmethod
    def coerce(cls, value: Any) -> "Prototype":
        """From an object, its class, a function that makes one, or ``"file.py:name"``."""
        return value if isinstance(value, cls) else cls(*user_files.instance(value))

    def __repr__(self) -> str:
        return self.name

    def fresh(self, seed: Seed) -> Any:
        """A copy. ``seed`` applies as it does to our own learners."""
        try:
            model = self.factory() if self.factory else self.example
            return untrained(model, seed, is_new=model is not self.example)
        except Exception as error:
            raise InputError(
                f"Cannot copy {self.name} ({type(error).__name__}: {error}). "
                "Pass its class, or a function that makes a new one."
            ) from error

    def pickle(self, trained: Any) -> np.ndarray:
        """Bytes for a checkpoint."""
        try:
            return np.frombuffer(self._digest + pickle.dumps(trained), np.uint8)
        except Exception as error:
            raise InputError(
                f"{self.name} cannot be saved: pickle fails on it ({error})."
            ) from error

    def unpickle(self, saved: np.ndarray) -> Any:
        """This can run code, so it is reached only when the user has passed this very model."""
        data = saved.tobytes()
        if not data.startswith(self._digest):
            raise InputError(f"{self.name} has changed since it was saved, so it cannot resume.")
        try:
            return pickle.loads(data[len(self._digest) :])
        except Exception as error:
            raise InputError(f"Cannot restore {self.name}: {error}.") from error


def _describe(model: Any) -> str:
    """Its class, and the parameters that are not at their defaults."""
    cls = model if isinstance(model, type) else type(model)
    library = library_of(cls)
    if library == "sklearn":
        return f"sklearn.{model.__repr__(N_CHAR_MAX=10**6)}"
    if library == "xgboost":  # whose own repr lists dozens of unset parameters
        given = model.get_params(deep=False).items()
        return _call(cls, {name: value for name, value in given if repr(value) != "nan"})
    if library == "river":
        return f"river.{_describe_river(model)}"
    if library == "capymoa":
        return f"capymoa.{_call(cls, {} if model is cls else model.get_params())}"
    if cls.__repr__ is not object.__repr__ and not descends_from("river", model):
        return repr(model)
    arguments = {name: getattr(model, name) for name in _defaults(cls) if hasattr(model, name)}
    return _call(cls, {name: v for name, v in arguments.items() if isinstance(v, _PLAIN)})


def _describe_river(model: Any) -> str:
    if not descends_from("river", model):
        return repr(model)
    if hasattr(model, "steps"):
        return " | ".join(map(_describe_river, model.steps.values()))
    parameters = river_parameters(model) or {}
    try:
        defaults = type(model)()._get_params()  # the signature says None for most parts
    except Exception:
        defaults = _defaults(type(model))
    changed = [name for name in parameters if not _same(parameters[name], defaults.get(name))]
    values = {name: getattr(model, name, parameters[name]) for name in changed}
    arguments = ", ".join(f"{name}={_describe_river(value)}" for name, value in values.items())
    return f"{type(model).__name__}({arguments})"


def _call(cls: type, arguments: Mapping[str, Any]) -> str:
    defaults = _defaults(cls)
    changed = [f"{k}={v!r}" for k, v in arguments.items() if not _same(v, defaults.get(k))]
    return f"{cls.__name__}({', '.join(changed)})"


def _defaults(cls: type) -> dict[str, Any]:
    parameters = inspect.signature(cls.__init__).parameters  # type: ignore[misc]
    return {name: parameter.default for name, parameter in parameters.items()}


def _same(first: Any, second: Any) -> bool:
    return _ADDRESS.sub("", repr(first)) == _ADDRESS.sub("", repr(second))


def _shortened(text: str) -> str:
    """One line. A name that is cut ends in a digest, so that two models stay distinct."""
    line = textwrap.shorten(text, width=10**9)
    if len(line) <= _LONGEST_NAME:
        return line
    return f"{line[: _LONGEST_NAME - 6]}…#{hashlib.sha256(line.encode()).hexdigest()[:4]}"
