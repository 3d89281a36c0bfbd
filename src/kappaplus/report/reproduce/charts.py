"""The papers' figures, on the papers' axes, and their tables as dot plots."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from kappaplus.evaluation.results import Evaluation
from kappaplus.experiments.reproduce.published import NO_CHANGE
from kappaplus.experiments.reproduce.results import Measured, Reproduction
from kappaplus.report.chart import (
    BASELINE_STYLE,
    BLUE,
    GREY,
    INK,
    ORANGE,
    Chart,
    count_axis,
    percent_axis,
    series_style,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MEASURES = {"accuracy": "accuracy", "kappa": "κ", "kappa_plus": "κ+"}
_LIMITS = {"accuracy": (0.5, 1.01), "kappa": (0, 1.02), "kappa_plus": (-3, 1.05)}


def curve_chart(
    name: str,
    title: str,
    evaluation: Evaluation,
    measure: str,
    learners: Iterable[str],
    majority: bool = False,
) -> Chart:
    """Some of an evaluation's learners over time, with No-Change and perhaps the majority."""
    curves = evaluation.curves
    assert curves is not None
    by_name = {curve.learner: curve for curve in curves.results}
    lines = [(by_name[learner], series_style(i)) for i, learner in enumerate(learners)]
    lines += [(curves.baselines["majority"], {"color": GREY})] * majority
    lines += [(curves.baselines["no_change"], {"color": INK, "zorder": 4})]

    # The paper's axis, widened if it would cut a curve off.
    values = np.array([getattr(curve, measure) for curve, _ in lines], float)
    lowest, (low, high) = float(np.nanmin(values)), _LIMITS[measure]
    low = min(0 if majority else low, lowest - 0.05 * abs(lowest))
    logarithmic = low < 2 * _LIMITS["kappa_plus"][0]

    def draw(axes: "Axes") -> None:
        for (curve, style), series in zip(lines, values, strict=True):
            axes.plot(curves.rows, series, label=curve.learner, linewidth=0.8, **style)
        if logarithmic:
            axes.set_yscale("symlog", linthresh=1)
            axes.set_yticks([1, 0, *(-(10**power) for power in range(int(np.log10(-low)) + 1))])
            axes.minorticks_off()
        axes.set(xlim=(0, evaluation.rows), ylim=(low, high), xlabel="Row")
        axes.set_ylabel("Accuracy" if measure == "accuracy" else MEASURES[measure])
        count_axis(axes.xaxis)
        percent_axis(axes.yaxis)

    caption = "Below −100% the scale is logarithmic." * logarithmic
    return Chart(name, title, draw, caption, height=2.4)


def prior_chart(evaluation: Evaluation) -> Chart:
    curves = evaluation.curves
    assert curves is not None

    def draw(axes: "Axes") -> None:
        name = evaluation.classes[0]
        axes.plot(curves.rows, np.array(curves.class_prior[0], float), label=f"Share of {name}")
        overall = evaluation.class_counts[0] / evaluation.scored
        axes.axhline(overall, label="Over all rows", **BASELINE_STYLE)
        axes.set(xlim=(0, evaluation.rows), ylim=(0.15, 0.65), xlabel="Row", ylabel="Class prior")
        count_axis(axes.xaxis)
        percent_axis(axes.yaxis)

    return Chart("class_prior", "Class prior", draw, height=2.5)


def sweep_chart(found: Reproduction) -> Chart:
    rhos, majority = [point.rho for point in found.sweep], found.diagnosis.majority or 0

    def draw(axes: "Axes") -> None:
        axes.plot(rhos, [p.accuracy for p in found.sweep], "o-", markersize=3, label="Electricity")
        shuffled = [point.shuffled_accuracy for point in found.sweep]
        axes.plot(rhos, shuffled, "s-", color=GREY, markersize=3, label="Shuffled")
        axes.axhline(found.diagnosis.no_change or 0, label="No-Change", **BASELINE_STYLE)
        axes.axhline(majority, color=INK, linestyle=":", linewidth=1, label="Majority class")
        axes.set(xlabel="Probability ρ of an alarm after each row", ylabel="Accuracy")
        percent_axis(axes.yaxis)

    return Chart("figure2_random_alarms", "Figure 2: the majority class, restarted at random", draw)


def dot_chart(name: str, title: str, table: Sequence[Measured]) -> Chart:
    """Each row's published accuracy and ours, against the line of No-Change."""
    no_change = next(measured.accuracy for measured in table if measured.row.name == NO_CHANGE)
    rows = [measured for measured in table if measured.row.name != NO_CHANGE]
    quoted = np.array([measured.row.accuracy for measured in rows], float)
    ours = np.array([measured.accuracy for measured in rows], float)
    no_price = 100 * np.array([m.without_price and m.without_price.accuracy for m in rows], float)

    def draw(axes: "Axes") -> None:
        places = np.arange(len(rows))
        axes.plot(quoted, places, "o", color=ORANGE, markersize=7, label="Published (quoted)")
        axes.plot(ours, places, "o", color=BLUE, markersize=4, label="Ours")
        if np.isfinite(no_price).any():
            axes.plot(no_price, places, "s", color=GREY, markersize=3, label="Without nswprice")
        axes.axvline(no_change or np.nan, label="No-Change", **BASELINE_STYLE)
        axes.set_yticks(places, [m.row.name + " †" * m.row.reconstruction for m in rows])
        axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel="Accuracy, %")

    caption = "† Ours is a reconstruction." * any(m.row.reconstruction for m in rows)
    return Chart(name, title, draw, caption, height=4)
