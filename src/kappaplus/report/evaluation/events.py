"""Three figures for two classes: reliability, precision against recall, and value against cost."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from kappaplus.evaluation.results import Evaluation, EventCurves
from kappaplus.report.chart import GREY, Chart, label, percent_axis, series_style
from kappaplus.report.evaluation.curves import baseline_style
from kappaplus.report.evaluation.wording import name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Lines: TypeAlias = Sequence[tuple[EventCurves, dict[str, Any]]]  # each with its style

_MOST_LINES = 6
_GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.8}


def event_charts(evaluation: Evaluation) -> list[Chart]:
    events = evaluation.events
    if events is None:
        return []
    order = sorted(
        range(len(events.results)), key=lambda i: -evaluation.merit(evaluation.results[i])
    )
    names = [name(curves.learner) for curves in events.results]
    lines = [
        (events.results[i], series_style(place) | {"label": names[i], "zorder": 3 - place / 10})
        for place, i in enumerate(order[:_MOST_LINES])
    ]
    calibrated = [line for line in lines if line[0].forecast]
    blind = events.blind, baseline_style("blind_ensemble") | {"label": events.blind.learner}
    event = label(evaluation.positive, 30)
    best = f" Only the best {_MOST_LINES} are drawn." * (len(order) > _MOST_LINES)
    charts = [
        Chart(
            "reliability",
            "Reliability",
            partial(_draw_reliability, [*calibrated, blind]),
            f"Rows are grouped by the probability given to {event}. A model on the diagonal means "
            f"what it says.{best}",
        ),
        Chart(
            "precision_recall",
            "Precision against recall",
            partial(_draw_precision, [*lines, blind]),
            f"For {event}, at every threshold. A model that gives only classes is a dot.{best}",
        ),
        Chart(
            "value",
            "Value against the miss cost",
            partial(_draw_value, events.miss_costs, evaluation.miss_cost, [*lines, blind]),
            "The share saved of the cost of always or never raising an alarm, whichever is less. "
            f"A model that gives probabilities takes the threshold that suits each cost.{best}",
        ),
    ]
    return charts if calibrated else charts[1:]


def _draw_reliability(lines: Lines, axes: "Axes") -> None:
    top = 1.05 * max(max(*curves.forecast, *curves.observed) for curves, _ in lines)
    axes.plot([0, top], [0, top], **_GUIDE)
    for curves, style in lines:
        axes.plot(curves.forecast, curves.observed, marker="o", markersize=3, **style)
    axes.set(xlim=(0, top), ylim=(0, top), xlabel="Probability given", ylabel="Share that happened")
    percent_axis(axes.xaxis)
    percent_axis(axes.yaxis)


def _draw_precision(lines: Lines, axes: "Axes") -> None:
    for curves, style in lines:
        if len(curves.recall) == 1:
            style = style | {"marker": "o", "linestyle": "None"}
        axes.plot(curves.recall, curves.precision, **style)
    axes.set(xlim=(-0.02, 1.02), ylim=(0, 1.03), xlabel="Recall", ylabel="Precision")
    percent_axis(axes.xaxis)
    percent_axis(axes.yaxis)


def _draw_value(costs: Sequence[float], chosen: float | None, lines: Lines, axes: "Axes") -> None:
    axes.axhline(0, **_GUIDE)
    for curves, style in lines:
        axes.plot(costs, curves.value, **style)
    if chosen:
        axes.axvline(chosen, label=f"Your cost, {chosen:g}", **_GUIDE)
    top = max(0.1, *(max(curves.value) for curves, _ in lines))
    axes.set(xscale="log", xlim=(costs[0], costs[-1]), ylim=(-0.3 * top, 1.08 * top))
    axes.set(xlabel="Cost of a miss, in false alarms", ylabel="Cost saved")
    axes.xaxis.set_major_formatter(lambda cost, _: f"{cost:,g}")
    axes.minorticks_off()
    percent_axis(axes.yaxis)
