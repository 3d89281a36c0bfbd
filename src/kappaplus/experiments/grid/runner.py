"""Reuses the cells that are stored, and stores each of the others as it finishes."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from threading import Thread

from kappaplus.common.notices import Progress
from kappaplus.experiments.grid.cell import Record
from kappaplus.experiments.grid.cluster import on_cluster
from kappaplus.experiments.grid.experiment import Experiment, Place
from kappaplus.experiments.grid.local import in_series, on_cores
from kappaplus.experiments.grid.store import Store


@dataclass(frozen=True)
class Outcome:
    records: dict[Place, Record]  # the finished cells, in the experiment's order
    errors: dict[Place, str]
    reused: int

    @property
    def computed(self) -> int:
        return len(self.records) - self.reused


def run_grid(
    experiment: Experiment,
    store: Store | None,
    *,
    jobs: int,
    scheduler: str | None,
    progress: Progress,
    meanwhile: Callable[[], None] | None = None,
) -> Outcome:
    """``meanwhile`` is started on a thread if this process has only to wait for its workers."""
    cells = experiment.cells()
    keys = {place: cell.key() for place, cell in cells.items()}
    records = {key: record for key in keys.values() if store and (record := store.load(key))}
    reused = sum(key in records for key in keys.values())
    missing = list(
        {key: cells[place] for place, key in keys.items() if key not in records}.values()
    )

    total = len(records) + len(missing)
    progress("Cells", len(records), total)
    jobs = min(jobs, len(missing))
    if scheduler and missing:
        finishing = on_cluster(missing, scheduler, lambda: progress("Awaiting workers", 0, None))
    else:
        finishing = on_cores(missing, jobs) if jobs > 1 else in_series(missing)
    with closing(finishing):
        for number, (cell, record) in enumerate(finishing):
            records[cell.key()] = record
            if store and "error" not in record:
                store.save(cell.key(), record)
            progress("Cells", len(records), total)
            if number == 0 and meanwhile and (scheduler or jobs > 1):
                Thread(target=meanwhile).start()

    placed = {place: records[key] for place, key in keys.items()}
    errors = {place: record["error"] for place, record in placed.items() if "error" in record}
    return Outcome({p: record for p, record in placed.items() if p not in errors}, errors, reused)
