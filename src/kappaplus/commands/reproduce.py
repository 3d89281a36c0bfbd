"""Redo the two 2013 papers on the Electricity benchmark."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kappaplus.commands.checks import PathName
from kappaplus.commands.options import with_options
from kappaplus.commands.result import Result
from kappaplus.common.notices import Progress
from kappaplus.evaluation.options import RunOptions
from kappaplus.experiments.reproduce.results import Reproduction
from kappaplus.experiments.reproduce.runner import Reproducer
from kappaplus.report.folder import ReportFolder, publication_notes
from kappaplus.report.page import Page, Part
from kappaplus.report.reproduce.page import (
    reproduction_files,
    reproduction_page,
    reproduction_summary,
)
from kappaplus.report.reproduce.tables import both_tables
from kappaplus.report.table import Table


@dataclass(repr=False)
class ReproduceResult(Result):
    """Unlike other results, it gives scores in percent in every format, as the papers do.

    Attributes:
        files: Where each table, figure and page was written, by its usual name.
    """

    reproduction: Reproduction
    files: dict[str, Path]

    def to_dict(self) -> dict[str, Any]:
        return self.reproduction.to_dict()

    def table(self) -> Table:
        return both_tables(self.reproduction)

    def page(self) -> Page:
        return reproduction_page(self.reproduction)

    def summary(self) -> Sequence[Part]:
        return reproduction_summary(self.reproduction)

    def notes(self) -> Sequence[str]:
        found = self.reproduction
        notes = [*found.notes, *(f"{m.row.name}: {m.reason}" for m in found.table2 if not m.score)]
        if found.version == "other":
            notes.append(f"{found.file} is not the raw Elec2 file, on which Table 1 was run.")
        return notes + publication_notes(self.files)


@with_options
def reproduce(
    electricity: PathName | None = None,
    *,
    out: PathName | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> ReproduceResult:
    """Redo the tables and figures of Žliobaitė (2013) and Bifet et al. (2013).

    Args:
        electricity: Your copy of the raw Elec2 file, for Table 1. By default it is rebuilt from
            the embedded data.
        out: A folder for the page, each figure as a PDF, and each table as CSV and LaTeX. Without
            one, nothing is written.
        progress: Called with a stage's name, the rows done and their total.

    Example:
        >>> import kappaplus as kp
        >>> result = kp.reproduce(out="paper")  # doctest: +SKIP
        >>> result.plot("table2_dots")  # doctest: +SKIP
    """
    running = RunOptions.among(options)
    folder = None if out is None else ReportFolder(out)
    found = Reproducer(running.seed, running.cores, progress).everything(electricity)
    return ReproduceResult(found, folder.publish(reproduction_files(found)) if folder else {})
