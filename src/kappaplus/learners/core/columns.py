"""Which of a model's columns holds each feature of a stream."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Ints
from kappaplus.streams.stream import Feature

_FEW = 64  # up to this many, there is one column for each feature and no more
_SPARE_SHARE = 0.25


class ModelColumns:
    """Widening a model copies all its arrays, and dicts of words would widen it at every row.

    So a wide model that has to be widened gets spare columns too, which are missing until a new
    feature of their kind takes them. A table's columns, which all come at once, get none.
    """

    def __init__(self, kinds: Sequence[bool] = (), places: Sequence[int] = ()) -> None:
        self.kinds = list(kinds)  # whether each column is nominal
        self.places = list(places)  # the column of each feature
        spare = sorted(set(range(len(kinds))) - set(places))
        self._spare = {kind: deque(c for c in spare if kinds[c] == kind) for kind in (False, True)}
        self.plain = self.places == list(range(len(kinds)))  # column i holds feature i

    def admit(self, features: Sequence[Feature], with_spares: bool) -> bool:
        """Place the next features of the stream. Returns whether there are now more columns."""
        before = len(self.kinds)
        for feature in features:
            if spare := self._spare[feature.nominal]:
                self.places.append(spare.popleft())
            else:
                self.places.append(len(self.kinds))
                self.kinds.append(feature.nominal)
        if with_spares and before > 0 and len(self.kinds) > _FEW:
            for kind in sorted(set(self.kinds[before:])):
                count = int(_SPARE_SHARE * self.kinds.count(kind))
                self._spare[kind].extend(range(len(self.kinds), len(self.kinds) + count))
                self.kinds += [kind] * count
                self.plain &= count == 0
        return len(self.kinds) > before

    def features(self, placed: Sequence[Feature]) -> list[Feature]:
        """The stream's features in the order of the columns, with nameless ones for the spare."""
        known = dict(zip(self.places, placed, strict=False))
        return [
            known.get(column) or Feature(None, [] if nominal else None)
            for column, nominal in enumerate(self.kinds)
        ]

    def spread(self, x: FloatMatrix) -> FloatMatrix:
        """Rows of the stream as rows of the model."""
        if self.plain:
            return x
        wide = np.full((len(x), len(self.kinds)), np.nan)
        wide[:, self.places] = x
        return wide

    def dump(self) -> dict[str, Ints]:
        return {} if self.plain else {"places": np.array(self.places, np.int64)}

    @classmethod
    def of_dump(cls, arrays: dict[str, np.ndarray]) -> "ModelColumns":
        """Those of a dumped engine."""
        kinds = arrays["0.row.is_nominal"].astype(bool).tolist()
        return cls(kinds, arrays["places"].tolist() if "places" in arrays else range(len(kinds)))

    def feature_kinds(self) -> list[bool]:
        """Whether each feature is nominal."""
        return [self.kinds[column] for column in self.places]
