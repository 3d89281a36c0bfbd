"""How often the alarm test calls a detector better, where the truth is known.

python -m benchmarks.alarm_size [blind | steady | drifting] [STREAMS]
"""

import sys
from functools import partial

import numpy as np
from scipy.signal import lfilter

from benchmarks.errors import held
from benchmarks.long_run import header, line
from kappaplus.analysis.alarms.experiment import AlarmExperiment
from kappaplus.analysis.alarms.result import AlarmTest
from kappaplus.analysis.alarms.scheduled import ScheduledRows
from kappaplus.detectors.catalog import DETECTOR_MODULES
from kappaplus.evaluation.schedule_options import ScheduleOptions
from kappaplus.recipes.registry import as_detector, as_learner
from kappaplus.streams.stream import Block, Feature, Schema

ROWS, TRIALS, SEED = 12_007, 39, 32  # a prime number of rows, so that no period divides it
BLIND = [f"RandomAlarm({rho})" for rho in (0.001, 0.01, 0.1)] + [
    f"PeriodicAlarm({period})" for period in (5, 60, 1_000, 2_000)
]


def wander(random, memory: float, rows: int = ROWS, columns: int = 2) -> np.ndarray:
    """Columns with variance 1 and this autocorrelation."""
    steps = random.normal(0, (1 - memory**2) ** 0.5, (rows + 1_000, columns))
    return lfilter([1], [1, -memory], steps, axis=0)[1_000:]


def sticky(random, run=30, memory=0.0, shape="geometric", classes=2, rows=ROWS) -> Block:
    """The label is drawn afresh after each run, and shifts the inputs."""
    labels = (classes * held(random, rows, run, shape)).astype(np.int64)
    return Block(wander(random, memory, rows) + 0.7 * labels[:, None], labels)


def following(random, memory: float, hidden: int = 0) -> Block:
    """The label is a noisy function of autocorrelated values, of which some may be hidden."""
    x = wander(random, memory, columns=2 + hidden)
    return Block(x[:, hidden:], (x.sum(axis=1) + random.normal(0, 0.7, ROWS) > 0) * 1)


def seasonal(random, period: int) -> Block:
    wave = np.sin(2 * np.pi * (np.arange(ROWS) / period + random.random()))
    labels = (random.random(ROWS) < 0.5 + 0.4 * wave) * 1
    return Block(wander(random, 0) + 0.7 * labels[:, None], labels)


def panel(random) -> Block:
    """Days of 5 to 14 rows, which share a time and a level that moves slowly."""
    days = np.repeat(np.arange(ROWS), random.integers(5, 15, ROWS))[:ROWS]
    labels = (wander(random, 0.8)[days, 0] + random.normal(0, 0.5, ROWS) > 0) * 1
    return Block(wander(random, 0) + 0.7 * labels[:, None], labels, times=days * 1.0)


def drifting(random, run=1, memory=0.0, drifts=3, shift=1.2) -> Block:
    """The labels' tie to the inputs is reversed at uneven rows."""
    labels = sticky(random, run).labels
    places = ROWS * (np.arange(1, drifts + 1) + random.uniform(-0.3, 0.3, drifts)) / (drifts + 1)
    reverse = np.searchsorted(places, np.arange(ROWS)) % 2
    return Block(wander(random, memory) + shift * (labels ^ reverse)[:, None], labels)


STEADY = {
    "Runs of 12": partial(sticky, run=12),
    "Runs of 40": partial(sticky, run=40),
    "Log-normal runs, 3 classes": partial(sticky, run=15, shape="log-normal", classes=3),
    "Runs, inputs 0.95": partial(sticky, run=20, memory=0.95),
    "Label of inputs 0.98": partial(following, memory=0.98),
    "Hidden input 0.96": partial(following, memory=0.96, hidden=1),
    "Period 60": partial(seasonal, period=60),
    "Period 336": partial(seasonal, period=336),
    "Shared days": panel,
}
DRIFTING = {
    "Independent labels": drifting,
    "Runs of 12": partial(drifting, run=12),
    "Runs of 40": partial(drifting, run=40),
    "Runs, inputs 0.8": partial(drifting, run=20, memory=0.8),
    "Runs of 40, weak inputs": partial(drifting, run=40, shift=0.6),
    "Runs of 12, one drift": partial(drifting, run=12, drifts=1),
    "Runs of 12, ten drifts": partial(drifting, run=12, drifts=10),
}


def alarm_test(rows: Block, learner: str, detector: str, seed=1, trials=TRIALS) -> AlarmTest:
    features = [Feature(f"x{column}") for column in range(rows.x.shape[1])]
    schema = Schema(features, classes=list(range(rows.labels.max() + 1)), classes_declared=True)
    scheduled = ScheduledRows(schema, rows, ScheduleOptions(seed=seed))
    return AlarmExperiment(scheduled, as_learner(learner)).test(as_detector(detector), trials)


def called_better(make, learner, detector, streams) -> float:
    made = ((seed, make(np.random.default_rng([SEED, seed]))) for seed in range(streams))
    tests = (alarm_test(rows, learner, detector, seed) for seed, rows in made)
    return float(np.mean([test.verdict == "better" for test in tests]))


def passes_timing(detector: str, streams: int, rows: int = 3_001, trials: int = TRIALS) -> float:
    """With MajorityClass, which gains most from restarts, and a label that switches at 5%."""
    verdicts = []
    for seed in range(streams):
        random = np.random.default_rng(seed)
        labels = (random.integers(2) + np.cumsum(random.random(rows) < 0.05)) % 2
        test = alarm_test(
            Block(np.zeros((rows, 1)), labels), "MajorityClass", detector, seed, trials
        )
        verdicts.append(test.timing_verdict)
    return verdicts.count("better") / streams


def blind(streams: int = 400) -> None:
    header("Detector", ["Passes"])
    for detector in BLIND:
        line(f"`{detector}`", [f"{passes_timing(detector, streams):.1%}"])


def steady(streams: int = 100) -> None:
    """Every detector on every kind of stream without drift, pooled both ways."""
    detectors = [name for name in DETECTOR_MODULES if not name.endswith("Alarm")]
    verdicts = np.zeros((len(detectors), len(STEADY), streams, 2), bool)
    for detector, kind, seed in np.ndindex(verdicts.shape[:3]):
        rows = [*STEADY.values()][kind](np.random.default_rng([SEED, detector, seed]))
        test = alarm_test(rows, "NaiveBayes", detectors[detector], seed, trials=19)
        verdicts[detector, kind, seed] = test.timing_verdict == "better", test.verdict == "better"
    for title, names, others in (("Stream", STEADY, (0, 2)), ("Detector", detectors, (1, 2))):
        header(title, ["Beats random times", "Called `better`"])
        for name, shares in zip(names, verdicts.mean(axis=others), strict=True):
            line(name, [f"{share:.1%}" for share in shares])
    print(f"\nThe most for one detector on one kind: {verdicts[..., 1].sum(2).max()} of {streams}")


def drift(streams: int = 100) -> None:
    header("Stream", ["`ADWIN` called `better`"])
    for kind, make in DRIFTING.items():
        line(kind, [f"{called_better(make, 'NaiveBayes', 'ADWIN', streams):.0%}"])


if __name__ == "__main__":
    parts = {"blind": blind, "steady": steady, "drifting": drift}
    for part in sys.argv[1:2] or parts:
        parts[part](*map(int, sys.argv[2:]))
