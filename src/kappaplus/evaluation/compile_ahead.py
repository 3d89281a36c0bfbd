"""Compiles a first run's learners on the cores that would otherwise wait.

Numba compiles on one thread. So other processes work through the same methods from the far end,
and leave them in the cache, whose locks keep any two from compiling the same one.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from kappaplus.common.notices import on_compile
from kappaplus.compiled import State
from kappaplus.compiled.cache import cache_directory
from kappaplus.compiled.random import Seed
from kappaplus.compiled.signatures import compiled_method
from kappaplus.evaluation.run import Run
from kappaplus.evaluation.settings import Settings
from kappaplus.learners.base import Learner
from kappaplus.learners.blind.ensemble import BlindEnsemble
from kappaplus.streams.memory import MemoryStream
from kappaplus.streams.stream import Block, Schema

_MOST_PROCESSES = 3  # each takes a second to start and 300 MB, and more would mostly wait
_started: list[subprocess.Popen[bytes]] = []


@contextmanager
def compiling_ahead(learners: Sequence[Learner], jobs: int) -> Iterator[None]:
    """Start the processes if built-in code is missing from the cache, once in a session."""

    def start() -> None:
        with suppress(OSError):  # then this process compiles alone
            if not _started and sys.executable:
                _start([repr(one) for one in learners if _is_built_in(one)], jobs)

    try:
        with on_compile(start, built_in=True):
            yield
    finally:
        for process in _started:
            process.kill()  # an entry is written whole or not at all
            process.wait()


def _is_built_in(learner: Learner) -> bool:
    ours = (type(part).__module__.startswith("kappaplus.") for part in learner.walk())
    return learner.compiled and all(ours)


def _start(specs: list[str], jobs: int) -> None:
    cache_directory().mkdir(parents=True, exist_ok=True)
    count = min(jobs - 1, _MOST_PROCESSES) if os.access(cache_directory(), os.W_OK) else 0
    settings = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    for index in range(count):
        command = [sys.executable, "-P", "-m", __name__, str(index / count), *specs]
        quiet: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        _started.append(subprocess.Popen(command, env=os.environ | settings, **quiet))


def _rehearse() -> None:
    """Run two rows with no learner, which compiles the baselines and the counting."""
    BlindEnsemble().build(Seed())  # first, since the main process comes to it last
    rows = Block(np.empty((2, 0)), np.arange(2))
    run = Run(MemoryStream(Schema([], classes=[0, 1]), rows), [], Settings())
    run.advance(rows, Executor(), jobs=1)


def main(start: float, specs: list[str]) -> None:
    """Compile the learners' methods backwards, from this share of the way along. What comes
    after them in a run is left to the process that starts at 0."""
    if start == 0:
        _rehearse()
    methods: list[tuple[type, str]] = []

    def note(cls: type, name: str) -> int:
        methods.append((cls, name))
        return 0

    State.method_address = note  # the models are only built, to see what they are made of
    for learner in map(Learner.coerce, specs):
        learner.build_shards(Seed())
    methods.reverse()
    first = int(start * len(methods))
    for cls, name in methods[first:] + methods[:first]:
        compiled_method(cls, name)


if __name__ == "__main__":
    gc.set_threshold(200_000)  # searching Numba's objects for cycles is a sixteenth of the time
    main(float(sys.argv[1]), sys.argv[2:])
