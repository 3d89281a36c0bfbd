"""How learners and detectors are pickled: as their parameters and plain arrays, with a version."""

from typing import Any

from kappaplus.common.errors import InputError
from kappaplus.recipes.parameters import Recipe
from kappaplus.storage.archive import FORMAT_VERSION


class StoredRecipe(Recipe):
    """A recipe that outlives the release that saved it."""

    @classmethod
    def upgrade_parameters(cls, saved: dict[str, Any]) -> dict[str, Any]:
        """Turn the parameters that any release saved into today's.

        A file names every parameter of its time. One that is new takes its default, so override
        this only to rename or drop one, or to give older models another value.
        """
        return saved

    def _learned(self) -> dict[str, Any]:
        """What a pickle holds besides the parameters."""
        raise NotImplementedError

    def _take_on(self, learned: dict[str, Any]) -> None:
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, "parameters": self.parameters()} | self._learned()

    def __setstate__(self, saved: dict[str, Any]) -> None:
        if saved["format_version"] > FORMAT_VERSION:
            raise InputError(f"This {type(self).__name__} was pickled by a later kappaplus.")
        Recipe.__init__(self, **self.upgrade_parameters(saved["parameters"]))
        self._take_on(saved)
