"""One method on one dataset, with one seed and one delay. Every executor calls `run_cell`."""

import hashlib
import json
import platform
from collections.abc import Generator
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from importlib import metadata
from typing import Any, TypeAlias

from kappaplus.analysis.alarms.from_stream import detector_figures
from kappaplus.analysis.alarms.options import AlarmOptions
from kappaplus.analysis.alarms.restarts import with_detector
from kappaplus.analysis.verdicts import judge
from kappaplus.common.errors import InputError, LearnerError
from kappaplus.evaluation.loop import prequential
from kappaplus.evaluation.options import RunOptions
from kappaplus.evaluation.results import Evaluation
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.experiments.grid.data import Source
from kappaplus.experiments.grid.methods import Method
from kappaplus.recipes.registry import as_detector, as_learner
from kappaplus.recipes.spans import Span
from kappaplus.streams.generators.rows import Rows
from kappaplus.streams.memory import MemoryStream
from kappaplus.streams.options import ReadOptions
from kappaplus.version import __version__

Record: TypeAlias = dict[str, Any]
"""JSON: a finished cell's ``recipe``, ``versions``, ``result`` and ``curve``, or an ``error``."""

_CURVE_POINTS = 50
_SCORES = (
    "accuracy", "kappa", "kappa_plus", "kappa_m", "kappa_combined", "kappa_plus_interval",
    "verdict", "seconds", "metric", "metrics", "margin", "margin_interval", "model_bytes", "fits",
)  # fmt: skip


@dataclass(frozen=True)
class Cell:
    """``protocol`` holds the experiment's settings that are not at their defaults, as JSON."""

    source: Source
    method: Method
    seed: int
    delay: Span
    protocol: dict[str, Any]
    version: str

    def recipe(self) -> dict[str, Any]:
        """All that the scores depend on. A file may be moved or renamed."""
        defaults, options = vars(ReadOptions()), vars(self.source.options)
        learners, detector = [one.identity for one in self.method.candidates], self.method.detector
        unused = () if detector else ("trials", "tolerance")
        return {
            "fingerprint": self.source.fingerprint,
            "options": {name: value for name, value in options.items() if value != defaults[name]},
            "learner": learners if learners[1:] else learners[0],
            **({"detector": detector.identity} if detector else {}),
            "seed": self.seed,
            "delay": self.delay,
            **{name: value for name, value in self.protocol.items() if name not in unused},
            "kappaplus": self.version,
        }

    def key(self) -> str:
        return digest(self.recipe())[:32]


Finishing: TypeAlias = Generator[tuple[Cell, Record], None, None]
"""What an executor returns. Closing it stops the work."""


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def run_cell(cell: Cell) -> Record:
    """Whatever goes wrong is the cell's result, so that the other cells go on."""
    if cell.version != __version__:
        return {"error": f"A worker has kappaplus {__version__}, not {cell.version}."}
    try:
        return _finished(cell)
    except (InputError, LearnerError) as error:
        return {"error": str(error)}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


def _finished(cell: Cell) -> Record:
    protocol, method = cell.protocol, cell.method
    schedule = ScheduleOptions.among(protocol, delay=cell.delay, seed=cell.seed)
    stream = cell.source.open(cell.seed, schedule)
    goal = RunOptions.among(protocol, positive=cell.source.options.positive).goal
    learners = [candidate.build(as_learner) for candidate in method.candidates]
    detector = method.detector and method.detector.build(as_detector)
    models = [with_detector(learner, detector) for learner in learners] if detector else learners
    run = partial(prequential, goal=goal, seed=cell.seed)
    best = 0
    if tune := protocol.get("tune"):
        if models[1:]:
            # Only labels that are revealed when scoring begins may have a say.
            first = Rows(stream.blocks()).take(tune - (cell.delay.rows or 0))
            assert first is not None  # the stream was seen to have rows
            prefix = MemoryStream(stream.schema, first)
            trial = judge(run(prefix, models, schedule=replace(schedule, last=None)), curves=False)
            best = max(range(len(models)), key=lambda place: trial.merit(trial.results[place]))
        schedule = replace(schedule, warm_up=tune)
    window = max(1_000, (stream.length or 0) // _CURVE_POINTS)
    asked = protocol.get("probabilities", False)
    evaluation = judge(
        run(stream, [models[best]], schedule=schedule, window=window, probabilities=asked),
        sizes=True,
    )
    result = _result(evaluation) | ({"chosen": repr(learners[best])} if models[1:] else {})
    if detector:
        figures = detector_figures(
            stream, learners[best], detector, schedule, AlarmOptions.among(protocol),
            verdict="trials" in protocol,
        )  # fmt: skip
        del figures["detector"]  # the experiment names it
        result |= {"alarm_verdict" if key == "verdict" else key: v for key, v in figures.items()}
    return {
        "recipe": cell.recipe(),
        "data": cell.source.data,
        "spec": method.candidates[best].spec,
        "versions": _versions(),
        "result": result,
        "curve": _curve(evaluation),
        "notes": stream.notes(),
    }


def _result(evaluation: Evaluation) -> dict[str, Any]:
    score = asdict(evaluation.results[0])
    return {
        **{name: score[name] for name in _SCORES},
        "rows": evaluation.rows,
        "scored": evaluation.scored,
        "baselines": evaluation.baselines,
    }


def _curve(evaluation: Evaluation) -> dict[str, list[Any]]:
    curves = evaluation.curves
    if curves is None:
        return {"rows": [], "kappa_plus": []}
    step = max(1, len(curves.rows) // _CURVE_POINTS)
    kept = slice((len(curves.rows) - 1) % step, None, step)  # ends on the last row
    return {"rows": curves.rows[kept], "kappa_plus": curves.results[0].kappa_plus[kept]}


@cache
def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "numba", "duckdb")}
    return {"kappaplus": __version__, "python": platform.python_version(), **libraries}
