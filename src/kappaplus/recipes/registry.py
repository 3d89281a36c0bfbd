"""Turns names, specs and other libraries' objects into learners and detectors.

It knows none of them itself: the package's ``__init__`` fills in the tables from the catalogs. So
a base class can resolve its parameters here without importing its own subclasses.
"""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from kappaplus.recipes import specs, user_files


class LazyNames(Mapping[str, Any]):
    """Maps each name to what it means in its module, which is imported at the first use."""

    def __init__(self, modules: Mapping[str, str] | None = None) -> None:
        self.modules = dict(modules or {})

    def __getitem__(self, name: str) -> Any:
        return getattr(import_module(f"kappaplus.{self.modules[name]}"), name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.modules)

    def __len__(self) -> int:
        return len(self.modules)


LEARNERS, DETECTORS, NAMES = LazyNames(), LazyNames(), LazyNames()
_BASES = LazyNames()


def register(
    learners: Mapping[str, str],
    detectors: Mapping[str, str],
    others: Mapping[str, str],
    bases: Mapping[str, str],
) -> None:
    """Each mapping gives the module of a name. ``others`` are learners that cannot be made
    without an argument. ``bases`` has Learner and Detector, and ForeignLearner and
    ForeignDetector, which wrap the objects of other libraries."""
    LEARNERS.modules |= learners
    DETECTORS.modules |= detectors
    NAMES.modules |= {**learners, **detectors, **others}
    _BASES.modules |= bases


def as_learner(given: Any) -> Any:
    """The learner that a spec, a class, a function or a model of any library stands for."""
    return _resolve(given, "Learner")


def as_detector(given: Any) -> Any:
    """The drift detector that a spec, a class, a function or an object stands for."""
    return _resolve(given, "Detector")


def _resolve(given: Any, base: str) -> Any:
    if isinstance(given, str) and not user_files.is_reference(given.strip()):
        given = specs.parse(user_files.quoted(given), NAMES, base.lower(), user_files.factory)
    found, factory, reference = user_files.instance(given)
    if isinstance(found, _BASES[base]):
        return found

    from kappaplus.recipes.prototypes import Prototype  # which loads NumPy

    return _BASES[f"Foreign{base}"](Prototype(found, factory, reference))
