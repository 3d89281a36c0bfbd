"""The interface of compiled models."""

from typing import Any

from kappaplus.common.arrays import Floats
from kappaplus.compiled import State, sized
from kappaplus.compiled.vectors import argmax
from kappaplus.learners.core.row import Row


class Classifier(State, dynamic=("vote", "predict", "observe", "learn", "reset")):
    """A learner's state. Subclasses define `vote`, `learn` and `reset`.

    When a row arrives it is shown to `predict` or `vote`, and then to `observe`. When its label
    is revealed, at once or much later, it is shown to `learn`.
    """

    lags: int  # how much of `Row.past` the model reads
    votes: Floats = sized("classes")

    own_loop = False  # true of a model so quick that calling it through pointers would show
    passes_on_arrivals = False  # true of a wrapper whose `observe` only calls those of its parts

    @property
    def keeps_time(self) -> bool:
        """Whether the model depends on `observe`, which ensembles do not call."""
        return type(self).observe is not Classifier.observe and not self.passes_on_arrivals

    @property
    def predicts_by_vote(self) -> bool:
        """Whether `predict` is just the highest vote, so that one call gives both."""
        return type(self).predict is Classifier.predict

    def show(self, given: Any) -> None:
        """For a model in Python that reads more than a `Row` holds, such as text.

        Before a batch is played it is shown ``(batch, driver)``, and before a single row the
        caller's own dict.
        """

    def vote(self, row: Row) -> Floats:
        """A finite score for each class, none negative, in an array as long as ``votes``.

        It must change nothing that a later answer depends on. The caller only reads the array.
        """
        return self.votes

    def predict(self, row: Row) -> int:
        return argmax(self.vote(row))

    def observe(self, row: Row) -> None:
        """Keep, under ``row.ticket``, whatever `learn` will need to know about this moment."""

    def learn(self, row: Row, label: int, weight: float) -> None:
        """Learn from a row. The weight is positive."""

    def reset(self) -> None:
        """Forget all that was learned."""
