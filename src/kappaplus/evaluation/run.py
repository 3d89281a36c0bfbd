"""An evaluation in progress: learners, baselines, the schedule and the counts."""

import operator
import time
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import FloatMatrix, IntMatrix, Ints
from kappaplus.common.errors import InputError, LearnerError
from kappaplus.evaluation.blend import Blend, logarithms
from kappaplus.evaluation.blind import Baselines, Outputs, in_stream_codes
from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.released_tally import take_learners_counts
from kappaplus.evaluation.schedule import Schedule
from kappaplus.evaluation.scoring import Scorer
from kappaplus.evaluation.settings import Settings
from kappaplus.evaluation.tally import TRUTH
from kappaplus.learners.base import Learner
from kappaplus.learners.batch import ABSTAIN, Batch
from kappaplus.storage import archive
from kappaplus.streams.stream import Block, Stream

Answer: TypeAlias = tuple[Ints, FloatMatrix | None]  # predictions, and probabilities if asked for


class Run:
    """
    Attributes:
        names: Those of the results: the learners, then the logged columns.
        probabilities: Each learner's for the latest block, if they were asked for.
        resumed_at: The rows that a checkpoint had done.
    """

    def __init__(self, stream: Stream, learners: Sequence[Learner], settings: Settings) -> None:
        self.stream, self.settings = stream, settings
        self.learners = [learner.clone(settings.seed) for learner in learners]
        self.names = [*map(repr, learners), *settings.logged]
        self.seconds = [0.0] * len(learners)
        self.notes: list[str] = []
        self.probabilities: list[FloatMatrix | None] = []
        self.interrupted, self.resumed_at = False, 0
        self.schedule = Schedule(stream.schema, settings.schedule)

        goal = settings.goal
        self._ask_learners = settings.probabilities or goal.uses_probabilities
        self._logged_forecasters = stream.schema.probabilistic if settings.logged else ()
        self._check_columns()
        forecasters = [*range(len(learners) * self._ask_learners)]
        forecasters += [len(learners) + column for column in self._logged_forecasters]
        probabilistic = bool(forecasters) or goal.uses_probabilities
        self._baselines = Baselines(self.schedule, probabilistic, goal.metric)
        blind = self._baselines.forecasters
        self._scorer = Scorer(stream.schema, settings, len(self.names), forecasters, blind)
        self._blends = {result: Blend() for result in self._scorer.blends}
        self._counting: Future[None] | None = None

    def _check_columns(self) -> None:
        metric = self.settings.goal.metric
        for column, name in enumerate(self.settings.logged):
            asked = metric and METRICS[metric].needs_probabilities
            if asked and column not in self._logged_forecasters:
                raise InputError(
                    f"--metric {metric} needs probabilities, and {name} holds classes."
                )

    @property
    def scorer(self) -> Scorer:
        """With every row so far counted. Another thread may still be at the latest block."""
        if self._counting:
            self._counting.result()
            self._counting = None
        return self._scorer

    @property
    def rows(self) -> int:
        return self.schedule.rows

    def accuracies(self) -> list[float | None]:
        """One for each learner and logged column."""
        hits, scored = self.scorer.tally.hits.tolist(), self.scorer.tally.scored
        return [hits[result] / scored if scored else None for result in self.scorer.results]

    def advance(
        self, block: Block, pool: Executor, jobs: int
    ) -> tuple[IntMatrix, NDArray[np.bool_]]:
        """Predict, learn and count. Returns the results' predictions, and which rows count."""
        batch, scored = self.schedule.advance(block)
        answers, blind = self._predict(block, batch, pool, jobs)
        return self._count(block, batch, scored, answers, blind, pool if jobs > 1 else None), scored

    @property
    def _width(self) -> int:
        return max(2, len(self.stream.schema.classes))  # the event may be still to come

    def _count(
        self,
        block: Block,
        batch: Batch,
        scored: NDArray[np.bool_],
        answers: Sequence[Answer],
        blind: Sequence[Outputs],
        pool: Executor | None = None,
    ) -> IntMatrix:
        """With a ``pool`` the sums are left to it, while the next block is read and predicted."""
        scorer, schedule = self.scorer, self.schedule
        scorer.follow_classes()
        first_row = self.rows - len(block) + 1
        outputs = np.full((scorer.tally.predictors, len(block)), ABSTAIN)
        outputs[TRUTH] = block.labels

        forecasts: dict[int, FloatMatrix] = {}
        for part in blind:
            for key, predictions in part.predictions.items():
                outputs[scorer.blind[key]] = predictions
            forecasts |= {scorer.blind[key]: given for key, given in part.probabilities.items()}
        for result, (predictions, given) in zip(scorer.results, answers, strict=False):
            outputs[result] = schedule.to_stream_codes(predictions)
            if given is not None:
                forecasts[result] = in_stream_codes(given, schedule, self._width)
        self.probabilities = [forecasts.get(result) for result in scorer.results]
        if self.settings.logged:
            self._enter_logged(block, outputs, forecasts)
        revealed = schedule.to_stream_codes(batch.labels) if self._blends else None

        def add_up() -> None:
            if revealed is not None:
                self._blend(batch, revealed, outputs, forecasts)
            scorer.add(block, first_row, batch.entities, scored, outputs, forecasts)

        too_early = max(0, schedule.blind_rows - first_row + 1)
        if pool and not too_early:
            self._counting = pool.submit(add_up)
        else:
            add_up()
            self._abstain(outputs, too_early)
        return outputs[scorer.results.start : scorer.results.stop]

    def _abstain(self, outputs: IntMatrix, rows: int) -> None:
        """With no label yet, a prediction of class 0 would name the label that comes first."""
        outputs[TRUTH + 1 :, :rows] = ABSTAIN
        for given in self.probabilities:
            if given is not None:
                given[:rows] = np.nan

    def _enter_logged(
        self, block: Block, outputs: IntMatrix, forecasts: dict[int, FloatMatrix]
    ) -> None:
        """A row with no probabilities is given the classes' shares so far, which tell nothing."""
        assert block.predictions is not None
        logged = self.scorer.results[len(self.learners) :]
        outputs[logged.start : logged.stop] = block.predictions.T
        for place, column in enumerate(self._logged_forecasters):
            assert block.probabilities is not None
            given, shares = block.probabilities[:, place], forecasts[self.scorer.blind["majority"]]
            filled = forecasts[logged[column]] = np.zeros_like(shares)
            filled[:, : given.shape[1]] = given
            missing = np.flatnonzero(np.isnan(given[:, 0]))
            filled[missing] = shares[missing]

    def _blend(
        self, batch: Batch, labels: Ints, outputs: IntMatrix, forecasts: dict[int, FloatMatrix]
    ) -> None:
        blind = logarithms(forecasts[self._scorer.blind["blind_ensemble"]])
        for result, place in self._scorer.blends.items():
            output = forecasts.get(result, outputs[result])
            forecasts[place] = self._blends[result].run(
                batch, labels, blind, output, outputs[place]
            )

    def _predict(
        self, block: Block, batch: Batch, pool: Executor, jobs: int
    ) -> tuple[list[Answer], list[Outputs]]:
        """Compiled learners of one thread run side by side, with the baselines. The other learners
        get all the jobs in turn."""
        for learner in self.learners:
            learner.prepare(batch.schema)
        tasks = self._baselines.tasks(batch, block.labels, self._width)
        single = [i for i, one in enumerate(self.learners) if one.compiled and one.shards == 1]
        slowest_first = sorted(single if jobs > 1 else [], key=lambda i: -self.seconds[i])
        futures = {i: pool.submit(self._timed, i, batch, 1, True) for i in slowest_first}
        blind = list((pool.map if jobs > 1 else map)(operator.call, tasks))
        done = {i: futures[i].result() for i in sorted(futures)}
        places = range(len(self.learners))
        return [done[i] if i in done else self._timed(i, batch, jobs, False) for i in places], blind

    def _timed(self, index: int, batch: Batch, jobs: int, sharing: bool) -> Answer:
        # A thread's own clock stops while others have its core.
        clock = time.thread_time if sharing else time.perf_counter
        learner, start = self.learners[index], clock()
        try:
            answer: Answer = (
                learner.run_with_probabilities(batch, jobs)
                if self._ask_learners
                else (learner.run(batch, jobs), None)
            )
        except LearnerError as error:
            row = self.schedule.stream_row(batch, error.row)
            message = f"{self.names[index]} failed at row {row:,}: {error}"
            raise LearnerError(message, row) from (error.__cause__ or error)
        self.seconds[index] += clock() - start
        return answer

    def state(self) -> archive.Arrays:
        arrays = {"seconds": np.array(self.seconds)}
        arrays |= archive.nested("schedule", self.schedule.state()) | self.scorer.state()
        arrays |= archive.nested("baselines", self._baselines.state())
        for result, blend in self._blends.items():
            arrays |= blend.dump(f"blend{result}/")
        for index, learner in enumerate(self.learners):
            arrays |= archive.nested(f"learner{index}", learner.state())
        return arrays

    def restore(self, arrays: archive.Arrays) -> None:
        self.schedule.restore(archive.within("schedule", arrays))
        self.scorer.restore(arrays)
        self._baselines.restore(archive.within("baselines", arrays))
        for result, blend in self._blends.items():
            blend.load(arrays, f"blend{result}/")
        self._restore_learners(arrays)

    def catch_up(self, block: Block) -> None:
        """Take a block that a checkpoint of the first format had done, without the learners."""
        batch, scored = self.schedule.advance(block)
        blind = [task() for task in self._baselines.tasks(batch, block.labels, self._width)]
        self._count(block, batch, scored, [], blind)

    def restore_version_1(self, arrays: archive.Arrays) -> None:
        """After `catch_up` on all of the checkpoint's rows, take its learners and their counts."""
        take_learners_counts(self.scorer, archive.within("tally", arrays))
        self._restore_learners(arrays)

    def _restore_learners(self, arrays: archive.Arrays) -> None:
        self.seconds = arrays["seconds"].tolist()
        for index, learner in enumerate(self.learners):
            learner.restore(archive.within(f"learner{index}", arrays))
