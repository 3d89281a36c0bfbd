"""The commands. Each calls the public function of its name, which loads only when it is used."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

import kappaplus as kp
from kappaplus.cli.options import (
    Curve,
    Data,
    Format,
    MaybeData,
    MaybeOut,
    Out,
    one_or_many,
    with_options,
)
from kappaplus.cli.output import Status, note, show
from kappaplus.cli.progress import running_verdict, working
from kappaplus.common.errors import InputError
from kappaplus.report.files import report_path
from kappaplus.version import __version__

if TYPE_CHECKING:
    from kappaplus.commands.evaluated import EvaluationResult

app = Typer(
    add_completion=False,
    rich_markup_mode=None,  # Rich's help takes longer to import than all the rest
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

_SPEC = "such as NaiveBayes, 'SWT(LeveragingBag(), lags=2)' or file.py:name"


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"kappaplus {__version__}", flush=True)
        raise Exit


@app.callback()
def _kappaplus(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Does your stream classifier beat a predictor that never looks at the inputs?

    Start with `kappaplus audit`.
    """


@app.command(short_help="Diagnose a dataset, rank learners on it and write a report.")
@with_options
def audit(
    data: MaybeData = None,
    learner: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help=f"In place of the default learners, {_SPEC}. Repeats."),
    ] = None,
    out: Out = Path("kappaplus-audit"),
    format: Format = "table",
    **options: Any,
) -> Status:
    """Find how far the labels predict themselves, rank learners against blind baselines, test a
    drift detector against random alarms, and write DIR/report.html."""
    report, data = report_path(out), data or ["electricity"]
    with working() as progress, running_verdict(data[0]) as watch:
        result = kp.audit(
            one_or_many(data), learner or None, progress=progress, watch=watch, **options
        )
    return _conclude(result, format, report)


@app.command(short_help="Run learners over a stream and judge them.")
@with_options
def evaluate(
    data: Data,
    learner: Annotated[list[str], Option(metavar="SPEC", help=f"A learner, {_SPEC}. Repeats.")],
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Write every prediction as CSV.")
    ] = None,
    probabilities: Annotated[
        bool,
        Option("--probabilities", help="Also score probabilities, and add them to --predictions."),
    ] = False,
    checkpoint: Annotated[
        Path | None, Option(metavar="FILE", help="Save progress here, and resume from it.")
    ] = None,
    curve: Curve = None,
    out: MaybeOut = None,
    format: Format = "table",
    **options: Any,
) -> Status:
    """Predict each row, then learn it once its label is revealed, and judge each learner against
    the strongest blind baseline."""
    report = report_path(out) if out else None
    options |= {"predictions": predictions, "probabilities": probabilities}
    options |= {"checkpoint": checkpoint, "curve": curve}
    with working() as progress, running_verdict(data[0]) as watch:
        result = kp.evaluate(one_or_many(data), learner, progress=progress, watch=watch, **options)
    return _conclude(result, format, report)


@app.command(short_help="Judge a log of predictions; no model is needed.")
@with_options
def score(
    log: Annotated[
        list[str], Argument(metavar="LOG", help="Files, a folder, or - for standard input.")
    ],
    prediction: Annotated[
        list[str] | None,
        Option(metavar="COL", help="A column of classes, or of the event's probability. Repeats."),
    ] = None,
    probabilities: Annotated[
        list[str] | None,
        Option(metavar="PREFIX", help="Columns named PREFIX and then the class. Repeats."),
    ] = None,
    require_skill: Annotated[
        bool,
        Option(
            "--require-skill",
            help="Exit with 1 unless every verdict is better and no skill has gone. --against and "
            "--min-margin imply it.",
        ),
    ] = False,
    curve: Curve = None,
    out: MaybeOut = None,
    format: Format = "table",
    **options: Any,
) -> Status:
    """Judge logged predictions against the strongest blind baseline, and show where they err."""
    report = report_path(out) if out else None
    with working() as progress, running_verdict(log[0]) as watch:
        options |= {"probabilities": probabilities or (), "curve": curve, "watch": watch}
        result = kp.score(one_or_many(log), prediction or (), progress=progress, **options)
    gated = require_skill or options["against"] is not None or options["min_margin"]
    status = _conclude(result, format, report)
    if status is Status.DONE and gated and not result.skilled:
        note(result.gate.sentence)
        return Status.NO_SKILL
    return status


@app.command(short_help="Test a drift detector against random alarms.")
@with_options
def alarms(
    data: Data,
    learner: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="The learner that alarms restart; by default, NaiveBayes."),
    ] = None,
    detector: Annotated[
        list[str] | None, Option(metavar="SPEC", help="The drift detector; by default, DDM.")
    ] = None,
    drift: Annotated[
        list[int] | None,
        Option(metavar="ROW", min=0, help="A known drift's first row, counted from 0. Repeats."),
    ] = None,
    out: MaybeOut = None,
    format: Format = "table",
    **options: Any,
) -> None:
    """Run a learner with a drift detector, then many times with as many alarms at random times."""
    report = report_path(out) if out else None
    options |= {"drifts": drift or None}
    options |= _once("learner", learner) | _once("detector", detector)
    with working() as progress:
        result = kp.alarms(one_or_many(data), progress=progress, **options)
    show(result, format, report)


@app.command(short_help="Redo the two 2013 papers on the Electricity benchmark.")
@with_options
def reproduce(
    electricity: Annotated[
        Path | None, Option(metavar="FILE", help="Your own copy of the raw Elec2 file.")
    ] = None,
    out: Out = Path("kappaplus-reproduce"),
    format: Format = "table",
    **options: Any,
) -> None:
    """Redo the tables and figures of Bifet et al. (2013) and Žliobaitė (2013), beside the
    published values."""
    with working() as progress:
        result = kp.reproduce(electricity=electricity, out=out, progress=progress, **options)
    show(result, format)


@app.command(short_help="Run a whole experiment from one file.")
@with_options
def grid(
    experiment: Annotated[Path, Argument(metavar="EXPERIMENT.toml", help="The experiment file.")],
    out: Out = Path("kappaplus-grid"),
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    format: Format = "table",
    **options: Any,
) -> Status:
    """Run datasets × learners × seeds × delays, and write the tables and figures for a paper. A
    rerun computes only what is missing."""
    with working() as progress:
        result = kp.grid(experiment, out=out, scheduler=scheduler, progress=progress, **options)
    show(result, format)
    return Status.BAD_INPUT if result.grid.failed else Status.DONE


@app.command("list", short_help="Show the learners, detectors, datasets and generators.")
def list_names(format: Format = "table") -> None:
    """Show the learners, detectors, datasets and generators. JSON has their parameters too."""
    show(kp.list(), format)


def _once(name: str, given: list[str] | None) -> dict[str, str]:
    """For an option that looks as if it repeats. Keeping only the last would go unnoticed."""
    if given and len(given) > 1:
        raise InputError(f"This command takes one --{name}. Run it once for each.")
    return {name: given[0]} if given else {}


def _conclude(result: "EvaluationResult", format: str, report: Path | None) -> Status:
    show(result, format, report)
    return Status.INTERRUPTED if result.evaluation.interrupted else Status.DONE
