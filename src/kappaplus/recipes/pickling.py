"""How learners and detectors are pickled: as their parameters and plain arrays, with a version."""

from collections.abc import Callable
from threading import RLock
from typing import Any, Self

from kappaplus.common.errors import InputError
from kappaplus.recipes.parameters import Recipe
from kappaplus.storage.archive import FORMAT_VERSION


class StoredRecipe(Recipe):
    """A recipe that also learns. Its lock makes the calls of several threads take turns, so that
    what is stored is always what some whole number of calls left."""

    _lock: Any
    _new_lock: Callable[[], Any] = staticmethod(RLock)

    def __new__(cls, /, *positional: Any, **named: Any) -> Self:
        new = super().__new__(cls)
        new._lock = cls._new_lock()  # here, since unpickling does not call __init__
        return new

    @classmethod
    def upgrade_parameters(cls, saved: dict[str, Any]) -> dict[str, Any]:
        """Turn the parameters that any release saved into today's.

        A file names every parameter of its time. One that is new takes its default, so override
        this only to rename or drop one, or to give older models another value.
        """
        return saved

    def _learned(self) -> dict[str, Any]:
        """What a pickle holds besides the parameters, as copies that no later call changes."""
        raise NotImplementedError

    def _take_on(self, learned: dict[str, Any]) -> None:
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            learned = self._learned()
        return {"format_version": FORMAT_VERSION, "parameters": self.parameters(), **learned}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        if saved["format_version"] > FORMAT_VERSION:
            raise InputError(f"This {type(self).__name__} was pickled by a later kappaplus.")
        Recipe.__init__(self, **self.upgrade_parameters(saved["parameters"]))
        self._take_on(saved)
