"""How often the alarm test calls a detector better than random, where the truth is known.

python -m benchmarks.alarm_size [STREAMS]
"""

import sys

import numpy as np

from kappaplus.analysis.alarms.course import Course
from kappaplus.analysis.alarms.experiment import AlarmExperiment
from kappaplus.recipes.registry import as_detector, as_learner
from kappaplus.streams.stream import Block, Feature, Schema

SCHEMA = Schema([Feature("x")], classes=[0, 1], classes_declared=True)
ROWS, TRIALS = 3_001, 39  # a prime, so that no period divides it
BLIND = [f"RandomAlarm({rho})" for rho in (0.001, 0.01, 0.1)] + [
    f"PeriodicAlarm({period})" for period in (5, 60, 1_000, 2_000)
]


def sticky(random: np.random.Generator) -> Block:
    """The label switches at one row in 20, and the input is the label plus noise."""
    labels = (random.integers(2) + np.cumsum(random.random(ROWS) < 0.05)) % 2
    return Block((labels + random.normal(0, 1.5, ROWS))[:, None], labels)


def drifting(random: np.random.Generator, rows: int = 10_000) -> Block:
    """The label is the input's sign, with 10% noise. It is reversed four times."""
    x = random.normal(size=(rows, 1))
    drifts = rows * (np.arange(1, 5) + random.uniform(-0.2, 0.2, 4)) / 5
    concept = np.searchsorted(drifts, np.arange(rows))
    return Block(x, ((x[:, 0] > 0) + concept + (random.random(rows) < 0.1)) % 2)


def called_better(make, learner: str, detector: str, streams: int, trials: int = TRIALS) -> float:
    verdicts = []
    for seed in range(streams):
        course = Course(SCHEMA, make(np.random.default_rng(seed)), seed=seed)
        experiment = AlarmExperiment(course, as_learner(learner))
        verdicts.append(experiment.test(as_detector(detector), trials, rhos=()).verdict)
    return verdicts.count("better") / streams


def main(streams: int = 200) -> None:
    learners = ("MajorityClass", "NaiveBayes")
    print(f"| Detector, on sticky labels | {' | '.join(learners)} |\n|:---|---:|---:|")
    for detector in BLIND:
        shares = [f"{called_better(sticky, name, detector, streams):.1%}" for name in learners]
        print(f"| `{detector}` | {' | '.join(shares)} |", flush=True)
    print("\n| Detector, on abrupt drift | NaiveBayes |\n|:---|---:|")
    for detector in ("DDM", "ADWIN", "PageHinkley", "EDDM", "PeriodicAlarm(1500)"):
        share = called_better(drifting, "NaiveBayes", detector, streams // 4)
        print(f"| `{detector}` | {share:.0%} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
