"""Test a drift detector against its own alarms at random times."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from kappaplus.analysis.alarms.course import Course
from kappaplus.analysis.alarms.detection import KnownDrifts
from kappaplus.analysis.alarms.experiment import AlarmExperiment
from kappaplus.analysis.alarms.held import HeldRows
from kappaplus.analysis.alarms.options import AlarmOptions
from kappaplus.analysis.alarms.result import LEVEL, AlarmTest
from kappaplus.commands.options import with_options
from kappaplus.commands.result import Result
from kappaplus.common.errors import InputError
from kappaplus.common.notices import Progress
from kappaplus.evaluation.options import RunOptions
from kappaplus.evaluation.results import FORMAT_VERSION
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.recipes.registry import as_detector, as_learner
from kappaplus.report.alarms import alarm_page, alarm_summary, alarm_table
from kappaplus.report.page import Page, Part
from kappaplus.report.table import Table
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream
from kappaplus.streams.stream import Block, Stream

MAX_CELLS = 64_000_000  # half a gigabyte, and as much again for the shuffled copy


@dataclass(repr=False)
class AlarmsResult(Result):
    """``test`` has the figures, which can also be read directly, as in ``result.p_value``."""

    test: AlarmTest
    dataset: str
    remarks: list[str]

    def __getattr__(self, name: str) -> Any:
        if name == "test" or name.startswith("_"):  # asked for while unpickling
            raise AttributeError(name)
        return getattr(self.test, name)

    def to_dict(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, "dataset": self.dataset, **self.test.to_dict()}

    def table(self) -> Table:
        return alarm_table(self.test)

    def summary(self) -> Sequence[Part]:
        return alarm_summary(self.test)

    def page(self) -> Page:
        return alarm_page(self.test, self.dataset)

    def notes(self) -> Sequence[str]:
        return self.remarks


@with_options
def alarms(
    data: Any,
    learner: Any = "NaiveBayes",
    detector: Any = "DDM",
    *,
    drifts: Iterable[int] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> AlarmsResult:
    """Restart a learner when a detector says so, then many times with the same alarms at random
    times, and find whether the detector's timing is worth anything.

    Args:
        data: Anything that `evaluate` takes. Its rows are held in memory.
        learner: The learner that alarms restart, or its spec.
        detector: The drift detector, or its spec.
        drifts: The rows, from 0, at which the concept is known to change. Generators know theirs.
        progress: As in `evaluate`.
    """
    testing, running = AlarmOptions.among(options), RunOptions.among(options)
    delay = ScheduleOptions.among(options).delay
    learner, detector = as_learner(learner), as_detector(detector)
    stream = open_stream(data, ReadOptions.among(options))
    course = Course(stream.schema, _read(stream, progress), delay, running.seed)
    if not course.scored:
        raise InputError(f"No row of {stream.name} can be scored: none follows a revealed label.")
    known = _known_drifts(stream, drifts, len(course.rows), testing.tolerance, delay)
    experiment = AlarmExperiment(course, learner, running.cores, progress)
    test = experiment.test(detector, testing.trials, known=known)
    remarks = stream.notes()
    if test.alarms and 1 / (test.trials + 1) > LEVEL:
        remarks = [*remarks, f"With so few trials, p cannot reach {LEVEL}: use at least 19."]
    return AlarmsResult(test, stream.name, remarks)


def _read(stream: Stream, progress: Progress | None) -> Block:
    held = HeldRows(MAX_CELLS)
    for block in stream.blocks():
        held.add(block)
        if held.truncated or (stream.length or 0) > held.capacity:
            raise InputError(
                f"The alarm test holds its rows in memory, and takes at most {held.capacity:,} "
                f"as wide as these. Test the first of them with --limit {held.capacity}."
            )
        if progress:
            progress(stream.name, held.rows, stream.length)
    if not held.rows:
        raise InputError(f"{stream.name} has no rows.")
    return held.joined()


def _known_drifts(
    stream: Stream, given: Iterable[int] | None, rows: int, tolerance: int | None, delay: int
) -> KnownDrifts | None:
    drifts, width = stream.drifts, stream.drift_width
    if given is not None:
        drifts, width = tuple(given) if isinstance(given, Iterable) else (given,), 0
        for row in drifts:
            if not isinstance(row, Integral) or not 0 < row < rows:
                raise InputError(f"A drift must be at a row from 1 to {rows - 1:,}, not {row!r}.")
    if drifts is None:
        if tolerance:
            raise InputError("--tolerance needs known drifts: name their rows with --drift.")
        return None
    return KnownDrifts(drifts, rows, tolerance=tolerance, width=width, delay=delay)
