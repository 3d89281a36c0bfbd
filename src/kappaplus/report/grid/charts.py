"""The figures of a grid. A learner has the same colour in all of them."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from kappaplus.analysis.ranks import Ranking
from kappaplus.experiments.grid.summary import Layer, Summary
from kappaplus.recipes.specs import plain_name
from kappaplus.report.chart import (
    BASELINE_STYLE,
    GREY,
    INK,
    VERMILION,
    Chart,
    count_axis,
    label,
    percent_axis,
    series_style,
)
from kappaplus.report.grid.tables import Pair, stem

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "osD^vP*Xph<"
_BLIND_STYLES = [(INK, "--"), (GREY, ":"), ("#98a1ae", "-."), ("#c5cbd4", "--"), (INK, ":")]
_LINE_INCHES = 0.21
_MOST_LINES = 6  # in one figure


def _label(name: str, length: int = 120) -> str:
    return label(plain_name(name), length)


def _style(summary: Summary, learner: str) -> dict[str, Any]:
    if learner in summary.baselines:
        index = summary.baselines.index(learner) % len(_BLIND_STYLES)
        colour, dashes = _BLIND_STYLES[index]
        return {"color": colour, "linestyle": dashes, "marker": _MARKERS[index], "markersize": 4}
    index = [name for name in summary.learners if name not in summary.baselines].index(learner)
    return {**series_style(index), "marker": _MARKERS[index % len(_MARKERS)]}


def critical_difference_chart(summary: Summary, layer: Layer, ranking: Ranking) -> Chart:
    """Demšar's diagram. Heights are in lines of text, growing downwards from the axis."""
    ranks, count = ranking.average_ranks, len(ranking.average_ranks)
    critical, left = ranking.critical_difference or 0, math.ceil(count / 2)
    first_name = 1 + 0.45 * len(ranking.groups)
    top, bottom = -2.9, first_name + left - 0.4

    def draw(axes: "Axes") -> None:
        axes.set_axis_off()
        margin = 0.04 * count
        axes.set(xlim=(1 - margin, max(count, 1 + critical) + margin), ylim=(bottom, top))
        axes.plot([1, count], [0, 0], color=INK, linewidth=1)
        ticks = range(1, count + 1, math.ceil(count / 16))
        axes.vlines(ticks, -0.3, 0, color=INK, linewidth=1)
        for tick in ticks:
            axes.text(tick, -0.45, str(tick), ha="center", va="bottom")
        axes.plot([1, 1 + critical], [-1.8, -1.8], color=INK, linewidth=1, marker="|")
        axes.text(1 + critical / 2, -2, f"CD = {critical:.2f}", ha="center", va="bottom")
        for place, (learner, rank) in enumerate(ranks.items()):
            on_left = place < left
            height = first_name + (place if on_left else count - 1 - place)
            edge = 1 - margin / 2 if on_left else count + margin / 2
            colour = GREY if learner in summary.baselines else INK
            axes.plot([rank, rank, edge], [0, height, height], color=colour, linewidth=0.8)
            axes.annotate(
                f"{_label(learner, 40)} ({rank:.2f})",
                (edge, height),
                xytext=(-4 if on_left else 4, 0),
                textcoords="offset points",
                color=colour,
                ha="right" if on_left else "left",
                va="center",
            )
        for index, group in enumerate(ranking.groups):
            ends = [ranks[group[0]], ranks[group[-1]]]
            axes.plot(ends, [0.55 + 0.45 * index] * 2, color=VERMILION, linewidth=3)

    return Chart(
        stem("critical_difference", summary, layer),
        "Critical-difference diagram",
        draw,
        "Average ranks, the best on the left. A bar joins learners that the Friedman and Nemenyi "
        f"tests do not tell apart at the {ranking.alpha:.0%} level.",
        height=_LINE_INCHES * (bottom - top) + 0.1,
        wide=True,
    )


def rank_chart(summary: Summary, layer: Layer, ranking: Ranking) -> Chart:
    ranks = {(d, m): layer.ranks[d][m] for m in ranking.average_ranks for d in layer.ranks}
    name, worst = stem("rank_by_dataset", summary, layer), len(ranking.average_ranks)
    caption = "1 is best, and darkest. The best average rank is at the top."
    return heat_map(name, "Rank on each dataset", caption, ranks, (worst, 1), "{:g}")


def heat_map(
    name: str,
    title: str,
    caption: str,
    figures: Mapping[Pair, float],
    worst_and_best: tuple[float, float],
    shown: str,
) -> Chart:
    """A shaded cell for each method and dataset, which stays readable where lines would not."""
    datasets, methods = ([*dict.fromkeys(names)] for names in zip(*figures, strict=True))
    worst, best = worst_and_best
    longest = max(len(_label(dataset, 32)) for dataset in datasets)
    slanted = longest * len(datasets) > 64

    def draw(axes: "Axes") -> None:
        shades = np.full((len(methods), len(datasets)), np.nan)
        for (dataset, method), figure in figures.items():
            row, column = methods.index(method), datasets.index(dataset)
            shade = shades[row, column] = (figure - worst) / (best - worst)
            colour = "white" if shade > 0.65 else INK
            text = shown.format(figure)
            axes.text(column + 0.5, row + 0.5, text, color=colour, ha="center", va="center", size=8)
        axes.grid(False)
        axes.pcolormesh(shades, cmap="Blues", vmin=0, vmax=1.1, edgecolors="white", linewidth=1)
        slant: Any = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        axes.set_xticks(np.arange(len(datasets)) + 0.5, [_label(d, 32) for d in datasets], **slant)
        axes.set_yticks(np.arange(len(methods)) + 0.5, [_label(m, 40) for m in methods])
        axes.invert_yaxis()
        axes.spines[:].set_visible(False)

    height = 0.45 + 0.26 * len(methods) + 0.055 * longest * slanted
    return Chart(name, title, draw, caption, height, wide=True)


def trade_off_chart(summary: Summary, layer: Layer) -> Chart:
    seeing = [
        kappa for name, (_, kappa) in layer.trade_offs.items() if name not in summary.baselines
    ]
    shown = {
        name: point for name, point in layer.trade_offs.items() if point[1] >= min([0, *seeing])
    }

    def draw(axes: "Axes") -> None:
        for learner, (seconds, kappa_plus) in shown.items():
            style: dict[str, Any] = _style(summary, learner) | {"linestyle": "none"}
            axes.plot(max(seconds, 1e-6), kappa_plus, label=_label(learner), **style)
        axes.axhline(0, **BASELINE_STYLE | {"zorder": 1})
        axes.set(xscale="log", xlabel="Seconds to predict and learn all datasets", ylabel="κ+")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(which="minor", bottom=False, labelbottom=False)
        low, high = axes.get_xlim()  # whole decades, so that there are ticks to read
        axes.set_xlim(10 ** math.floor(math.log10(low)), 10 ** math.ceil(math.log10(high)))
        percent_axis(axes.yaxis)

    return Chart(
        stem("kappa_plus_against_time", summary, layer),
        "κ+ against running time",
        draw,
        "The median κ+ over the datasets. Above the dashed line a learner beats No-Change. "
        "Baselines below that line and below every learner are left out.",
        wide=len(shown) > 2 * _MOST_LINES,  # so that the legend has room for columns
    )


def curve_chart(summary: Summary, layer: Layer, dataset: str) -> Chart:
    ranks = layer.ranking.average_ranks if layer.ranking else {}
    learners = [m for m in summary.learners if (dataset, m) in layer.averages]
    learners = [m for m in learners if m not in summary.baselines]
    shown = sorted(learners, key=lambda learner: ranks.get(learner, math.inf))[:_MOST_LINES]

    def draw(axes: "Axes") -> None:
        for learner in shown:
            average = layer.averages[dataset, learner]
            style: dict[str, Any] = _style(summary, learner) | {"marker": ""}
            curve = [math.nan if value is None else value for value in average.curve_kappa_plus]
            axes.plot(average.curve_rows, curve, label=_label(learner), **style)
        axes.axhline(0, **BASELINE_STYLE)
        axes.set(xlabel="Row", ylabel="κ+")
        count_axis(axes.xaxis)
        percent_axis(axes.yaxis)

    name = stem(f"kappa_plus_along_dataset_{summary.datasets.index(dataset) + 1}", summary, layer)
    caption = f"The {len(shown)} learners of the best average rank." * (len(shown) < len(learners))
    return Chart(name, f"κ+ along {_label(dataset)}", draw, caption, height=2.3)
