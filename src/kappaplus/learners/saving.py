"""Saved models: parameters and names as JSON, and what was learned as arrays."""

import os
from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import TYPE_CHECKING, Any
from uuid import UUID

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.recipes import registry, user_files
from kappaplus.recipes.parameters import Recipe
from kappaplus.recipes.pickling import StoredRecipe
from kappaplus.storage import archive
from kappaplus.streams.stream import Feature, Schema

if TYPE_CHECKING:
    from kappaplus.learners.base import Learner

KIND = "model"

# The types that JSON lacks and that are saved as text: how each is written, and read.
_AS_TEXT: dict[type, tuple[Callable[[Any], str], Callable[[str], Any]]] = {
    bytes: (bytes.hex, bytes.fromhex),
    Decimal: (str, Decimal),
    UUID: (str, UUID),
    date: (date.isoformat, date.fromisoformat),
    datetime: (datetime.isoformat, datetime.fromisoformat),
    time: (time.isoformat, time.fromisoformat),
}
_READERS = {kind.__name__: read for kind, (_, read) in _AS_TEXT.items()}
_COLLECTIONS = {"tuple": tuple, "frozenset": frozenset}


def save(learner: "Learner", path: str | os.PathLike[str]) -> None:
    if foreign := [part for part in learner.walk() if part.foreign]:
        raise InputError(f"{foreign[0]} is not ours, so it cannot be saved as data. Use pickle.")
    learned = learner.__getstate__()
    meta = {name: _written(learned[name]) for name in ("seed", "waiting_ids", "max_waiting")}
    meta |= {"learner": _written(learner), "schema": _schema_written(learned["schema"])}
    arrays = learned["state"] | archive.nested("waiting", learned["waiting"])
    archive.write(path, KIND, meta, arrays)


def load(path: str | os.PathLike[str], *classes: type[StoredRecipe]) -> "Learner":
    """Open a model that `Learner.save` wrote, in this release or an earlier one.

    Nothing in the file is run, and the model goes on as if it had never been saved.

    Args:
        path: The file.
        classes: Your own learner and detector classes, if the model has any.

    Example:
        >>> import tempfile
        >>> import kappaplus as kp
        >>> model = kp.NaiveBayes()
        >>> model.learn_one({"price": 0.05}, "UP")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     model.save(f"{folder}/bayes.model")
        ...     kp.load(f"{folder}/bayes.model").predict_one({"price": 0.06})
        'UP'
    """
    meta, arrays = archive.read(path, KIND)
    own = {cls.__name__: cls for cls in classes}
    try:
        with user_files.forbidden():
            learner = _read(meta["learner"], own).clone()
        state = {name: array for name, array in arrays.items() if not name.startswith("waiting/")}
        learner._take_on(
            meta
            | {"schema": _schema_read(meta["schema"]), "state": state}
            | {"waiting_ids": _read(meta.get("waiting_ids", []), {})}
            | {"waiting": archive.within("waiting", arrays)}
        )
    except InputError as error:
        raise InputError(f"Cannot open {path}. {error}") from error
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a model that kappaplus saved.") from error
    return learner


def _schema_written(schema: Schema | None) -> Any:
    if schema is None:
        return None
    return _written([
        [[feature.name, feature.values] for feature in schema.features],
        schema.target, schema.classes, schema.classes_declared, schema.entities,
    ])  # fmt: skip


def _schema_read(saved: Any) -> Schema | None:
    if saved is None:
        return None
    features, *rest = _read(saved, {})
    return Schema([Feature(*feature) for feature in features], *rest)


def _written(value: Any) -> Any:
    """JSON that keeps the value's type."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is list:
        return [*map(_written, value)]
    if kind in _COLLECTIONS.values():
        return {"type": kind.__name__, "items": [*map(_written, value)]}
    if kind in _AS_TEXT:
        return {"type": kind.__name__, "text": _AS_TEXT[kind][0](value)}
    if isinstance(value, np.generic) and value.dtype.kind in "biufUS":
        return {"dtype": value.dtype.str, "item": _written(value.item())}
    if isinstance(value, Recipe):
        parameters = {name: _written(part) for name, part in value.parameters().items()}
        ours = kind.__module__.startswith("kappaplus.")
        return {"class": kind.__name__, "ours": ours, "parameters": parameters}
    raise InputError(
        f"Cannot save {value!r}, which is a {kind.__name__}. Labels, keys, nominal values, "
        "entities and ids must be text, numbers, dates, UUIDs or tuples of them."
    )


def _read(saved: Any, own: Mapping[str, type[StoredRecipe]]) -> Any:
    match saved:
        case list():
            return [_read(item, own) for item in saved]
        case {"type": kind, "items": items}:
            return _COLLECTIONS[kind](_read(items, own))
        case {"type": kind, "text": text}:
            return _READERS[kind](text)
        case {"dtype": dtype, "item": item}:
            return np.dtype(dtype).type(_read(item, own))
        case {"class": name, "ours": ours, "parameters": parameters}:
            if not ours and name not in own:
                raise InputError(f"It holds a {name}: pass that class too, as load(path, {name}).")
            cls = registry.NAMES[name] if ours else own[name]
            given = {key: _read(part, own) for key, part in parameters.items()}
            return cls(**cls.upgrade_parameters(given))
    return saved
