"""Fetches and runs MOA. It is GPL, so its jar stays in an ignored folder."""

import hashlib
import os
import shutil
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.processes import Finished, measured
from kappaplus.common.files import atomic
from kappaplus.streams.memory import MemoryStream

HERE = Path(__file__).parent
CACHE = HERE / ".cache"
WHEEL = "capymoa==0.15.1"


@cache
def class_path() -> str:
    if not shutil.which("javac"):
        sys.exit("Timing MOA needs a Java development kit, version 11 or later.")
    jar = CACHE / "moa.jar"
    if not jar.exists():
        download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", CACHE, WHEEL]
        subprocess.run(download, check=True)
        with zipfile.ZipFile(next(CACHE.glob("capymoa-*.whl"))) as wheel, atomic(jar) as partial:
            partial.write_bytes(wheel.read("capymoa/jar/moa.jar"))
    subprocess.run(["javac", "-cp", jar, "-d", CACHE, HERE / "MoaRun.java"], check=True)
    return f"{jar}{os.pathsep}{CACHE}"


def as_arff(stream: MemoryStream) -> Path:
    """The stream as a file in which values and classes have the order that we give them."""

    def kind(values: list | None) -> str:
        return "numeric" if values is None else "{" + ",".join(map(str, range(len(values)))) + "}"

    table = np.column_stack([stream.rows.x, stream.rows.labels])
    path = CACHE / f"{hashlib.sha256(table).hexdigest()[:16]}.arff"
    if not path.exists():
        columns = [feature.values for feature in stream.schema.features] + [stream.schema.classes]
        with atomic(path) as partial, partial.open("w") as file:
            file.write("@relation stream\n")
            file.writelines(f"@attribute a{i} {kind(values)}\n" for i, values in enumerate(columns))
            file.write("@data\n")
            for row in table.tolist():
                file.write(",".join(map("{:.15g}".format, row)).replace("nan", "?") + "\n")
    return path


def warm_run(arff: Path, learner: str, seconds: float, fewest_rows: int = 2**31 - 1) -> Finished:
    """Prints the rows, the accuracy and the best time, after about this many seconds.

    A learner that cannot finish in a third of them stops early, once it has had ``fewest_rows``.
    """
    times = seconds / 3, seconds / 3
    return measured("java", "-cp", class_path(), "MoaRun", arff, learner, *times, fewest_rows)


def command(arff: Path, learner: str) -> Finished:
    """MOA's own command line, as a user would run it."""
    evaluator = "BasicClassificationPerformanceEvaluator"
    task = f"EvaluatePrequential -l ({learner}) -s (ArffFileStream -f {arff}) -e {evaluator}"
    return measured("java", "-cp", class_path(), "moa.DoTask", task)
