"""Test whether a drift detector finds drift, or only follows runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from kappaplus.analysis.alarms.experiment import RHOS, AlarmExperiment
from kappaplus.analysis.alarms.from_stream import known_drifts, scheduled_rows
from kappaplus.analysis.alarms.options import AlarmOptions
from kappaplus.analysis.alarms.restarts import refits, separate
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
    detector: Any = None,
    *,
    drifts: Iterable[int] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> AlarmsResult:
    """Test whether a drift detector finds drift, or only follows runs of labels.

    The learner is restarted at each alarm. Its accuracy is compared with that under the same
    alarms at random times (Žliobaitė 2013), and with that on copies of the stream that keep its
    runs and lose its drift. The verdict is ``better`` only if it passes both tests.

    Args:
        data: Anything that `evaluate` takes. Its rows are held in memory.
        learner: The learner that alarms restart, or its spec. `Retrain` is refitted instead.
        detector: The drift detector, or its spec; by default DDM, or the one that `Retrain` has.
        drifts: The rows, from 0, at which the concept is known to change. Generators know theirs.
        progress: As in `evaluate`.

    Example:
        >>> import kappaplus as kp
        >>> stream = "Drift([Sine(), Sine(function=2)], every=3000, rows=8000)"
        >>> result = kp.alarms(stream, "NaiveBayes", "ADWIN", trials=39)
        >>> result.verdict, result.alarm_rows
        ('better', [3039, 6015, 6047])
    """
    testing, running = AlarmOptions.among(options), RunOptions.among(options)
    given = None if detector is None else as_detector(detector)
    learner, detector = separate(as_learner(learner), given)
    detector = detector or as_detector("DDM")
    stream = open_stream(data, ReadOptions.among(options))
    scheduled = scheduled_rows(
        stream, ScheduleOptions.among(options), running.metric or "accuracy", progress
    )
    known = known_drifts(stream, scheduled, testing.tolerance, drifts)
    if testing.tolerance and not known:
        raise InputError("--tolerance needs known drifts: name their rows with --drift.")
    experiment = AlarmExperiment(scheduled, learner, running.cores, progress)
    curves = not refits(learner)  # which would refit a batch model up to once a row
    test = experiment.test(
        detector, testing.trials, rhos=RHOS if curves else (), block_sweep=curves, known=known
    )
    remarks = stream.notes()
    if test.alarms and 1 / (test.trials + 1) > LEVEL:
        remarks = [*remarks, f"With so few trials, p cannot reach {LEVEL}: use at least 19."]
    return AlarmsResult(test, stream.name, remarks)
