"""Whether logged models are fit to ship, and if not, why not."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from kappaplus.analysis.diagnosis.result import Finding
from kappaplus.analysis.verdicts import is_lopsided
from kappaplus.common.errors import InputError
from kappaplus.evaluation.metrics import METRICS, Metric
from kappaplus.evaluation.results import BASELINES_IN_PROSE, Evaluation, Interval, Score

_SETTLE = "choose with --miss-cost or --metric"


@dataclass
class Gate:
    against: str | None = None  # the incumbent, which need not pass itself
    min_margin: float = 0.0
    reasons: list[str] = field(default_factory=list)  # why it is not passed

    @property
    def sentence(self) -> str:
        if self.reasons:
            return f"The gate is not passed: {'; '.join(self.reasons)}."
        also = "" if self.against is None else f", also against {self.against}"
        return f"The gate is passed{also}."


def apply_gate(
    evaluation: Evaluation, incumbent: int | None, min_margin: float, chosen: bool
) -> Gate:
    """``incumbent`` is a place among the results. ``chosen`` is whether the user named a metric."""
    if METRICS[evaluation.metric].sign > 0 and abs(min_margin) >= 1:
        raise InputError(
            f"--min-margin {min_margin:g} is beyond any lead in {METRICS[evaluation.metric].noun}. "
            f"It is a fraction: for {min_margin:g} points, give {min_margin / 100:g}."
        )
    results = evaluation.results
    gate = Gate(None if incumbent is None else results[incumbent].learner, min_margin)
    if not evaluation.scored:
        gate.reasons.append("no row could be scored")
        return gate
    for place, score in enumerate(results):
        if place != incumbent:
            gate.reasons += _against_baselines(evaluation, score, min_margin)
            if incumbent is not None:
                rival = results[incumbent]
                gate.reasons += _against_incumbent(evaluation, score, rival, min_margin, chosen)
    return gate


def _against_baselines(evaluation: Evaluation, score: Score, min_margin: float) -> Iterator[str]:
    name, metric = score.learner, METRICS[score.metric]
    if score.margin is None or score.margin_interval is None:
        yield f"{name} has no {metric.noun}, as every scored row has the same label"
    elif score.depends_on_costs:
        yield f"whether {name} beats the blind baselines depends on the costs, so {_SETTLE}"
    else:
        rival = BASELINES_IN_PROSE[evaluation.rivals[score.metric].baseline]
        needed = max(0.0, min_margin)
        yield from _shortfall(name, rival, metric, score.margin, score.margin_interval, needed)
    if score.decline:
        yield f"the skill of {name} has gone since {_since(score)}"


def _against_incumbent(
    evaluation: Evaluation, score: Score, incumbent: Score, min_margin: float, chosen: bool
) -> Iterator[str]:
    name, rival = score.learner, f"the incumbent {incumbent.learner}"
    for pair in evaluation.comparisons:
        if {pair.first, pair.second} == {name, incumbent.learner}:
            sign = 1 if pair.first == name else -1
            lead, interval = sign * pair.difference, sorted(sign * end for end in pair.interval)
            metric = METRICS[evaluation.metric]
            yield from _shortfall(name, rival, metric, lead, interval, min_margin)
            own, other = (each.metrics["balanced_accuracy"] for each in (score, incumbent))
            by_default = evaluation.metric == "accuracy" and not chosen
            if by_default and is_lopsided(evaluation.class_counts) and lead > 0 > own - other:
                yield f"{name} leads {rival} in accuracy but not in balanced accuracy, so {_SETTLE}"
            return


def _shortfall(
    name: str, rival: str, metric: Metric, lead: float, interval: Interval, needed: float
) -> Iterator[str]:
    """Nothing if the lead is shown to exceed what is ``needed``."""
    low, high = interval
    if low > needed:
        return
    ends = " to ".join(metric.show_lead(end, unit=False) for end in interval)
    figures = f"margin in {metric.noun}: {metric.show_lead(lead)}, 95% interval {ends}"
    if high < min(0, needed):
        yield f"{name} loses to {rival} ({figures})"
    elif needed:
        yield (
            f"the margin of {name} over {rival} is not shown to exceed "
            f"{metric.show_lead(needed)} ({figures})"
        )
    else:
        yield f"{name} is not shown to beat {rival} ({figures})"


def decline_findings(evaluation: Evaluation) -> Iterator[Finding]:
    for score in evaluation.results:
        if decline := score.decline:
            metric, rival = METRICS[decline.metric], "the strongest blind baseline"
            message = (
                f"Until {_since(score)}, {score.learner} had a margin of "
                f"{metric.show_lead(decline.lead_before)} in {metric.noun} over {rival}. On the "
                f"{decline.rows:,} scored rows since, it is {metric.show_lead(decline.lead_since)}."
            )
            title = f"The skill of {score.learner} has gone"
            details = {"learner": score.learner, **asdict(decline)}
            yield Finding("recent_decline", "serious", title, message, details)


def _since(score: Score) -> str:
    assert score.decline
    row = f"row {score.decline.row:,}"
    return f"about {score.decline.date} ({row})" if score.decline.date else f"about {row}"
