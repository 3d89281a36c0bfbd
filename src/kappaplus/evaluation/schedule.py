"""When each label is revealed: turns a stream's blocks into the batches that learners take."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.common.errors import InputError
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.evaluation.waiting import WaitingRows
from kappaplus.learners.batch import ABSTAIN, ARRIVAL, Batch
from kappaplus.storage import archive
from kappaplus.streams.stream import NO_LABEL, Block, Schema


class Step(NamedTuple):
    """A batch, and which of its arrivals count. Both stay valid after later steps."""

    batch: Batch
    scored: NDArray[np.bool_]


class Schedule:
    """Reveals the label of row t once row t + ``delay`` is predicted, or at its label time.

    Unless the stream declares its classes, learners see them numbered in the order in which they
    are revealed: the order in which they appear would tell of labels that are still on their way.
    """

    def __init__(self, schema: Schema, options: ScheduleOptions | int = 0) -> None:
        self.options = options if isinstance(options, ScheduleOptions) else ScheduleOptions(options)
        self.delay = self.options.delay.rows
        self.rows = 0
        self.blind_rows = 0  # that arrived before any label was revealed
        self.unscored = {"before_first_label": 0, "no_label": 0, "pending": 0}
        self.schema = schema if schema.classes_declared else replace(schema, classes=[])
        self._source = schema
        self._revealed_any = False
        self._order = np.zeros(0, np.int64)  # the stream's code for each of our classes
        self._waiting = WaitingRows()
        self._waiting.grow()
        self._held = np.zeros((0, 3))  # by ticket: row, weight, entity, then the features
        self._earlier_rows = np.zeros(0)

    def advance(self, block: Block) -> Step:
        count = len(block)
        labels = self._arriving_labels(block)
        x = _for_kernels(block.x)
        weights = np.ones(count) if block.weights is None else _for_kernels(block.weights)
        entities = np.zeros(count, np.int64) if block.entities is None else block.entities
        entities = _for_kernels(entities)
        if self.delay == 0 and block.label_times is None:
            rows, revealed, tickets = _test_then_train(labels)
        else:
            rows, revealed, tickets = self._waiting.events(labels, *self._clock(block))
            x, weights, entities = self._with_earlier_rows(x, weights, entities, tickets)
        scored = self._scored(labels, revealed)
        self.rows += count
        revealed = self._renumbered(revealed)
        return Step(
            Batch(self.schema, count, x, weights, entities, tickets, rows, revealed), scored
        )

    def to_stream_codes(self, predictions: Ints) -> Ints:
        """A learner's predictions, coded like the labels of the stream's blocks."""
        if self._keeps_codes():
            return predictions
        return np.append(self._order, ABSTAIN).take(predictions)

    def stream_row(self, batch: Batch, row: int) -> int:
        """The place in the stream, from 1, of a row of the latest batch."""
        if row >= batch.arrivals:
            return int(self._earlier_rows[row - batch.arrivals]) + 1
        return self.rows - batch.arrivals + row + 1

    def state(self) -> archive.Arrays:
        counts = np.array([self.rows, self.blind_rows, self._revealed_any, *self.unscored.values()])
        held = self._held[: self._waiting.issued]
        return {"counts": counts, "order": self._order, "held": held} | self._waiting.dump()

    def restore(self, state: archive.Arrays) -> None:
        self.rows, self.blind_rows, self._revealed_any, *unscored = state["counts"].tolist()
        self.unscored = dict(zip(self.unscored, unscored, strict=True))
        self._add_classes(state["order"])
        self._held = state["held"]
        self._waiting.load(state)

    def _arriving_labels(self, block: Block) -> Ints:
        """The block's labels, without those that never arrive."""
        labels, pending = _for_kernels(block.labels), 0
        if block.label_times is not None:
            absent = np.isnan(block.label_times)
            labels, pending = np.where(absent, NO_LABEL, labels), int(np.count_nonzero(absent))
        self.unscored["pending"] += pending
        self.unscored["no_label"] += int(np.count_nonzero(labels == NO_LABEL)) - pending
        return labels

    def _clock(self, block: Block) -> tuple[Floats, Floats]:
        """When each row arrives, and when its label is due."""
        if block.label_times is None:
            rows = np.arange(self.rows, self.rows + len(block), dtype=float)
            return rows, rows + (self.delay + 1)
        if block.times is None:
            raise InputError("--label-time needs --time, to tell which rows a label came before.")
        if self.delay:
            raise InputError("Give either --delay or --label-time: each says when labels arrive.")
        return _for_kernels(block.times), np.maximum(block.label_times, block.times)

    def _with_earlier_rows(
        self, x: FloatMatrix, weights: Floats, entities: Ints, tickets: Ints
    ) -> tuple[FloatMatrix, Floats, Ints]:
        """Append the earlier rows whose labels came, and hold on to the arrivals that wait."""
        count, waiting = len(x), self._waiting
        have, width = self._held.shape
        if have < waiting.issued or width < 3 + x.shape[1]:
            more_rows = 2 * waiting.issued - have if have < waiting.issued else 0
            more = (0, more_rows), (0, 3 + x.shape[1] - width)
            self._held = np.pad(self._held, more, constant_values=np.nan)
        earlier = self._held[tickets[count:]]
        rows = self.rows + np.arange(count)
        last = np.flatnonzero(waiting.row[tickets[:count]] == rows)  # to hold each ticket
        self._held[tickets[last]] = np.c_[rows[last], weights[last], entities[last], x[last]]
        self._earlier_rows = earlier[:, 0]
        return (
            np.concatenate([x, earlier[:, 3:]]),
            np.concatenate([weights, earlier[:, 1]]),
            np.concatenate([entities, earlier[:, 2].astype(np.int64)]),
        )

    def _scored(self, labels: Ints, revealed: Ints) -> NDArray[np.bool_]:
        scored = labels != NO_LABEL
        if not self._revealed_any:
            is_label = revealed != ARRIVAL
            self._revealed_any = bool(is_label.any())
            blind = int(is_label.argmax()) if self._revealed_any else len(labels)
            self.blind_rows += blind
            self.unscored["before_first_label"] += int(np.count_nonzero(scored[:blind]))
            scored[:blind] = False
        return scored

    def _renumbered(self, revealed: Ints) -> Ints:
        if self.schema is self._source:
            return revealed
        if len(self._order) < len(self._source.classes):
            known = np.zeros(len(self._source.classes) + 1, bool)
            known[self._order] = known[ARRIVAL] = True
            unknown = revealed[~known.take(revealed)].tolist()
            self._add_classes(np.array(list(dict.fromkeys(unknown)), np.int64))
        if self._keeps_codes():
            return revealed
        codes = np.full(len(self._source.classes) + 1, ARRIVAL)
        codes[self._order] = np.arange(len(self._order))
        return codes.take(revealed)

    def _add_classes(self, codes: Ints) -> None:
        self._order = np.append(self._order, codes)
        self.schema.classes.extend(self._source.classes[code] for code in codes)

    def _keeps_codes(self) -> bool:
        return bool((self._order == np.arange(len(self._order))).all())


def _test_then_train(labels: Ints) -> tuple[Ints, Ints, Ints]:
    """With no delay nothing waits: each label follows its row, and one ticket serves all."""
    rows = np.arange(2 * len(labels))
    rows >>= 1
    revealed = np.full(len(rows), ARRIVAL)
    revealed[1::2] = labels
    if labels.min() == NO_LABEL:
        happens = revealed != NO_LABEL
        happens[::2] = True
        rows, revealed = rows[happens], revealed[happens]
    return rows, revealed, np.zeros(len(labels), np.int64)


def _for_kernels(array: np.ndarray) -> np.ndarray:
    """Numba would compile afresh for a read-only or strided array."""
    return array if array.flags.c_contiguous and array.flags.writeable else array.copy()
