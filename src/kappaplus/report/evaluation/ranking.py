"""The ranking as two dot charts, with the baseline as a marked line in each."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from kappaplus.analysis.ablation import Ablation
from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.results import BASELINE_NAMES, Evaluation, Score
from kappaplus.report.chart import (
    BASELINE_STYLE,
    BLUE,
    GREY,
    VERMILION,
    Chart,
    label,
    percent_axis,
)
from kappaplus.report.evaluation.curves import baseline_style
from kappaplus.report.evaluation.wording import name, standings, strongest, value
from kappaplus.report.folding import fold
from kappaplus.report.table import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_VERDICT_STYLES = {"better": (BLUE, "o"), "inconclusive": (GREY, "s"), "worse": (VERMILION, "D")}
_LINE_HEIGHT, _DOT_HEIGHT = 0.17, 0.2  # inches
_LINE_LENGTH, _MOST_LINES = 46, 3


def ranking_charts(evaluation: Evaluation, ablation: Ablation | None) -> list[Chart]:
    scores = standings(evaluation, ablation)
    height = 0.55 + _depths(scores)[-1]
    lower = " Further left is better." * (METRICS[evaluation.metric].sign < 0)
    charts = [
        Chart(
            "ranking",
            "Against the blind baseline",
            lambda axes: _draw_metric(axes, evaluation, scores),
            f"Bars are 95% intervals for the gap to {strongest(evaluation)}, so a bar that "
            f"crosses its line is inconclusive.{lower}",
            height,
        )
    ]
    if evaluation.metric == "accuracy" and any(s.kappa_plus is not None for s in scores):
        caption = (
            "κ compares with chance and κ+ with No-Change. Labels that come in runs flatter κ."
        )
        charts.append(
            Chart(
                "kappas",
                "κ+, with κ for contrast",
                lambda axes: _draw_kappas(axes, scores),
                caption,
                height,
            )
        )
    return charts


def _name_lines(score: Score) -> list[str]:
    lines = fold(name(score.learner, (_LINE_LENGTH - 10) * _MOST_LINES), _LINE_LENGTH)
    return [label(line, _LINE_LENGTH) for line in lines]


def _depths(scores: Sequence[Score]) -> list[float]:
    """How many inches down the chart each dot is."""
    return list(accumulate(_DOT_HEIGHT + _LINE_HEIGHT * len(_name_lines(s)) for s in scores))


def _draw_metric(axes: "Axes", evaluation: Evaluation, scores: Sequence[Score]) -> None:
    metric = METRICS[evaluation.metric]
    for key in dict.fromkeys(["no_change", evaluation.strongest_baseline]):
        blind = value(evaluation.baseline_scores[key], evaluation.metric) or 0
        text = f"{BASELINE_NAMES[key]}, {metric.show(blind)}"
        axes.axvline(blind, label=text, **baseline_style(key))
    values = [value(score, evaluation.metric) for score in scores]
    bars = [_margin_bar(score) if score.metric == evaluation.metric else [] for score in scores]
    _draw_rows(axes, scores, values, bars, metric.show)
    if metric.in_percent:
        percent_axis(axes.xaxis)
    axes.set_xlabel(metric.title)


def _margin_bar(score: Score) -> list[float]:
    """The margin's interval, on the scale of the metric."""
    sign = METRICS[score.metric].sign
    baseline = (value(score, score.metric) or 0) - sign * (score.margin or 0)
    ends = [max(baseline + sign * end, 0) for end in score.margin_interval or ()]
    return [min(end, 1) for end in ends] if sign > 0 else ends


def _draw_kappas(axes: "Axes", scores: Sequence[Score]) -> None:
    axes.axvline(0, label="No-Change", **BASELINE_STYLE)
    kappas = [score.kappa for score in scores]
    axes.plot(kappas, _depths(scores), "|", color=GREY, markersize=9, mew=2, label="κ")  # type: ignore[arg-type]
    bars = [score.kappa_plus_interval or () for score in scores]
    _draw_rows(axes, scores, [score.kappa_plus for score in scores], bars, percent)
    percent_axis(axes.xaxis)
    axes.set_xlabel("κ+")


def _draw_rows(
    axes: "Axes",
    scores: Sequence[Score],
    values: Sequence[float | None],
    bars: Sequence[Sequence[float]],
    show: Callable[[float | None], str],
) -> None:
    """Names go above their dots, not beside them, which leaves the full width to both."""
    above_dot = {
        "transform": axes.get_yaxis_transform(),
        "va": "bottom",
        "bbox": {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 0},
        "zorder": 5,
        "in_layout": False,
    }
    depths = _depths(scores)
    axes.yaxis.tick_right()
    axes.set_yticks(depths, [show(place).replace("-", "−") for place in values], weight="bold")
    in_legend = set()
    rows = zip(scores, depths, values, bars, axes.get_yticklabels(), strict=True)
    for score, depth, place, bar, figure in rows:
        colour, marker = _VERDICT_STYLES[score.verdict]
        figure.set_color(colour)
        axes.text(0, depth - _DOT_HEIGHT / 3, "\n".join(_name_lines(score)), above_dot)
        axes.plot(bar, [depth] * len(bar), color=colour, linewidth=2.5, alpha=0.55)
        if place is not None:
            key = None if score.verdict in in_legend else score.verdict
            in_legend.add(score.verdict)
            axes.plot(place, depth, marker, color=colour, markersize=5.5, zorder=6, label=key)
    axes.set_ylim(depths[-1] + 0.7 * _DOT_HEIGHT, 0.4 * _DOT_HEIGHT)
    axes.grid(visible=False, axis="x")
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    axes.tick_params(axis="x", length=3)
