"""Every learner through `evaluate` on one core, beside MOA on a warm JVM. It takes 7 minutes.

Both sides hold the rows in memory and repeat the run for a while; the best time counts. Where the
rival is too slow to finish a stream in its time, both are timed on the rows that it got through.
"""

import argparse
import time
from functools import cache
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import kappaplus as kp
from benchmarks import moa, peers
from benchmarks.processes import print_header, print_row
from benchmarks.rivals import RIVALS
from kappaplus.learners.blind.seasons import periods_in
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
CLASSIC = {spec: rival.moa for spec, rival in RIVALS.items() if rival.kind != "baseline"}
RECENT = {
    "EFDT": "trees.EFDT",
    "SAMKNN": "lazy.SAMkNN",
    "OnlineSmoothBoost": "meta.OnlineSmoothBoost",
    "SGBT(n_models=10)": "meta.StreamingGradientBoostedTrees -s 10",
    "OOB": "meta.OzaBag",  # MOA lacks these two, which are its bagging with other weights
    "UOB": "meta.OzaBag",
    "AMF": None,  # beside River
}
RIVAL_SECONDS, OUR_SECONDS = 1.2, 0.15
FEWEST_ROWS = 1000  # two chunks, or a full window of neighbours


class Timing(NamedTuple):
    rows: int
    accuracy: float
    seconds: float


def load(data: str, limit: int | None) -> MemoryStream:
    return collect(open_stream(data, ReadOptions(limit=limit)))


@cache
def time_moa(arff: Path, learner: str, seconds: float) -> Timing:
    rows, accuracy, best = moa.warm_run(arff, learner, seconds, FEWEST_ROWS).output.split()[-3:]
    return Timing(int(rows), float(accuracy), float(best))


def time_ours(stream: MemoryStream, rows: int, spec: str) -> tuple[Timing, float]:
    """The learner's own time, and that of the whole call."""
    head, own, whole = MemoryStream(stream.schema, stream.rows[:rows]), [], []
    kp.evaluate(MemoryStream(stream.schema, stream.rows[:100]), spec)  # compiles
    while len(whole) < 2 or sum(whole) < OUR_SECONDS:
        periods_in.cache_clear()  # or a repeat would skip the baselines' search for a period
        start = time.perf_counter()
        result = kp.evaluate(head, spec, jobs=1)
        whole.append(time.perf_counter() - start)
        own.append(result.results[0].seconds)
    return Timing(rows, result.results[0].accuracy, min(own)), min(whole)


def compare(name: str, stream: MemoryStream, specs: list[str], seconds: float) -> dict[str, float]:
    arff, schema, ratios = moa.as_arff(stream), stream.schema, {}
    print_header(
        f"{name}: {len(schema.features)} features, {len(schema.classes)} classes",
        "Rows", "Rival s", "Our s", "Ratio", "Whole `evaluate`", "Rival %", "Our %",
    )  # fmt: skip
    for spec in specs:
        if learner := (CLASSIC | RECENT)[spec]:
            theirs = time_moa(arff, learner, seconds)
        else:
            theirs = Timing(*peers.river_forest(stream, seconds))
        ours, whole = time_ours(stream, theirs.rows, spec)
        ratios[spec] = theirs.seconds / ours.seconds
        print_row(
            spec, f"{theirs.rows:,}", f"{theirs.seconds:.3g}", f"{ours.seconds:.3g}",
            f"{ratios[spec]:.1f}x", f"{theirs.seconds / whole:.1f}x",
            f"{100 * theirs.accuracy:.2f}", f"{100 * ours.accuracy:.2f}",
        )  # fmt: skip
    return ratios


def summarise(ratios: dict[str, dict[str, float]], specs: list[str]) -> None:
    print_header("Times as fast", *ratios, "Mean")
    for spec in specs:
        row = [by_learner[spec] for by_learner in ratios.values()]
        print_row(spec, *(f"{ratio:.1f}" for ratio in (*row, geometric_mean(row))))
    for name, group in ("Classic", CLASSIC), ("Recent", RECENT):
        every = [found[spec] for found in ratios.values() for spec in specs if spec in group]
        if every:
            print(
                f"\n{name}: geometric mean {geometric_mean(every):.1f}x, lowest {min(every):.1f}x."
            )


def compare_with_mlpack(streams: dict[str, MemoryStream]) -> None:
    """Its leaves predict their majority, so ours is timed both ways."""
    print_header("Beside mlpack's tree", "mlpack s", "Majority leaves", "Default leaves")
    for name, stream in streams.items():
        theirs, specs = peers.mlpack_tree(stream), ("leaf_prediction='majority'", "")
        ours = (time_ours(stream, len(stream.rows), f"HoeffdingTree({each})") for each in specs)
        print_row(name, f"{theirs:.3g}", *(f"{theirs / own.seconds:.1f}x" for own, _ in ours))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stream", action="append", help="DATA, in place of the usual streams")
    parser.add_argument("--learner", action="append", choices=CLASSIC | RECENT, metavar="SPEC")
    parser.add_argument("--limit", type=int, default=50_000, help="rows of each stream")
    parser.add_argument("--seconds", type=float, default=RIVAL_SECONDS, help="for each rival's run")
    options = parser.parse_args(arguments)
    streams = {
        Path(data).name.split(".")[0]: load(STREAMS.get(data, data), options.limit)
        for data in options.stream or STREAMS
    }
    specs = options.learner or [*CLASSIC, *RECENT]
    ratios = {name: compare(name, rows, specs, options.seconds) for name, rows in streams.items()}
    summarise(ratios, specs)
    if "HoeffdingTree" in specs:
        compare_with_mlpack(streams)


if __name__ == "__main__":
    main()
