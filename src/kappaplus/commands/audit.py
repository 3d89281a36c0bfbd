"""The main job: diagnose a dataset, rank learners on it, and test a detector, in one pass."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from importlib import import_module
from typing import Any, ClassVar

from kappaplus.analysis.ablation import Ablation, ColumnAblation
from kappaplus.analysis.alarms.compact import CompactAlarmTest
from kappaplus.analysis.alarms.result import AlarmTest
from kappaplus.analysis.diagnosis.counting import listed
from kappaplus.analysis.diagnosis.diagnoser import Diagnoser
from kappaplus.commands.checks import PathName
from kappaplus.commands.evaluate import Watch, as_learners, run_and_judge
from kappaplus.commands.evaluated import EvaluationResult
from kappaplus.commands.options import with_options
from kappaplus.common.errors import LearnerError
from kappaplus.common.notices import Progress
from kappaplus.evaluation.options import RunOptions
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.report.alarms import alarm_section, alarm_sentence
from kappaplus.report.evaluation.tables import results_table
from kappaplus.report.evaluation.view import EvaluationView
from kappaplus.report.files import report_path
from kappaplus.report.page import Page, Part
from kappaplus.report.table import Table
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream
from kappaplus.streams.stream import Block

DEFAULT_LEARNERS = (
    "NaiveBayes",
    "HoeffdingTree",
    "HoeffdingAdaptiveTree",
    "LeveragingBag",
    "SWT(HoeffdingAdaptiveTree)",
    "SWT(LeveragingBag)",
    "TemporalEnsemble",
)


@dataclass(repr=False)
class AuditResult(EvaluationResult):
    """An evaluation with the stream's diagnosis, and a test of a drift detector.

    Attributes:
        ablation: The best learner without the columns that the label is a rule on, if it is one.
        alarms: Naive Bayes with DDM against random alarms, unless there are too few rows.
    """

    kind: ClassVar[str] = "Audit"

    ablation: Ablation | None = None
    alarms: AlarmTest | None = None

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "ablation": asdict(self.ablation) if self.ablation else None,
            "alarms": self.alarms.to_dict() if self.alarms else None,
        }

    def records(self) -> Table:
        return results_table(self.evaluation, self.ablation)

    def summary(self) -> Sequence[Part]:
        if not self.alarms:
            return super().summary()
        rows = f" on the first {self.alarms.rows:,} rows" if self.alarms.truncated else ""
        return [*super().summary(), f"Restarting NaiveBayes{rows}, {alarm_sentence(self.alarms)}"]

    def page(self) -> Page:
        return self._view().page(self.kind, [alarm_section(self.alarms)] if self.alarms else [])

    def _view(self) -> EvaluationView:
        return EvaluationView(self.evaluation, self.diagnosis, self.ablation)


@with_options
def audit(
    data: Any = "electricity",
    learners: Any = None,
    *,
    out: PathName | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
    **options: Any,
) -> AuditResult:
    """Check whether a dataset is a fair benchmark, and rank learners on it.

    The audit finds how far the labels predict themselves (Žliobaitė 2013; Bifet et al. 2013),
    whether they are a rule on the inputs, and whether the stream drifts. It then ranks learners
    against the blind baselines, and tests a drift detector against random alarms.

    Args:
        data: Anything that `evaluate` takes.
        learners: One learner or spec, or a list of them. By default, seven that range from naive
            Bayes to TemporalEnsemble.
        out: A folder to write ``report.html`` in. Without one, nothing is written.
        progress: As in `evaluate`.
        watch: As in `evaluate`.

    Example:
        >>> import kappaplus as kp
        >>> result = kp.audit("electricity", kp.NaiveBayes(), limit=5000)
        >>> result.diagnosis.findings[0].title
        'The label is a rule on nswprice'
    """
    running, schedule = RunOptions.among(options), ScheduleOptions.among(options)
    chosen = as_learners(DEFAULT_LEARNERS if learners is None else learners)
    report = None if out is None else report_path(out)
    stream = open_stream(data, ReadOptions.among(options, identifiers=True))
    schedule = schedule.fitted(stream)

    diagnoser = Diagnoser(stream.schema)
    alarm_test = CompactAlarmTest(stream.schema, schedule, jobs=running.cores)
    ablation = ColumnAblation(stream, running, schedule)

    def observe(block: Block, *_: object) -> None:
        for observer in (diagnoser, alarm_test, ablation):
            observer.update(block)

    evaluation, models = run_and_judge(
        stream, chosen, running, schedule, {}, progress, watch, observers=[observe]
    )
    # The diagnosis and the ablation need one core, so the alarm test goes on beside them.
    with ThreadPoolExecutor(1) as beside:
        alarms = beside.submit(alarm_test.result) if running.cores > 1 else None
        if report and alarms:
            beside.submit(import_module, "kappaplus.report.render.drawing")  # Matplotlib is slow
        diagnosis = diagnoser.result()
        result = AuditResult(evaluation, diagnosis, models=models)
        if evaluation.scored and (rule := diagnosis.finding("label_rule")):
            columns = rule.details["columns"]
            stage = partial(progress, f"Without {listed(columns)}") if progress else None
            try:
                result.ablation = ablation.result(evaluation, chosen, columns, stage)
            except LearnerError as error:  # a user's model may ask for the column by name
                evaluation.notes.append(f"There is no figure without {listed(columns)}: {error}")
        result.alarms = alarms.result() if alarms else alarm_test.result(progress)
    if report:
        result.written.append(result.save(report))
    return result
