"""Runs cells on a Dask cluster. Records come back to the client, which alone writes to disk."""

import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any

from kappaplus.common.errors import InputError
from kappaplus.experiments.grid.cell import Cell, Finishing, run_cell

_CONNECT_SECONDS = 10
_KILLER = {"error": "Its workers died again and again, perhaps for want of memory."}


def on_cluster(cells: Sequence[Cell], address: str, on_no_workers: Callable[[], None]) -> Finishing:
    """Each cell with its record, as it finishes. Dask reruns the cells of a worker that dies."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: pip install 'dask[distributed]'") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        if not client.nthreads():
            on_no_workers()
        suspects = []
        for cell, record in _run(client, cells, address):
            if record is _KILLER:
                suspects.append(cell)
            else:
                yield cell, record
        # A worker with several threads takes all its cells down with it. Alone, only the guilty
        # cell kills it.
        for cell in suspects:
            yield from _run(client, [cell], address)


def _run(client: Any, cells: Sequence[Cell], address: str) -> Finishing:
    from distributed import KilledWorker, as_completed

    # Dask starts tasks in the order of their keys, which keeps a dataset's cells together.
    batch = uuid.uuid4().hex
    keys = [f"cell-{batch}-{number:07}" for number in range(len(cells))]
    futures = dict(zip(client.map(run_cell, cells, key=keys), cells, strict=True))
    for future in as_completed(futures, loop=client.loop):
        try:
            record = future.result()
        except (CancelledError, OSError) as error:
            raise InputError(
                f"Lost the scheduler at {address}. Finished cells are kept; run the grid again."
            ) from error
        except KilledWorker:
            record = _KILLER
        except Exception as error:  # it cannot be imported there
            record = {"error": f"{type(error).__name__}: {error}"}
        yield futures[future], record
