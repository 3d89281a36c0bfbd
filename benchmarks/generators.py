"""Rows a second from each generator, on one core. Run as ``python -m benchmarks.generators``."""

import time

from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream

ROWS = 2_000_000
TARGETS = {  # in millions of rows a second
    "SEA()": 5,
    "Agrawal()": 5,
    "Agrawal(function=5)": 5,
    "Hyperplane()": 5,
    "Hyperplane(speed=0.001)": 5,
    "STAGGER()": 5,
    "Sine(function=3)": 5,
    "RandomRBF()": 1,
    "RandomRBF(speed=0.001)": 1,
    "LED()": 1,
    "Drift([SEA(), SEA(function=3)], every=100000)": 5,
    "Drift([SEA(), SEA(function=3)], every=100000, width=10000)": 5,
    "Autocorrelated(SEA(), rho=0.9)": 5,
}


def seconds(spec: str) -> float:
    start = time.process_time()
    rows = sum(len(block) for block in open_stream(spec, ReadOptions(limit=ROWS)).blocks())
    assert rows == ROWS
    return time.process_time() - start


def main() -> None:
    print("| Generator | Million rows a second | Target |\n|---|---:|---:|")
    for spec, target in TARGETS.items():
        best = min(seconds(spec) for _ in range(3))
        print(f"| `{spec}` | {ROWS / best / 1e6:.1f} | {target} |")


if __name__ == "__main__":
    main()
