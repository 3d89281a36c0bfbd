"""Models that must be told their classes and columns before they learn."""

from abc import abstractmethod
from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.learners.batch import ABSTAIN
from kappaplus.learners.foreign.adapter import MOST_VALUES, Adapter
from kappaplus.learners.foreign.labels import for_arrays
from kappaplus.streams.stream import Schema

REMEMBERED_ROWS = 10_000
_EXACT_UP_TO = 8  # nominal values
_AT_ONCE_UP_TO = 64  # classes


@dataclass
class Fitted:
    """A model, the shape that it was made for, and the latest rows."""

    model: Any = None
    codes: list[int] = field(default_factory=list)  # of its classes, in the model's order
    names: list[Any] = field(default_factory=list)  # what the model calls them
    left_out: int = 0  # rows since it was made whose class it lacks
    values: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # 0 for a numeric feature
    rows: deque[tuple[Floats, int, float]] = field(
        default_factory=lambda: deque(maxlen=REMEMBERED_ROWS)
    )
    # Of each feature's known values, in all rows learned.
    sums: Floats = field(default_factory=lambda: np.zeros(0))
    counts: Floats = field(default_factory=lambda: np.zeros(0))

    def __setstate__(self, saved: dict[str, Any]) -> None:
        if "classes" in saved:  # version 1 called the classes by their codes
            codes = list(range(saved.pop("classes")))
            saved |= {"codes": codes, "names": codes, "left_out": 0}
        vars(self).update(saved)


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
        fitted = self.learned
        if fitted.model is None:  # none is made for a single class
            return fitted.rows[0][1] if fitted.rows else ABSTAIN
        place = self.classify(self._fitting(x))
        return ABSTAIN if place == ABSTAIN else fitted.codes[place]

    def scores(self, x: Floats) -> Iterable[tuple[int, float]] | None:
        shares = None if self.learned.model is None else self.shares(self._fitting(x))
        return None if shares is None else zip(self.learned.codes, shares.tolist(), strict=False)

    def learn(self, x: Floats, label: int, weight: float) -> None:
        fitted = self.learned
        fitted.rows.append((x, label, weight))
        needed = np.where(self._nominal, np.clip(np.nan_to_num(x), 0, MOST_VALUES - 1) + 1, 0)
        if fitted.model is not None and len(x) == len(fitted.values):
            fits = (needed <= fitted.values).all()
            if fits and label < len(fitted.codes):
                self.fit(self._fitting(x), fitted.codes.index(label), weight)
                return
            fitted.left_out += 1
            # With very many classes, starting again for each new one would take for ever.
            if fits and label >= _AT_ONCE_UP_TO and 8 * fitted.left_out < len(fitted.rows):
                return
        old = np.pad(fitted.values, (0, len(x) - len(fitted.values)))
        wanted = [count and max(self.fewest_values, _room(int(count))) for count in needed]
        fitted.values = np.maximum(old, np.array(wanted, np.int64))
        if fitted.model is not None or label != fitted.rows[0][1]:
            self._start_again()

    def _start_again(self) -> None:
        """Make a model for the classes and columns so far, and teach it the latest rows."""
        fitted, labels = self.learned, self.schema.classes
        if not self.schema.classes_declared:
            labels = labels[: max(len(fitted.codes), *(label + 1 for _, label, _ in fitted.rows))]
        fitted.codes, fitted.names = self.arranged(labels)
        fitted.sums, fitted.counts = np.zeros((2, len(fitted.values)))
        fitted.model, fitted.left_out = self.new_model(), 0
        for row, label, weight in fitted.rows:
            self.fit(self._fitting(row), fitted.codes.index(label), weight)

    def arranged(self, labels: list[Hashable]) -> tuple[list[int], list[Any]]:
        """The codes in the model's order, which is that of scikit-learn, and its names for them."""
        names = for_arrays(labels)
        codes = sorted(range(len(names)), key=names.__getitem__)
        return codes, [names[code] for code in codes]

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
    def fit(self, x: Floats, place: int, weight: float) -> None:
        """Learn a row whose class is at this place in the model's order."""

    @abstractmethod
    def classify(self, x: Floats) -> int:
        """The place of the predicted class, or ABSTAIN."""

    @abstractmethod
    def shares(self, x: Floats) -> Floats | None:
        """The probabilities in the model's order, if it gives any."""


def _room(count: int) -> int:
    """Doubling bounds the number of fresh starts."""
    return max(2, count) if count <= _EXACT_UP_TO else 1 << (count - 1).bit_length()
