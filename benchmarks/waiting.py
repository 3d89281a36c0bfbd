"""How long whole commands take, beside an earlier release.

python -m benchmarks.waiting [the `src` folder of a checkout of that release]
"""

import sys
import tempfile
from pathlib import Path

import kappaplus
from benchmarks.processes import measured, print_header, print_row

COMMANDS = {
    "First audit, with compiling": (["audit"], 1),
    "Later audits of electricity": (["audit"], 3),
    "`evaluate` with one quick learner": (
        ["evaluate", "electricity", "--learner", "NaiveBayes"],
        7,
    ),
}


def seconds(source: str) -> dict[str, float]:
    """The best time of each command, starting from an empty compile cache."""
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        # As after an installation, Python's bytecode is there before anything is timed.
        settings = {"PYTHONPYCACHEPREFIX": f"{folder}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}
        settings |= {"PYTHONPATH": source, "KAPPAPLUS_CACHE_DIR": f"{folder}/warm-up"}
        program, out = [sys.executable, "-m", "kappaplus"], f"{folder}/report"
        measured(*program, "audit", "--learner", "NoChange", "--out", out, **settings)
        settings["KAPPAPLUS_CACHE_DIR"] = f"{folder}/cache"
        for name, (arguments, runs) in COMMANDS.items():
            command = [*program, *arguments, *(["--out", out] if "audit" in arguments else [])]
            times[name] = min(measured(*command, **settings).seconds for _ in range(runs))
    return times


def main() -> None:
    now = seconds(str(Path(kappaplus.__file__).parents[1]))
    then = seconds(sys.argv[1]) if len(sys.argv) > 1 else {}
    print_header("Command", "Seconds", "Earlier release", "Share")
    for name, time in now.items():
        compared = [f"{then[name]:.2f}", f"{time / then[name]:.2f}"] if then else ["", ""]
        print_row(name, f"{time:.2f}", *compared)


if __name__ == "__main__":
    main()
