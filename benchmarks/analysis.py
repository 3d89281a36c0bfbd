"""The time that the diagnosis and the alarm test take, once compiled.

python -m benchmarks.analysis
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from kappaplus.analysis.alarms.compact import CompactAlarmTest
from kappaplus.analysis.diagnosis.diagnoser import diagnose
from kappaplus.streams.memory import MemoryStream, collect
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream
from kappaplus.streams.stream import Block, Feature, Schema


def wide(rows: int = 20_000, columns: int = 500) -> MemoryStream:
    random = np.random.default_rng(1)
    schema = Schema([Feature(i) for i in range(columns)], classes=list(range(10)))
    block = Block(random.normal(size=(rows, columns)), random.integers(10, size=rows))
    return MemoryStream(schema, block, f"{columns} numeric columns, 10 classes")


def log(named: bool, rows: int = 10_000_000, entities: int = 100_000) -> MemoryStream:
    random = np.random.default_rng(1)
    who, labels = random.integers(entities, size=rows), random.integers(2, size=rows)
    x = np.zeros((rows, 0))
    if named:
        schema = Schema([], classes=[0, 1], entities=list(range(entities)))
        return MemoryStream(schema, Block(x, labels, entities=who), "a log, with --entity")
    schema = Schema([], classes=[0, 1], identifiers=["who"])
    return MemoryStream(schema, Block(x, labels, identifiers=who[:, None]), "a log, without")


def built_in(name: str) -> MemoryStream:
    return collect(open_stream(name, ReadOptions(identifiers=True)))


def compact_test(stream: MemoryStream) -> None:
    test = CompactAlarmTest(stream.schema)
    for block in stream.blocks():
        test.update(block)
    test.result()


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    work()
    start = clock()
    work()
    return clock() - start


def main() -> None:
    print("| Stream | Rows | Diagnosis, CPU s | The audit's alarm test, CPU s |")
    print("|:---|---:|---:|---:|")
    datasets = [partial(built_in, name) for name in ("electricity", "covertype")]
    for make in (*datasets, wide, partial(log, True), partial(log, False)):
        stream = make()
        times = [f"{seconds(partial(work, stream)):.2f}" for work in (diagnose, compact_test)]
        print(f"| {stream.name} | {stream.length:,} | {' | '.join(times)} |", flush=True)

    command = [sys.executable, "-m", "kappaplus", "alarms", "electricity"]
    run = partial(subprocess.run, command, check=True, capture_output=True)
    print("\n| Command | Wall s | Target |\n|:---|---:|---:|")
    print(f"| `kappaplus alarms electricity` | {seconds(run, time.perf_counter):.2f} | 5 |")


if __name__ == "__main__":
    main()
