"""How long whole commands take, beside an earlier release.

python -m benchmarks.waiting [the `src` folder of a checkout of that release]
"""

import sys
import tempfile
from pathlib import Path

import kappaplus
from benchmarks.processes import Finished, measured, print_header, print_row

WIDE = "wide.csv"
COMMANDS = {
    "First audit, with compiling": (["audit"], 1),
    "Later audits of electricity": (["audit"], 3),
    "Audit of covertype": (["audit", "covertype"], 1),
    "Audit of 2,000 columns by 1,500 rows": (["audit", WIDE], 1),
    "`--help`": (["--help"], 5),
    "`evaluate` with one quick learner": (
        ["evaluate", "electricity", "--learner", "NaiveBayes"],
        7,
    ),
}


def timed(source: str) -> dict[str, Finished]:
    """The best time of each command, starting from an empty compile cache."""
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        wide = str(kappaplus.RandomRBF(n_features=2000, rows=1500).save(f"{folder}/{WIDE}"))
        # As after an installation, Python's bytecode is there before anything is timed.
        settings = {"PYTHONPYCACHEPREFIX": f"{folder}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}
        settings |= {"PYTHONPATH": source, "KAPPAPLUS_CACHE_DIR": f"{folder}/warm-up"}
        program, out = [sys.executable, "-m", "kappaplus"], f"{folder}/report"
        measured(*program, "audit", "--learner", "NoChange", "--out", out, **settings)
        settings["KAPPAPLUS_CACHE_DIR"] = f"{folder}/cache"
        for name, (arguments, runs) in COMMANDS.items():
            words = [wide if word == WIDE else word for word in arguments]
            command = [*program, *words, *(["--out", out] if "audit" in arguments else [])]
            times[name] = min(
                (measured(*command, **settings) for _ in range(runs)), key=lambda run: run.seconds
            )
    return times


def main() -> None:
    now = timed(str(Path(kappaplus.__file__).parents[1]))
    then = timed(sys.argv[1]) if len(sys.argv) > 1 else {}
    print_header("Command", "Peak MB", "Seconds", "Earlier release", "Share")
    for name, run in now.items():
        old = then[name].seconds if then else None
        compared = [f"{old:.2f}", f"{run.seconds / old:.2f}"] if old else ["", ""]
        print_row(name, f"{run.megabytes:.0f}", f"{run.seconds:.2f}", *compared)


if __name__ == "__main__":
    main()
