"""The ``--curve`` file: one line for each predictor and point."""

import re
from dataclasses import fields
from pathlib import Path

from kappaplus.common.csv_text import numbered
from kappaplus.common.files import FileKind, write_file
from kappaplus.evaluation.results import Curve, Curves
from kappaplus.report.table import Column, Table

CURVES = FileKind("file of curves", re.compile(rb"row,learner,accuracy,.*kappa_plus").match)
_FIGURES = [field.name for field in fields(Curve) if field.name not in ("learner", "metric")]


def write_curves(path: Path, curves: Curves | None, metric: str) -> None:
    """The dates, and a metric other than accuracy, follow in columns of their own."""
    columns = [Column("row", "Row", "number"), Column("learner", "Learner", "text")]
    columns += [Column(key, key, "number") for key in _FIGURES]
    lines = []
    if curves:
        every = [*curves.results, *curves.baselines.values()]
        names = numbered([*(curve.learner for curve in curves.results), *curves.baselines])
        figures = _FIGURES + ["metric"] * bool(every[0].metric)
        dates = [[date.isoformat(" ") for date in curves.dates]] if curves.dates else []
        columns += [Column(metric, metric, "number")] * bool(every[0].metric)
        columns += [Column("date", "Date")] * len(dates)
        for name, curve in zip(names, every, strict=True):
            points = zip(
                curves.rows, *(getattr(curve, key) for key in figures), *dates, strict=True
            )
            lines += [[row, name, *cells] for row, *cells in points]
    write_file(path, Table("curves", columns, lines).to_csv(), CURVES)
