"""How long whole commands take, beside an earlier release.

python -m benchmarks.waiting [the `src` folder of a checkout of that release]
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import kappaplus
from benchmarks.processes import Finished, measured, print_header, print_row

WIDE = "wide.csv"
COMMANDS = {
    "First audit, with compiling": (["audit"], 1),
    "Later audits of electricity": (["audit"], 5),
    "Audit of covertype": (["audit", "covertype"], 3),
    "Audit of 2,000 columns by 1,500 rows": (["audit", WIDE], 3),
    "`--help`": (["--help"], 5),
    "`evaluate` with one quick learner": (
        ["evaluate", "electricity", "--learner", "NaiveBayes"],
        7,
    ),
}


def runner(source: str, folder: str) -> Callable[[list[str]], Finished]:
    """Runs a command of the package in ``source``, whose compile cache starts empty."""
    # As after an installation, Python's bytecode is there before anything is timed.
    settings = {"PYTHONPYCACHEPREFIX": f"{folder}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}
    settings |= {"PYTHONPATH": source, "KAPPAPLUS_CACHE_DIR": f"{folder}/warm-up"}

    def run(words: list[str]) -> Finished:
        out = ["--out", f"{folder}/report"] if "audit" in words else []
        return measured(sys.executable, "-m", "kappaplus", *words, *out, **settings)

    run(["audit", "--learner", "NoChange"])
    settings["KAPPAPLUS_CACHE_DIR"] = f"{folder}/cache"
    return run


def timed(sources: list[str]) -> dict[str, list[Finished]]:
    """Each command's best run, for each source. They take turns, as a machine's speed wanders."""
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        wide = str(kappaplus.RandomRBF(n_features=2000, rows=1500).save(f"{folder}/{WIDE}"))
        runners = [runner(source, f"{folder}/{place}") for place, source in enumerate(sources)]
        for name, (arguments, runs) in COMMANDS.items():
            words = [wide if word == WIDE else word for word in arguments]
            turns = zip(*([run(words) for run in runners] for _ in range(runs)), strict=True)
            times[name] = [min(own, key=lambda run: run.seconds) for own in turns]
    return times


def main() -> None:
    times = timed([str(Path(kappaplus.__file__).parents[1]), *sys.argv[1:2]])
    print_header("Command", "Peak MB", "Seconds", "Earlier release", "Share")
    for name, (run, *earlier) in times.items():
        old = earlier[0].seconds if earlier else None
        compared = [f"{old:.2f}", f"{run.seconds / old:.2f}"] if old else ["", ""]
        print_row(name, f"{run.megabytes:.0f}", f"{run.seconds:.2f}", *compared)


if __name__ == "__main__":
    main()
