"""Runs cells on this machine, in series or in worker processes.

The workers are plain subprocesses. With `multiprocessing`, one killed worker would break the whole
pool, and each worker would run the user's script again unless it had a ``__main__`` guard.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock

from kappaplus.common.notices import announce_compile
from kappaplus.experiments.grid import data
from kappaplus.experiments.grid.cell import Cell, Finishing, Record, run_cell
from kappaplus.experiments.grid.worker import COMPILING

_ATTEMPTS = 3


def in_series(cells: Sequence[Cell]) -> Finishing:
    try:
        yield from ((cell, run_cell(cell)) for cell in cells)
    finally:
        data.release()


def on_cores(cells: Sequence[Cell], jobs: int) -> Finishing:
    """Each cell with its record, as it finishes."""
    workers = [_Worker() for _ in range(jobs)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(cell: Cell) -> tuple[Cell, Record]:
        worker = idle.get()
        try:
            return cell, worker.run(cell)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed([threads.submit(run, cell) for cell in cells]):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.retire()
        threads.shutdown()


class _Worker:
    """A process that is started when needed, and again if it dies."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._retired = False
        self._lock = Lock()

    def run(self, cell: Cell) -> Record:
        for _ in range(_ATTEMPTS):
            with self._lock:
                if self._retired:
                    break
                process = self._process = self._process or _start()
            assert process.stdin is not None
            assert process.stdout is not None
            try:
                process.stdin.write(pickle.dumps(cell))
                process.stdin.flush()
                while (message := pickle.load(process.stdout)) == COMPILING:
                    announce_compile()
                return message
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                self._stop()
        return {"error": f"Its worker died {_ATTEMPTS} times, perhaps for want of memory."}

    def retire(self) -> None:
        self._retired = True
        self._stop()

    def _stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:  # closes the pipes and waits
                process.kill()


def _start() -> "subprocess.Popen[bytes]":
    # The cores are already shared out, so NumPy's own threads would only contend for them.
    environment = {"OMP_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "kappaplus.experiments.grid.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
    )
