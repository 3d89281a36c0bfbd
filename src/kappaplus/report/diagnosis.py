"""The diagnosis of a stream: its findings, and how far its labels predict themselves."""

from typing import TYPE_CHECKING

import numpy as np

from kappaplus.analysis.diagnosis.counting import listed
from kappaplus.analysis.diagnosis.result import Diagnosis
from kappaplus.report.chart import BLUE, GREY, VERMILION, Chart, count_axis
from kappaplus.report.page import Points
from kappaplus.report.table import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LAGS = 200
_WAYS_OF_ORDER = {
    "temporal_dependence": "runs",
    "label_period": "their period",
    "label_cycle": "their cycle",
}


def findings(diagnosis: Diagnosis) -> Points:
    """The findings; and that there is no drift, where that could be tested."""
    points = [(finding.title, finding.message) for finding in diagnosis.findings]
    return Points([*points, _no_drift(diagnosis)] if diagnosis.drift == "none" else points)


def _no_drift(diagnosis: Diagnosis) -> tuple[str, str]:
    text = "Neither the class shares nor the tie between inputs and label clearly change for long."
    if diagnosis.finding("label_rule"):
        text = "Neither the rule nor the class shares clearly change."
    ways = [way for kind, way in _WAYS_OF_ORDER.items() if diagnosis.finding(kind)]
    if ways:
        text += f" The order of the labels matters only through {listed(ways)}."
    if diagnosis.finding("split_inflation"):
        text += " Rows that are close in time do have like inputs."
    return "No drift found", text


def independence_sentence(diagnosis: Diagnosis) -> str:
    if diagnosis.no_change is None:
        return ""
    return (
        f"A label equals the one before it {percent(diagnosis.no_change)} of the time. If the "
        f"same labels were independent, No-Change would score {percent(diagnosis.independent)}."
    )


def autocorrelation_charts(diagnosis: Diagnosis) -> list[Chart]:
    """The chart, or none if the labels never vary."""
    values = np.array(diagnosis.autocorrelation, dtype=float)
    values = values[: max(_LAGS, 2 * (diagnosis.period or 0))]
    if not np.isfinite(values).any():
        return []

    def draw(axes: "Axes") -> None:
        marker = "o" if len(values) <= 30 else None
        lags = np.arange(1, len(values) + 1)
        axes.plot(lags, values, color=BLUE, marker=marker, markersize=3, label="These labels")
        axes.axhline(0, color=GREY, linewidth=0.8)
        if diagnosis.noise is not None:
            name = f"Independent labels (No-Change {percent(diagnosis.independent)})"
            noise = min(diagnosis.noise, 1)
            axes.axhspan(-noise, noise, color=GREY, alpha=0.3, linewidth=0, label=name)
        if diagnosis.period:
            name = f"Period of {diagnosis.period}"
            axes.axvline(diagnosis.period, color=VERMILION, linestyle=":", label=name)
        axes.set(xlim=(0, len(values) + 1), xlabel="Lag, rows", ylabel="Autocorrelation")
        axes.set_ylim(top=1.03)
        axes.grid(visible=False, axis="x")
        count_axis(axes.xaxis)

    caption = "At 1 a label always equals the one that many rows back; at 0, as often as by chance."
    return [Chart("autocorrelation", "Label autocorrelation", draw, caption, height=2.5)]
