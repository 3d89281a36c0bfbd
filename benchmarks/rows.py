"""`predict_one` and `learn_one` on dicts, beside River."""

import random
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

from benchmarks.learners import STREAMS, load
from benchmarks.processes import print_header, print_row
from benchmarks.rivals import RIVALS
from kappaplus.recipes.registry import as_learner

ROWS = {"electricity": 20_000, "covertype": 3_000, "wide": 500}
_RIVER = [
    "drift",
    "dummy",
    "ensemble",
    "forest",
    "linear_model",
    "naive_bayes",
    "neighbors",
    "tree",
]


def timed(make: Callable[[], Any], rows: list[tuple[dict, Any]]) -> tuple[float, float, Any]:
    """Microseconds a row in the best of a few runs, the accuracy, and the trained model."""
    make().learn_one(*rows[0])
    times: list[float] = []
    while sum(times) < 0.3:
        model, correct, start = make(), 0, time.perf_counter()
        for x, y in rows:
            correct += model.predict_one(x) == y
            model.learn_one(x, y)
        times.append(time.perf_counter() - start)
    return 1e6 * min(times) / len(rows), 100 * correct / len(rows), model


def back_end(model: Any) -> str:
    """Whether River's model, or its first member, keeps its state in a Rust object."""
    member = getattr(model, "models", [model])[0]
    fields = [member, *vars(member).values(), *vars(getattr(member, "model", member)).values()]
    return "Rust" if any("_river_rust" in type(field).__module__ for field in fields) else "Python"


def main() -> None:
    modules = {name: import_module(f"river.{name}") for name in _RIVER}
    for name, limit in ROWS.items():
        stream = load(STREAMS[name], limit)
        # Every feature is a number, since River's fastest tree takes nothing else.
        names = [str(feature.name) for feature in stream.schema.features]
        pairs = zip(stream.rows.x.tolist(), stream.rows.labels.tolist(), strict=True)
        rows = [(dict(zip(names, x, strict=True)), y) for x, y in pairs]
        print_header(
            f"{name}: {limit:,} rows",
            "River µs",
            "Our µs",
            "Ratio",
            "River %",
            "Our %",
            "River runs on",
        )
        for spec, rival in RIVALS.items():
            if rival.river is None:
                continue
            theirs = eval(rival.river, modules)
            if len(stream.schema.classes) > 2 and not theirs._multiclass:
                continue
            their_time, their_accuracy, model = timed(theirs.clone, rows)
            our_time, accuracy, _ = timed(as_learner(spec).clone, rows)
            print_row(
                spec, f"{their_time:.3g}", f"{our_time:.3g}", f"{their_time / our_time:.1f}x",
                f"{their_accuracy:.2f}", f"{accuracy:.2f}", back_end(model),
            )  # fmt: skip
    serving()


def serving() -> None:
    """What entities and ids cost, and rows of words, whose keys keep appearing."""
    draw = random.Random(0)
    numbers = [({f"x{i}": draw.random() for i in range(8)}, row % 2) for row in range(5000)]
    words = [
        ({f"word{int(draw.paretovariate(0.3)) % 15_000}": 1.0 for _ in range(30)}, row % 2)
        for row in range(250)
    ]
    print_header("Learner", "µs a row with entity and id", "Seconds for 250 rows of words")
    for spec in "NaiveBayes", "SWT(HoeffdingTree)", "AdaptiveRandomForest", "TemporalEnsemble":
        for _ in range(2):  # the first time compiles
            model, start = as_learner(spec), time.perf_counter()
            for row, (x, y) in enumerate(numbers):
                model.predict_one(x, entity=row % 50, id=row)
                model.learn_one(x, y, entity=row % 50, id=row)
            served = 1e6 * (time.perf_counter() - start) / len(numbers)
        print_row(spec, f"{served:.3g}", f"{timed(model.clone, words)[0] * len(words) / 1e6:.2f}")


if __name__ == "__main__":
    main()
