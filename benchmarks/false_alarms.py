"""How often each detector, at its defaults, fires on errors whose rate never changes.

python -m benchmarks.false_alarms [STREAMS]
"""

import sys

import numpy as np

import kappaplus as kp
from benchmarks.errors import alarm_rows, held
from kappaplus.detectors.catalog import DETECTOR_MODULES

ROWS = 20_000
ERRORS = {  # the rate, and the mean rows between fresh draws
    "5% errors": (0.05, 1),
    "20% errors": (0.2, 1),
    "50% errors": (0.5, 1),
    "20%, runs of 5": (0.2, 5),
    "20%, runs of 50": (0.2, 50),
}


def false_alarms(detector: str, errors: str, streams: int = 200) -> str:
    """The share of streams with an alarm, and the mean number of alarms."""
    rate, run = ERRORS[errors]
    series = (held(np.random.default_rng(seed), ROWS, run) < rate for seed in range(streams))
    counts = np.array(
        [len(alarm_rows(getattr(kp, detector)(), e, i)) for i, e in enumerate(series)]
    )
    return f"{(counts > 0).mean():.1%} ({counts.mean():.1f})"


def main(streams: int = 200) -> None:
    print(f"| Detector | {' | '.join(ERRORS)} |\n|:---|{'---:|' * len(ERRORS)}")
    for detector in DETECTOR_MODULES:
        cells = [false_alarms(detector, errors, streams) for errors in ERRORS]
        print(f"| `{detector}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
