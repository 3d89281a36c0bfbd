"""``kp.grid``: a paper's whole experiment from one file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from kappaplus.commands.options import with_options
from kappaplus.commands.result import Result
from kappaplus.common.notices import Progress
from kappaplus.evaluation.options import RunOptions
from kappaplus.evaluation.results import FORMAT_VERSION
from kappaplus.experiments.grid.experiment import read_experiment
from kappaplus.experiments.grid.runner import run_grid
from kappaplus.experiments.grid.store import Store
from kappaplus.experiments.grid.summary import Summary, summarise
from kappaplus.report.folder import ReportFolder, publication_notes
from kappaplus.report.grid.page import failures, grid_files, grid_page, grid_summary
from kappaplus.report.grid.tables import summary_table
from kappaplus.report.page import Page, Part
from kappaplus.report.table import Table, counted
from kappaplus.streams.options import ReadOptions


@dataclass(repr=False)
class GridResult(Result):
    """A grid's cells, with their means, ranks and tests.

    Attributes:
        files: Where each table, figure and page was written, by its usual name.
    """

    grid: Summary
    files: dict[str, Path]

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "computed": self.grid.computed,
            "reused": self.grid.reused,
            "cells": self.grid.cells,
            "failed": self.grid.failed,
            "metric": self.grid.metric,
            "rankings": [
                {
                    "delay": layer.delay,
                    **asdict(layer.ranking),
                    "against_control": [*map(asdict, layer.contests)],
                }
                for layer in self.grid.layers
                if layer.ranking
            ],
        }

    def table(self) -> Table:
        return summary_table(self.grid)

    def page(self) -> Page:
        return grid_page(self.grid)

    def summary(self) -> Sequence[Part]:
        return grid_summary(self.grid)

    def notes(self) -> Sequence[str]:
        grid = self.grid
        notes = [*grid.notes, *(f"{cells}: {error}" for cells, error in failures(grid))]
        failed = f", {len(grid.failed):,} failed" if grid.failed else ""
        notes.append(f"{counted(grid.computed, 'cell')} computed, {grid.reused:,} reused{failed}.")
        return notes + publication_notes(self.files)


@with_options
def grid(
    experiment: str | os.PathLike[str] | Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> GridResult:
    """Evaluate every learner and blind baseline on every dataset, seed and delay.

    Args:
        experiment: A TOML file, or a dict with the same content.
        out: The folder for finished cells, tables and figures. A rerun reuses the cells that it
            finds there. Without one, nothing is written.
        scheduler: The address of a Dask scheduler whose workers run the cells.
        progress: Called with a stage's name, the cells done and their total.

    Example:
        >>> import kappaplus as kp
        >>> experiment = {"datasets": ["SEA", "Sine"], "learners": ["NaiveBayes"], "limit": 2000}
        >>> kp.grid(experiment, jobs=1).to_dict()["rankings"][0]["average_ranks"]["NaiveBayes()"]
        1.0
    """
    running = RunOptions.among(options)
    plan = read_experiment(experiment, vars(ReadOptions.among(options)))
    folder = None if out is None else ReportFolder(out)
    outcome = run_grid(
        plan,
        None if out is None else Store(out),
        jobs=running.cores,
        scheduler=scheduler,
        progress=progress or (lambda *_: None),
        meanwhile=_import_for_reports,
    )
    summary = summarise(plan, outcome)
    return GridResult(summary, folder.publish(grid_files(summary)) if folder else {})


def _import_for_reports() -> None:
    """These take a second or two, for which every worker would otherwise stand idle at the end."""
    for module in (
        "scipy.stats",
        "kappaplus.report.render.drawing",
        "matplotlib.backends.backend_pdf",
    ):
        import_module(module)
