"""What the loop costs around a learner, and `score` on a large log.

python -m benchmarks.evaluation [LOG_ROWS]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from kappaplus.analysis.verdicts import judge
from kappaplus.evaluation.loop import prequential
from kappaplus.learners.blind.seasons import periods_in
from kappaplus.streams.memory import collect
from kappaplus.streams.options import ReadOptions
from kappaplus.streams.sources import open_stream

ENTITIES = 100_000

_LOG = f"""
    COPY (
        SELECT ts, 'customer-' || id AS customer,
            ts + to_seconds(hash(i, 1) % 86400) AS labelled_at,
            CASE WHEN churned <> (hash(i, 2) % 100 < 15) THEN 'yes' ELSE 'no' END AS model,
            (model = 'yes')::DOUBLE / 2 + (hash(i, 3) % 50000)::DOUBLE / 100000 AS risk,
            CASE WHEN churned THEN 'yes' ELSE 'no' END AS label
        FROM (
            SELECT i, TIMESTAMP '2026-01-01' + to_seconds(i) AS ts, hash(i) % {ENTITIES} AS id,
                hash(id, i // 1000000) % 3 = 0 AS churned
            FROM range($rows) AS rows(i)
        )
    ) TO 'log.parquet'
"""


def loop_overhead() -> None:
    print(
        "| Stream | Rows | Delay | Loop, baselines and verdict | For each row |\n"
        + "|---" * 5
        + "|"
    )
    for name, limit in [("electricity", 1000), ("electricity", None), ("covertype", None)]:
        stream = collect(open_stream(name, ReadOptions(limit=limit)))
        for delay in (0, 1000):
            seconds = min(_overhead(stream, delay) for _ in range(5))
            each = seconds / stream.length * 1e9
            print(
                f"| {name} | {stream.length:,} | {delay} | {seconds * 1e3:.1f} ms | {each:.0f} ns |"
            )


def _overhead(stream, delay: int) -> float:
    periods_in.cache_clear()
    start = time.process_time()
    judge(prequential(stream, [], delay=delay), curves=False)
    return time.process_time() - start


def large_log(rows: int) -> None:
    print(f"| `score`, {rows:,} rows, {ENTITIES:,} entities | Wall | CPU | Peak memory |")
    print("|---" * 4 + "|")
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.parquet")
        # In a process of its own, since a child starts with its parent's peak memory.
        write = "import sys, duckdb; duckdb.execute(sys.argv[1], {'rows': int(sys.argv[2])})"
        subprocess.run(
            [sys.executable, "-c", write, _LOG, str(rows)],
            cwd=folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )
        command = [sys.executable, "-m", "kappaplus", "score", log]
        classes, probabilities = (["--prediction", column] for column in ("model", "risk"))
        warm = [*command, *classes, *probabilities, "--delay=1", "--limit=99999"]
        subprocess.run(warm, capture_output=True)  # compiles
        entity = [*classes, "--entity", "customer"]
        late = [*entity, "--time", "ts", "--label-time", "labelled_at"]
        for options in (classes, probabilities, entity, late):
            start = time.perf_counter()
            child = subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            assert status == 0
            print(
                f"| {' '.join(options)} | {time.perf_counter() - start:.1f} s "
                f"| {usage.ru_utime + usage.ru_stime:.1f} s | {usage.ru_maxrss / 1024:.0f} MB |"
            )


if __name__ == "__main__":
    large_log(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
    print()
    loop_overhead()
