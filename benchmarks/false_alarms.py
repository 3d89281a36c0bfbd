"""How often each detector, at its defaults, fires on errors whose rate never changes.

python -m benchmarks.false_alarms [STREAMS]
"""

import sys

import numpy as np

from kappaplus.recipes.registry import DETECTORS

ROWS = 1_000


def independent(rate: float):
    return lambda random: random.random(ROWS) < rate


def sticky(rate: float):
    """The error is drawn afresh at one row in five, and otherwise repeats."""
    return lambda random: (random.random(ROWS + 1) < rate)[np.cumsum(random.random(ROWS) < 0.2)]


ERRORS = {
    "5% errors": independent(0.05),
    "20% errors": independent(0.2),
    "50% errors": independent(0.5),
    "20% errors, in runs": sticky(0.2),
}


def false_alarms(detector: str, errors: str, streams: int = 200) -> np.ndarray:
    """The number of alarms on each stream."""
    counts = []
    for seed in range(streams):
        fresh = DETECTORS[detector]()
        if "seed" in fresh.parameters():
            fresh = fresh.replace(seed=seed)
        counts.append(sum(map(fresh.update, ERRORS[errors](np.random.default_rng(seed)).tolist())))
    return np.array(counts)


def main(streams: int = 200) -> None:
    print(f"| Detector | {' | '.join(ERRORS)} |\n|:---|{'---:|' * len(ERRORS)}")
    for detector in DETECTORS:
        counts = [false_alarms(detector, errors, streams) for errors in ERRORS]
        cells = [f"{(count > 0).mean():.1%} ({count.mean():.2f})" for count in counts]
        print(f"| `{detector}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
