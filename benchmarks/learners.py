"""Every learner through `evaluate` on one core, beside MOA on a warm JVM.

Each pair of runs gets two fresh processes, which hold the rows in memory and repeat the run for
a while; the best time counts.
"""

import argparse
import sys
import time
from pathlib import Path
from statistics import geometric_mean

import kappaplus as kp
from benchmarks import moa
from benchmarks.processes import measured, print_header, print_row
from benchmarks.rivals import RIVALS
from kappaplus.streams.memory import MemoryStream, collect
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream

STREAMS = {
    "electricity": "electricity",
    "covertype": "covertype",
    "weather": "weather",
    "nominal": "LED(rows=30000)",
    "mixed": "Agrawal(function=5, rows=30000)",
    "wide": "RandomRBF(n_features=300, rows=3000)",
    "40 classes": "RandomRBF(n_classes=40, n_centroids=200, rows=8000)",
}
MOA_WARM_UP, OUR_WARM_UP = 2.0, 0.5  # seconds


def load(data: str, limit: int | None) -> MemoryStream:
    return collect(open_stream(data, ReadOptions(limit=limit)))


def time_ours(data: str, limit: str, spec: str) -> None:
    """Prints the accuracy, the learner's own time, and that of the whole call."""
    stream, own, whole = load(data, int(limit)), [], []
    kp.evaluate(stream, spec, limit=100)
    while sum(whole) < OUR_WARM_UP:
        start = time.perf_counter()
        result = kp.evaluate(stream, spec, jobs=1)
        whole.append(time.perf_counter() - start)
        score = result.to_dict()["results"][0]
        own.append(score["seconds"])
    print(score["accuracy"], min(own), min(whole))


def compare(name: str, data: str, limit: int, specs: list[str]) -> dict[str, float]:
    stream, ratios = load(data, limit), {}
    arff, schema = moa.as_arff(stream), stream.schema
    shape = (
        f"{len(stream.rows):,} rows, {len(schema.features)} features, {len(schema.classes)} classes"
    )
    print_header(
        f"{name}: {shape}", "MOA s", "Our s", "Ratio", "Whole `evaluate`",
        "MOA %", "Our %", "MOA MB", "Our MB",
    )  # fmt: skip
    for spec in specs:
        theirs = moa.warm_run(arff, RIVALS[spec].moa, MOA_WARM_UP)
        ours = measured(sys.executable, "-m", "benchmarks.learners", "--time", data, limit, spec)
        their_accuracy, their_seconds = map(float, theirs.output.split()[-2:])
        accuracy, seconds, whole = map(float, ours.output.split())
        ratios[spec] = their_seconds / seconds
        print_row(
            spec, f"{their_seconds:.3g}", f"{seconds:.3g}", f"{ratios[spec]:.1f}x",
            f"{their_seconds / whole:.1f}x", f"{100 * their_accuracy:.2f}", f"{100 * accuracy:.2f}",
            f"{theirs.megabytes:.0f}", f"{ours.megabytes:.0f}",
        )  # fmt: skip
    return ratios


def summarise(ratios: dict[str, dict[str, float]], specs: list[str]) -> None:
    print_header("Times as fast as MOA", *ratios, "Mean")
    for spec in specs:
        row = [by_learner[spec] for by_learner in ratios.values()]
        print_row(spec, *(f"{ratio:.1f}" for ratio in (*row, geometric_mean(row))))
    every = [by_learner[spec] for by_learner in ratios.values() for spec in specs]
    print(f"\nGeometric mean {geometric_mean(every):.1f}x, lowest {min(every):.1f}x.")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream", action="append", help="DATA, in place of the usual streams")
    parser.add_argument("--learner", action="append", choices=RIVALS, metavar="SPEC")
    parser.add_argument("--limit", type=int, default=50_000, help="rows of each stream")
    parser.add_argument("--time", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args(arguments)
    if options.time:
        return time_ours(*options.time)
    chosen = {
        Path(data).name.split(".")[0]: STREAMS.get(data, data) for data in options.stream or STREAMS
    }
    specs = options.learner or [spec for spec, rival in RIVALS.items() if rival.kind != "baseline"]
    return summarise(
        {name: compare(name, data, options.limit, specs) for name, data in chosen.items()}, specs
    )


if __name__ == "__main__":
    main()
