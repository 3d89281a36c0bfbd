"""The package's own generators, with drift or none, crossed with runs or none.

No threshold of the diagnosis was set on these.
"""

from functools import partial

from numpy.random import Generator

import kappaplus as kp
from benchmarks.planting import CONCEPT, PRIOR, RULE, RUNS, SPLIT, Family, Planted, length
from kappaplus.streams.memory import collect
from kappaplus.streams.sources import open_stream

PAIRS = {
    "sea": lambda: [kp.SEA(function=3), kp.SEA(function=4)],
    "agrawal": lambda: [kp.Agrawal(function=2), kp.Agrawal(function=4)],
    "stagger": lambda: [kp.STAGGER(function=n, noise=0.1) for n in (2, 3)],
    "sine": lambda: [kp.Sine(function=n, noise=0.1) for n in (1, 3)],
    "led": lambda: [kp.LED(), kp.LED(swapped=3)],
    "rbf": lambda: [kp.RandomRBF(n_classes=3), kp.RandomRBF(n_classes=3)],
    "tree": lambda: [kp.RandomTree(), kp.RandomTree()],
}


def generated(name: str, drifts: bool, runs: bool, rng: Generator) -> Planted:
    rows, seed = length(rng), int(rng.integers(1 << 30))
    change = int(rows * rng.uniform(0.2, 0.8))
    # Without drift, the change falls after the last row.
    data = kp.Drift(PAIRS[name](), positions=[change if drifts else rows], rows=rows + 1, seed=seed)
    if runs:
        data = kp.Autocorrelated(data, rho=rng.uniform(0.7, 0.97), seed=seed)
    return Planted(collect(open_stream(data)), changes=(change,) * drifts)


GENERATED = {
    f"{name}{'_drift' * drifts}{'_runs' * runs}": Family(
        partial(generated, name, drifts, runs),
        has=(CONCEPT,) * drifts + (RUNS,) * runs,
        may=(PRIOR, SPLIT) * drifts + (RULE,) * (name == "tree"),
    )
    for name in PAIRS
    for drifts in (False, True)
    for runs in (False, True)
}
