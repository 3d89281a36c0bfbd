"""What every command returns: something to print, show in a notebook, convert or save."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kappaplus.common.errors import InputError, did_you_mean
from kappaplus.common.files import write_file
from kappaplus.report.chart import Chart
from kappaplus.report.files import SAVED_AS
from kappaplus.report.page import Page, Part
from kappaplus.report.table import Table

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

_TEXT_SUFFIXES = {
    ".html": "html",
    ".json": "json",
    ".csv": "csv",
    ".md": "markdown",
    ".tex": "latex",
}
_FIGURE_SUFFIXES = (".pdf", ".svg", ".png")


class Result(ABC):
    """A subclass gives its data, its main table and its page; every output follows from those."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What ``--format json`` prints. Scores are fractions, and undefined is ``None``."""

    @abstractmethod
    def table(self) -> Table:
        """The main table."""

    @abstractmethod
    def page(self) -> Page:
        """The full report. Its charts are not drawn until it is rendered."""

    def records(self) -> Table:
        """The table for programs, as CSV or a data frame."""
        return self.table()

    def summary(self) -> Sequence[Part]:
        """What a terminal or a notebook shows."""
        page = self.page()
        return [f"{page.answer} {page.lead}".strip(), self.table()]

    def notes(self) -> Sequence[str]:
        """What was inferred, set aside or written; the command line sends it to standard error."""
        return []

    def to_frame(self) -> "pandas.DataFrame":
        """The figures, unrounded, with scores as fractions."""
        return self.records().to_frame()

    def to_latex(self) -> str:
        """The main table, for the booktabs package."""
        return self.table().to_latex()

    def plot(self, name: str | None = None) -> "Figure":
        """One of the report's figures, by default the first."""
        from kappaplus.report.render.drawing import to_figure

        return to_figure(self._chart(name))

    def render(self, format: str = "table", width: int | None = None, styled: bool = False) -> str:
        """As ``table``, ``json``, ``csv``, ``markdown``, ``latex`` or ``html``.

        ``width`` and ``styled`` describe the terminal that a ``table`` is for.
        """
        match format:
            case "table":
                from kappaplus.report.render.terminal import render_text

                return render_text(self.summary(), width, styled) + "\n"
            case "json":
                return json.dumps(_json_ready(self.to_dict()), default=str) + "\n"
            case "csv":
                return self.records().to_csv()
            case "markdown":
                return self.table().to_markdown()
            case "latex":
                return self.to_latex()
            case "html":
                from kappaplus.report.render.html import render_page

                return render_page(self.page())
        raise InputError(
            f"The format {format!r} is not table, {', '.join(_TEXT_SUFFIXES.values())}."
        )

    def save(self, path: str | PathLike[str], figure: str | None = None) -> Path:
        """Write the report (``.html``), the data (``.json``), the main table (``.csv``, ``.md``,
        ``.tex``) or a ``figure`` (``.pdf``, ``.svg``, ``.png``), as the file's name says."""
        path = Path(path).expanduser()
        suffix = path.suffix.lower()
        if suffix in _TEXT_SUFFIXES:
            write_file(path, self.render(_TEXT_SUFFIXES[suffix]), SAVED_AS[suffix])
        elif suffix in _FIGURE_SUFFIXES:
            from kappaplus.report.render.drawing import to_bytes

            write_file(path, to_bytes(self._chart(figure), suffix[1:]), SAVED_AS[suffix])
        else:
            known = ", ".join([*_TEXT_SUFFIXES, *_FIGURE_SUFFIXES])
            raise InputError(f"Cannot save as {path}: the name must end in one of {known}.")
        return path

    def _chart(self, name: str | None) -> Chart:
        charts = {chart.name: chart for chart in self.page().parts(Chart)}
        if not charts:
            raise InputError("This result has no figures.")
        if name is None:
            return next(iter(charts.values()))
        if name not in charts:
            hint = did_you_mean(name, charts) or f" There are: {', '.join(charts)}."
            raise InputError(f"There is no figure called {name!r}.{hint}")
        return charts[name]

    def __repr__(self) -> str:
        return self.render().rstrip("\n")

    def __str__(self) -> str:
        # Not left to __repr__, which a dataclass would replace.
        return Result.__repr__(self)

    def _repr_html_(self) -> str:
        from kappaplus.report.render.html import render_fragment

        return render_fragment(self.summary())


def _json_ready(value: Any) -> Any:
    """JSON has no NaN and no NumPy types."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_ready(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
