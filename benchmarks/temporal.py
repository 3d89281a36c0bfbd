"""TemporalEnsemble beside MOA's SWT around a 30-tree forest, the blind baselines, and itself."""

import argparse
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import kappaplus as kp
from benchmarks import moa
from benchmarks.processes import print_header, print_row
from kappaplus.compiled.random import Seed
from kappaplus.learners.temporal.ensemble import TemporalEnsemble
from kappaplus.learners.temporal.memory import Memory
from kappaplus.streams.memory import MemoryStream, collect
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream

RIVAL = "meta.TemporallyAugmentedClassifier -l (meta.AdaptiveRandomForest -s 30) -n 1"
RIVAL_ACCURACY = {
    "electricity": 0.89398,
    "covertype": 0.96179,
    "weather": 0.79349,
    "insects": 0.77578,
    "spam": 0.93594,
    "bank_marketing": 0.90434,
    "occupancy": 0.99441,
    "outdoor": 0.88325,
    "ozone": 0.93804,
}
BUILT_IN = "electricity", "covertype", "weather"
DELAY = 47
MOA_WARM_UP = 15.0  # seconds; its forest takes several to reach full speed
SHORT = 100_000  # rows, where a table would otherwise take many minutes

Streams = dict[str, MemoryStream]


def load(folder: Path | None) -> Streams:
    sources: dict[str, str | Path] = {name: name for name in BUILT_IN}
    for name in [*RIVAL_ACCURACY, "rialto"]:
        if folder and name not in sources and (path := next(folder.glob(f"{name}*"), None)):
            sources[name] = path
    streams = {name: collect(open_stream(source)) for name, source in sources.items()}
    without_price = collect(open_stream("electricity", ReadOptions(drop=["nswprice"])))
    return {"electricity": streams["electricity"], "without nswprice": without_price} | streams


def percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.2f}"


def accuracies(stream: MemoryStream, *learners: object, **options: int) -> list[float]:
    """Of each learner, and then of the best blind baseline."""
    result = kp.evaluate(stream, list(learners), **options).to_dict()
    return [*(score["accuracy"] for score in result["results"]), max(result["baselines"].values())]


def accuracy(streams: Streams) -> None:
    late = f"Delay {DELAY}"
    print_header("Stream", "Ours", "Rival", "Error ratio", "Blind", f"{late}: ours", "blind")
    ratios = {}
    for name, stream in streams.items():
        ours, blind = accuracies(stream, TemporalEnsemble())
        if rival := RIVAL_ACCURACY.get(name):
            ratios[name] = (1 - ours) / (1 - rival)
        ratio = f"{ratios[name]:.2f}" if rival else ""
        delayed = accuracies(stream, TemporalEnsemble(), delay=DELAY)
        print_row(name, percent(ours), percent(rival), ratio, *map(percent, [blind, *delayed]))
    others = [ratio for name, ratio in ratios.items() if name != "electricity"]
    print(f"\nGeometric mean of the ratios: {geometric_mean(ratios.values()):.2f}", end=", ")
    print(f"or {geometric_mean(others):.2f} without electricity.")


def shuffled(streams: Streams) -> None:
    print_header("Shuffled", "Ours", "30-tree forest")
    for name, stream in streams.items():
        order = np.random.default_rng(0).permutation(len(stream.rows))[:SHORT]
        mixed = MemoryStream(stream.schema, stream.rows[order])
        ours, forest, _ = accuracies(mixed, TemporalEnsemble(), "AdaptiveRandomForest(n_models=30)")
        print_row(name, percent(ours), percent(forest))


def without(part: str) -> TemporalEnsemble:
    class Ablated(TemporalEnsemble):
        def _experts(self, memory, seed):
            experts = super()._experts(memory, seed)
            return {name: kept for name, kept in experts.items() if name != part}

    return Ablated()


def ablation(streams: Streams) -> None:
    parts = list(TemporalEnsemble()._experts(Memory(), Seed()))[1:]  # the trees read `labels`
    print_header("Stream", "All", *(f"`{part}`" for part in parts))
    for name, stream in streams.items():
        whole, *rest, _ = accuracies(stream, TemporalEnsemble(), *map(without, parts), limit=SHORT)
        print_row(name, percent(whole), *(f"{100 * (less - whole):+.2f}" for less in rest))


def speed(streams: Streams) -> None:
    print_header("Stream", "Rival s", "Our s", "Times as fast", "Our µs a row")
    for name, stream in streams.items():
        head = MemoryStream(stream.schema, stream.rows[:SHORT])
        runs = (kp.evaluate(head, TemporalEnsemble(), jobs=1).to_dict() for _ in range(3))
        ours = min(run["results"][0]["seconds"] for run in runs)
        rival = float(moa.warm_run(moa.as_arff(head), RIVAL, MOA_WARM_UP).output.split()[-1])
        each = 1e6 * ours / len(head.rows)
        print_row(name, f"{rival:.3g}", f"{ours:.3g}", f"{rival / ours:.1f}", f"{each:.0f}")


TABLES: dict[str, Callable[[Streams], None]] = {
    table.__name__: table for table in (accuracy, shuffled, ablation, speed)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", default="accuracy", choices=TABLES)
    parser.add_argument("--data", type=Path, help="a folder with the streams that are not built in")
    parser.add_argument("--stream", action="append", help="only the streams of these names")
    options = parser.parse_args()
    streams = load(options.data)
    TABLES[options.table]({name: streams[name] for name in options.stream or streams})


if __name__ == "__main__":
    main()
