"""How often a blind predictor that knew the labels' pattern from row 1 is called better.

python -m benchmarks.oracles [TRIALS [ROWS [SEED]]]
"""

import sys
from functools import partial

import numpy as np

from benchmarks import blind
from benchmarks.blind import Labels, binary, drawn, logistic
from benchmarks.processes import print_header, print_row
from kappaplus.analysis.margins import field_of
from kappaplus.analysis.measures import Measures
from kappaplus.analysis.verdicts import judge
from kappaplus.evaluation.loop import prequential
from kappaplus.evaluation.metrics import METRICS, Goal
from kappaplus.evaluation.run import Run
from kappaplus.streams.memory import MemoryStream
from kappaplus.streams.stream import Block, Schema

MISS_COST = 5


def known_shares(random, rows: int, classes: int) -> Labels:
    return drawn(random, np.tile(random.dirichlet(np.full(classes, 30)), (rows, 1)))


def known_priors(random, rows: int, classes: int, every: int) -> Labels:
    priors = random.dirichlet(np.ones(classes), -(-rows // every))
    return drawn(random, np.repeat(priors, every, axis=0)[:rows])


def known_rates(random, rows: int, entities: int, mean: float = 0.0) -> Labels:
    who = random.integers(entities, size=rows)
    return drawn(random, logistic(random.normal(mean, 1.2, entities)[who]), entities=who)


def hidden_regime(random, rows: int, switch: float = 0.005) -> Labels:
    """The rate jumps between 25% and 75%. The oracle knows that, and infers which holds."""
    high = np.cumsum(random.random(rows) < switch) % 2
    labels, belief, chances = (random.random(rows) < 0.25 + high / 2) * 1, 0.5, []
    for label in labels.tolist():
        chances.append(0.25 + belief / 2)
        belief *= 0.75 / chances[-1] if label else 0.25 / (1 - chances[-1])
        belief += switch * (1 - 2 * belief)
    return Labels(labels, binary(np.array(chances)))


def rare_season(random, rows: int) -> Labels:
    return drawn(random, binary(0.02 * (1 + 0.9 * np.sin(2 * np.pi * np.arange(rows) / 48))))


_SHARED = (
    "Independent, 2% positive", "Sticky", "Markov, order 3", "Markov, order 8", "Runs of 6 or 7",
    "Runs of 200 or 201", "Season of 24", "Season of 24, faint", "Season of 336",
    "Each entity's own season", "Shared shock, new each day", "Shared shock, lasting", "Mixture",
)  # fmt: skip
FAMILIES = {
    **{name: blind.FAMILIES[name] for name in _SHARED},
    "Known shares, 2 classes": partial(known_shares, classes=2),
    "Known shares, 10 classes": partial(known_shares, classes=10),
    "Known prior, moving every 5,000 rows": partial(known_priors, classes=6, every=5000),
    "Known prior, moving every 2,000 rows": partial(known_priors, classes=4, every=2000),
    "Known prior, moving every 500 rows": partial(known_priors, classes=2, every=500),
    "Hidden regime": hidden_regime,
    "Known rates, 200 entities": partial(known_rates, entities=200),
    "Known rates, 2,000 entities": partial(known_rates, entities=2000),
    "Known rates, 4,000 entities, 23% positive": partial(known_rates, entities=4000, mean=-1.5),
    "Known rates, 200 entities, 2% positive": partial(known_rates, entities=200, mean=-4.6),
    "Season of 48, 2% positive": rare_season,
}


def run_on(stream: Labels, probabilities: list, classes: list, goal: Goal | None = None) -> Run:
    """A log of these columns, in which a burst's labels arrive together."""
    rows, width = stream.truth.shape
    predictions = np.stack([*(each.argmax(axis=1) for each in probabilities), *classes], axis=1)
    schema = Schema([], classes=[*range(width)], classes_declared=True)
    schema.probabilistic = tuple(range(len(probabilities)))
    arrays = {"probabilities": np.stack(probabilities, axis=1)} if probabilities else {}
    if stream.entities is not None:
        schema.entities, arrays["entities"] = [*range(stream.entities.max() + 1)], stream.entities
    if stream.burst > 1 or stream.delay:
        arrays["times"] = np.arange(rows) // stream.burst * 1.0
        arrays["label_times"] = arrays["times"] + stream.delay + 0.5
    log = MemoryStream(
        schema, Block(np.empty((rows, 0)), stream.labels, predictions=predictions, **arrays)
    )
    names = [*map(str, range(predictions.shape[1]))]
    return prequential(log, [], logged=names, goal=goal)


def called_better(random, stream: Labels) -> dict[str, bool]:
    """By each metric, for the oracle's best output for that metric."""
    truth = stream.truth
    shares = truth.mean(axis=0)
    # A little noise lets it guess where it knows nothing, which the metrics by class reward.
    jitter = 1 + 1e-9 * random.random(truth.shape)
    tuned = [(truth * jitter / shares**power).argmax(axis=1) for power in (1, 0.5)]
    goal = Goal(miss_cost=MISS_COST) if truth.shape[1] == 2 else None
    run = run_on(stream, [truth], tuned[:1], goal)
    measures = Measures(run.scorer)
    found = {key: _beats(measures, key, 1 + (m.kind == "class")) for key, m in METRICS.items()}
    other = run_on(stream, [], [tuned[1], with_gain(random, stream)], Goal("macro_f1"))
    found["macro_f1"] = _beats(Measures(other.scorer), "macro_f1", 1)
    oracle = judge(run, curves=False).results[0]
    found["informative"] = oracle.information.interval[0] > 0
    found["cost_range"] = oracle.cost_range is not None if goal else None
    return found | {"gain": _beats(Measures(other.scorer), "accuracy", 2)}


def _beats(measures: Measures, metric: str, predictor: int) -> bool | None:
    if not measures.allows(metric, predictor):
        return None
    return field_of(measures, metric).interval(measures.estimate(metric, predictor))[0] > 0


def with_gain(random, stream: Labels, gain: float = 0.02) -> np.ndarray:
    """The oracle's classes, with enough of its errors put right to gain so much accuracy."""
    classes = stream.truth.argmax(axis=1)
    mended = random.random(len(classes)) < gain / max(np.mean(classes != stream.labels), 1e-9)
    return np.where(mended, stream.labels, classes)


def false_rates(family, trials: int, rows: int, seed: int) -> dict[str, float | None]:
    random = np.random.default_rng(seed)
    found = [called_better(random, family(random, rows)) for _ in range(trials)]
    return {
        key: None if found[0][key] is None else float(np.mean([bool(one[key]) for one in found]))
        for key in found[0]
    }


def main(trials: int = 60, rows: int = 20_000, seed: int = 7) -> None:
    titles = [metric.title for metric in METRICS.values()]
    print_header("Labels", *titles, "Informative", "Range of costs", "A gain of 2 points found")
    for name, family in FAMILIES.items():
        rates = false_rates(family, trials, rows, seed).values()
        print_row(name, *("" if rate is None else f"{rate:.0%}" for rate in rates))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
