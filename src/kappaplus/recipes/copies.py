"""Untrained, seeded copies of other libraries' models, which share nothing with the original."""

import copy
from collections.abc import Mapping
from typing import Any

from kappaplus.compiled.random import Seed


def descends_from(library: str, given: Any) -> bool:
    """Whether an object, or a class, has a base class of that library."""
    ancestors = (given if isinstance(given, type) else type(given)).__mro__
    return any(library_of(ancestor) == library for ancestor in ancestors)


def library_of(cls: type) -> str:
    return cls.__module__.partition(".")[0]


def seed_for(own: Any, seed: Seed, member: tuple[int, ...] = ()) -> Any:
    """The seed that a foreign model gets, as a number that any library takes.

    Its ``own`` seed stands, except in our ensembles, whose members must differ. Without one it gets
    the run's, varied by its place in the lists of a foreign ensemble, which ``member`` gives.
    """
    if own is None:
        return Seed(seed.value, seed.place + member).number() % 2**31
    return Seed(own, seed.place).number() % 2**31 if isinstance(own, int) and seed.place else own


def untrained(model: Any, seed: Seed, member: tuple[int, ...] = (), is_new: bool = False) -> Any:
    """A copy, made by the model's own library if it can, and otherwise deep. A model that
    ``is_new`` belongs to nobody else, and is copied only to set its seeds."""
    if descends_from("river", model) and (parameters := river_parameters(model)) is not None:
        return model.clone(_river_changes(parameters, seed, member))
    if descends_from("sklearn", model) and hasattr(model, "get_params"):
        from sklearn import clone

        seeds = {
            name: seed_for(own, seed, member)
            for name, own in model.get_params().items()
            if name.rpartition("__")[2] == "random_state"
        }
        return clone(model).set_params(**seeds)
    if is_new:
        return model
    if descends_from("capymoa", model) and hasattr(model, "get_params"):
        parameters = untrained_parts(model.get_params(), seed)
        if "cli" in parameters:  # a detector made from MOA's own options
            return model.from_cli(parameters["cli"])
        return model.from_params(None, parameters)
    return model.clone() if hasattr(model, "clone") else copy.deepcopy(model)


def untrained_parts(value: Any, seed: Seed, member: tuple[int, ...] = ()) -> Any:
    """A parameter's value, with an untrained copy of each model in it."""
    if type(value) in (list, tuple):
        items = (untrained_parts(item, seed, (*member, i)) for i, item in enumerate(value))
        return type(value)(items)
    if type(value) is dict:
        return {name: untrained_parts(item, seed, member) for name, item in value.items()}
    if isinstance(value, type):
        return value
    if hasattr(value, "getOptions"):  # an object of MOA's, which Python cannot copy
        return value.copy()
    return untrained(value, seed, member) if _is_model(value) else value


def river_parameters(model: Any) -> dict[str, Any] | None:
    try:
        return dict(model._get_params())
    except AttributeError:  # a user's subclass that does not keep its arguments
        return None


def _is_model(value: Any) -> bool:
    return any(hasattr(value, method) for method in ("learn_one", "partial_fit", "clone"))


def _river_changes(
    parameters: Mapping[str, Any], seed: Seed, member: tuple[int, ...]
) -> dict[str, Any]:
    """What River's ``clone`` leaves undone: it sets no seed, and copies a list of models with all
    that they have learned. It gives a part's parameters as a dict, or as (class, dict)."""
    changes = {}
    for name, value in parameters.items():
        match value:
            case _ if name == "seed":
                changes[name] = seed_for(value, seed, member)
            case (type() as cls, dict() as nested):
                changes[name] = cls, _river_changes(nested, seed, member)
            case dict():
                changes[name] = _river_changes(value, seed, member)
            case _:
                changes[name] = untrained_parts(value, seed, member)
    return changes
