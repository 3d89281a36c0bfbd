"""`score` on logs as they are stored: many files, a label table, any order, and probabilities.

Usage: python -m benchmarks.logs [ROWS [FILES]]. By default, fifty million rows in 1,000 files.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from benchmarks.processes import measured, print_header, print_row

ENTITIES = 100_000
PROBABILITY_ROWS = 10_000_000
WIDE_ROWS, WIDE_COLUMNS = 200_000, 200
COMMAND = [sys.executable, "-m", "kappaplus"]


def day_of_log(day: int, rows: int) -> pa.Table:
    """Times are whole seconds, so that many rows share one."""
    random = np.random.default_rng(day)
    risk = random.beta(1, 2, rows)
    seconds = np.sort(random.integers(86_400, size=rows)) + 86_400 * (18_000 + day)
    return pa.table(
        {
            "request": pa.array(day * rows + random.permutation(rows)).cast(pa.string()),
            "ts": seconds.astype("M8[s]"),
            "customer": random.integers(ENTITIES, size=rows),
            "risk": risk,
            "pred": (risk > 0.5).astype(np.int8),
            "label": (random.random(rows) < risk).astype(np.int8),
        }
    )


def write_logs(folder: Path, rows: int, files: int) -> None:
    """A file a day, and the same labels in a table of their own, the latest day first."""
    (folder / "logs").mkdir()
    schema = day_of_log(0, 1).select(["request", "label"]).schema
    with parquet.ParquetWriter(folder / "labels.parquet", schema) as labels:
        for day in reversed(range(files)):
            log = day_of_log(day, rows // files)
            parquet.write_table(log, folder / "logs" / f"{day:04}.parquet")
            labels.write_table(log.select(schema.names))


def report(name: str, *arguments: object) -> None:
    finished = measured(*COMMAND, *arguments)
    print_row(name, f"{finished.seconds:.1f} s", f"{finished.megabytes:.0f} MB")


def many_files(folder: Path, rows: int, files: int) -> None:
    write_logs(folder, rows, files)
    logs, paths = folder / "logs", sorted((folder / "logs").iterdir())
    late = ["--prediction", "pred", "--entity", "customer", "--delay", "2d"]
    for model in ("pred", "risk"):  # compiles
        measured(*COMMAND, "score", *paths[:4], *late[2:], "--prediction", model)
    print_header(f"`score`, {rows:,} rows in {files:,} Parquet files", "Wall", "Peak memory")
    report("no options", "score", logs, *late[:2])
    report("100,000 entities, `--delay 2d`", "score", logs, *late)
    joined = ["--labels", folder / "labels.parquet", "--key", "request"]
    report("the same, with `--labels` by a key of text", "score", logs, *late, *joined)
    report("the same without `--labels`, the latest file first", "score", *paths[::-1], *late)

    first = paths[: max(1, files * PROBABILITY_ROWS // rows)]
    print_header(f"`score`, {len(first) * (rows // files):,} rows", "Wall", "Peak memory")
    for name, column in ("classes", "pred"), ("probabilities", "risk"):
        report(name, "score", *first, "--prediction", column)


def wide_table(folder: Path) -> None:
    random = np.random.default_rng(0)
    columns = {f"x{i}": random.normal(size=WIDE_ROWS) for i in range(WIDE_COLUMNS)}
    columns |= {"ts": np.arange(WIDE_ROWS), "label": random.integers(2, size=WIDE_ROWS)}
    table, path = pa.table(columns), folder / "wide.parquet"
    print_header(f"`evaluate`, {WIDE_ROWS:,} rows of {WIDE_COLUMNS} columns", "Wall", "Peak memory")
    for name, rows in ("in order", table), ("shuffled", table.take(random.permutation(WIDE_ROWS))):
        parquet.write_table(rows, path, row_group_size=20_000)
        report(name, "evaluate", path, "--time", "ts", "--learner", "NoChange")


def main(rows: int = 50_000_000, files: int = 1000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        many_files(Path(folder), rows, files)
        wide_table(Path(folder))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
