"""How often each metric's intervals hold the truth, and how often the gate sees a decline.

python -m benchmarks.metrics coverage|decline [TRIALS]
"""

import sys
from itertools import product

import numpy as np
from sklearn import metrics

from benchmarks import intervals
from benchmarks.blind import Labels, binary
from benchmarks.oracles import run_on
from benchmarks.processes import print_header, print_row
from kappaplus.analysis.decline import recent_decline
from kappaplus.analysis.measures import Measures
from kappaplus.evaluation.metrics import METRICS, Goal
from kappaplus.evaluation.scoring import Scorer
from kappaplus.evaluation.settings import Settings
from kappaplus.streams.stream import Block, Schema

MISS_COST = 10
MODELS = 8  # in each log, all equally good

# Each gives the rows on which a model is confused: a share of them, independently or not.
SPELLS = {
    "independent": intervals.independent,
    "sticky": intervals.sticky(0.02),
    "seasonal": intervals.seasonal(48),
}
LONG_SPELLS = {"very sticky": intervals.sticky(0.004), "long seasons": intervals.seasonal(1000)}


def forecasts(random, labels, share: float, spells, signal=2.5) -> np.ndarray:
    """Probabilities from a noisy sign of the label, which is lost on a fifth of the rows."""
    heard = signal * ~spells(random, len(labels), 0.2)
    evidence = random.normal(heard * (labels - 0.5))
    return 1 / (1 + np.exp(-2 * evidence) * (1 - share) / share)


def reference(labels, chances) -> dict[str, float]:
    """Every metric, by scikit-learn."""
    classes, alarms = chances > 0.5, chances > 1 / (1 + MISS_COST)
    return {
        "accuracy": metrics.accuracy_score(labels, classes),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, classes),
        "macro_f1": metrics.f1_score(labels, classes, average="macro"),
        "g_mean": np.sqrt(metrics.recall_score(labels, classes, average=None).prod()),
        "brier": metrics.brier_score_loss(labels, chances),
        "log_loss": metrics.log_loss(labels, chances),
        "auc": metrics.roc_auc_score(labels, chances),
        "average_precision": metrics.average_precision_score(labels, chances),
        "cost": np.mean((alarms != labels) * np.where(labels, MISS_COST, 1)),
    }


def draw_labels(random, rows: int, share: float) -> np.ndarray:
    """In runs: a label is drawn afresh at half of the rows."""
    return (random.random(rows + 1) < share)[np.cumsum(random.random(rows) < 0.5)] * 1


def measured(labels, models: list[np.ndarray]) -> Measures:
    """The models' sums alone. The baselines would take most of the time, and play no part."""
    settings = Settings(goal=Goal(miss_cost=MISS_COST))
    scorer = Scorer(Schema([], classes=[0, 1]), settings, len(models), range(len(models)), [])
    scorer.forecasts = {result: scorer.forecasts[result] for result in scorer.results}
    outputs = np.tile(labels, (scorer.tally.predictors, 1))
    outputs[scorer.results] = np.array(models) > 0.5
    block, every = Block(np.empty((len(labels), 0)), labels), np.ones(len(labels), bool)
    given = dict(zip(scorer.results, map(binary, models), strict=True))
    scorer.follow_classes()
    scorer.add(block, 1, np.zeros_like(labels), every, outputs, given)
    return Measures(scorer)


def coverage(share: float, spells, trials: int, rows: int = 20_000, long: int = 2_000_000) -> dict:
    """For each metric: how often its interval holds its value on a ``long`` log, and how often
    the interval for the lead of one model over an equally good one holds 0."""
    random = np.random.default_rng(11)
    labels = (np.arange(long) < share * long)[random.permutation(long)] * 1
    truth = reference(labels, forecasts(random, labels, share, spells))
    found = {name: [] for name in METRICS}
    for _ in range(trials):
        labels = draw_labels(random, rows, share)
        measures = measured(labels, [forecasts(random, labels, share, spells) for _ in range(2)])
        for name, metric in METRICS.items():
            pair = [measures.estimate(name, result) for result in measures.scorer.results]
            held = [intervals.covers(own.interval(), metric.sign * truth[name]) for own in pair]
            found[name].append((np.mean(held), intervals.covers((pair[0] - pair[1]).interval(), 0)))
    return {name: np.mean(pairs, axis=0) for name, pairs in found.items()}


def declines(share, spells, trials: int, rows: int, dead: float, metric: str) -> float:
    """How often a decline is found in a model that hears nothing on the last share ``dead``."""
    random, found = np.random.default_rng(12), []
    signal = np.where(np.arange(rows) < (1 - dead) * rows, 2.5, 0.0)
    for _ in range(trials):
        labels = draw_labels(random, rows, share)
        models = [binary(forecasts(random, labels, share, spells, signal)) for _ in range(MODELS)]
        run = run_on(Labels(labels, models[0]), models, [], Goal(metric))
        measures = Measures(run.scorer)
        for result in run.scorer.results:
            found.append(recent_decline(measures, result, metric) is not None)
    return float(np.mean(found))


def main(table: str = "coverage", trials: int | str = 0) -> None:
    trials = int(trials) or {"coverage": 400, "decline": 24}[table]
    if table == "coverage":
        print_header("Positives", "Errors", *(metric.title for metric in METRICS.values()))
        for share, kind in product((0.4, 0.02), SPELLS):
            rates = coverage(share, SPELLS[kind], trials).values()
            print_row(f"{share:.0%}", kind, *(f"{100 * a:.1f}; {100 * b:.1f}" for a, b in rates))
        return
    logs = {"Steady, 2,000 rows": (2000, 0), "Steady, 20,000 rows": (20_000, 0)}
    logs |= {"Dead for 10%": (20_000, 0.1), "Dead for 2%": (20_000, 0.02)}
    print_header("Positives", "Errors", "Metric", *logs)
    spells = SPELLS | LONG_SPELLS
    for (share, metric), kind in product([(0.4, "accuracy"), (0.02, "brier")], spells):
        rates = [
            declines(share, spells[kind], trials // (4 if dead else 1), rows, dead, metric)
            for rows, dead in logs.values()
        ]
        print_row(f"{share:.0%}", kind, metric, *(f"{rate:.1%}" for rate in rates))


if __name__ == "__main__":
    main(*sys.argv[1:])
