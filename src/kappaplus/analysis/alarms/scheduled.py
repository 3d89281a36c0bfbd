"""Rows scheduled once, for many learners to run over."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from kappaplus.analysis.formulas import CORRECT, FORMULAS, LABELLED, PREDICTED
from kappaplus.common.arrays import Ints
from kappaplus.common.errors import LearnerError
from kappaplus.evaluation.schedule import Schedule
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.learners.base import Learner
from kappaplus.learners.batch import ABSTAIN, ARRIVAL
from kappaplus.streams.stream import Block, Schema

_UNSCORED = ABSTAIN - 1  # which no prediction equals


class ScheduledRows:
    """Gives the score that an evaluation would, without its baselines, curves and intervals."""

    def __init__(
        self,
        schema: Schema,
        rows: Block,
        options: ScheduleOptions | None = None,
        metric: str = "accuracy",
    ) -> None:
        self.schema, self.rows, self.metric = schema, rows, metric
        self.options = options or ScheduleOptions()
        schedule = Schedule(schema, self.options)
        steps = [schedule.advance(block) for block in rows.split()]
        self._batches = [step.batch for step in steps]
        self.is_scored = np.concatenate([step.scored for step in steps])
        self.scored = int(np.count_nonzero(self.is_scored))

        # Recoding the labels once saves recoding the predictions of every trial.
        learned = schedule.to_stream_codes(np.arange(len(schedule.schema.classes)))
        unlearned = np.setdiff1d(np.arange(len(schema.classes)), learned)
        codes = np.append(np.argsort(np.append(learned, unlearned)), _UNSCORED)
        self._answers = np.where(self.is_scored, codes[rows.labels], _UNSCORED)

    def with_rows(self, rows: Block) -> Self:
        return type(self)(self.schema, rows, self.options, self.metric)

    def predictions(self, learner: Learner, name: str = "") -> Ints:
        """Of a fresh clone. It is safe to call from several threads."""
        model, done, parts = learner.clone(self.options.seed), 0, []
        for batch in self._batches:
            try:
                parts.append(model.run(batch))
            except LearnerError as error:
                row = done + min(error.row, batch.arrivals - 1) + 1
                where = f"{'at' if error.row < batch.arrivals else 'by'} row {row:,}"
                message = f"{name or learner} failed {where}: {error}"
                raise LearnerError(message, row) from (error.__cause__ or error)
            done += batch.arrivals
        return np.concatenate(parts)

    def hits(self, predictions: Ints) -> NDArray[np.bool_]:
        """False where a row is not scored."""
        return np.equal(predictions, self._answers)

    def score(self, predictions: Ints) -> float:
        hits = self.hits(predictions)
        if self.metric == "accuracy":
            return int(np.count_nonzero(hits)) / max(1, self.scored)
        kinds = {
            LABELLED: self._answers,
            PREDICTED: predictions,
            CORRECT: np.where(hits, predictions, ABSTAIN),
        }
        counts = np.zeros((len(kinds), len(self.schema.classes)))
        for kind, codes in kinds.items():
            counts[kind] = np.bincount(
                codes[self.is_scored & (codes >= 0)], minlength=counts.shape[1]
            )
        return float(FORMULAS[self.metric](counts))

    def learning_rows(self) -> Ints:
        """For each label that a learner is given, the latest row to have arrived by then."""
        events = np.concatenate([batch.labels for batch in self._batches])
        weights = np.concatenate([batch.weights[batch.rows] for batch in self._batches])
        return np.cumsum(events == ARRIVAL)[(events != ARRIVAL) & (weights > 0)] - 1

    def lateness(self) -> int | Ints:
        """The delay in rows: one figure, or for a duration, one for each row."""
        delay, times, per_second = self.options.delay, self.rows.times, self.schema.clock.per_second
        if delay.microseconds is None or times is None or per_second is None:
            return delay.rows or 0
        due = times + delay.microseconds * per_second / 1e6
        return np.searchsorted(times, due) - np.arange(1, len(times) + 1)
