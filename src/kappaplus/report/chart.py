"""A figure is written once, as a function that draws on axes, and rendered for pages or papers.

Charts are one column of a paper wide. The page sets two side by side, or one on a phone, so the
same drawing is legible in all three. Matplotlib is imported only when a chart is rendered.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kappaplus.report.escaping import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

INK = "#1c2430"
GREY = "#667080"
# Okabe and Ito's palette, which colour-blind readers can tell apart, with Tol's wine and indigo.
BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, "#cc79a7", "#56b4e9", "#882255", "#332288")
BASELINE_STYLE: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 1.1, "zorder": 4}


@dataclass(frozen=True)
class Chart:
    """
    Attributes:
        name: A stem for file names, and what ``plot`` asks for.
        draw: Draws on the axes. It sets no title and no legend: artists that have a ``label``
            make the legend, which goes under the axes, where long names have room.
        height: In inches; the width is 4.4, or 9 for a ``wide`` chart, which scrolls on a phone.
    """

    name: str
    title: str
    draw: Callable[["Axes"], None]
    caption: str = ""
    height: float = 2.7
    wide: bool = False

    @property
    def width(self) -> float:
        return 9.0 if self.wide else 4.4


def series_style(index: int) -> dict[str, Any]:
    """Colour and dashes for the line of series ``index``."""
    cycle, colour = divmod(index, len(PALETTE))
    return {"color": PALETTE[colour], "linestyle": ("-", "-.", ":")[cycle % 3]}


def label(text: object, length: int = 120) -> str:
    """A user's name for something, fit to be drawn: one line, cut in the middle if too long."""
    line = printable(text)
    if len(line) > length:
        line = line[: length * 2 // 3] + "…" + line[-((length - 1) // 3) :]
    # Matplotlib leaves labels that start with an underscore out of the legend.
    return " " + line if line.startswith("_") else line


def percent_axis(axis: "Axis") -> None:
    """Show fractions as percentages."""
    axis.set_major_formatter(lambda value, _: f"{round(100 * value, 6):zg}%".replace("-", "−"))


def count_axis(axis: "Axis") -> None:
    """Whole numbers, with 20,000 as 20k."""

    def short(value: float, _: object) -> str:
        for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
            if abs(value) >= size:
                return f"{value / size:g}{letter}"
        return f"{value:g}"

    axis.get_major_locator().set_params(nbins=6, integer=True)  # type: ignore[call-arg]
    axis.set_major_formatter(short)


def date_axis(axis: "Axis") -> None:
    """Dates, each no longer than it need be."""
    from matplotlib import dates

    locator = dates.AutoDateLocator(minticks=3, maxticks=7)
    axis.set_major_locator(locator)
    axis.set_major_formatter(dates.ConciseDateFormatter(locator))
