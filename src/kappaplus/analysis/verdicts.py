"""From a run's counts to its scores, intervals and verdicts."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import combinations

import numpy as np

from kappaplus.analysis.breakdowns import breakdown
from kappaplus.analysis.costs import Costs
from kappaplus.analysis.curves import curves as curves_of
from kappaplus.analysis.decline import recent_decline
from kappaplus.analysis.explanations import explanations
from kappaplus.analysis.formulas import recall
from kappaplus.analysis.intervals import Estimate, kappa_interval, share_interval
from kappaplus.analysis.kappas import kappas, plain
from kappaplus.analysis.margins import NOTABLE, Field, among_best, field_of, variant, verdict
from kappaplus.analysis.measures import Measures
from kappaplus.analysis.sequences import sequence_half_width
from kappaplus.common.errors import InputError
from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.results import (
    BASELINE_NAMES,
    Comparison,
    Evaluation,
    Information,
    Interval,
    Rival,
    Score,
)
from kappaplus.evaluation.run import Run
from kappaplus.evaluation.tally import TRUTH

_LOPSIDED = 0.85


def judge(run: Run, curves: bool = True, sizes: bool = False) -> Evaluation:
    """The findings of a run, finished or not. ``sizes`` adds the memory that each learner holds."""
    scorer, schema, settings = run.scorer, run.stream.schema, run.settings
    tally, schedule = scorer.tally, settings.schedule.settings()
    own = {metric_of(run, result) for result in scorer.results}
    evaluation = Evaluation(
        dataset=run.stream.name,
        rows=run.rows,
        scored=tally.scored,
        unscored=dict(run.schedule.unscored),
        classes=[str(name) for name in schema.classes[: tally.columns - 1]],
        class_counts=tally.predicted[TRUTH, 1:].tolist(),
        delay=schedule["delay"],
        baselines=dict.fromkeys(scorer.baselines),
        strongest_baseline="no_change",
        results=[
            Score(name, metric=metric_of(run, result))
            for name, result in zip(run.names, scorer.results, strict=True)
        ],
        baseline_scores={key: Score(BASELINE_NAMES[key]) for key in scorer.baselines},
        comparisons=[],
        entities=None if schema.entities is None else len(schema.entities),
        interrupted=run.interrupted,
        metric=own.pop() if len(own) == 1 else settings.goal.metric or "accuracy",
        positive=None if scorer.event is None else str(schema.classes[scorer.event]),
        miss_cost=settings.goal.miss_cost,
        schedule={name: value for name, value in schedule.items() if name != "last_row"},
        timing=settings.schedule.in_words(),
    )
    for score, learner, seconds in zip(evaluation.results, run.learners, run.seconds, strict=False):
        score.seconds, score.fits = seconds, getattr(learner, "fits", None)
        with suppress(InputError):  # a foreign model that does not pickle has no known size
            score.model_bytes = learner.nbytes if sizes else None
    if tally.scored:
        _Judge(run).fill(evaluation, curves)
    evaluation.notes = [*run.stream.notes(), *run.schedule.notes(), *explanations(run, evaluation)]
    return evaluation


def metric_of(run: Run, result: int) -> str:
    """By default, the Brier score for a column of probabilities, and accuracy for all else."""
    logged = result not in run.scorer.results[: len(run.learners)]
    default = "brier" if logged and result in run.scorer.forecasts else "accuracy"
    return run.settings.goal.metric or default


def is_lopsided(class_counts: list[int]) -> bool:
    """Whether one class is so common that accuracy alone does not settle a verdict."""
    return max(class_counts) >= _LOPSIDED * sum(class_counts)


class _Judge:
    def __init__(self, run: Run) -> None:
        self.run, self.scorer, self.measures = run, run.scorer, Measures(run.scorer)
        self.field: Callable[[str], Field] = cache(lambda metric: field_of(self.measures, metric))
        self.costs = Costs(self.measures) if self.measures.two_classes else None

    def fill(self, evaluation: Evaluation, curves: bool) -> None:
        scorer, metric = self.scorer, evaluation.metric
        for key, score in evaluation.baseline_scores.items():
            score.metric = metric
            self._describe(score, scorer.blind[key], key)
            evaluation.baselines[key] = score.accuracy
        for score, result in zip(evaluation.results, scorer.results, strict=True):
            self._describe(score, result)
            self._look_closer(score, result)
        if self.costs:
            evaluation.positive = evaluation.classes[self.costs.event]
        if self._defined(metric):
            for name in dict.fromkeys([metric, *(score.metric for score in evaluation.results)]):
                field = self.field(name)
                evaluation.rivals[name] = Rival(field.strongest, field.stands_out)
            evaluation.strongest_baseline = evaluation.rivals[metric].baseline
            self._compare(evaluation)
        if curves:
            drawn = metric if self._defined(metric) else "accuracy"
            evaluation.curves = curves_of(self.run, self.measures, drawn)
            if self.costs and self.scorer.counts_by_class:
                evaluation.events = self.costs.curves(self.run.names)

    def _defined(self, metric: str) -> bool:
        return self.measures.allows(metric, self.scorer.blind["blind_ensemble"])

    def _describe(self, score: Score, predictor: int, key: str | None = None) -> None:
        """What results and baselines have alike. ``key`` is a baseline's."""
        measures, tally, blind = self.measures, self.scorer.tally, self.scorer.blind
        accuracy, no_change, majority = (
            measures.estimate("accuracy", p)
            for p in (predictor, blind["no_change"], blind["majority"])
        )
        shares = tally.predicted / tally.scored
        chance = np.sum(shares[predictor] * shares[TRUTH])
        for name, value in kappas(accuracy.value, chance, no_change.value, majority.value).items():
            setattr(score, name, plain(value))
        score.accuracy, score.accuracy_interval = accuracy.value, share_interval(accuracy)
        score.kappa_plus_interval = kappa_interval(accuracy, no_change)
        score.abstained = int(tally.predicted[predictor, 0])
        if measures.allows("balanced_accuracy", predictor):
            score.recall = plain(recall(measures.class_totals(predictor)))

        def standing_in(metric: str) -> int:
            return variant(measures, metric, key) if key else predictor

        allowed = [metric for metric in METRICS if measures.allows(metric, predictor)]
        score.metrics = {metric: measures.value(metric, standing_in(metric)) for metric in allowed}
        if score.metric in allowed:
            self._margins(score, standing_in(score.metric))

    def _margins(self, score: Score, predictor: int) -> None:
        metric = score.metric
        field, own = self.field(metric), self.measures.estimate(metric, predictor)
        score.margin, score.learning_cost = own.value - field.best.value, field.learning_cost(own)
        score.margin_interval = _bounded(field.interval(own), metric)
        score.verdict = verdict(score.margin_interval)
        score.no_change_verdict = verdict((own - field.baselines["no_change"]).interval())

        squares = 0
        if metric == "accuracy":
            score.metric_interval = score.accuracy_interval
            baselines = [*self.scorer.baselines.values()]
            squares = self.scorer.tally.disagreements[predictor, baselines].max()
        else:
            ends = sorted(METRICS[metric].sign * end for end in own.interval())
            score.metric_interval = [max(0.0, end) for end in _bounded(ends, metric)]

        def at_any_time(lead: Estimate, alpha: float) -> float:
            return sequence_half_width(lead, alpha, squares)

        score.margin_sequence = _bounded(field.interval(own, at_any_time, wary=True), metric)

    def _look_closer(self, score: Score, result: int) -> None:
        """What only results have."""
        if self.scorer.breakdown:
            score.breakdown = breakdown(self.scorer.breakdown, result, self.run.stream.schema)
        if result in self.scorer.blends:
            score.information = self._information(self.scorer.blends[result])
        if result in self.scorer.results[len(self.run.learners) :] and score.margin is not None:
            score.decline = recent_decline(self.measures, result, score.metric)
        if not self.scorer.counts_by_class:
            return
        if self.costs:
            score.cost_range = self.costs.winning_range(result)
        if self._depends_on_costs(score, result):
            score.verdict, score.depends_on_costs = "inconclusive", True

    def _depends_on_costs(self, score: Score, result: int) -> bool:
        """Whether, with no metric chosen, balanced accuracy contradicts the verdict by accuracy."""
        measures, metric = self.measures, "balanced_accuracy"
        chosen = self.scorer.goal.metric or score.metric != "accuracy"
        if chosen or not is_lopsided(measures.class_counts.tolist()):
            return False
        if score.verdict == "better":
            blind = [variant(measures, metric, key) for key in self.scorer.baselines]
            best = max(measures.value(metric, predictor) for predictor in blind)
            return score.metrics[metric] - best < NOTABLE * (1 - best)
        if not measures.has_class_sums:
            return False
        return self.field(metric).interval(measures.estimate(metric, result))[0] > 0

    def _information(self, blend: int) -> Information | None:
        field, own = self.field("brier"), self.measures.estimate("brier", blend)
        blind = field.best.shortfall
        if blind == 0:
            return None
        low, high = (min(1.0, end / blind) for end in field.interval(own))
        accuracy = self.measures.value("accuracy", blend)
        return Information(1 - own.shortfall / blind, [low, high], accuracy)

    def _compare(self, evaluation: Evaluation) -> None:
        estimates = [self.measures.estimate(evaluation.metric, p) for p in self.scorer.results]
        entries = list(zip(evaluation.results, estimates, strict=True))
        for score, own in entries:
            score.among_best = among_best(own, [other for other in estimates if other is not own])
        for (first, own), (second, other) in combinations(entries, 2):
            lead = own - other
            interval = _bounded(lead.interval(), evaluation.metric)
            evaluation.comparisons.append(
                Comparison(first.learner, second.learner, lead.value, interval, verdict(interval))
            )


def _bounded(interval: Interval, metric: str) -> Interval:
    """A share, or a lead in one, lies within ±1."""
    limit = 1.0 if METRICS[metric].sign > 0 else np.inf
    return [float(min(max(end, -limit), limit)) for end in interval]
