"""The ranking that people read, the flat table that programs read, and paired comparisons."""

import math
from collections.abc import Iterable
from dataclasses import replace

from kappaplus.analysis.ablation import Ablation
from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.results import BASELINE_NAMES, Evaluation, Score
from kappaplus.report.evaluation.wording import ranked, standings, strongest
from kappaplus.report.table import Column, Table

# The keys are fields of Score.
_SCORE_COLUMNS = (
    Column("accuracy", "Accuracy", "percent", 2),
    Column("kappa", "κ", "percent", 1, optional=True),
    Column("kappa_plus", "κ+", "percent", 1),
    Column("kappa_plus_interval", "95% interval", "percent", 1, "interval"),
    Column("verdict", "Verdict"),
    Column("kappa_m", "κM", "percent", 1, optional=True),
    Column("kappa_combined", "Combined", "percent", 1, optional=True),
    Column("seconds", "Seconds", "number", 3, optional=True),
)
_MARGIN_COLUMNS = (
    Column("accuracy_interval", "95% interval", "percent", 2, "interval"),
    Column("margin", "Margin", "percent", 2),
    Column("margin_interval", "95% interval", "percent", 2, "interval"),
)
_NOT_FOR_BASELINES = "kappa_plus_interval", "margin", "margin_interval", "metric", "seconds"


def table_key(evaluation: Evaluation) -> str:
    """How to read the ranking."""
    metric, rival = METRICS[evaluation.metric], strongest(evaluation)
    if len(evaluation.rivals) > 1:
        rival = "the strongest blind baseline"
    if evaluation.metric == "accuracy":
        return f"Scores are percentages, intervals are for κ+, and verdicts are against {rival}."
    lower = f"A lower {metric.noun} is better. " * (metric.sign < 0)
    if evaluation.metric == "cost":
        lower = (
            f"Cost is in false alarms a row, with a missed {evaluation.positive} at "
            f"{evaluation.miss_cost:g}. "
        )
    return (
        f"{lower}Verdicts rest on the margin in {metric.noun} over {rival}, where positive is "
        "better. Accuracy and κ+ are percentages."
    )


def _metric_column(key: str, heading: str, metric: str, values: Iterable[float | None]) -> Column:
    """With enough digits for the smallest of ``values``."""
    if METRICS[metric].in_percent:
        return Column(key, heading, "percent", 2)
    least = min(filter(None, values), default=1.0)
    return Column(key, heading, "number", min(7, max(4, 3 - math.floor(math.log10(least)))))


def _in_metric(evaluation: Evaluation, key: str, heading: str) -> Column:
    """A column in the units of the evaluation's metric."""
    values = [score.metrics.get(evaluation.metric) for score in evaluation.baseline_scores.values()]
    column = _metric_column(key, heading, evaluation.metric, values)
    return replace(column, pair="interval") if key.endswith("interval") else column


def _ranking_columns(evaluation: Evaluation) -> list[Column]:
    accuracy, _, kappa_plus, _, verdict, *_, seconds = columns = list(_SCORE_COLUMNS)
    if len(evaluation.rivals) > 1:
        columns.insert(columns.index(verdict) + 1, Column("metric", "Judged by"))
    if evaluation.metric == "accuracy":
        return columns
    return [
        _in_metric(evaluation, evaluation.metric, METRICS[evaluation.metric].title),
        _in_metric(evaluation, "margin", "Margin"),
        _in_metric(evaluation, "margin_interval", "95% interval"),
        verdict,
        *(replace(column, optional=True) for column in (accuracy, kappa_plus)),
        seconds,
    ]


def metrics_table(evaluation: Evaluation, noun: str) -> Table:
    """Every metric that some result has."""
    blind = [evaluation.baseline_scores[key] for key in ("no_change", "blind_ensemble")]
    scores = [*ranked(evaluation), *blind]
    had = [key for key in METRICS if any(key in score.metrics for score in evaluation.results)]
    columns = [
        _metric_column(key, METRICS[key].title, key, [score.metrics.get(key) for score in blind])
        for key in had
    ]
    rows = [[score.learner, *map(score.metrics.get, had)] for score in scores]
    caption = (
        "The first four are percentages. For a Brier score, log loss or cost, lower is better."
    )
    columns.insert(0, Column("learner", noun.capitalize(), "name"))
    return Table("metrics", columns, rows, caption, reference={len(rows) - 2, len(rows) - 1})


def ranking_table(evaluation: Evaluation, noun: str, ablation: Ablation | None = None) -> Table:
    """The results, best first, with the baselines that matter in their places among them."""
    timed = any(score.seconds is not None for score in evaluation.results)
    columns = [Column("learner", noun.capitalize(), "name")]
    columns += [
        column for column in _ranking_columns(evaluation) if timed or column.key != "seconds"
    ]
    baselines = [
        replace(score, learner=BASELINE_NAMES[key])
        for key, score in evaluation.baseline_scores.items()
        if key in ("no_change", "majority", evaluation.strongest_baseline)
    ]
    entries = [(score, True) for score in baselines] + [(s, False) for s in evaluation.results]
    entries.sort(key=lambda entry: -evaluation.merit(entry[0]))
    if ablation:
        best = next(i for i, (_, blind) in enumerate(entries) if not blind)
        entries.insert(best + 1, (standings(evaluation, ablation)[1], False))

    def row(score: Score, blind: bool) -> list[object]:
        cells = score.metrics | vars(score) | {"metric": METRICS[score.metric].noun}
        if blind:
            cells |= dict.fromkeys(_NOT_FOR_BASELINES, "") | {"verdict": "baseline"}
        return [cells.get(column.key) for column in columns]

    several = len(evaluation.results) > 1
    caption = table_key(evaluation)
    if evaluation.metric == "accuracy":
        caption += (
            " Each kappa is the share of a reference's errors that is avoided: κ of chance, κ+ of "
            "No-Change, κM of the majority class."
        )
    return Table(
        "ranking",
        columns,
        [row(*entry) for entry in entries],
        caption + " Bold marks the best, and any that cannot be told from it." * several,
        strong={
            (i, j)
            for i, (score, blind) in enumerate(entries)
            for j in (0, 1)
            if several and score.among_best and not blind
        },
        reference={i for i, (_, blind) in enumerate(entries) if blind},
    )


def results_table(evaluation: Evaluation, ablation: Ablation | None = None) -> Table:
    """One row for each result, in the order given, with the baselines and metrics as columns."""
    own = [Column("learner", "Learner"), *_SCORE_COLUMNS, *_MARGIN_COLUMNS]
    blind = [Column(key, BASELINE_NAMES[key], "percent", 2) for key in evaluation.baselines]
    blind += [Column("metric", "Judged by")]
    had = {key for score in evaluation.results for key in score.metrics} - {"accuracy"}
    blind += [Column(key, METRICS[key].title, "number", 4) for key in METRICS if key in had]
    rows = [
        [(score.metrics | vars(score) | evaluation.baselines).get(c.key) for c in own + blind]
        for score in evaluation.results
    ]
    if not ablation:
        return Table("results", own + blind, rows)
    without = [
        Column("without_column", "Without"),
        Column("without_rows", "Rows", "number"),
        Column("without_accuracy", "Accuracy", "percent", 2),
    ]
    best, figures = (
        ranked(evaluation)[0],
        [ablation.column, ablation.rows, ablation.without.accuracy],
    )
    for row, score in zip(rows, evaluation.results, strict=True):
        row += figures if score is best else [None] * len(without)
    return Table("results", own + blind + without, rows)


def comparison_table(evaluation: Evaluation) -> Table:
    """The best result against each of the others."""
    best, metric = ranked(evaluation)[0].learner, METRICS[evaluation.metric]
    rows = []
    for pair in evaluation.comparisons:
        low, high = pair.interval
        clear = "no" if pair.verdict == "inconclusive" else "yes"
        if pair.first == best:
            rows.append((pair.second, pair.difference, (low, high), clear))
        elif pair.second == best:
            rows.append((pair.first, -pair.difference, (-high, -low), clear))
    columns = [
        Column("learner", "Compared with", "name"),
        _in_metric(evaluation, "difference", "Lead" + ", points" * metric.in_percent),
        _in_metric(evaluation, "interval", "95% interval"),
        Column("clear", "Beyond chance"),
    ]
    caption = f"Differences in {metric.noun} on the same rows."
    return Table("comparisons", columns, sorted(rows, key=lambda row: row[1]), caption)
