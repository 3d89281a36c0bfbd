"""When each label is revealed: turns a stream's blocks into the batches that learners take."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.evaluation.arrival import LabelArrival
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.evaluation.scored_span import rows_left_out
from kappaplus.evaluation.waiting import WaitingRows
from kappaplus.learners.batch import ABSTAIN, ARRIVAL, Batch
from kappaplus.storage import archive
from kappaplus.streams.clock import Times
from kappaplus.streams.stream import NO_LABEL, Block, Schema


class Step(NamedTuple):
    """A batch, and which of its arrivals count. Both stay valid after later steps."""

    batch: Batch
    scored: NDArray[np.bool_]


class Schedule:
    """Reveals each label once its delay is over or its time has come, and says which rows count.

    Rows that share a time are all predicted before the label of any of them is revealed.

    Unless the stream declares its classes, learners see them numbered in the order in which they
    are revealed: the order in which they appear would tell of labels that are still on their way.
    """

    def __init__(self, schema: Schema, options: ScheduleOptions | None = None) -> None:
        self.options = options or ScheduleOptions()
        self.rows = 0
        self.blind_rows = 0  # that arrived before any label was revealed
        self.unscored = {"before_first_label": 0, "no_label": 0, "pending": 0}
        spans = {"warm_up": self.options.warm_up, "before_last": self.options.last}
        self.unscored |= {key: 0 for key, span in spans.items() if span}
        classes = schema.classes if schema.classes_declared else []
        self.schema = replace(schema, classes=classes, warm_up=self.options.warm_up or 0)
        self._source = schema
        self._arrival = LabelArrival(schema, self.options)
        self._first_time = self._latest_time = Times.one(-np.inf)
        self._tie_start = 0  # the rows before the first that has the latest time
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
        withheld = self._arrival.withheld(block, self.rows)
        taught = labels if withheld is None else np.where(withheld, NO_LABEL, labels)
        earlier = self._follow_times(block)
        if earlier is None and self._arrival.is_prompt(block) and not self._waiting.waiting:
            rows, revealed, tickets = _test_then_train(taught)
        else:
            timing = self._arrival.timing(block, self.rows)
            arrives, due = (Times(*map(_for_kernels, times)) for times in timing)
            earlier = self.rows + np.arange(count) if earlier is None else earlier
            rows, revealed, tickets = self._waiting.events(taught, arrives, due, earlier)
            x, weights, entities = self._with_earlier_rows(x, weights, entities, tickets)
        scored = self._scored(block, labels, revealed)
        self.rows += count
        revealed = self._renumbered(revealed)
        arrays = x, weights, entities, tickets, rows, revealed, block.times, block.texts
        return Step(Batch(self.schema, count, *arrays), scored)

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

    def notes(self) -> list[str]:
        """What a reader of the results should know about the delay."""
        delay, entities = self.options.delay, len(self._source.entities or ())
        if not delay.rows or entities < 2:
            return []
        return [
            f"The delay of {delay.in_words()} counts the rows of all {entities:,} entities, which "
            f"is about {float(f'{delay.rows / entities:.2g}'):,g} of each entity's own. For a wait "
            "in time, give a duration, as in --delay 2d."
        ]

    def state(self) -> archive.Arrays:
        counts = np.array([self.rows, self.blind_rows, self._revealed_any, *self.unscored.values()])
        held = self._held[: self._waiting.issued]
        times, remainders = Times.joined([self._first_time, self._latest_time])
        state = {"counts": counts, "order": self._order, "held": held, "times": times}
        state |= {"time_remainders": remainders, "tie_start": np.array(self._tie_start)}
        return state | self._waiting.dump()

    def restore(self, state: archive.Arrays) -> None:
        if "times" not in state:  # version 1 kept no times
            state = dict(state, times=np.full(2, -np.inf), time_remainders=np.zeros(2, np.int64))
            state["tie_start"] = np.array(0)
        times = Times(state["times"], state["time_remainders"])
        self._first_time, self._latest_time = times.at([0]), times.last()
        self._tie_start = int(state["tie_start"])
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
        if self.options.after is not None:  # every row that is old enough has been given a label
            pending = int(np.count_nonzero(labels == NO_LABEL))
        self.unscored["pending"] += pending
        self.unscored["no_label"] += int(np.count_nonzero(labels == NO_LABEL)) - pending
        return labels

    def _follow_times(self, block: Block) -> Ints | None:
        """For each row, how many rows come before the first that shares its time.

        None if the rows follow one another, whatever their times.
        """
        if block.times is None:
            return None
        times, latest = Times.of(block.times, block.time_remainders), self._latest_time
        self._latest_time = times.last()
        if self.rows == 0:
            self._first_time = times.at([0])
        if not self._source.clock.simultaneous:
            return None
        starts = np.where(times.steps(latest), self.rows + np.arange(len(block)), self._tie_start)
        starts = np.maximum.accumulate(starts)
        self._tie_start = int(starts[-1])
        return starts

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

    def _scored(self, block: Block, labels: Ints, revealed: Ints) -> NDArray[np.bool_]:
        scored = labels != NO_LABEL
        if not self._revealed_any:
            is_label = revealed != ARRIVAL
            self._revealed_any = bool(is_label.any())
            blind = int(is_label.argmax()) if self._revealed_any else len(labels)
            self.blind_rows += blind
            self.unscored["before_first_label"] += int(np.count_nonzero(scored[:blind]))
            scored[:blind] = False
        clock = self._source.clock
        for key, rows in rows_left_out(
            block, self.rows, self._first_time, clock, self.options
        ).items():
            self.unscored[key] += int(np.count_nonzero(scored[:rows]))
            scored[:rows] = False
        return scored

    def _renumbered(self, revealed: Ints) -> Ints:
        if self._source.classes_declared:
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
