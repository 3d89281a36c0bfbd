"""What the owner of a stored class works with, to open what its earlier versions saved."""

from collections.abc import Callable, Mapping

import numpy as np


class Saved(dict[str, np.ndarray]):
    """What one state stored, by path: ``"counts"``, ``"tree.nodes.kind"``, ``"members.3.votes"``.

    A scalar is an array of no dimensions. Whatever no field asks for is ignored.
    """

    def __init__(
        self, arrays: Mapping[str, np.ndarray], as_built: Callable[[], dict[str, np.ndarray]]
    ) -> None:
        super().__init__(arrays)
        self._as_built = as_built

    def take(self, path: str) -> dict[str, np.ndarray]:
        """Remove a field, or a part with all that it holds, and return it by full path."""
        return {name: self.pop(name) for name in _under(path, self)}

    def rename(self, old: str, new: str) -> None:
        """Move a field or a whole part to another path, in place of what is there."""
        if not (moved := self.take(old)):
            raise KeyError(old)
        self.take(new)
        self.update({new + name.removeprefix(old): array for name, array in moved.items()})

    def start_new(self, *paths: str) -> None:
        """Leave these fields or parts as they are in an untrained model."""
        built = self._as_built()
        for path in paths:
            self.take(path)
            self.update({name: built[name] for name in _under(path, built)})


def _under(path: str, arrays: Mapping[str, np.ndarray]) -> list[str]:
    return [name for name in arrays if name == path or name.startswith(f"{path}.")]
