"""The lead over the best predictor that never looks at the inputs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from kappaplus.analysis.foresight import foresight
from kappaplus.analysis.intervals import ALPHA, Estimate
from kappaplus.analysis.measures import Measures
from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.results import Interval, Verdict

HalfWidth: TypeAlias = Callable[[Estimate, float], float]  # of a lead's interval, at an error rate

ENSEMBLE = "blind_ensemble"

# A lead is worth a mention if it removes this share of the loser's shortfall from a perfect score.
NOTABLE = 0.05

# A predictor that knew the labels' pattern is taken to gain at most this many times what the
# ensemble has gained from it beyond chance. So labels that show no pattern cost a model nothing.
_UNLEARNED = 4.0

# The cost of learning, as multiples of what a variant shows. In theory it is 1, but the
# ensemble lags behind a pattern that moves, and does not know all that it has still to learn.
_USUAL, _AMPLE, _SLOWEST = 4 / 3, 2.0, 4.0

# Where a regime flips, both variants miss what lagging costs in accuracy. It is taken to be at
# least this share of the informed variant's gain in Brier score.
_FROM_BRIER = 1 / 3


def verdict(interval: Interval) -> Verdict:
    low, high = interval
    return "better" if low > 0 else "worse" if high < 0 else "inconclusive"


@dataclass(frozen=True)
class Field:
    """The blind predictors that a result must beat, on one metric.

    Attributes:
        baselines: By key.
        guesses: What guessing would score if it knew the classes' shares.
        informed: The ensemble's informed variant.
        knowing: Its knowing variant, unless the metric needs a tuned one.
        pattern: The share of the cost of learning that is allowed for.
        least_cost: Of learning, whatever the variants show.
        foresight: What knowing the classes' final shares would add to the ensemble's score.
    """

    baselines: dict[str, Estimate]
    guesses: Sequence[Estimate]
    informed: Estimate
    knowing: Estimate | None
    pattern: float = 1.0
    least_cost: Estimate | None = None
    foresight: float = 0.0

    @property
    def strongest(self) -> str:
        return max(self.baselines, key=lambda key: self.baselines[key].value)

    @property
    def best(self) -> Estimate:
        return self.baselines[self.strongest]

    @property
    def stands_out(self) -> bool:
        """Whether the strongest is clearly stronger than No-Change."""
        no_change = self.baselines["no_change"]
        lead = self.best - no_change
        return lead.value > max(lead.half_width(), NOTABLE * no_change.shortfall)

    def evidence(self, plain: Sequence[str]) -> float:
        """From 0 to 1: how plainly the ensemble gains from a pattern that these baselines miss."""
        ensemble, shares = self.baselines[ENSEMBLE], [1.0]
        cost = (self.informed.value - ensemble.value) / 2
        for other in [*(self.baselines[key] for key in plain), *self.guesses]:
            gain = ensemble - other
            noise = gain.half_width()
            shares.append(_UNLEARNED * (gain.value - noise) / max(cost, noise / 2))
        return max(0.0, min(shares))

    def learning_cost(self, own: Estimate, half_width: HalfWidth = Estimate.half_width) -> float:
        """How far to lower the bound on a lead over the ensemble, so that it holds for a lead over
        a predictor that knew the pattern from row 1.

        Two variants each show how far ahead that predictor would be, and the dearer counts. The
        informed one shows too little where few forecasts come near a change of decision, and the
        knowing one where the ensemble is less sure than it could be.
        """
        ensemble = self.baselines[ENSEMBLE]
        gains = [0.5 * (self.informed - ensemble)]
        gains += [self.knowing - ensemble] if self.knowing else []
        gains += [self.least_cost] if self.least_cost else []
        allowed = (self._allowance(own - ensemble, gain, half_width) for gain in gains)
        return (max(0.0, *allowed) if self.pattern else 0.0) + _USUAL * self.foresight

    def _allowance(self, lead: Estimate, gain: Estimate, half_width: HalfWidth) -> float:
        """If the ensemble was slow to notice the pattern, it lost more than ``gain``, by the part
        of the lead that does not last. Most learning is done early, so the second half alone may
        give the better bound; the two bounds share the error rate."""
        cost, later_cost = (replace(g, value=max(0.0, g.value)) for g in (gain, gain.later))

        def lowest(figure: Estimate, alpha: float = ALPHA) -> float:
            return figure.value - half_width(figure, alpha)

        usual, most = self.pattern * _USUAL, self.pattern * _SLOWEST * cost.value
        net = lead - usual * cost
        passing = min(net.value - (lead.later.value - usual * later_cost.value), most)
        overall = lowest(net, ALPHA / (1 + self.pattern)) - max(0.0, passing)
        later = lowest(lead.later - _AMPLE * later_cost, ALPHA / 2)
        return lowest(lead) - max(overall, later)

    def interval(
        self, own: Estimate, half_width: HalfWidth = Estimate.half_width, wary: bool = False
    ) -> Interval:
        """For the lead over the strongest blind predictor, whichever that truly is.

        The lead is the least of the leads over each. Its lower end needs no correction, as it is
        too high only if the bound against the true strongest is. The upper end could come from any
        baseline that was lucky, so they share the error rate. Identical baselines count once.
        A ``wary`` interval takes the noise of weaker baselines in full.
        """
        best = self.best

        def lowest(rival: Estimate) -> float:
            # Were a far weaker rival truly the strongest, its errors would be fewer and vary less.
            is_weaker = rival.shortfall > best.shortfall and not wary
            calmer = best.shortfall / rival.shortfall if is_weaker else 1.0
            return own.value - rival.value - calmer * half_width(own - rival, ALPHA)

        rivals = distinct(self.baselines.values())
        allowed = lowest(self.baselines[ENSEMBLE]) - self.learning_cost(own, half_width)
        leads = [own - rival for rival in rivals]
        high = min(lead.value + half_width(lead, ALPHA / len(leads)) for lead in leads)
        return [min(allowed, *map(lowest, [*rivals, *self.guesses])), high]


def field_of(measures: Measures, metric: str) -> Field:
    """A proper loss always allows for learning, which costs a result little. By other metrics
    even a faint pattern would be worth much, so the labels must show one."""
    field = _field(measures, metric)
    if METRICS[metric].kind == "loss":
        return field
    field = replace(field, pattern=evidence_of_pattern(measures, metric))
    if METRICS[metric].kind == "class" and measures.has_class_sums:
        return replace(field, foresight=foresight(measures, metric))
    if metric != "accuracy":
        return field
    brier = _field(measures, "brier")
    return replace(field, least_cost=_FROM_BRIER * (brier.informed - brier.baselines[ENSEMBLE]))


def evidence_of_pattern(measures: Measures, metric: str = "accuracy") -> float:
    """Runs count as a pattern where No-Change must learn them too: its first guess of an entity's
    rate is a single label, and its ranking of rows rests on the hit rates so far."""
    learns = measures.has_entities or METRICS[metric].kind == "ranking"
    plain = ["majority"] if learns else ["majority", "no_change"]
    metrics = {metric, "accuracy", "balanced_accuracy" if measures.has_class_sums else metric}
    return max(_field(measures, each).evidence(plain) for each in metrics)


def _field(measures: Measures, metric: str) -> Field:
    def estimate(key: str) -> Estimate:
        return measures.estimate(metric, variant(measures, metric, key))

    allowed = [key for key, p in measures.scorer.baselines.items() if measures.allows(metric, p)]
    baselines = {key: estimate(key) for key in allowed}
    knowing = None if METRICS[metric].kind == "class" else estimate("knowing")
    return Field(baselines, _guesses(measures, metric), estimate("informed"), knowing)


def variant(measures: Measures, metric: str, key: str) -> int:
    """The predictor that stands for a blind one. The ensemble is tuned where that scores more."""
    blind = measures.scorer.blind
    tuned = {ENSEMBLE: "tuned", "informed": "tuned and informed"}.get(key)
    if tuned is None or METRICS[metric].kind != "class":
        return blind[key]
    return max(blind[key], blind[tuned], key=lambda predictor: measures.value(metric, predictor))


def _guesses(measures: Measures, metric: str) -> list[Estimate]:
    if METRICS[metric].kind == "class" or metric == "auc":
        return [measures.constant(1 / (measures.class_counts > 0).sum())]
    if metric == "average_precision":
        events, _ = measures.labels_by_segment(measures.scorer.counted_event)
        return [measures.mean(events, perfect=1.0)]
    if metric == "cost":
        miss_cost = measures.scorer.goal.miss_cost or 1.0
        return fixed_answers(measures, measures.scorer.counted_event, miss_cost)
    return []


def fixed_answers(measures: Measures, event: int, miss_cost: float) -> list[Estimate]:
    """The costs of never raising an alarm, and of always raising one."""
    events, others = measures.labels_by_segment(event)
    return [measures.cost(errors, miss_cost) for errors in [(events, 0), (0, others)]]


def among_best(own: Estimate, others: Iterable[Estimate]) -> bool:
    """Whether none of the others is clearly better: multiple comparisons with the best."""
    rivals = distinct(others)
    return all((own - rival).interval(ALPHA / len(rivals))[1] >= 0 for rival in rivals)


def distinct(estimates: Iterable[Estimate]) -> list[Estimate]:
    kept: list[Estimate] = []
    for estimate in estimates:
        if not any(map(estimate.equals, kept)):
            kept.append(estimate)
    return kept
