"""Runs cells on a Dask cluster. Records come back to the client, which alone writes to disk."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError

from kappaplus.common.errors import InputError
from kappaplus.experiments.grid.cell import Cell, Finishing, run_cell

_CONNECT_SECONDS = 10


def on_cluster(cells: Sequence[Cell], address: str, on_no_workers: Callable[[], None]) -> Finishing:
    """Each cell with its record, as it finishes. Dask reruns the cells of a worker that dies."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise InputError("--scheduler needs Dask: pip install 'dask[distributed]'") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        if not client.nthreads():
            on_no_workers()
        # Dask starts tasks in the order of their keys, which keeps a dataset's cells together.
        keys = [f"cell-{client.id}-{number:07}" for number in range(len(cells))]
        futures = dict(zip(client.map(run_cell, cells, key=keys), cells, strict=True))
        for future in as_completed(futures, loop=client.loop):
            try:
                record = future.result()
            except (CancelledError, OSError) as error:
                raise InputError(
                    f"Lost the scheduler at {address}. Finished cells are kept; run the grid again."
                ) from error
            except Exception as error:  # the cell kills every worker, or cannot be imported there
                record = {"error": f"{type(error).__name__}: {error}"}
            yield futures[future], record
