"""An object of another library, as the pattern for fresh copies. No library is imported for it."""

import copy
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

_LONGEST_NAME = 60
_PLAIN = bool, int, float, str, type(None)
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def descends_from(library: str, given: Any) -> bool:
    """Whether an object, or a class, has a base class of that library."""
    ancestors = (given if isinstance(given, type) else type(given)).__mro__
    return any(library_of(ancestor) == library for ancestor in ancestors)


def library_of(cls: type) -> str:
    return cls.__module__.partition(".")[0]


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

    def __repr__(self) -> str:
        return self.name

    def fresh(self, seed: Seed) -> Any:
        """A copy. ``seed`` applies as it does to our own learners."""
        try:
            return _copy(self.factory() if self.factory else self.example, seed, self.factory)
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


def seed_for(own: Any, seed: Seed) -> Any:
    """Our rule for seeds, as a number that any library takes."""
    if own is not None and not (isinstance(own, int) and seed.place):
        return own
    return Seed(seed.value if own is None else own, seed.place).number() % 2**31


def _copy(model: Any, seed: Seed, is_new: object) -> Any:
    if descends_from("river", model) and (parameters := _river_parameters(model)) is not None:
        return model.clone(_river_seeds(parameters, seed))
    if descends_from("sklearn", model) and hasattr(model, "get_params"):
        from sklearn import clone

        seeds = {
            name: seed_for(own, seed)
            for name, own in model.get_params().items()
            if name.rpartition("__")[2] == "random_state"
        }
        return clone(model).set_params(**seeds)
    if is_new:
        return model
    if descends_from("capymoa", model):
        return type(model).from_params(None, model.get_params())
    return model.clone() if hasattr(model, "clone") else copy.deepcopy(model)


def _river_parameters(model: Any) -> dict[str, Any] | None:
    try:
        return dict(model._get_params())
    except AttributeError:  # a user's subclass that does not keep its arguments
        return None


def _river_seeds(parameters: Mapping[str, Any], seed: Seed) -> dict[str, Any]:
    """The changes that set every seed. River nests parameters as dicts, or as (class, dict)."""
    changes = {}
    for name, value in parameters.items():
        match value:
            case _ if name == "seed":
                changes[name] = seed_for(value, seed)
            case (type() as cls, dict() as nested) if inner := _river_seeds(nested, seed):
                changes[name] = cls, inner
            case dict() if inner := _river_seeds(value, seed):
                changes[name] = inner
    return changes


def _describe(model: Any) -> str:
    """Its class, and the parameters that are not at their defaults."""
    cls = model if isinstance(model, type) else type(model)
    library = library_of(cls)
    if library == "sklearn":
        return f"sklearn.{model.__repr__(N_CHAR_MAX=10**6)}"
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
    parameters = _river_parameters(model) or {}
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
