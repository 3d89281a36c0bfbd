"""Models that must be told their classes and columns before they learn."""

from abc import abstractmethod
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.learners.batch import ABSTAIN
from kappaplus.learners.foreign.adapter import MOST_VALUES, Adapter
from kappaplus.streams.stream import Schema

REMEMBERED_ROWS = 10_000
_EXACT_UP_TO = 8


@dataclass
class Fitted:
    """A model, the shape that it was made for, and the latest rows."""

    model: Any = None
    classes: int = 0
    values: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # 0 for a numeric feature
    rows: deque[tuple[Floats, int, float]] = field(
        default_factory=lambda: deque(maxlen=REMEMBERED_ROWS)
    )
    # Of each feature's known values, in all rows learned.
    sums: Floats = field(default_factory=lambda: np.zeros(0))
    counts: Floats = field(default_factory=lambda: np.zeros(0))


class FixedAdapter(Adapter):
    """Telling the model of classes that are yet to be revealed would tell it the future. So it is
    made for those known so far. When a class, feature or nominal value comes for which it has no
    room, a larger one takes its place and learns the latest rows again."""

    learned: Fitted
    fewest_values = 2

    def reset(self) -> None:
        self.learned = Fitted()

    def follow(self, schema: Schema) -> None:
        super().follow(schema)
        self._nominal = np.array([feature.nominal for feature in schema.features], bool)

    def inputs(self, x: FloatMatrix) -> list[Floats]:
        return list(x.copy())

    def input(self, values: Floats) -> Floats:
        return values.copy()

    def predict(self, x: Floats) -> int:
        return ABSTAIN if self.learned.model is None else self.classify(self._fitting(x))

    def scores(self, x: Floats) -> Iterable[tuple[int, float]] | None:
        shares = None if self.learned.model is None else self.shares(self._fitting(x))
        return None if shares is None else enumerate(shares.tolist())

    def learn(self, x: Floats, label: int, weight: float) -> None:
        fitted = self.learned
        fitted.rows.append((x, label, weight))
        needed = np.where(self._nominal, np.clip(np.nan_to_num(x), 0, MOST_VALUES - 1) + 1, 0)
        if label < fitted.classes and len(x) == len(fitted.values):  # noqa: SIM102
            if (needed <= fitted.values).all():
                self.fit(self._fitting(x), label, weight)
                return
        declared = len(self.schema.classes) if self.schema.classes_declared else 0
        fitted.classes = max(fitted.classes, declared, _room(label + 1))
        old = np.pad(fitted.values, (0, len(x) - len(fitted.values)))
        wanted = [count and max(self.fewest_values, _room(int(count))) for count in needed]
        fitted.values = np.maximum(old, np.array(wanted, np.int64))
        fitted.sums, fitted.counts = np.zeros((2, len(x)))
        fitted.model = self.new_model()
        for row, *rest in fitted.rows:
            self.fit(self._fitting(row), *rest)  # type: ignore[arg-type]

    def _fitting(self, x: Floats) -> Floats:
        """The row with what the model has no room for left out, or missing."""
        values = self.learned.values
        if len(x) != len(values):
            x = np.append(x, np.full(len(values), np.nan))[: len(values)]
        return np.where((values > 0) & (x >= values), np.nan, x)

    @abstractmethod
    def new_model(self) -> Any:
        """An untrained model for the shape in ``learned``."""

    @abstractmethod
    def fit(self, x: Floats, label: int, weight: float) -> None: ...

    @abstractmethod
    def classify(self, x: Floats) -> int: ...

    @abstractmethod
    def shares(self, x: Floats) -> Floats | None: ...


def _room(count: int) -> int:
    """Doubling bounds the number of fresh starts."""
    return max(2, count) if count <= _EXACT_UP_TO else 1 << (count - 1).bit_length()
