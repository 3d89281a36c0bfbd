"""Judge a log of predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from kappaplus.analysis.diagnosis.diagnoser import Diagnoser
from kappaplus.commands.checks import PathName, output_paths
from kappaplus.commands.evaluate import Watch, run_and_judge
from kappaplus.commands.evaluated import EvaluationResult
from kappaplus.commands.options import with_options
from kappaplus.common.errors import InputError
from kappaplus.common.notices import Progress
from kappaplus.evaluation.options import RunOptions
from kappaplus.evaluation.results import Evaluation
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.recipes.options import names
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream


@dataclass(repr=False)
class ScoreResult(EvaluationResult):
    """Logged predictions, judged against the blind baselines."""

    kind: ClassVar[str] = "Score"

    @property
    def skilled(self) -> bool:
        """Whether every prediction column beats the strongest blind baseline."""
        return all(result.verdict == "better" for result in self.results)


@with_options
def score(
    log: Any,
    prediction: str | Sequence[str],
    *,
    curve: PathName | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
    **options: Any,
) -> ScoreResult:
    """Judge predictions that were made elsewhere, and show where they err. No model is needed.

    Args:
        log: A path, ``"-"`` or a table, with a label and the predictions on each row.
        prediction: The prediction column, or several.
        curve: A CSV file for the scores over time.
        progress: As in `evaluate`.
        watch: As in `evaluate`.

    Give ``delay``, or ``time`` and ``label_time``, if
    the model had to wait for its labels: the baselines then wait too.
    """
    running, schedule = RunOptions.among(options), ScheduleOptions.among(options)
    columns = names(prediction)
    if not columns:
        raise InputError("Name at least one prediction column.")
    outputs = output_paths(log, curve=curve)
    stream = open_stream(log, ReadOptions.among(options, predictions=columns, identifiers=True))
    diagnoser = Diagnoser(stream.schema)
    evaluation, _ = run_and_judge(
        stream, [], running, schedule, outputs, progress, watch,
        logged=[*map(str, columns)], breakdown=True,
        observers=[lambda block, *_: diagnoser.update(block)],
    )  # fmt: skip
    _check_spelling(evaluation)
    return ScoreResult(evaluation, diagnoser.result(), [*outputs.values()])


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
