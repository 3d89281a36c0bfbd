"""The names and sentences that the parts of an evaluation's report share."""

from collections.abc import Iterable
from dataclasses import replace

from kappaplus.analysis.ablation import Ablation
from kappaplus.analysis.diagnosis.result import Finding
from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.results import BASELINE_NAMES, BASELINES_IN_PROSE, Evaluation, Score
from kappaplus.report.chart import label
from kappaplus.report.table import counted, percent, plain_name

_LONGEST_NAME = 60
RELATIONS = {"better": "beats", "worse": "loses to", "inconclusive": "cannot be told from"}
_BASELINE_RULES = {
    "no_change": "repeats the latest known label",
    "majority": "predicts the commonest label so far",
    "transition": "predicts what usually follows the latest label",
    "seasonal": "repeats the label of one period ago",
    "blind_ensemble": "mixes all that past labels tell, such as patterns, runs, seasons and rates",
}
_UNSCORED = {
    "before_first_label": "before the first label was known",
    "no_label": "with no label",
    "pending": "whose label had not arrived",
    "warm_up": "in the warm-up",
    "before_last": "before the last stretch",
}


def ranked(evaluation: Evaluation) -> list[Score]:
    """The results, the best first."""
    return sorted(evaluation.results, key=evaluation.merit, reverse=True)


def value(score: Score, metric: str) -> float | None:
    return score.accuracy if metric == "accuracy" else score.metrics.get(metric)


def scores(score: Score, metric: str) -> str:
    """To follow a subject: "scores 85.3%", or "has a Brier score of 0.0173"."""
    shown = METRICS[metric].show(value(score, metric))
    if metric == "accuracy":
        return f"scores {shown}"
    noun = METRICS[metric].noun
    return (
        f"has {'an' if noun[0] in 'aA' else 'a'} {noun} of {shown}{' a row' * (metric == 'cost')}"
    )


def standings(evaluation: Evaluation, ablation: Ablation | None) -> list[Score]:
    """`ranked`, with the best result's figure without a column right under the one with it."""
    order = ranked(evaluation)
    if ablation:
        row = f"… without {ablation.column}"
        if ablation.rows < evaluation.rows:
            row += f", first {ablation.rows:,} rows"
        order.insert(1, replace(ablation.without, learner=row, among_best=False))
    return order


def name(learner: str, length: int = _LONGEST_NAME) -> str:
    """For sentences and figures. A spec means the same without its empty brackets."""
    return label(plain_name(learner), length)


def strongest(evaluation: Evaluation) -> str:
    return BASELINES_IN_PROSE[evaluation.strongest_baseline]


def named_baseline(evaluation: Evaluation) -> str:
    """No-Change, unless another baseline is clearly stronger."""
    rival = evaluation.rivals.get(evaluation.metric)
    return rival.baseline if rival and rival.stands_out else "no_change"


def entity_warning(finding: Finding) -> tuple[str, str]:
    """That the baselines may be too weak, and what to do about it."""
    column = label(finding.details["column"], _LONGEST_NAME)
    return (
        f"This verdict may not hold: {column} looks like an entity, and No-Change scores "
        f"{percent(finding.details['accuracy'])} within its values.",
        f"If it is one, run again with --entity {column}.",
    )


def pronouns(ablation: Ablation) -> tuple[str, str]:
    return ("those columns", "them") if len(ablation.columns) > 1 else ("that column", "it")


def without_column(evaluation: Evaluation, ablation: Ablation) -> str:
    reduced, (those, them) = ablation.without, pronouns(ablation)
    sentence = (
        f"The label is a rule on {label(ablation.column, _LONGEST_NAME)}: without {those} "
        f"it scores {percent(reduced.accuracy)}"
    )
    if ablation.rows < evaluation.rows:
        with_it = percent(ablation.accuracy_with)
        return f"{sentence} on the first {ablation.rows:,} rows, against {with_it} with {them}."
    if reduced.depends_on_costs:
        return f"{sentence}, and whether that beats the blind baselines depends on the costs."
    by = f" in {METRICS[reduced.metric].noun}" * (reduced.metric != "accuracy")
    agrees = reduced.verdict == reduced.no_change_verdict
    rival = BASELINES_IN_PROSE[named_baseline(evaluation)] if agrees else strongest(evaluation)
    return f"{sentence} and {RELATIONS[reduced.verdict]} {rival}{by}."


def column_reminder(evaluation: Evaluation, ablation: Ablation | None) -> str:
    """To follow a sentence that introduces more figures made with the column."""
    if not ablation:
        return ""
    _, them = pronouns(ablation)
    rows = f" on the first {ablation.rows:,} rows" * (ablation.rows < evaluation.rows)
    return (
        f" These figures are with {label(ablation.column, _LONGEST_NAME)}. Without {them}, "
        f"{name(ranked(evaluation)[0].learner)} scores {percent(ablation.without.accuracy)}{rows}."
    )


def running_verdict(evaluation: Evaluation) -> str:
    """One line for a run that is still going, from bounds that hold however often it is read."""

    def standing(score: Score) -> str:
        low, high = score.margin_sequence or (-1, 1)
        verdict = "better" if low > 0 else "worse" if high < 0 else "inconclusive"
        verdict = "depends on the costs" if score.depends_on_costs else verdict
        metric = METRICS[score.metric]
        margin = f"{metric.show_lead(low, unit=False)} to {metric.show_lead(high)}"
        return f"{name(score.learner)} {shown(score, score.metric)}, {verdict} ({margin})"

    def shown(score: Score, metric: str) -> str:
        noun = f"{METRICS[metric].noun} " * (metric != "accuracy")
        return noun + METRICS[metric].show(value(score, metric))

    baseline = evaluation.baseline_scores[evaluation.strongest_baseline]
    rival = f"{strongest(evaluation)} ({shown(baseline, evaluation.metric)})"
    results = "; ".join(map(standing, evaluation.results))
    return f"After {counted(evaluation.rows, 'row')}, against {rival}: {results}"


def rows_scored(evaluation: Evaluation) -> str:
    left_out = [
        f"{count:,} {_UNSCORED[reason]}" for reason, count in evaluation.unscored.items() if count
    ]
    sentence = f"Scored {evaluation.scored:,} of {counted(evaluation.rows, 'row')}"
    if evaluation.entities:
        sentence += f" from {counted(evaluation.entities, 'entity', 'entities')}"
    sentence += evaluation.timing
    sentence += f"; not scored: {listed(left_out)}." if left_out else "."
    return f"Stopped early. {sentence}" if evaluation.interrupted else sentence


def blind_baselines(evaluation: Evaluation) -> str:
    shown = METRICS[evaluation.metric].show
    each = [
        f"{BASELINE_NAMES[key]} {_BASELINE_RULES[key]} ({shown(value(score, evaluation.metric))})"
        for key, score in evaluation.baseline_scores.items()
    ]
    return (
        "Blind baselines never see the inputs, and wait for labels as any model must. "
        f"{'; '.join(each)}. A verdict is against the strongest of them, at 95%. It allows for "
        "that choice, for errors that come in runs, and for what baselines lose while they learn."
    )


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *first, last = items
    return f"{', '.join(first)} {conjunction} {last}" if first else last
