"""How often intervals and verdicts are right, on simulated logs where the truth is known.

python -m benchmarks.intervals [TRIALS]
"""

import sys
from collections.abc import Callable

import numpy as np

from kappaplus.analysis.margins import verdict
from kappaplus.analysis.verdicts import judge
from kappaplus.evaluation.loop import prequential
from kappaplus.evaluation.results import Evaluation
from kappaplus.streams.memory import MemoryStream
from kappaplus.streams.stream import Block, Schema

LABEL_CHANGES = 0.2  # and so No-Change's error rate
MODELS = 10  # of each kind in a log, which share the cost of running its baselines

Errors = Callable[[np.random.Generator, int, float], np.ndarray]


def independent(random, rows, rate):
    return random.random(rows) < rate


def sticky(switch: float) -> Errors:
    """A two-state chain with this error rate, which changes state at a share ``switch`` of rows."""

    def errors(random, rows, rate):
        redrawn = random.random(rows) < switch / (2 * rate * (1 - rate))
        return (random.random(rows + 1) < rate)[np.cumsum(redrawn)]

    return errors


def seasonal(period: int) -> Errors:
    def errors(random, rows, rate):
        phase = 2 * np.pi * (np.arange(rows) / period + random.random())
        return random.random(rows) < rate * (1 + 0.8 * np.sin(phase))

    return errors


KINDS = {
    "independent": independent,
    "sticky, switching at 0.05": sticky(0.05),
    "sticky, switching at 0.02": sticky(0.02),
    "seasonal, period 48": seasonal(48),
    "seasonal, period 336": seasonal(336),
}


def simulated_log(random, rows: int, errors: Errors, rates: list[float]) -> MemoryStream:
    """Labels that come in runs, and for each rate a model whose errors are its own."""
    labels = np.cumsum(random.random(rows) < LABEL_CHANGES) % 2
    predictions = np.stack([labels ^ errors(random, rows, rate) for rate in rates], axis=1)
    block = Block(np.empty((rows, 0)), labels, predictions=predictions)
    return MemoryStream(Schema([], classes=[0, 1], classes_declared=True), block)


def trial(random, rows: int, errors: Errors, rates: list[float]) -> Evaluation:
    log = simulated_log(random, rows, errors, rates)
    return judge(prequential(log, [], logged=[*map(str, range(len(rates)))]), curves=False)


def covers(interval, truth: float) -> bool:
    return interval is not None and interval[0] <= truth <= interval[1]


def coverage(rows: int, errors: Errors, trials: int, models: int = MODELS) -> dict[str, float]:
    """Each trial has several models as good as No-Change, and as many that err at 0.3."""
    random, found = np.random.default_rng(1), []
    for _ in range(trials):
        evaluation = trial(random, rows, errors, [LABEL_CHANGES] * models + [0.3] * models)
        equal, weak = evaluation.results[:models], evaluation.results[models:]
        pairs = [c for c in evaluation.comparisons if int(c.second) < models]
        found.append(
            {
                "accuracy": np.mean([covers(s.accuracy_interval, 0.7) for s in weak]),
                "kappa_plus": np.mean([covers(s.kappa_plus_interval, -0.5) for s in weak]),
                "equal_models_differ": np.mean([c.verdict != "inconclusive" for c in pairs]),
                "false_verdict": np.mean([s.verdict != "inconclusive" for s in equal]),
                "left_out_of_best": np.mean([not s.among_best for s in equal]),
            }
        )
    return {key: float(np.mean([one[key] for one in found])) for key in found[0]}


def power(errors: Errors, trials: int, rows: int = 50_000) -> dict[str, float]:
    """How often a gain of 2 points is found."""
    random = np.random.default_rng(2)
    runs = [trial(random, rows, errors, [0.18] * MODELS + [0.2] * MODELS) for _ in range(trials)]
    scores = [score for run in runs for score in run.results[:MODELS]]
    pairs = [c for run in runs for c in run.comparisons if int(c.second) - int(c.first) == MODELS]
    return {
        "over_no_change": float(np.mean([score.verdict == "better" for score in scores])),
        "over_a_model": float(np.mean([pair.verdict == "better" for pair in pairs])),
    }


def ever_wrong(errors: Errors, trials: int, rows: int = 20_000, every: int = 400) -> list[float]:
    """How often a model as good as No-Change is ever called different by someone who keeps
    looking: at the confidence sequence, and at the ordinary interval."""
    random, wrong = np.random.default_rng(3), np.zeros((trials // MODELS, MODELS, 2), bool)
    for flags in wrong:
        log = simulated_log(random, rows, errors, [LABEL_CHANGES] * MODELS)
        log.blocks = lambda size=None, log=log: log.rows.split(every)

        def look(run, flags=flags):
            for own, score in zip(flags, judge(run, curves=False).results, strict=True):
                intervals = score.margin_sequence, score.margin_interval
                own |= [verdict(interval) != "inconclusive" for interval in intervals]

        prequential(log, [], logged=[*map(str, range(MODELS))], watch=look)
    return wrong.mean(axis=(0, 1)).tolist()


def band_coverage(errors: Errors, trials: int) -> list[float]:
    """The share of a curve's points whose bands hold the true accuracy and κ+."""
    random, found = np.random.default_rng(4), []
    for _ in range(trials):
        log = simulated_log(random, 50_000, errors, [0.3])
        curve = judge(prequential(log, [], logged=["model"])).curves.results[0]
        bands = [
            curve.accuracy_low,
            curve.accuracy_high,
            curve.kappa_plus_low,
            curve.kappa_plus_high,
        ]
        low, high, least, most = np.array(bands, float)
        found.append(
            [np.mean((low <= 0.7) & (high >= 0.7)), np.mean((least <= -0.5) & (most >= -0.5))]
        )
    return np.mean(found, axis=0).tolist()


def _line(name: str, shares) -> None:
    print(f"| {name} | " + " | ".join(f"{share:.1%}" for share in shares) + " |", flush=True)


def _header(*columns: str) -> None:
    print("\n| " + " | ".join(columns) + " |\n|" + "---|" * len(columns))


def main(trials: int) -> None:
    _header(
        "Errors", "Rows", "Accuracy covered", "κ+ covered", "Equal models called different",
        "False verdict", "A best model left out",
    )  # fmt: skip
    for name, errors in KINDS.items():
        for rows in (5_000, 50_000):
            _line(f"{name} | {rows:,}", coverage(rows, errors, trials).values())
    _header("Errors", "Rows", "Gain found over No-Change", "Gain found over another model")
    for switch in (None, 0.1, 0.05):
        name = f"sticky, switching at {switch}" if switch else "independent"
        for rows in (5_000, 50_000):
            found = power(sticky(switch) if switch else independent, trials // 2, rows)
            _line(f"{name} | {rows:,}", found.values())
    _header(
        "Errors", "Sequence ever wrong", "Interval ever wrong", "Accuracy band covers",
        "κ+ band covers",
    )  # fmt: skip
    for name, errors in KINDS.items():
        _line(name, [*ever_wrong(errors, trials), *band_coverage(errors, trials // 5)])


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 60)
