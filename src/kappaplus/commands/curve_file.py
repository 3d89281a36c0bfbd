"""The ``--curve`` file: one line for each predictor and point."""

import re
from dataclasses import fields
from pathlib import Path

from kappaplus.common.csv_text import numbered
from kappaplus.common.files import FileKind, write_file
from kappaplus.evaluation.results import Curve, Curves
from kappaplus.report.table import Column, Table

CURVES = FileKind("file of curves", re.compile(rb"row,learner,accuracy,.*kappa_plus").match)
_FIGURES = [field.name for field in fields(Curve) if field.name != "learner"]


def write_curves(path: Path, curves: Curves | None) -> None:
    lines = []
    if curves:
        every = [*curves.results, *curves.baselines.values()]
        names = numbered([*(curve.learner for curve in curves.results), *curves.baselines])
        for name, curve in zip(names, every, strict=True):
            points = zip(curves.rows, *(getattr(curve, key) for key in _FIGURES), strict=True)
            lines += [[row, name, *figures] for row, *figures in points]
    columns = [Column("row", "Row", "number"), Column("learner", "Learner", "text")]
    columns += [Column(key, key, "percent") for key in _FIGURES]
    write_file(path, Table("curves", columns, lines).to_csv(), CURVES)
