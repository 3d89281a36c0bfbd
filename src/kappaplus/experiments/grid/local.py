"""Runs cells on this machine, in series or in worker processes.

The processes are loky's, which unlike those of `multiprocessing` do not run the user's script
again. Each has a pool to itself, since a pool breaks as a whole when one of its workers is killed.
"""

import os
import signal
import sys
import time
from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from threading import Thread
from typing import Any

from kappaplus.experiments.grid import data
from kappaplus.experiments.grid.cell import Cell, Finishing, Record, run_cell

_ATTEMPTS = 3


def in_series(cells: Sequence[Cell]) -> Finishing:
    try:
        yield from ((cell, run_cell(cell)) for cell in cells)
    finally:
        data.release()


def on_cores(cells: Sequence[Cell], jobs: int) -> Finishing:
    """Each cell with its record, as it finishes."""
    waiting, deaths = deque(cells), Counter[str]()
    pools = [_pool() for _ in range(jobs)]
    running: dict[Future[Record], tuple[int, Cell]] = {}

    def start(place: int) -> None:
        if waiting:
            cell = waiting.popleft()
            running[_submitted(pools, place, cell)] = place, cell

    try:
        for place in range(jobs):
            start(place)
        while running:
            future = wait(running, return_when=FIRST_COMPLETED).done.pop()
            place, cell = running.pop(future)
            died = isinstance(future.exception(), BrokenExecutor)
            deaths[cell.key()] += died
            if again := died and deaths[cell.key()] < _ATTEMPTS:
                waiting.appendleft(cell)
            start(place)
            if not again:
                failure = f"Its worker died {_ATTEMPTS} times, perhaps for want of memory."
                yield cell, {"error": failure} if died else future.result()
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=bool(running))


def _submitted(pools: list[Any], place: int, cell: Cell) -> Future[Record]:
    try:
        return pools[place].submit(run_cell, cell)
    except BrokenExecutor:
        pools[place] = _pool()
        return pools[place].submit(run_cell, cell)


def _pool() -> Any:
    from loky import ProcessPoolExecutor

    # The cores are already shared out, so NumPy's own threads would only contend for them.
    threads = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1")}
    return ProcessPoolExecutor(1, initializer=_prepare_worker, env=threads)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the client's to handle
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a model's prints must stay out of results
    Thread(target=_end_with, args=[os.getppid()], daemon=True).start()


def _end_with(client: int) -> None:
    """A worker would otherwise wait for ever after its client was killed."""
    while os.getppid() == client:
        time.sleep(0.2)
    os._exit(0)
