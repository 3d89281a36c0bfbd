"""What stands between our codes and another library's model."""

import inspect
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from typing import Any

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled.random import Seed
from kappaplus.learners.batch import ARRIVAL
from kappaplus.recipes.prototypes import Prototype
from kappaplus.streams.stream import Schema

MOST_VALUES = 256  # of a nominal feature that has to be encoded; later ones count as missing
_MOST_REPEATS = 100


class Adapter(ABC):
    """One copy of a foreign model. ``learned`` is all that a checkpoint has to hold."""

    learned: Any

    def __init__(self, prototype: Prototype, seed: Seed) -> None:
        self.prototype, self.seed = prototype, seed
        self.schema = Schema([])
        self.reset()

    def follow(self, schema: Schema) -> None:
        """Take the names of the features and classes from here."""
        self.schema = schema

    def play(
        self, inputs: Iterator[Any], labels: Ints, weights: Floats, votes: FloatMatrix
    ) -> list[int]:
        """Events as in a `Batch`, with an input and a weight each. Returns the predictions, and
        fills a row of ``votes`` for each, if that has any columns."""
        predictions: list[int] = []
        for x, label, weight in zip(inputs, labels.tolist(), weights.tolist(), strict=True):
            if label == ARRIVAL:
                predictions.append(self.predict(x))
                if votes.size:
                    self.vote(x, votes[len(predictions) - 1], predictions[-1])
            elif weight > 0:
                self.learn(x, label, weight)
        return predictions

    def vote(self, x: Any, votes: Floats, prediction: int | None = None) -> None:
        """Put the probabilities into zeros. A model that gives none is sure of its prediction."""
        scores = self.scores(x) or [(self.predict(x) if prediction is None else prediction, 1.0)]
        for label, share in scores:
            if 0 <= label < len(votes) and 0 < share < math.inf:
                votes[label] = share

    def with_texts(self, x: Any, texts: dict[Hashable, str] | None) -> Any:
        """The input with its row's free text, if the model can take any."""
        return x

    @abstractmethod
    def reset(self) -> None:
        """Start again with an untrained copy."""

    @abstractmethod
    def inputs(self, x: FloatMatrix) -> list[Any]:
        """Rows in the form that `predict`, `scores` and `learn` take."""

    @abstractmethod
    def input(self, values: Floats) -> Any:
        """One row in that form."""

    @abstractmethod
    def predict(self, x: Any) -> int:
        """A class code, or ABSTAIN."""

    @abstractmethod
    def scores(self, x: Any) -> Iterable[tuple[int, float]] | None:
        """Class codes with their probabilities, or None if the model gives none."""

    @abstractmethod
    def learn(self, x: Any, label: int, weight: float) -> None:
        """The weight is positive."""


def learn_weighted(
    method: Callable[..., Any], keyword: str, value: Any, weight: float, *row: Any, **named: Any
) -> None:
    """Pass the weight as ``keyword=value``, or else repeat the row, as online bagging does."""
    if weight != 1 and takes(getattr(method, "__func__", method), keyword):
        method(*row, **named, **{keyword: value})
        return
    for _ in range(min(max(1, round(weight)), _MOST_REPEATS)):
        method(*row, **named)


@cache
def takes(function: Callable[..., Any], keyword: str) -> bool:
    """Whether the function names this parameter."""
    try:
        return keyword in inspect.signature(function).parameters
    except ValueError:  # written in another language
        return False
