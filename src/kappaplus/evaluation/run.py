"""An evaluation in progress: learners, baselines, the schedule and the counts."""

import time
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import IntMatrix, Ints
from kappaplus.common.errors import LearnerError
from kappaplus.evaluation.breakdown import BreakdownTally
from kappaplus.evaluation.options import DEFAULT_WINDOW
from kappaplus.evaluation.schedule import Schedule
from kappaplus.evaluation.tally import TRUTH, Tally
from kappaplus.learners.base import Learner
from kappaplus.learners.baselines import LabelTransition, MajorityClass, NoChange
from kappaplus.learners.batch import ABSTAIN, Batch
from kappaplus.learners.seasonal import SeasonalNaive
from kappaplus.storage import archive
from kappaplus.streams.stream import Block, Stream

BASELINES = {
    "no_change": NoChange,
    "majority": MajorityClass,
    "transition": LabelTransition,
    "seasonal": SeasonalNaive,
}


@dataclass(frozen=True)
class Settings:
    """Everything besides the data and the learners that a result depends on."""

    delay: int = 0
    seed: int = 1
    window: int = DEFAULT_WINDOW
    fading: float | None = None
    logged: tuple[str, ...] = ()  # names for the columns of Block.predictions
    breakdown: bool = False


class Run:
    """In the tallies, the truth is followed by the learners, logged columns and baselines."""

    def __init__(self, stream: Stream, learners: Sequence[Learner], settings: Settings) -> None:
        self.stream, self.settings = stream, settings
        self.learners = [learner.clone(settings.seed) for learner in learners]
        self.names = [*map(repr, learners), *settings.logged]
        self.seconds = [0.0] * len(learners)
        self.interrupted = False
        self.resumed_at = 0  # rows that a checkpoint had done
        self.schedule = Schedule(stream.schema, settings.delay)

        self.results = range(TRUTH + 1, TRUTH + 1 + len(self.names))
        self.baselines = {key: self.results.stop + i for i, key in enumerate(BASELINES)}
        predictors = self.results.stop + len(BASELINES)
        self.tally = Tally.start(predictors, settings.window, settings.fading)
        self.breakdown = None
        if settings.breakdown:
            no_change = self.baselines["no_change"]
            self.breakdown = BreakdownTally(predictors=predictors, no_change=no_change)
            self.breakdown.grow()
        self._blind = [baseline() for baseline in BASELINES.values()]
        self._blind_schema = replace(self.schedule.schema, features=[])

    @property
    def rows(self) -> int:
        return self.schedule.rows

    def accuracies(self) -> list[float | None]:
        """One for each learner and logged column."""
        hits, scored = self.tally.hits.tolist(), self.tally.scored
        return [hits[result] / scored if scored else None for result in self.results]

    def advance(
        self, block: Block, pool: Executor, jobs: int
    ) -> tuple[IntMatrix, NDArray[np.bool_]]:
        """Predict, learn and count. Returns the results' predictions, and which rows count."""
        first_row = self.rows + 1
        batch, scored = self.schedule.advance(block)
        outputs = np.empty((self.tally.predictors, len(block)), np.int64)
        outputs[TRUTH] = block.labels
        for place, predictions in zip(self.results, self._predict(batch, pool, jobs), strict=False):
            outputs[place] = self.schedule.to_stream_codes(predictions)
        if self.settings.logged:
            assert block.predictions is not None
            outputs[self.results[len(self.learners) :]] = block.predictions.T
        blind = batch._replace(schema=self._blind_schema, x=np.empty((len(batch.x), 0)))
        for place, baseline in zip(self.baselines.values(), self._blind, strict=True):
            outputs[place] = self.schedule.to_stream_codes(baseline.run(blind))
        # With no label yet, a prediction of class 0 would name the label that is revealed first.
        outputs[TRUTH + 1 :, : max(0, self.schedule.blind_rows - first_row + 1)] = ABSTAIN

        rows = np.flatnonzero(scored)
        if len(rows):
            counted = outputs if len(rows) == len(block) else outputs.take(rows, axis=1)
            classes = len(self.stream.schema.classes)
            self.tally.add(counted, rows + first_row, classes)
            if self.breakdown:
                self.breakdown.add(counted, batch.entities[rows], classes)
        return outputs[self.results.start : self.results.stop], scored

    def _predict(self, batch: Batch, pool: Executor, jobs: int) -> list[Ints]:
        """Compiled learners of one thread run side by side; the others get all the jobs in turn."""
        for learner in self.learners:
            learner.prepare(batch.schema)
        single = [i for i, one in enumerate(self.learners) if one.compiled and one.shards == 1]
        together = single if jobs > 1 and len(single) > 1 else []
        slowest_first = sorted(together, key=lambda i: -self.seconds[i])
        futures = {i: pool.submit(self._timed, i, batch, 1, True) for i in slowest_first}
        done = {i: futures[i].result() for i in together}
        return [
            done[i] if i in done else self._timed(i, batch, jobs, False)
            for i in range(len(self.learners))
        ]

    def _timed(self, index: int, batch: Batch, jobs: int, sharing: bool) -> Ints:
        # A thread's own clock stops while others have its core.
        clock = time.thread_time if sharing else time.perf_counter
        start = clock()
        try:
            predictions = self.learners[index].run(batch, jobs)
        except LearnerError as error:
            row = self.schedule.stream_row(batch, error.row)
            message = f"{self.names[index]} failed at row {row:,}: {error}"
            raise LearnerError(message, row) from (error.__cause__ or error)
        self.seconds[index] += clock() - start
        return predictions

    def state(self) -> archive.Arrays:
        arrays = {"seconds": np.array(self.seconds)}
        arrays |= archive.nested("schedule", self.schedule.state()) | self.tally.dump("tally/")
        if self.breakdown:
            arrays |= self.breakdown.dump("breakdown/")
        for name, learner in self._named_learners().items():
            arrays |= archive.nested(name, learner.state())
        return arrays

    def restore(self, arrays: archive.Arrays) -> None:
        self.seconds = arrays["seconds"].tolist()
        self.schedule.restore(archive.within("schedule", arrays))
        self.tally.load(arrays, "tally/")
        if self.breakdown:
            self.breakdown.load(arrays, "breakdown/")
        for name, learner in self._named_learners().items():
            learner.restore(archive.within(name, arrays))

    def _named_learners(self) -> dict[str, Learner]:
        named = {f"learner{i}": learner for i, learner in enumerate(self.learners)}
        return named | dict(zip(BASELINES, self._blind, strict=True))
