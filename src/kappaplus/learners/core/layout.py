"""The sizes that a model's arrays are allocated for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from kappaplus.compiled.lanes import LANES, padded

if TYPE_CHECKING:  # which keeps the streams out of every kernel's cache key
    from kappaplus.streams.stream import Feature, Schema


class Layout(dict[str, int]):
    """The dimensions that a `sized` field can name.

    ``classes`` (a multiple of eight), ``entities`` and ``tickets`` are capacities. They follow the
    events so far and never what the schema declares, so a model cannot tell what is to come.
    ``past`` is the length of `Row.past`. ``features`` is exact. ``numeric`` and ``nominal`` count
    those features, padded to a multiple of eight, and ``numeric_groups`` counts the eights.
    """

    def __init__(self, schema: Schema, features: list[Feature], **capacities: int) -> None:
        self.schema, self.features, self.capacities = schema, features, capacities
        nominal = sum(feature.nominal for feature in features)
        super().__init__(capacities, features=len(features))
        self["numeric"], self["nominal"] = padded(len(features) - nominal), padded(nominal)
        self["numeric_groups"] = self["numeric"] // LANES

    def with_features(self, features: list[Feature]) -> Self:
        """The layout for a part that is shown other features."""
        return type(self)(self.schema, features, **self.capacities)
