"""Scores and class shares over time."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from kappaplus.common.arrays import Floats
from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.results import BASELINE_NAMES, Curve, Curves, Evaluation, Series
from kappaplus.report.chart import (
    BASELINE_STYLE,
    PALETTE,
    Chart,
    count_axis,
    date_axis,
    label,
    percent_axis,
    series_style,
)
from kappaplus.report.evaluation.wording import name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MEASURES = {"accuracy": "Accuracy", "kappa_plus": "κ+", "kappa": "κ"}
_MOST_LINES = 4  # more than this hide one another
_LOWEST_KAPPA = -3.0  # κ+ has no lower bound, and one calm stretch would flatten the rest


def baseline_style(key: str) -> dict[str, Any]:
    """No-Change is dashed, and a stronger baseline dotted."""
    return {**BASELINE_STYLE, "linestyle": "--" if key == "no_change" else ":", "linewidth": 1}


def curves_caption(evaluation: Evaluation, curves: Curves) -> str:
    if curves.window and curves.window >= evaluation.scored:
        caption = "Each point covers all the rows scored so far."
    elif curves.window:
        caption = f"Each point covers the last {curves.window:,} scored rows."
    else:
        caption = f"Earlier rows fade by a factor of {curves.fading} a row."
    slides = curves.window and curves.window < evaluation.scored
    if slides and curves.results[0].metric and curves.metric_window != curves.window:
        caption += f" For {METRICS[evaluation.metric].noun}, it is {curves.metric_window:,}."
    caption += " Bands are 95% intervals, point by point."
    if len(evaluation.results) > _MOST_LINES:
        caption += " Each chart has its own scale."
    if len(evaluation.results) > 2 * _MOST_LINES:
        caption += f" Only the {_MOST_LINES} best and the {_MOST_LINES} worst are drawn."
    return caption


def curve_charts(evaluation: Evaluation, curves: Curves) -> list[Chart]:
    """A chart for each measure, or two if there are many results."""
    order = sorted(
        range(len(curves.results)), key=lambda i: -evaluation.merit(evaluation.results[i])
    )
    if len(order) > 2 * _MOST_LINES:
        order = order[:_MOST_LINES] + order[-_MOST_LINES:]
    lines = list(enumerate(curves.results[i] for i in order))
    half = (len(lines) + 1) // 2
    groups = [("", "", lines)]
    if len(lines) > _MOST_LINES:
        groups = [("", ", top of the ranking", lines[:half])]
        groups += [("_bottom", ", bottom of the ranking", lines[half:])]
    blind = {key: curves.baselines[key] for key in ("no_change", evaluation.strongest_baseline)}
    charts = []
    measures = {"metric": METRICS[evaluation.metric].title} if curves.results[0].metric else {}
    for measure, title in (measures | _MEASURES).items():
        in_percent = measure != "metric" or METRICS[evaluation.metric].in_percent
        stem = evaluation.metric if measure == "metric" else measure
        for suffix, subtitle, group in groups:
            if limits := _limits(measure, [*(curve for _, curve in group), *blind.values()]):
                frame = partial(_time_axes, curves, title, limits, in_percent)
                draw = partial(_draw_curves, _places(curves), measure, group, blind, frame)
                charts.append(Chart(stem + suffix, title + subtitle, draw, height=2.5))
    return charts


def class_prior_chart(evaluation: Evaluation, curves: Curves) -> Chart:
    def draw(axes: "Axes") -> None:
        order = np.argsort(-np.array(evaluation.class_counts), kind="stable")
        shares = np.array(curves.class_prior, dtype=float)[order]
        names = [label(evaluation.classes[i], 30) for i in order]
        colours = list(PALETTE)
        if len(names) > len(PALETTE):
            shown = len(PALETTE) - 1
            shares = np.vstack([shares[:shown], shares[shown:].sum(axis=0)])
            names[shown:] = [f"{len(names) - shown} other classes"]
            colours[shown] = "#c9ced6"
        places = _places(curves)
        axes.stackplot(places, shares, labels=names, colors=colours, alpha=0.6, linewidth=0)
        _time_axes(curves, "Share", (0, 1), True, axes)

    caption = "The share of each class among recent rows."
    return Chart("class_prior", "Class prior", draw, caption, height=2.5)


def _values(series: Series) -> Floats:
    return np.array(series, dtype=float)


def _limits(measure: str, curves: Sequence[Curve]) -> tuple[float, float] | None:
    lines = [_values(getattr(curve, measure)) for curve in curves]
    lines = [line[np.isfinite(line)] for line in lines if np.isfinite(line).any()]
    if not lines:
        return None
    # The first few points rest on few rows, and should not set the scale.
    settled = np.concatenate([line[len(line) // 50 :] for line in lines])
    high = settled.max()
    low = max(settled.min(), min(_LOWEST_KAPPA, *(1.5 * np.median(line) for line in lines)))
    margin = max(0.08 * (high - low), 0.005)
    if measure == "metric":
        margin = 0.08 * (high - low) or margin
    return low - margin, min(high + margin, max(1, high) + margin / 4)


def _draw_curves(
    rows: Sequence[Any],
    measure: str,
    lines: Sequence[tuple[int, Curve]],
    blind: dict[str, Curve],
    frame: Callable[["Axes"], None],
    axes: "Axes",
) -> None:
    for index, curve in lines:
        values, style = _values(getattr(curve, measure)), series_style(index)
        on_top = 3 - index / 100  # the better over the worse
        axes.plot(rows, values, label=name(curve.learner, 120), linewidth=1, zorder=on_top, **style)
        if hasattr(curve, f"{measure}_low"):
            low, high = (_values(getattr(curve, f"{measure}_{end}")) for end in ("low", "high"))
            axes.fill_between(rows, low, high, color=style["color"], alpha=0.11, linewidth=0)
    for key, curve in blind.items():
        values = _values(getattr(curve, measure))
        axes.plot(rows, values, label=BASELINE_NAMES[key], **baseline_style(key))
    frame(axes)


def _places(curves: Curves) -> Sequence[Any]:
    """Dates, if the points have more than one."""
    return curves.dates if curves.dates and curves.dates[0] < curves.dates[-1] else curves.rows


def _time_axes(
    curves: Curves, quantity: str, limits: tuple[float, float], in_percent: bool, axes: "Axes"
) -> None:
    places = _places(curves)
    if places is curves.rows:
        axes.set(xlim=(0, places[-1]), xlabel="Row")
        count_axis(axes.xaxis)
    else:
        axes.set(xlim=(places[0], places[-1]))
        date_axis(axes.xaxis)
    axes.set(ylim=limits, ylabel=quantity)
    axes.grid(visible=False, axis="x")
    axes.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    if in_percent:
        percent_axis(axes.yaxis)
