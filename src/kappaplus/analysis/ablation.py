"""What a learner scores without the input columns that its label is a rule on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from kappaplus.analysis.diagnosis.counting import listed
from kappaplus.analysis.verdicts import judge
from kappaplus.evaluation.loop import prequential
from kappaplus.evaluation.options import RunOptions
from kappaplus.evaluation.results import Evaluation, Score
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.learners.base import Learner
from kappaplus.streams.stream import Block, Stream

KEPT_ROWS, KEPT_CELLS = 200_000, 4_000_000


@dataclass
class Ablation:
    """Both figures are for the same ``rows``: all, or the first of a stream that is read once."""

    column: str  # or several, as in "a, b and c"
    rows: int
    accuracy_with: float | None
    without: Score
    columns: tuple[str, ...] = ()


class ColumnAblation:
    """Observes a run, and keeps its first rows in case the stream cannot be read again."""

    def __init__(self, stream: Stream, running: RunOptions, schedule: ScheduleOptions) -> None:
        self._stream = stream
        self._run = partial(
            prequential, schedule=schedule, goal=running.goal, seed=running.seed, jobs=running.cores
        )
        self._blocks: list[Block] = []
        self._rows = 0

    def update(self, block: Block) -> None:
        room = min(KEPT_ROWS, KEPT_CELLS // max(1, block.x.shape[1])) - self._rows
        if room > 0:
            self._blocks.append(block[:room])
            self._rows += len(self._blocks[-1])

    def result(
        self,
        evaluation: Evaluation,
        learners: Sequence[Learner],
        columns: Sequence[str],
        progress: Callable[[int, int | None], None] | None = None,
    ) -> Ablation:
        """Train the best of the observed run's ``learners`` afresh, without ``columns``."""
        best = max(range(len(learners)), key=lambda i: evaluation.merit(evaluation.results[i]))
        rerun = partial(self._run, learners=[learners[best]], progress=progress)
        stream, accuracy = self._stream, evaluation.results[best].accuracy
        if self._rows == evaluation.rows:
            stream = _Kept(stream, self._blocks)
        elif evaluation.interrupted or not stream.repeatable:
            stream = _Kept(stream, self._blocks)
            accuracy = judge(rerun(stream), curves=False).results[0].accuracy
        reduced = judge(rerun(_Without(stream, columns)), curves=False)
        return Ablation(listed(columns), reduced.rows, accuracy, reduced.results[0], tuple(columns))


class _Kept(Stream):
    def __init__(self, source: Stream, blocks: Sequence[Block]) -> None:
        self.name, self.schema, self.length = source.name, source.schema, sum(map(len, blocks))
        self._blocks = blocks

    def blocks(self, size: int | None = None) -> Iterator[Block]:
        for block in self._blocks:
            yield from block.split(size)


class _Without(Stream):
    """``source`` has been read before, so its schema is complete."""

    def __init__(self, source: Stream, columns: Sequence[str]) -> None:
        features = source.schema.features
        self._source = source
        self._kept = np.array([str(feature.name) not in columns for feature in features])
        self.name, self.length = source.name, source.length
        self.schema = replace(
            source.schema, features=[features[i] for i in np.flatnonzero(self._kept)]
        )

    def blocks(self, size: int | None = None) -> Iterator[Block]:
        for block in self._source.blocks(size):
            x = block.x.compress(self._kept[: block.x.shape[1]], axis=1)
            yield replace(block, x=np.ascontiguousarray(x))
