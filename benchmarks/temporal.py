"""TemporalEnsemble beside its best rivals, the blind baselines, and itself."""

import argparse
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import kappaplus as kp
from benchmarks import blind, moa
from benchmarks.processes import print_header, print_row
from benchmarks.temporal_families import FAMILIES
from kappaplus.compiled.random import Seed
from kappaplus.evaluation.schedule import Schedule
from kappaplus.learners.batch import ARRIVAL
from kappaplus.learners.temporal.ensemble import TemporalEnsemble
from kappaplus.learners.temporal.memory import Memory
from kappaplus.streams.memory import MemoryStream, collect
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream
from kappaplus.streams.stream import Block, Feature, Schema

RIVAL = "meta.TemporallyAugmentedClassifier -l (meta.AdaptiveRandomForest -s 30) -n 1"

# The best accuracy of any other method on each stream, and the log loss of LightGBM on lag
# features, refitted as rows arrive. See docs/temporal-ensemble.md.
RIVALS = {
    "electricity": (0.9886, 0.0353),
    "covertype": (0.9618, None),
    "weather": (0.8171, 0.4046),
    "insects": (0.7758, 1.3568),
    "spam": (0.9485, 0.1501),
    "machine_failure": (0.9753, 0.0844),
    "bank_marketing": (0.9064, 0.2106),
    "occupancy": (0.9945, 0.0317),
    "outdoor": (0.9025, 2.1053),
    "ozone": (0.9380, 0.2190),
    "seattle_weather": (0.8309, 0.7161),
}
BUILT_IN = "electricity", "covertype", "weather"
DELAY = 47
MOA_WARM_UP = 15.0  # seconds; its forest takes several to reach full speed
SHORT = 10_000  # rows, where a table would otherwise take many minutes
TIMED = 100_000  # rows

Streams = dict[str, MemoryStream]


def load(folder: Path | None) -> Streams:
    sources: dict[str, str | Path] = {name: name for name in BUILT_IN}
    for name in RIVALS:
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


def judged(stream: MemoryStream) -> tuple[float, float, float]:
    """Our accuracy, log loss and calibration error, from the second row on."""
    learner, schedule, shares, labels = TemporalEnsemble(), Schedule(stream.schema), [], []
    for block in stream.blocks():
        batch = schedule.advance(block).batch
        found = learner.run_with_probabilities(batch)[1]
        shares.append(np.pad(found, [(0, 0), (0, len(stream.schema.classes) - found.shape[1])]))
        labels.append(batch.labels[batch.labels != ARRIVAL])
    shares, labels = np.concatenate(shares)[1:], np.concatenate(labels)[1:]
    accuracy, loss = blind.scores(shares, labels)
    return accuracy / 100, loss, blind.calibration_error(shares, labels)


def accuracy(streams: Streams) -> None:
    print_header("Stream", "Ours", "Rival", "Error ratio", "Log loss", "Boosted", "Calibration")
    ratios = {}
    for name, stream in streams.items():
        (ours, loss, error), (rival, boosted) = judged(stream), RIVALS.get(name, (None, None))
        if rival:
            ratios[name] = (1 - ours) / (1 - rival)
        ratio = f"{ratios[name]:.2f}" if rival else ""
        losses = f"{loss:.3f}", f"{boosted:.3f}" if boosted else ""
        print_row(name, percent(ours), percent(rival), ratio, *losses, f"{error:.3f}")
    others = [ratio for name, ratio in ratios.items() if name != "electricity"]
    print(f"\nGeometric mean of the ratios, without electricity: {geometric_mean(others):.3f}")


def late(streams: Streams) -> None:
    print_header(f"Delay {DELAY}", "Ours", "Blind")
    for name, stream in streams.items():
        found = accuracies(stream, TemporalEnsemble(), delay=DELAY)
        print_row(name, *map(percent, found))


def families(_: Streams) -> None:
    print_header("Made-up stream", "Accuracy", "Log loss")
    for name, family in FAMILIES.items():
        x, labels = family(np.random.default_rng(0))
        schema = Schema([Feature(column) for column in range(x.shape[1])], classes=[*"012345"])
        ours, loss, _ = judged(MemoryStream(schema, Block(x, labels.astype(np.int64))))
        print_row(name, percent(ours), f"{loss:.3f}")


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
        head = MemoryStream(stream.schema, stream.rows[:SHORT])
        whole, *rest, _ = accuracies(head, TemporalEnsemble(), *map(without, parts))
        print_row(name, percent(whole), *(f"{100 * (less - whole):+.2f}" for less in rest))


def speed(streams: Streams) -> None:
    print_header("Stream", "Rival s", "Our s", "Times as fast", "Our µs a row")
    for name, stream in streams.items():
        head = MemoryStream(stream.schema, stream.rows[:TIMED])
        runs = (kp.evaluate(head, TemporalEnsemble(), jobs=1).to_dict() for _ in range(3))
        ours = min(run["results"][0]["seconds"] for run in runs)
        rival = float(moa.warm_run(moa.as_arff(head), RIVAL, MOA_WARM_UP).output.split()[-1])
        each = 1e6 * ours / len(head.rows)
        print_row(name, f"{rival:.3g}", f"{ours:.3g}", f"{rival / ours:.1f}", f"{each:.0f}")


TABLES: dict[str, Callable[[Streams], None]] = {
    table.__name__: table for table in (accuracy, late, families, shuffled, ablation, speed)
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
