"""Digests of the rows that a run has taken, and of what their columns meant."""

import hashlib
from collections import defaultdict
from typing import Any

import numpy as np

from kappaplus.streams.stream import Block, Schema


class Fingerprint:
    """Every reading option shows in the blocks or in the schema, so none needs to be listed.

    Nothing here depends on how the rows were cut into blocks.
    """

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._hashes: dict[str, Any] = defaultdict(hashlib.sha256)
        self._highest = np.empty(0)  # in each column

    def add(self, block: Block) -> None:
        for name, array in vars(block).items():
            if array is None or not array.size or name == "identifiers":
                continue
            if array.dtype == object:
                self._hashes[name].update("".join(map("{!a},".format, array.flat)).encode())
            else:
                self._hashes[name].update(np.ascontiguousarray(array))
        highest = np.fmax.reduce(block.x, axis=0, initial=-1)
        highest[: len(self._highest)] = np.fmax(highest[: len(self._highest)], self._highest)
        self._highest = highest

    def rows(self) -> dict[str, str]:
        """A digest for each array of the blocks."""
        return {name: digest.hexdigest() for name, digest in self._hashes.items()}

    def kinds(self) -> list[bool]:
        """Whether each column is nominal."""
        return [feature.nominal for feature in self._schema.features[: len(self._highest)]]

    def columns(self) -> dict[str, str]:
        """What each column was read as, under a name for messages."""
        schema, found = self._schema, dict[str, str]()
        for feature, highest in zip(schema.features, self._highest.tolist(), strict=False):
            if feature.values is None:
                meaning = type(feature.restore(0.0)).__name__
            else:
                meaning = ascii(feature.values[: int(highest) + 1])
            found[f"the column {feature.name!r}"] = _digest(f"{len(found)} {meaning}")
        found["the classes"] = _digest(schema.classes_declared)
        found["the times"] = _digest((schema.clock.per_second, schema.clock.simultaneous))
        return found


def _digest(value: object) -> str:
    return hashlib.sha256(str(value).encode()).hexdigest()[:16]
