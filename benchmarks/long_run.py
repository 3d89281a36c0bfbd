"""LongRunDetector's false alarms, its delay beside other detectors', and its speed.

python -m benchmarks.long_run [false_alarms | independent | sticky | speed]
"""

import sys
import time
from functools import partial

import numpy as np

import kappaplus as kp
from benchmarks.errors import alarm_rows, alternating, held, seasonal
from kappaplus.detectors.catalog import DETECTOR_MODULES

ROWS, CHANGE, SEED = 20_000, 8_000, 2028
RATES, RUNS, SHAPES = (0.05, 0.1, 0.3, 0.5), (1, 2, 5, 10, 30, 100), ("geometric", "log-normal")

# For each rival, settings that give ever fewer alarms. ECDD has no threshold to raise.
_STEPS = range(60)
RIVALS = {
    "ADWIN": [{"delta": 10.0 ** -(5 * k + 1)} for k in _STEPS],
    "SEED": [{"delta": 10.0 ** -(5 * k + 1)} for k in _STEPS],
    "HDDMA": [{"drift_confidence": 10.0 ** -(5 * k + 1)} for k in _STEPS],
    "HDDMW": [{"drift_confidence": 10.0 ** -(k + 1)} for k in _STEPS],
    "PageHinkley": [{"threshold": round(50 * 1.1**k)} for k in _STEPS],
    "CUSUM": [{"threshold": round(50 * 1.1**k)} for k in _STEPS],
    "DDM": [{"min_rows": 4_000, "drift_level": 3 * 1.1**k} for k in _STEPS],
    "RDDM": [{"min_rows": 4_000, "drift_level": 3 * 1.1**k, "warning_level": 1e9} for k in _STEPS],
    "EDDM": [{"drift_ratio": round(0.9 ** (k + 1), 3)} for k in _STEPS],
    "STEPD": [{"window": 2_000, "drift_significance": 10.0 ** -(5 * k + 1)} for k in _STEPS],
    "FHDDM": [{"window": 1_000, "confidence": 10.0 ** -(5 * k + 1)} for k in _STEPS],
    "SPRT": [{"run_length": 10 ** int(k // 4 + 3)} for k in _STEPS],
}


def series(make, streams: int):
    return (make(np.random.default_rng([SEED, seed])) for seed in range(streams))


def alarmed(detector, streams) -> float:
    return float(np.mean([len(alarm_rows(detector, errors)) > 0 for errors in streams]))


def redrawn(random, rate, run: int, shape: str = "geometric") -> np.ndarray:
    return held(random, ROWS, run, shape) < rate


def median_delay(detector, before: float, after: float, run: int = 1, streams: int = 200) -> float:
    """To the first alarm after the change; infinite if most streams have none."""
    rate = np.where(np.arange(ROWS) < CHANGE, before, after)
    delays = []
    for errors in series(partial(redrawn, rate=rate, run=run), streams):
        rows = alarm_rows(detector, errors)
        delays.append(np.append(rows[rows >= CHANGE] - CHANGE + 1, np.inf)[0])
    return float(np.median(delays))


def false_alarms(streams: int = 500) -> None:
    """Each cell has the higher share of two ways to make runs."""
    detector = kp.LongRunDetector()
    header("Runs, mean length", [f"{rate:.0%} errors" for rate in RATES])
    for shape in SHAPES:
        for run in RUNS:
            shares = []
            for rate in RATES:
                makers = [partial(redrawn, rate=rate, run=run, shape=shape)]
                makers += [partial(alternating, rows=ROWS, rate=rate, mean=run, shape=shape)]
                shares.append(max(alarmed(detector, series(make, streams)) for make in makers))
            line(f"{shape.capitalize()}, {run}", [f"{share:.1%}" for share in shares])
    others = {
        f"Errors of 30% ± 15 points, period {period:,}": partial(
            seasonal, rows=ROWS, rate=0.3, swing=0.15, period=period
        )
        for period in (7, 48, 336, 720, 2_000)
    }
    others["Squared losses"] = lambda random: random.random(ROWS) ** 6
    others["Squared losses, runs of 30"] = lambda random: held(random, ROWS, 30) ** 6
    header("Other losses", ["Streams with an alarm"])
    for name, make in others.items():
        line(name, [f"{alarmed(detector, series(make, streams)):.1%}"])


def independent() -> None:
    header("Error rate", ["`LongRunDetector`", "`ADWIN`", "Ratio"])
    changes = (0.02, 0.08), (0.05, 0.3), (0.12, 0.17), (0.15, 0.6), (0.25, 0.35), (0.45, 0.6)
    for before, after in changes:
        ours, adwin = (median_delay(d, before, after) for d in (kp.LongRunDetector(), kp.ADWIN()))
        line(f"{before:.0%} to {after:.0%}", [f"{ours:.0f}", f"{adwin:.0f}", f"{ours / adwin:.2f}"])


def sticky(streams: int = 100) -> None:
    """Each rival gets its quickest setting with at most 5% false alarms on the longest runs."""
    makers = [partial(redrawn, rate=r, run=100, shape=s) for r in RATES for s in SHAPES]
    steady = [list(series(make, streams)) for make in makers]
    runs = (3, 10, 30, 100)
    header("Error rate 10% to 45%", [f"Runs of {run}" for run in runs])
    for name, settings in ({"LongRunDetector": [{}]} | RIVALS).items():
        tuned = [getattr(kp, name)(**setting) for setting in settings]

        def holds(detector) -> bool:
            return all(alarmed(detector, errors) <= 0.05 for errors in steady)

        low, high = 0, len(tuned)
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if holds(tuned[middle]) else (middle + 1, high)
        if low == len(tuned):
            line(f"`{name}`", ["no setting holds"] * len(runs))
            continue
        delays = [median_delay(tuned[low], 0.1, 0.45, run, streams) for run in runs]
        line(f"`{tuned[low]}`", [f"{d:,.0f}" if d < np.inf else "missed" for d in delays])


def speed(rows: int = 2_000_000) -> None:
    errors = (np.random.default_rng(SEED).random(rows) < 0.2) * 1.0
    header("Detector", ["ns a row"])
    for name in DETECTOR_MODULES:
        seconds = []
        for _ in range(3):
            start = time.process_time()
            alarm_rows(getattr(kp, name)(), errors)
            seconds.append(time.process_time() - start)
        line(f"`{name}`", [f"{1e9 * min(seconds) / rows:.0f}"])


def header(first: str, columns: list[str]) -> None:
    print(f"\n| {first} | {' | '.join(columns)} |\n|:---|{'---:|' * len(columns)}")


def line(first: str, cells: list[str]) -> None:
    print(f"| {first} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["false_alarms", "independent", "sticky", "speed"]:
        globals()[part]()
