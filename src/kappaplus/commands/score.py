"""Judge a log of predictions."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar

import numpy as np

from kappaplus.analysis.diagnosis.diagnoser import Diagnoser
from kappaplus.analysis.gate import Gate, apply_gate, decline_findings
from kappaplus.commands.checks import PathName, output_paths
from kappaplus.commands.evaluate import Watch, run_and_judge
from kappaplus.commands.evaluated import EvaluationResult
from kappaplus.commands.options import with_options
from kappaplus.common.errors import InputError
from kappaplus.common.notices import Progress
from kappaplus.evaluation.options import GateOptions, RunOptions
from kappaplus.evaluation.results import Evaluation
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.recipes.options import names
from kappaplus.report.evaluation.view import EvaluationView
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream


@dataclass(repr=False)
class ScoreResult(EvaluationResult):
    """Logged predictions, judged against the blind baselines, and whether they pass the gate.

    Example:
        >>> import kappaplus as kp
        >>> result = kp.score({"model": [0] * 400, "label": [0, 1] * 200}, "model")
        >>> result.skilled, len(result.gate.reasons)
        (False, 1)
    """

    kind: ClassVar[str] = "Score"

    gate: Gate = field(default_factory=Gate)

    @property
    def skilled(self) -> bool:
        """Whether the gate is passed. If not, ``gate.reasons`` says why."""
        return not self.gate.reasons

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"gate": {"passed": self.skilled, **asdict(self.gate)}}

    def _view(self) -> EvaluationView:
        return EvaluationView(self.evaluation, self.diagnosis, gate=self.gate)


@with_options
def score(
    log: Any,
    prediction: str | Sequence[str] = (),
    *,
    probabilities: str | Sequence[str] = (),
    curve: PathName | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
    **options: Any,
) -> ScoreResult:
    """Judge a log of predictions against the blind baselines, and show where they err.

    No model is needed. Give ``delay``, or ``time`` and ``label_time``, if the model had to wait
    for its labels: the baselines then wait too.

    Args:
        log: A path, ``"-"`` or a table, with a label and the predictions on each row.
        prediction: A column of predicted classes, or of the event's probabilities; or several.
        probabilities: The prefix of a model's columns of probabilities, each of which is named
            by the prefix and then a class; or several prefixes.
        curve: A CSV file for the scores over time.
        progress: As in `evaluate`.
        watch: As in `evaluate`.

    Example:
        >>> import kappaplus as kp
        >>> labels = [0] * 20 + [1] * 20
        >>> log = {"model": [0] * 400, "label": labels * 10}
        >>> result = kp.score(log, "model")
        >>> result.results[0].verdict, result.skilled
        ('worse', False)
    """
    running, schedule = RunOptions.among(options), ScheduleOptions.among(options)
    gating, columns, prefixes = GateOptions.among(options), names(prediction), names(probabilities)
    if not {*columns, *prefixes} - {gating.against}:
        besides = ", besides the one in --against" * (gating.against is not None)
        raise InputError(f"Name at least one column with --prediction or --probabilities{besides}.")
    if gating.against is not None and gating.against not in (*columns, *prefixes):
        columns = (*columns, gating.against)
    outputs = output_paths(log, curve=curve)
    reading = ReadOptions.among(
        options, predictions=columns, probabilities=prefixes, identifiers=True
    )
    stream = open_stream(log, reading)
    diagnoser = Diagnoser(stream.schema)
    evaluation, _ = run_and_judge(
        stream, [], running, schedule, outputs, progress, watch,
        logged=stream.schema.logged, breakdown=True, information=True,
        observers=[lambda block, *_: diagnoser.update(block)],
    )  # fmt: skip
    _check_spelling(evaluation)
    diagnosis = diagnoser.result().with_findings(*decline_findings(evaluation))
    incumbent = None if gating.against is None else [*columns, *prefixes].index(gating.against)
    gate = apply_gate(evaluation, incumbent, gating.min_margin, chosen=bool(running.goal.metric))
    return ScoreResult(evaluation, diagnosis, [*outputs.values()], gate=gate)


def _check_spelling(evaluation: Evaluation) -> None:
    """Predictions of 1 and 0 against labels of yes and no would otherwise just score 0."""
    classes, is_label = np.array(evaluation.classes), np.array(evaluation.class_counts) > 0
    for result in evaluation.results:
        if result.breakdown and is_label.sum() > 1:
            is_predicted = np.any(result.breakdown.confusion, axis=0)
            if is_predicted.any() and not (is_predicted & is_label).any():
                raise InputError(
                    f"No value of {result.learner} ({', '.join(classes[is_predicted][:3])}) is "
                    f"among the labels ({', '.join(classes[is_label][:3])}). A prediction column "
                    "must hold labels, spelt as the target spells them."
                )
