"""Rows scheduled once, for many learners to run over."""

from dataclasses import replace
from typing import Self

import numpy as np

from kappaplus.common.arrays import Ints
from kappaplus.common.errors import LearnerError
from kappaplus.evaluation.schedule import Schedule
from kappaplus.learners.base import Learner
from kappaplus.learners.batch import ABSTAIN, ARRIVAL
from kappaplus.streams.stream import Block, Schema

_UNSCORED = ABSTAIN - 1  # which no prediction equals


class Course:
    """Gives the accuracy that an evaluation would, without its baselines, curves and intervals."""

    def __init__(self, schema: Schema, rows: Block, delay: int = 0, seed: int = 1) -> None:
        self.schema, self.rows, self.delay, self.seed = schema, rows, delay, seed
        schedule = Schedule(schema, delay)
        blocks = list(rows.split())
        steps = [schedule.advance(block) for block in blocks]
        self._batches = [step.batch for step in steps]
        self.scored = sum(int(step.scored.sum()) for step in steps)

        # Recoding the labels once saves recoding the predictions of every trial.
        learned = np.arange(len(schedule.schema.classes))
        codes = np.full(len(schema.classes) + 1, _UNSCORED)
        codes[schedule.to_stream_codes(learned)] = learned
        self._answers = [
            np.where(step.scored, codes[block.labels], _UNSCORED)
            for step, block in zip(steps, blocks, strict=True)
        ]

    def accuracy(self, learner: Learner, name: str = "") -> float:
        """Of a fresh clone. It is safe to call from several threads."""
        model, hits, done = learner.clone(self.seed), 0, 0
        for batch, answers in zip(self._batches, self._answers, strict=True):
            try:
                hits += int(np.count_nonzero(model.run(batch) == answers))
            except LearnerError as error:
                row = done + min(error.row, batch.arrivals - 1) + 1
                where = f"{'at' if error.row < batch.arrivals else 'by'} row {row:,}"
                message = f"{name or learner} failed {where}: {error}"
                raise LearnerError(message, row) from (error.__cause__ or error)
            done += batch.arrivals
        return hits / max(1, self.scored)

    def learning_rows(self) -> Ints:
        """For each label that a learner is given, the latest row to have arrived by then."""
        events = np.concatenate([batch.labels for batch in self._batches])
        weights = np.concatenate([batch.weights[batch.rows] for batch in self._batches])
        return np.cumsum(events == ARRIVAL)[(events != ARRIVAL) & (weights > 0)] - 1

    def shuffled(self) -> Self:
        """The same rows in random order. Times stay in place, and so stay in order."""
        moved = self.rows[np.random.default_rng([self.seed, 2]).permutation(len(self.rows))]
        moved = replace(moved, times=self.rows.times, label_times=self.rows.label_times)
        return type(self)(self.schema, moved, self.delay, self.seed)
