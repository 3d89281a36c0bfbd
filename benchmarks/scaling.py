"""How a learner's time and model grow with ten times the rows, the columns and the classes,
and what a second core gives a large forest."""

import time

import kappaplus as kp
from benchmarks.learners import load
from benchmarks.processes import print_header, print_row
from kappaplus.evaluation.loop import prequential
from kappaplus.recipes.registry import as_learner

BASE = {"rows": 10_000, "n_features": 16, "n_classes": 4}
LEARNERS = [
    "NaiveBayes", "KNN", "HoeffdingTree", "HoeffdingAdaptiveTree", "LeveragingBag", "AUE2",
    "AdaptiveRandomForest(n_models=10)", "TemporalEnsemble",
]  # fmt: skip


def cost(spec: str, shape: dict[str, int]) -> tuple[float, int]:
    stream = load(repr(kp.RandomRBF(n_centroids=200, **shape)), None)
    runs = [prequential(stream, [as_learner(spec)]) for _ in range(2)]
    return min(run.seconds[0] for run in runs), runs[0].learners[0].nbytes


def forest_seconds(jobs: int) -> float:
    stream, times = load("electricity", None), []
    for _ in range(3):
        start = time.perf_counter()
        kp.evaluate(stream, kp.AdaptiveRandomForest(n_models=100), jobs=jobs)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    print_header("Time; model size", "Base", "10x rows", "10x columns", "10x classes")
    for spec in LEARNERS:
        seconds, size = cost(spec, BASE)
        larger = [cost(spec, BASE | {name: 10 * value}) for name, value in BASE.items()]
        ratios = (f"{more / seconds:.1f}x; {bigger / size:.1f}x" for more, bigger in larger)
        print_row(spec, f"{1e3 * seconds:.1f} ms; {size / 1e6:.2f} MB", *ratios)
    one, two = forest_seconds(1), forest_seconds(2)
    print(f"\n100 trees: {one:.2f} s on one core, {two:.2f} s on two ({one / two:.2f}x).")


if __name__ == "__main__":
    main()
