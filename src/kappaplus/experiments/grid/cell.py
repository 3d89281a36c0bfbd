"""One learner on one dataset, with one seed and one delay. Every executor calls `run_cell`."""

import hashlib
import json
import platform
from collections.abc import Generator
from dataclasses import asdict, dataclass
from functools import cache
from importlib import metadata
from typing import Any, TypeAlias

from kappaplus.analysis.verdicts import judge
from kappaplus.common.errors import InputError, LearnerError
from kappaplus.evaluation.loop import prequential
from kappaplus.evaluation.results import Evaluation
from kappaplus.experiments.grid.data import Source
from kappaplus.experiments.grid.entrant import Entrant
from kappaplus.streams.options import ReadOptions
from kappaplus.version import __version__

Record: TypeAlias = dict[str, Any]
"""JSON: a finished cell's ``recipe``, ``versions``, ``result`` and ``curve``, or an ``error``."""

_CURVE_POINTS = 50
_SCORES = (
    "accuracy", "kappa", "kappa_plus", "kappa_m", "kappa_combined", "kappa_plus_interval",
    "verdict", "seconds",
)  # fmt: skip


@dataclass(frozen=True)
class Cell:
    source: Source
    learner: Entrant
    seed: int
    delay: int
    version: str = __version__

    def recipe(self) -> dict[str, Any]:
        """All that the scores depend on. A file may be moved or renamed."""
        defaults = vars(ReadOptions())
        options = vars(self.source.options)
        return {
            "fingerprint": self.source.fingerprint,
            "options": {name: value for name, value in options.items() if value != defaults[name]},
            "learner": self.learner.identity,
            "seed": self.seed,
            "delay": self.delay,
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
        stream, learner = cell.source.open(cell.seed), cell.learner.build()
        window = max(1_000, (stream.length or 0) // _CURVE_POINTS)
        run = prequential(stream, [learner], delay=cell.delay, seed=cell.seed, window=window)
        evaluation = judge(run)
    except (InputError, LearnerError) as error:
        return {"error": str(error)}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}
    return {
        "recipe": cell.recipe(),
        "data": cell.source.data,
        "spec": cell.learner.spec,
        "versions": _versions(),
        "result": _result(evaluation),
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
