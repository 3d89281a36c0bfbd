"""The figures of the alarm test."""

from typing import TYPE_CHECKING

import numpy as np

from kappaplus.analysis.alarms.result import AlarmTest
from kappaplus.evaluation.metrics import METRICS
from kappaplus.report.alarms.wording import sweep_caption
from kappaplus.report.chart import (
    BASELINE_STYLE,
    BLUE,
    GREY,
    INK,
    VERMILION,
    Chart,
    count_axis,
    label,
    percent_axis,
)
from kappaplus.report.evaluation.wording import name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_MARKS = 2_000  # more would only make the file larger


def trials_chart(test: AlarmTest) -> Chart:
    def draw(axes: "Axes") -> None:
        marks = [*test.trial_accuracies, test.accuracy]
        margin = max(0.05 * np.ptp(marks), 0.0005)
        edges = np.linspace(min(marks) - margin, max(marks) + margin, 41).tolist()
        axes.hist(test.trial_accuracies, edges, color=GREY, alpha=0.6, label="Random times")
        axes.axvline(test.accuracy, color=VERMILION, linewidth=2, label=_legend_name(test))
        axes.set(xlabel=METRICS[test.metric].title, ylabel="Trials")
        axes.locator_params(axis="x", nbins=5)
        axes.locator_params(axis="y", integer=True)
        axes.grid(visible=False, axis="x")
        percent_axis(axes.xaxis)

    caption = "Each trial has the detector's alarms, gaps and warnings, in another order and place."
    return Chart("alarm_trials", "The same alarms at random times", draw, caption)


def sweep_chart(test: AlarmTest) -> Chart:
    rhos = [point.rho for point in test.sweep]

    def draw(axes: "Axes") -> None:
        ordered = [point.accuracy for point in test.sweep]
        shuffled = [point.shuffled_accuracy for point in test.sweep]
        axes.plot(rhos, ordered, "o-", color=BLUE, markersize=3, label="The stream")
        axes.plot(rhos, shuffled, "s-", color=GREY, markersize=3, label="Shuffled")
        axes.axhline(test.no_change, label="No-Change", **BASELINE_STYLE)
        if test.majority > test.no_change:
            axes.axhline(test.majority, color=INK, linestyle=":", label="Majority class")
        rate = min(1, test.alarms / test.scored)
        axes.plot(rate, test.accuracy, "D", color=VERMILION, zorder=5, label=_legend_name(test))
        axes.set_xscale("symlog", linthresh=1e-4, linscale=0.6)
        ticks = [0, 0.0001, 0.001, 0.01, 0.1, 1]
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.set(xlim=(-2e-5, 1.4), xlabel="Probability ρ of an alarm after each row")
        axes.minorticks_off()
        percent_axis(axes.yaxis)

    title = f"{METRICS[test.metric].title} with alarms at random"
    return Chart("alarm_sweep", title, draw, sweep_caption(test))


def block_chart(test: AlarmTest) -> Chart:
    drift = test.drift_test

    def draw(axes: "Axes") -> None:
        lengths = [point.block_rows for point in test.block_sweep]
        gains = [100 * (point.accuracy - point.plain_accuracy) for point in test.block_sweep]
        lengths, gains = [*lengths, test.rows], [*gains, 100 * test.gain]  # one block is the stream
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.plot(lengths, gains, "o-", color=BLUE, markersize=3, label="Shuffled blocks")
        axes.axhline(100 * test.gain, label="The stream", **BASELINE_STYLE)
        if drift.accuracy is not None and drift.plain_accuracy is not None:
            gain = 100 * (drift.accuracy - drift.plain_accuracy)
            axes.plot(drift.block_rows, gain, "D", color=VERMILION, zorder=5, label="The test")
        axes.set(xscale="log", xlabel="Rows in a block", ylabel="Gain, points")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.minorticks_off()

    caption = (
        "The detector's gain over no detector, on copies with their blocks shuffled; the last "
        "point is the stream. A climb marks a time scale on which order matters."
    )
    return Chart("alarm_blocks", "Gain by the length of shuffled blocks", draw, caption)


def error_chart(test: AlarmTest) -> Chart:
    curve = test.curve

    def draw(axes: "Axes") -> None:
        plain, errors = (np.array(values, float) for values in (curve.plain_error, curve.error))
        axes.plot(curve.rows, plain, color=GREY, linewidth=0.9, label="No detector")
        axes.plot(curve.rows, errors, color=BLUE, label=f"With {_legend_name(test)}")
        edge = axes.get_xaxis_transform()
        for rows, height, marker, colour, text in (
            (test.alarm_rows, 0.03, "|", VERMILION, "Alarm"),
            (test.known_drifts, 0.97, "v", INK, "Known drift"),
        ):
            if shown := rows[:: 1 + len(rows) // _MOST_MARKS]:
                heights = np.full(len(shown), height)
                axes.plot(shown, heights, marker, color=colour, transform=edge, label=text)
        top = max(0.01, float(np.nanmax([plain, errors])))
        axes.set(xlim=(0, test.rows), ylim=(-0.08 * top, 1.1 * top), ylabel="Error rate")
        axes.set_yticks([tick for tick in axes.get_yticks() if 0 <= tick <= min(1.01, 1.1 * top)])
        percent_axis(axes.yaxis)
        if curve.times:
            points = np.unique(np.linspace(0, len(curve.rows) - 1, 9).round().astype(int)[1::2])
            texts = [f"{curve.times[i]}\nrow {curve.rows[i]:,}" for i in points]
            axes.set_xticks([curve.rows[i] for i in points], texts)
        else:
            axes.set_xlabel("Row")
            count_axis(axes.xaxis)

    caption = f"Each point covers about {test.rows // len(curve.rows):,} rows."
    return Chart("alarm_errors", "Errors and alarms", draw, caption, wide=True)


def _legend_name(test: AlarmTest) -> str:
    return label(name(test.detector), 40)
