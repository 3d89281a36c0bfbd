"""Times the rivals that are not in MOA: River's Mondrian forest and mlpack's Hoeffding tree."""

import subprocess
import sys
import time
from functools import cache
from types import ModuleType

import pandas as pd
from river.forest import AMFClassifier

from benchmarks.moa import CACHE
from kappaplus.streams.memory import MemoryStream

MLPACK = "mlpack==4.8.0"


def river_forest(stream: MemoryStream, seconds: float) -> tuple[int, float, float]:
    """The rows that it gets through in this time, its accuracy on them, and the time taken."""
    forest, rows, right, spent = AMFClassifier(n_estimators=10, seed=1), 0, 0, 0.0
    while rows < len(stream.rows) and spent < seconds:
        x, label = dict(enumerate(stream.rows.x[rows].tolist())), int(stream.rows.labels[rows])
        start = time.perf_counter()
        right += forest.predict_one(x) == label
        forest.learn_one(x, label)
        spent += time.perf_counter() - start
        rows += 1
    return rows, right / rows, spent


@cache
def mlpack() -> ModuleType:
    """It is installed apart, in the ignored folder."""
    folder = CACHE / "mlpack"
    if not folder.exists():
        install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder]
        subprocess.run([*install, MLPACK], check=True)
    sys.path.append(str(folder))
    import mlpack

    return mlpack


def mlpack_tree(stream: MemoryStream) -> float:
    """The best time to learn all rows in order and then predict them all, with our settings.

    Its Python interface cannot test each row before learning it. Ten bins are its quicker way with
    numbers.
    """
    table, times = stream.rows.x, []
    if nominal := [i for i, feature in enumerate(stream.schema.features) if feature.nominal]:
        table = pd.DataFrame(table).astype(dict.fromkeys(nominal, "category"))
    for _ in range(3):
        training, labels, test = table.copy(), stream.rows.labels.astype(int), table.copy()
        train = mlpack().hoeffding_tree
        start = time.perf_counter()
        train(
            training=training, labels=labels, test=test, info_gain=True, confidence=1 - 1e-7,
            min_samples=200, numeric_split_strategy="domingos", bins=10,
        )  # fmt: skip
        times.append(time.perf_counter() - start)
    return min(times)
