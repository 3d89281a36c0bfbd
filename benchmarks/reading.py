"""Reading speed beside DuckDB's, and the time and memory that long inputs take.

python -m benchmarks.reading
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

LOG_ROWS = 10_000_000
ENTITIES = 100_000


def write_inputs(folder: Path) -> None:
    import duckdb

    from kappaplus.streams.datasets import DATASETS

    covertype = duckdb.read_parquet(str(DATASETS["covertype"].path))
    covertype.write_csv(str(folder / "covertype.csv"))
    kinds = ["numeric"] * 10 + ["{0,1}"] * 44 + ["{1,2,3,4,5,6,7}"]
    attributes = (f"@attribute {n} {k}\n" for n, k in zip(covertype.columns, kinds, strict=True))
    header = f"@relation covertype\n{''.join(attributes)}@data\n"
    rows = (folder / "covertype.csv").read_bytes().partition(b"\n")[2]
    (folder / "covertype.arff").write_bytes(header.encode() + rows)
    for name, step in [("log", 1), ("newest_first", -1)]:
        duckdb.sql(
            f"""SELECT to_timestamp(1700000000 + {step} * i)::TIMESTAMP AS ts,
                'customer' || hash(i) % {ENTITIES} AS customer,
                if(hash(i + 1) % 3 = 0, 'churn', 'stay') AS label,
                if(hash(i + 2) % 3 = 0, 'churn', 'stay') AS model
            FROM range({LOG_ROWS}) AS rows(i)"""
        ).write_parquet(str(folder / f"{name}.parquet"))


def compare_with_duckdb(folder: Path) -> None:
    import duckdb

    from kappaplus.streams.sources import open_stream

    def ours(name):
        return lambda: sum(map(len, open_stream(folder / name).blocks()))

    readers = {
        "DuckDB, CSV to NumPy": lambda: duckdb.read_csv(folder / "covertype.csv").fetchnumpy(),
        "kappaplus, CSV": ours("covertype.csv"),
        "kappaplus, ARFF": ours("covertype.arff"),
    }
    times = {name: [] for name in readers}
    for _ in range(3):
        for name, read in readers.items():
            wall, cpu = time.perf_counter(), time.process_time()
            read()
            times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    print(
        "| Covertype, best of 3 | Seconds | CPU seconds | Time over DuckDB's |\n|---|--:|--:|--:|"
    )
    reference = min(next(iter(times.values())))[0]
    for name, runs in times.items():
        wall, cpu = min(runs)
        print(f"| {name} | {wall:.2f} | {cpu:.2f} | {wall / reference:.2f} |")


def time_awkward_tables(folder: Path) -> None:
    """A very wide table, and dates in a stated format beside Python's own strptime."""
    from datetime import datetime

    import numpy as np

    from kappaplus.streams.columns.dates import TimeReader
    from kappaplus.streams.options import ReadOptions
    from kappaplus.streams.sources import open_stream

    rng = np.random.default_rng(0)
    wide = np.c_[rng.normal(size=(1500, 2000)), rng.integers(2, size=1500)]
    np.savetxt(folder / "wide.csv", wide, "%.4g", ",")
    pattern = "%d/%m/%Y %H:%M:%S"
    moments = (1_700_000_000 + 61 * np.arange(250_000)).astype("M8[s]").tolist()
    dates = [moment.strftime(pattern) for moment in moments]
    audited = ReadOptions(identifiers=True)
    tasks = {
        "CSV of 2,000 columns by 1,500 rows": lambda: [
            *open_stream(folder / "wide.csv", audited).blocks()
        ],
        "250,000 dates, format inferred": lambda: TimeReader()(dates),
        "250,000 dates, format stated": lambda: TimeReader(pattern)(dates),
        "250,000 dates, Python's strptime": lambda: [datetime.strptime(d, pattern) for d in dates],
    }
    print("\n| Reading | CPU seconds |\n|---|--:|")
    for name, task in tasks.items():
        start = time.process_time()
        task()
        print(f"| {name} | {time.process_time() - start:.2f} |")


def measure(name: str, arguments: list[str], piped_rows: int = 0) -> None:
    """Run a command and print a row with its time and peak memory."""
    command = [str(Path(sys.executable).with_name("kappaplus")), *arguments, "--format", "json"]
    thousand = "".join(
        f"{i * 37 % 1000 / 999:.4f},{i * 91 % 997 / 7:.3f},{'abc'[i % 3]},{'ny'[i * i % 7 > 2]}\n"
        for i in range(1000)
    ).encode()
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as process:
        with process.stdin as pipe:
            if piped_rows:
                pipe.write(b"x,z,group,label\n")
                pipe.writelines(thousand for _ in range(piped_rows // 1000))
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {' '.join(command)}")
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    if name:
        print(f"| {name} | {seconds:.1f} | {cpu:.1f} | {megabytes:.0f} |", flush=True)


def main() -> None:
    with TemporaryDirectory() as folder:
        # In a process of its own, as a child's peak memory counts what its parent held.
        subprocess.run([sys.executable, "-m", "benchmarks.reading", folder], check=True)
        print("\n| Command | Seconds | CPU seconds | Peak MB |\n|---|--:|--:|--:|")
        evaluate = ["evaluate", "-", "--learner", "NaiveBayes"]
        measure("", evaluate, 1000)  # compiles
        for rows in (1_000_000, 10_000_000):
            measure(f"`evaluate`, NaiveBayes, {rows:,} piped rows", evaluate, rows)
        score = ["--prediction", "model", "--entity", "customer", "--time", "ts"]
        measure("", ["score", f"{folder}/log.parquet", *score, "--limit", "1000"])
        log = f"`score`, {LOG_ROWS:,} rows of Parquet, {ENTITIES:,} entities"
        measure(log, ["score", f"{folder}/log.parquet", *score])
        measure(f"{log}, newest first", ["score", f"{folder}/newest_first.parquet", *score])


if __name__ == "__main__":
    if len(sys.argv) > 1:
        write_inputs(Path(sys.argv[1]))
        compare_with_duckdb(Path(sys.argv[1]))
        time_awkward_tables(Path(sys.argv[1]))
    else:
        main()
