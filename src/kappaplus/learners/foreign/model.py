"""Models that run in Python, behind the compiled interface that wrappers and ensembles call."""

import json
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.common.errors import LearnerError
from kappaplus.compiled import interpreted, scratch
from kappaplus.learners.batch import ABSTAIN, Batch
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.learners.foreign.adapter import Adapter
from kappaplus.recipes.prototypes import Prototype

_STRETCH = 2048  # events


class PythonModel(Classifier):
    """A subclass defines the interpreted methods, and `play` for when nothing is around it.

    Its attribute ``learned`` is pickled into checkpoints.
    """

    # Wrappers ask about a row again when its label comes, and a foreign answer is dear.
    predicted_stamp: int = scratch()
    prediction: int = scratch()

    def __init__(self, prototype: Prototype, **fields: Any) -> None:
        super().__init__(**fields)
        self._prototype = prototype
        self._waiting_texts: dict[int, list[str | None]] = {}  # by ticket
        self.show({})

    def resize(self, sizes: Layout) -> None:
        super().resize(sizes)
        self.schema = replace(sizes.schema, features=sizes.features)
        self._numeric = {feature.name for feature in sizes.features if not feature.nominal}

    def play(self, batch: Batch, texts: np.ndarray, classes: int) -> tuple[Ints, FloatMatrix]:
        """Each arrival's prediction, and its votes for the first ``classes``, if that is not 0."""
        raise NotImplementedError

    # What a `Row` does not hold

    def show(self, given: Any) -> None:
        self.predicted_stamp = 0
        self._batch, self._driver = given if isinstance(given, tuple) else (None, None)
        self._shown: Any = self.texts_of(self._batch) if self._batch else given

    def texts_of(self, batch: Batch) -> np.ndarray:
        """A dict of free text, or None, for each row of the batch. Call it once for each batch."""
        texts = np.empty(len(batch.x), object)
        if batch.texts is not None:
            tickets, rows = batch.tickets.tolist(), batch.texts.tolist()
            earlier = [self._waiting_texts[ticket] for ticket in tickets[batch.arrivals :]]
            self._waiting_texts.update(zip(tickets, rows, strict=False))
            pairs = (zip(batch.schema.texts, row, strict=True) for row in rows + earlier)
            texts[:] = [{name: text for name, text in row if text is not None} for row in pairs]
        return texts

    def texts(self) -> dict[Hashable, str] | None:
        """The text of the row in hand, which may be missing from its values."""
        if self._batch:
            return self._shown[self._driver.current]
        given = self._shown.items()
        return {k: v for k, v in given if isinstance(v, str) and k not in self._numeric}

    def time(self) -> float | None:
        """When the row in hand arrived, or else the latest row of its batch."""
        if not self._batch or self._batch.times is None:
            return None
        return float(self._batch.times[min(self._driver.current, self._batch.arrivals - 1)])

    # The compiled interface

    def vote(self, row: Row) -> Floats:
        self.ask_for_votes(row)
        return self.votes

    def predict(self, row: Row) -> int:
        if row.stamp != self.predicted_stamp:
            self.prediction, self.predicted_stamp = self.ask(row), row.stamp
        return self.prediction if self.prediction < row.classes else ABSTAIN

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.predicted_stamp = 0
        self.teach(row, label, weight)

    def reset(self) -> None:
        self.predicted_stamp = 0
        self.renew()

    @interpreted
    def ask(self, row: Row) -> int:
        raise NotImplementedError

    @interpreted
    def ask_for_votes(self, row: Row) -> None:
        raise NotImplementedError

    @interpreted
    def teach(self, row: Row, label: int, weight: float) -> None:
        raise NotImplementedError

    @interpreted
    def renew(self) -> None:
        raise NotImplementedError

    def dump(self, prefix: str = "") -> dict[str, np.ndarray]:
        arrays = {f"{prefix}pickle": self._prototype.pickle(self.learned)}
        if self._waiting_texts:
            text = json.dumps(list(self._waiting_texts.items()))
            arrays[f"{prefix}texts"] = np.frombuffer(text.encode(), np.uint8)
        return super().dump(prefix) | arrays

    def load(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
        super().load(arrays, prefix)
        self.learned = self._prototype.unpickle(arrays[f"{prefix}pickle"])
        if f"{prefix}texts" in arrays:
            self._waiting_texts = dict(json.loads(arrays[f"{prefix}texts"].tobytes()))


class ForeignModel(PythonModel):
    """An online model of another library."""

    def __init__(self, adapter: Adapter) -> None:
        super().__init__(adapter.prototype)
        self.adapter = adapter

    @property
    def learned(self) -> object:
        return self.adapter.learned

    @learned.setter
    def learned(self, saved: object) -> None:
        self.adapter.learned = saved
        self.adapter.follow(self.adapter.schema)

    def resize(self, sizes: Layout) -> None:
        super().resize(sizes)
        self.adapter.follow(self.schema)

    def play(self, batch: Batch, texts: np.ndarray, classes: int) -> tuple[Ints, FloatMatrix]:
        """In stretches whose converted rows stay in the processor's cache."""
        predictions: list[int] = []
        votes = np.zeros((batch.arrivals, classes))
        for start in range(0, len(batch.rows), _STRETCH):
            rows, labels = batch.rows[start:][:_STRETCH], batch.labels[start:][:_STRETCH]
            is_other = np.append(True, rows[1:] != rows[:-1])
            inputs = self.adapter.inputs(batch.x[rows[is_other]])
            if batch.texts is not None:
                inputs = list(map(self.adapter.with_texts, inputs, texts[rows[is_other]]))
            remaining = iter([*map(inputs.__getitem__, (np.cumsum(is_other) - 1).tolist())])
            try:
                unfilled = votes[len(predictions) :]
                predictions += self.adapter.play(remaining, labels, batch.weights[rows], unfilled)
            except Exception as error:
                row = int(rows[-1 - len(list(remaining))])
                raise LearnerError(f"{type(error).__name__}: {error}", row) from error
        return np.array(predictions, np.int64), votes

    def _input(self, row: Row) -> Any:
        return self.adapter.with_texts(self.adapter.input(row.values), self.texts())

    @interpreted
    def ask(self, row: Row) -> int:
        return self.adapter.predict(self._input(row))

    @interpreted
    def ask_for_votes(self, row: Row) -> None:
        self.votes.fill(0)
        self.adapter.vote(self._input(row), self.votes[: row.classes])

    @interpreted
    def teach(self, row: Row, label: int, weight: float) -> None:
        self.adapter.learn(self._input(row), label, weight)

    @interpreted
    def renew(self) -> None:
        self.adapter.reset()
