"""Turns a state into named arrays and back, bringing what an earlier version saved up to date.

Beside its fields, a state stores ``@Name``: the version of its class. Files of the first format
have no such entries, and all their classes are at version 1.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from kappaplus.common.errors import InputError
from kappaplus.compiled.fields import ArrayField, PartField, PartsField, ScalarField
from kappaplus.storage.migration import Saved

Arrays = Mapping[str, np.ndarray]


def dump(state: Any, prefix: str) -> dict[str, np.ndarray]:
    arrays = {
        f"{prefix}@{name}": np.asarray(version)
        for cls, (name, version) in state._versions.items()
        if version > 1 or cls is type(state)
    }
    for name, field in state.fields.items():
        if name in state._scratch:
            continue
        if isinstance(field, ScalarField):
            arrays[prefix + name] = np.asarray(getattr(state, name))
        elif isinstance(field, ArrayField) and name in vars(state):
            arrays[prefix + name] = vars(state)[name]
    for path, part in state.parts():
        if path.partition(".")[0] not in state._scratch:
            arrays |= part.dump(f"{prefix}{path}.")
    return arrays


def load(state: Any, arrays: Arrays, prefix: str) -> None:
    own = {name[len(prefix) :]: array for name, array in arrays.items() if name.startswith(prefix)}
    saved = Saved(own, state.dump)
    _upgrade(state, saved)
    for name, field in state.fields.items():
        if isinstance(field, ScalarField | ArrayField) and name not in state._scratch:
            if name not in saved:
                raise InputError(f"The saved {type(state).__name__} has no {name}.")
            setattr(state, name, saved[name])
    by_part = _by_part(state, saved)
    for path, part in state.parts():
        if path.partition(".")[0] in state._scratch:
            for inner in part.walk():
                _restart_scratch(inner)
        else:
            part.load(by_part.pop(path, {}))
    if left := [path for path in by_part if path.partition(".")[0] not in state._scratch]:
        raise InputError(f"The saved {type(state).__name__} has more parts than this: {left[0]}.")
    _restart_scratch(state)


def _upgrade(state: Any, saved: Saved) -> None:
    """Run the migrations that are due, those of base classes first."""
    names = [name[1:] for name in saved if name.startswith("@")]
    if names and (expected := state._versions[type(state)][0]) not in names:
        raise InputError(f"The saved model holds a {names[-1]} where a {expected} belongs.")
    for cls, (name, current) in state._versions.items():
        version = int(saved.get(f"@{name}", 1))
        if version > current:
            raise InputError(f"Its {name} was saved by a later version of that class.")
        if version < current and "upgrade" in vars(cls):
            cls.upgrade(state, saved, version)


def _by_part(state: Any, saved: Saved) -> dict[str, dict[str, np.ndarray]]:
    """Sorting the arrays once spares each of a thousand members a search through all of them."""
    groups: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for name, array in saved.items():
        path, _, rest = name.partition(".")
        field = state.fields.get(path)
        if isinstance(field, PartsField):
            index, _, rest = rest.partition(".")
            path = f"{path}.{index}"
        if isinstance(field, PartField | PartsField):
            groups[path][rest] = array
    return groups


def _restart_scratch(state: Any) -> None:
    """Forget what scratch scalars said of the old contents, and fit scratch arrays to the new."""
    for name, value in state._scratch_as_built.items():
        setattr(state, name, value)
    if any(field.name in state._scratch for field, _ in state.sized_fields):
        state.grow()
