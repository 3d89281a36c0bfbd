"""The alarm test that an audit includes: naive Bayes with DDM, at a cost that is bounded."""

from dataclasses import replace

import numpy as np

from kappaplus.analysis.alarms.experiment import AlarmExperiment
from kappaplus.analysis.alarms.held import HeldRows
from kappaplus.analysis.alarms.result import AlarmTest
from kappaplus.analysis.alarms.scheduled import ScheduledRows
from kappaplus.common.notices import Progress
from kappaplus.detectors.ddm import DDM
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.learners.naive_bayes import NaiveBayes
from kappaplus.streams.stream import NO_LABEL, Block, Schema

TRIALS = 39
RHOS = (0.0, 0.0001, 0.001, 0.01, 0.03, 0.1, 0.3, 1.0)
MIN_ROWS, MAX_ROWS = 100, 50_000
MAX_CELLS = 2_000_000
MAX_WORK = 5_000_000  # rows × features × classes, which is what naive Bayes takes


class CompactAlarmTest:
    """Call `update` with each block in turn, and then `result`. Only the first rows are kept."""

    def __init__(
        self, schema: Schema, schedule: ScheduleOptions | None = None, *, jobs: int = 1
    ) -> None:
        self._held = HeldRows(MAX_CELLS, MAX_ROWS)
        self._schema, self._jobs = schema, jobs
        # The rows that an audit scores may all come after these.
        self._options = replace(schedule or ScheduleOptions(), warm_up=None, last=None, end=None)

    def update(self, block: Block) -> None:
        self._held.add(block)

    def result(self, progress: Progress | None = None) -> AlarmTest | None:
        """None if there are too few rows to score, or a single class."""
        held = self._held
        if not held.rows:
            return None
        rows = held.joined()
        work = max(1, rows.x.shape[1] * _classes(rows))
        rows = rows[: MAX_WORK // work]
        if _classes(rows) < 2:
            return None
        scheduled = ScheduledRows(self._schema, rows, self._options)
        if scheduled.scored < MIN_ROWS:
            return None
        experiment = AlarmExperiment(scheduled, NaiveBayes(), self._jobs, progress)
        truncated = held.truncated or len(rows) < held.rows
        return experiment.test(DDM(), TRIALS, rhos=RHOS, truncated=truncated)


def _classes(rows: Block) -> int:
    return len(np.unique(rows.labels[rows.labels != NO_LABEL]))
