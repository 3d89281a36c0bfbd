"""Run learners over a stream, and judge them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from kappaplus.analysis.explanations import PRICE_RULE
from kappaplus.analysis.verdicts import judge
from kappaplus.commands.checks import PathName, output_paths
from kappaplus.commands.curve_file import write_curves
from kappaplus.commands.evaluated import EvaluationResult
from kappaplus.commands.options import with_options
from kappaplus.common.errors import InputError
from kappaplus.common.notices import Progress
from kappaplus.evaluation.loop import prequential
from kappaplus.evaluation.options import RunOptions
from kappaplus.evaluation.results import Evaluation
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.learners.base import Learner
from kappaplus.recipes.registry import as_learner
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream
from kappaplus.streams.stream import Stream

Watch = Callable[[Callable[[], Evaluation]], None]


@with_options
def evaluate(
    data: Any,
    learners: Any,
    *,
    predictions: PathName | None = None,
    probabilities: bool = False,
    curve: PathName | None = None,
    checkpoint: PathName | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
    **options: Any,
) -> EvaluationResult:
    """Evaluate learners prequentially, and judge each against the strongest blind baseline.

    Each row is predicted, and learned once its label is revealed (Gama, Sebastião and Rodrigues
    2013). The learners are cloned, so they are left as they were; the trained clones are the
    result's ``models``.

    Args:
        data: A built-in name, a generator, a path, ``"-"``, a table, an ``(X, y)`` pair, or an
            iterator of ``(dict, label)``.
        learners: One learner or spec, or a list of them.
        predictions: A CSV file for every prediction, which `score` can read.
        probabilities: Ask the learners for probabilities, whatever the metric. The result then
            has every metric, and ``predictions`` a column for each learner and class.
        curve: A CSV file for the scores over time.
        checkpoint: A file to save progress in, and to resume from.
        progress: Called with a stage's name, the rows done, and the total if it is known.
        watch: Called after each block with a function that gives the evaluation so far.

    Ctrl-C ends the run early: the result covers the rows so far, and is marked as interrupted.

    Example:
        >>> import kappaplus as kp
        >>> kp.evaluate("electricity", "NaiveBayes").results[0].verdict
        'worse'
    """
    running, schedule = RunOptions.among(options), ScheduleOptions.among(options)
    chosen = as_learners(learners)
    outputs = output_paths(data, predictions=predictions, curve=curve, checkpoint=checkpoint)
    stream = open_stream(data, ReadOptions.among(options))
    evaluation, models = run_and_judge(
        stream, chosen, running, schedule, outputs, progress, watch, probabilities=probabilities
    )
    written, caveat = [*outputs.values()], _caveat(stream)
    return EvaluationResult(evaluation, written=written, models=models, caveat=caveat)


def _caveat(stream: Stream) -> str:
    """`audit` searches any data for such a rule. A quick run cannot, but knows of this one."""
    inputs = {str(feature.name).casefold() for feature in stream.schema.features}
    is_electricity = {str(name).upper() for name in stream.schema.classes} == {"UP", "DOWN"}
    if not (is_electricity and "nswprice" in inputs):
        return ""
    return f"{PRICE_RULE} Run again with --drop nswprice."


def as_learners(given: Any) -> list[Learner]:
    """One learner or spec, or a list of them."""
    several = isinstance(given, list | tuple | set) or hasattr(given, "__next__")
    learners = [as_learner(one) for one in (given if several else [given])]
    if not learners:
        raise InputError("Name at least one learner.")
    return learners


def run_and_judge(
    stream: Stream,
    learners: Sequence[Learner],
    options: RunOptions,
    schedule: ScheduleOptions,
    outputs: dict[str, Path],
    progress: Progress | None,
    watch: Watch | None,
    **more: Any,
) -> tuple[Evaluation, list[Learner]]:
    """What commands share: one pass, its verdicts, its files and the learners as it left them.

    ``more`` goes to the loop.
    """
    run = prequential(
        stream,
        learners,
        schedule=schedule,
        goal=options.goal,
        seed=options.seed,
        jobs=options.cores,
        window=options.window_rows,
        fading=options.fading,
        progress=partial(progress, stream.name) if progress else None,
        watch=(lambda run: watch(partial(judge, run, curves=False))) if watch else None,
        predictions=outputs.get("predictions"),
        checkpoint=outputs.get("checkpoint"),
        partial=True,
        **more,
    )
    evaluation = judge(run)
    evaluation.notes += filter(None, map(_carried_by, run.learners))
    if "curve" in outputs:
        write_curves(outputs["curve"], evaluation.curves, evaluation.metric)
    return evaluation, run.learners


def _carried_by(model: Any) -> str | None:
    """Which of its parts made a model's predictions, if it can tell."""
    shares = model.contributions() if hasattr(model, "contributions") else {}
    parts = [f"{part} {share:.0%}" for part, share in shares.items() if share >= 0.01]
    return f"{model!r} was carried by: {', '.join(parts)}." if parts else None
