"""The commands. Each calls the public function of its name, which loads only when it is used."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

import kappaplus as kp
from kappaplus.cli.output import Status, note, show
from kappaplus.cli.parsing import Argument, Command, Once, Parser, argument, parse
from kappaplus.cli.progress import running_verdict, working
from kappaplus.common.errors import did_you_mean
from kappaplus.report.files import report_path
from kappaplus.version import __version__

if TYPE_CHECKING:
    from kappaplus.commands.evaluated import EvaluationResult

COMMANDS: dict[str, Command] = {}

_SPEC = "such as NaiveBayes, 'SWT(LeveragingBag(), lags=2)' or file.py:name"
_SOURCES = "electricity, covertype, weather, a generator, files, a folder, or - for standard input."
_DATA = argument("data", "DATA", _SOURCES, nargs="+")
_CURVE = argument("--curve", "FILE", "Write the scores over time as CSV.")
_MAYBE_OUT = argument("--out", "DIR", "Also write DIR/report.html.")
_FORMAT = argument(
    "--format", "FORMAT", "table, json, csv, markdown or latex.", default="table", type=str.lower,
    choices=["table", "json", "csv", "markdown", "latex"],
)  # fmt: skip


def run(words: Sequence[str]) -> int:
    """Run the command that the first word names, and return its status."""
    if words and words[0] in COMMANDS:
        command = COMMANDS[words[0]]
        return command.run(**parse(words[0], command, words[1:])) or Status.DONE
    parser = Parser(
        "kappaplus",
        description="Does your stream classifier beat a predictor that never looks at the inputs? "
        "Start with `kappaplus audit`.",
    )
    parser.add_argument("--version", action="version", version=f"kappaplus {__version__}")
    listed = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, command in COMMANDS.items():
        listed.add_parser(name, help=command.summary)
    if words and not words[0].startswith("-"):
        parser.error(f"there is no command {words[0]!r}.{did_you_mean(words[0], COMMANDS)}")
    parser.parse_args(words[:1] or ["--help"])
    parser.error("name a command first")


def _command(name: str, summary: str, *own: Argument) -> Callable[[Callable[..., Any]], None]:
    return lambda function: COMMANDS.update({name: Command(function, summary, [*own, _FORMAT])})


def _out(folder: str) -> Argument:
    return argument("--out", "DIR", f"Where to write; by default, {folder}.", default=folder)


@_command(
    "audit", "Diagnose a dataset, rank learners on it and write a report.",
    argument("data", "DATA", _SOURCES, nargs="*"),
    argument("--learner", "SPEC", f"In place of the default learners, {_SPEC}.", action="append"),
    _out("kappaplus-audit"),
)  # fmt: skip
def _audit(data: Sequence[str] = (), learner: Any = None, **options: Any) -> Status:
    """Find how far the labels predict themselves, rank learners against blind baselines, test a
    drift detector against random alarms, and write DIR/report.html."""
    return _judged(kp.audit, data or ["electricity"], learner, **options)[0]


@_command(
    "evaluate", "Run learners over a stream and judge them.", _DATA,
    argument("--learner", "SPEC", f"A learner, {_SPEC}.", action="append", required=True),
    argument("--predictions", "FILE", "Write every prediction as CSV."),
    argument("--probabilities", "", "Also score probabilities, and add them to --predictions."),
    argument("--checkpoint", "FILE", "Save progress here, and resume from it."),
    _CURVE, _MAYBE_OUT,
)  # fmt: skip
def _evaluate(data: Sequence[str], learner: list[str], **options: Any) -> Status:
    """Predict each row, then learn it once its label is revealed, and judge each learner against
    the strongest blind baseline."""
    return _judged(kp.evaluate, data, learner, **options)[0]


@_command(
    "score", "Judge a log of predictions; no model is needed.",
    argument("log", "LOG", "Files, a folder, or - for standard input.", nargs="+"),
    argument("--prediction", "COL", "Classes, or the event's probability.", action="append"),
    argument("--probabilities", "PREFIX", "Columns named PREFIX and the class.", action="append"),
    argument(
        "--require-skill", "", "Exit with 1 unless every verdict is better and no skill has gone. "
        "--against and --min-margin imply it.",
    ),
    _CURVE, _MAYBE_OUT,
)  # fmt: skip
def _score(log: Sequence[str], prediction: Sequence[str] = (), **options: Any) -> Status:
    """Judge logged predictions against the strongest blind baseline, and show where they err."""
    gated = options.pop("require_skill", False) or options.keys() & {"against", "min_margin"}
    status, result = _judged(kp.score, log, prediction, **options)
    if status is Status.DONE and gated and not result.skilled:
        note(result.gate.sentence)
        return Status.NO_SKILL
    return status


@_command(
    "alarms", "Test whether a drift detector finds drift, or only follows runs.", _DATA,
    argument("--learner", "SPEC", "The learner to restart; by default, NaiveBayes.", action=Once),
    argument("--detector", "SPEC", "The drift detector; by default, DDM.", action=Once),
    argument(
        "--drift", "ROW", "A known drift's first row, from 0.", action="append", type=int,
        dest="drifts",
    ),
    _MAYBE_OUT,
)  # fmt: skip
def _alarms(data: Sequence[str], format: str, out: str | None = None, **options: Any) -> None:
    """Run a learner with a drift detector, then with as many alarms at random times, and on copies
    of the stream that have lost its drift."""
    report = report_path(out) if out else None
    with working() as progress:
        result = kp.alarms(_one_stream(data), progress=progress, **options)
    show(result, format, report)


@_command(
    "reproduce", "Redo the two 2013 papers on the Electricity benchmark.",
    argument("--electricity", "FILE", "Your own copy of the raw Elec2 file.", type=Path),
    _out("kappaplus-reproduce"),
)  # fmt: skip
def _reproduce(format: str, **options: Any) -> None:
    """Redo the tables and figures of Bifet et al. (2013) and Žliobaitė (2013), beside the
    published values."""
    with working() as progress:
        result = kp.reproduce(progress=progress, **options)
    show(result, format)


@_command(
    "grid", "Run a whole experiment from one file.",
    argument("experiment", "EXPERIMENT.toml", "The experiment file."),
    argument("--scheduler", "ADDRESS", "Run on this Dask scheduler's workers."),
    _out("kappaplus-grid"),
)  # fmt: skip
def _grid(format: str, **options: Any) -> Status:
    """Run datasets × learners × seeds × delays, and write the tables and figures for a paper. A
    rerun computes only what is missing."""
    with working() as progress:
        result = kp.grid(progress=progress, **options)
    show(result, format)
    return Status.BAD_INPUT if result.grid.failed else Status.DONE


@_command("list", "Show the learners, detectors, datasets and generators.")
def _list(format: str) -> None:
    """Show the learners, detectors, datasets and generators. JSON has their parameters too."""
    show(kp.list(), format)


def _one_stream(data: Sequence[str]) -> Any:
    """Several paths, as a shell makes of a pattern, are one stream."""
    return data[0] if len(data) == 1 else list(data)


def _judged(
    function: Callable[..., "EvaluationResult"],
    data: Sequence[str],
    predictors: Any,
    format: str,
    out: str | None = None,
    **options: Any,
) -> tuple[Status, Any]:
    report = report_path(out) if out else None
    if report and options.get("jobs") != 1:  # Matplotlib loads while the learners run
        Thread(target=import_module, args=["kappaplus.report.render.drawing"]).start()
    with working() as progress, running_verdict(data[0]) as watch:
        result = function(_one_stream(data), predictors, progress=progress, watch=watch, **options)
    show(result, format, report)
    return Status.INTERRUPTED if result.evaluation.interrupted else Status.DONE, result
