"""Plays events to a compiled model, and gives it room as classes and entities appear."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, interpreted, lean_kernel, scratch
from kappaplus.compiled.lanes import LANES, prefetch
from kappaplus.compiled.vectors import argmax
from kappaplus.learners.batch import ARRIVAL
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.history import LabelHistory
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row

if TYPE_CHECKING:
    from kappaplus.streams.stream import Feature, Schema


class Driver(State):
    model: Classifier
    row: Row
    history: LabelHistory
    class_capacity: int = LANES
    entity_capacity: int = 1
    ticket_capacity: int = 1
    current: int = scratch()  # the row of the batch being played, for a failure's message
    predicts_by_vote: bool = scratch()

    def __init__(self, model: Classifier) -> None:
        by_vote = model.predicts_by_vote
        super().__init__(model=model, row=Row(), history=LabelHistory(), predicts_by_vote=by_vote)
        parts = [part for part in model.walk() if isinstance(part, Classifier)]
        self._past = max(part.lags for part in parts)
        self.readers = [part for part in parts if type(part).show is not Classifier.show]

    def lay_out(self, schema: "Schema", features: list["Feature"]) -> None:
        """Size the model for these features, one for each of its columns."""
        self._schema, self._features = schema, features
        layout = Layout(
            schema,
            features,
            classes=self.class_capacity,
            entities=self.entity_capacity,
            tickets=self.ticket_capacity,
            past=self._past,
        )
        self.resize(layout)

    def load(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
        """The model is first given the saved sizes, so that a migration finds them in place."""
        for name in "class_capacity", "entity_capacity", "ticket_capacity":
            setattr(self, name, arrays[prefix + name])
        self.lay_out(self._schema, self._features)
        super().load(arrays, prefix)
        self.lay_out(self._schema, self._features)

    @interpreted
    def make_room(self, label: int, entity: int, ticket: int) -> None:
        self.class_capacity = max(self.class_capacity, 1 << max(int(label), 0).bit_length())
        self.entity_capacity = _roomy(self.entity_capacity, entity)
        self.ticket_capacity = _roomy(self.ticket_capacity, ticket)
        self.lay_out(self._schema, self._features)

    @inline
    def present(self, label: int, entity: int, ticket: int) -> None:
        """Make the row, whose values are loaded, either a new one or one whose label is here."""
        if (
            label >= self.class_capacity
            or entity >= self.entity_capacity
            or ticket >= self.ticket_capacity
        ):
            self.make_room(label, entity, ticket)
        row = self.row
        row.entity, row.ticket, row.labelled = entity, ticket, label != ARRIVAL
        row.classes = max(row.classes, label + 1)
        self.history.recall(row)


def _roomy(capacity: int, index: int) -> int:
    """Grows fast while that takes little memory, since every resize visits the whole model."""
    return capacity if index < capacity else max(min(4 * index, 16_384), 3 * index // 2, 64)


@lean_kernel
@inline
def observe(driver: Driver, model: Classifier) -> None:
    driver.history.observe(driver.row)
    model.observe(driver.row)


@lean_kernel
@inline
def reveal(driver: Driver, model: Classifier, label: int, weight: float) -> None:
    if weight > 0:
        model.learn(driver.row, label, weight)
    driver.history.reveal(driver.row.entity, label)


@lean_kernel
def play(
    driver: Driver,
    model: Classifier,
    x: FloatMatrix,
    weights: Floats,
    entities: Ints,
    tickets: Ints,
    rows: Ints,
    labels: Ints,
    predictions: Ints,
    votes: FloatMatrix,
) -> None:
    """Play a `Batch`. Fills ``predictions`` and ``votes``, either of which may be empty.

    ``model`` is the driver's. It is passed apart so that the loop can be compiled for its class.
    """
    driver.current = -1
    for event in range(len(rows)):
        index, label = rows[event], labels[event]
        if index != driver.current:
            driver.current = index
            driver.row.take(x[index], 0)
            for column in range(LANES, x.shape[1], LANES):  # a wide row takes long to load
                prefetch(x[min(index + 2, len(x) - 1)], column)
        driver.present(label, entities[index], tickets[index])
        if label != ARRIVAL:
            reveal(driver, model, label, weights[index])
            continue
        if len(votes) > 0:
            vote = model.vote(driver.row)
            for candidate in range(driver.row.classes):
                votes[index, candidate] = vote[candidate]
            if len(predictions) > 0 and driver.predicts_by_vote:
                predictions[index] = argmax(vote)
        if len(predictions) > 0 and (len(votes) == 0 or not driver.predicts_by_vote):
            predictions[index] = model.predict(driver.row)
        observe(driver, model)
