"""An evaluation's verdicts in plain sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kappaplus.analysis.costs import MISS_COSTS
from kappaplus.analysis.margins import NOTABLE
from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.results import BASELINES_IN_PROSE, Evaluation, Score
from kappaplus.recipes.spans import Span
from kappaplus.report.chart import label
from kappaplus.report.evaluation.wording import (
    RELATIONS,
    listed,
    name,
    named_baseline,
    ranked,
    scores,
    strongest,
    value,
)
from kappaplus.report.table import percent

_MOST_DESCRIBED = 3  # results that get a sentence of their own


def answer(evaluation: Evaluation, noun: str) -> str:
    """``noun`` is what the results are: learners, or models in a log."""
    if not evaluation.scored:
        return "No row could be scored, so there is no verdict."
    if evaluation.metric not in evaluation.rivals:
        return "Every scored row has the same label, so there is no verdict."
    groups = list(_groups(evaluation))
    whole = len(groups) == 1 and len(groups[0].results) == len(evaluation.results)
    sentences = [_verdicts(group, noun, by_name=not whole) for group in groups]
    if open_ := [name(score.learner) for score in ranked(evaluation) if score.depends_on_costs]:
        who = listed(open_) if len(open_) <= _MOST_DESCRIBED else f"{len(open_)} of the {noun}s"
        sentences.append(
            f"Whether {who} beat{'s' * (len(open_) == 1)} the blind baselines depends on what a "
            "miss costs."
        )
    if gone := [name(score.learner) for score in evaluation.results if score.decline]:
        sentences.append(f"The skill of {listed(gone)} has gone in the latest rows.")
    return " ".join([*sentences, *_stretch(evaluation)])


def _stretch(evaluation: Evaluation) -> Iterator[str]:
    """Which rows the verdicts are about, if not all."""
    spans = {"last": "over the last", "warm_up": "after the first"}
    for option, words in spans.items():
        if span := evaluation.schedule.get(option):
            yield f"That is {words} {Span.coerce(span).in_words()}."
            return


def _groups(evaluation: Evaluation) -> Iterator[Evaluation]:
    """The results whose verdicts are settled, by the metric that they rest on."""
    for metric, rival in evaluation.rivals.items():
        own = [s for s in evaluation.results if s.metric == metric and not s.depends_on_costs]
        if own:
            yield replace(evaluation, results=own, metric=metric, strongest_baseline=rival.baseline)


def _verdicts(group: Evaluation, noun: str, by_name: bool) -> str:
    def claim(verdicts: Sequence[str]) -> str:
        if len(verdicts) == 1 or (by_name and len(verdicts) <= _MOST_DESCRIBED):
            each = zip(group.results, verdicts, strict=True)
            return listed(f"{name(s.learner)} {_relation(s, verdict)}" for s, verdict in each)
        return _count(verdicts, f"other {noun}" if by_name else noun)

    key, blind = named_baseline(group), group.baseline_scores
    rival = f"{BASELINES_IN_PROSE[key]}, which {scores(blind[key], group.metric)}"
    rival += " without looking at the inputs"
    verdicts = [score.verdict for score in group.results]
    if key != "no_change":
        return f"{claim(verdicts)} {rival}; No-Change {scores(blind['no_change'], group.metric)}."
    alone = [s.verdict if _agrees(s) else s.no_change_verdict for s in group.results]
    if alone == verdicts:
        return f"{claim(verdicts)} {rival}."

    # No-Change is nearly as strong as any, but the difference decides some verdict.
    other = "every blind predictor"
    if group.strongest_baseline != "no_change":
        figure = METRICS[group.metric].show(value(blind[group.strongest_baseline], group.metric))
        other = f"{strongest(group)} ({figure})"
    if len(verdicts) == 1:
        relation = "loses to" if verdicts == ["worse"] else "is not shown to beat"
        return f"{claim(alone)} {rival}, but {relation} {other}."
    return f"{claim(alone)} {rival}. {claim(verdicts)} {other}."


def _agrees(score: Score) -> bool:
    """Whether its verdict can be said of No-Change."""
    unproven = score.verdict == "inconclusive" and score.no_change_verdict == "worse"
    return unproven or score.verdict in ("better", score.no_change_verdict)


def _relation(score: Score, verdict: str) -> str:
    if verdict == "inconclusive" and score.no_change_verdict == "worse":
        return "is not shown to beat"
    return RELATIONS[verdict]


def _count(verdicts: Sequence[str], noun: str) -> str:
    count, wins, losses = len(verdicts), verdicts.count("better"), verdicts.count("worse")
    every = "Both" if count == 2 else f"All {count}"
    if count in (wins, losses):
        return f"{every} {noun}s {'beat' if wins else 'lose to'}"
    if not wins:
        none = f"Neither {noun}" if count == 2 else f"None of the {count} {noun}s"
        return f"{none} is shown to beat"
    return f"{'Only ' * (2 * wins <= count)}{wins} of the {count} {noun}s beat{'s' * (wins == 1)}"


def backing(evaluation: Evaluation) -> str:
    """The figures that the answer should not be quoted without."""
    sentences = [_best(group, len(evaluation.results)) for group in _groups(evaluation)]
    if open_ := [score for score in ranked(evaluation) if score.depends_on_costs]:
        most = max(evaluation.class_counts)
        common = label(evaluation.classes[evaluation.class_counts.index(most)], 30)
        sentences.append(
            f"{percent(most / evaluation.scored)} of the labels are {common}, and accuracy and "
            "balanced accuracy disagree."
        )
        sentences += [_costs(evaluation, score) for score in open_[:_MOST_DESCRIBED]]
        two = evaluation.positive is not None
        sentences.append(f"Settle it with {'--miss-cost or ' * two}--metric.")
    return " ".join(sentences)


def _best(group: Evaluation, results: int) -> str:
    """How far the best result is from the baseline, and which others are level with it."""
    (best, *others), metric = ranked(group), METRICS[group.metric]
    whole = len(group.results) == results
    subject = f"The best, {name(best.learner)}," if others and whole else name(best.learner)
    interrupted = best.decline or any(_stretch(group))  # by a sentence about something else
    if results == 1 and named_baseline(group) == "no_change" and not interrupted:
        subject = "It"
    sentence = f"{subject} {scores(best, group.metric)}"
    if best.margin is not None and best.margin_interval:
        sentence += f", a margin of {metric.show_lead(best.margin)}"
        named, blind = (
            metric.show(value(group.baseline_scores[key], group.metric))
            for key in (named_baseline(group), group.strongest_baseline)
        )
        if blind != named:
            sentence += f" over {strongest(group)}, the strongest blind baseline at {blind}"
        low, high = (metric.show_lead(end, unit=False) for end in best.margin_interval)
        sentence += f" (95% interval: {low} to {high})"
        cost = best.learning_cost or 0.0
        if -cost < best.margin_interval[0] <= 0:
            sentence += (
                f". The interval allows {metric.show_lead(cost).lstrip('+')} for what the blind "
                "ensemble lost while it learned the labels' pattern"
            )
    level = [name(score.learner) for score in others if score.among_best and whole]
    if len(level) > 2:
        level = [f"{'any' if len(level) == len(others) else len(level)} of the others"]
    return f"{sentence}. It cannot be told from {listed(level, 'or')}." if level else f"{sentence}."


def _costs(evaluation: Evaluation, score: Score) -> str:
    balanced = percent(score.metrics["balanced_accuracy"])
    sentence = f"{name(score.learner)} scores {percent(score.accuracy)} ({balanced} balanced)"
    if evaluation.positive is None:
        return f"{sentence}."
    if score.cost_range is None:
        return f"{sentence}, and is not shown to beat every blind baseline at any miss cost."
    low, high = score.cost_range
    span = f"from {low:g} to {high:g}"
    if low == MISS_COSTS[0] or high == MISS_COSTS[-1]:
        span = f"up to {high:g}" if low == MISS_COSTS[0] else f"at least {low:g}"
    event = label(evaluation.positive, 30)
    return (
        f"{sentence}, and beats every blind baseline if a missed {event} costs {span} false alarms."
    )


def information(evaluation: Evaluation) -> str:
    """What each result adds to the past labels."""
    blended = [score for score in ranked(evaluation) if score.information]
    return " ".join(_information(evaluation, score) for score in blended[: 2 * _MOST_DESCRIBED])


def _information(evaluation: Evaluation, score: Score) -> str:
    assert score.information
    who, (low, high) = name(score.learner), score.information.interval
    if low <= 0:
        return f"{who} is not shown to add anything to what the past labels tell."
    gain = (
        f"{percent(score.information.gain)} of the blind Brier score "
        f"(95% interval: {percent(low)} to {percent(high)})"
    )
    accuracy = score.information.accuracy
    blind = max(filter(None, evaluation.baselines.values()), default=0.0)
    higher = 1 - accuracy < (1 - NOTABLE) * (1 - max(blind, score.accuracy or 0))
    effect = f"would score {percent(accuracy)}, and remove" if higher else "would remove"
    if score.verdict == "worse":
        rival = evaluation.rivals[score.metric].baseline
        rival = "no_change" if score.no_change_verdict == "worse" else rival
        return (
            f"{who} loses to {BASELINES_IN_PROSE[rival]}, but blended with the past labels it "
            f"{effect} {gain}."
        )
    return f"Blended with the past labels, {who} {effect} {gain}."
