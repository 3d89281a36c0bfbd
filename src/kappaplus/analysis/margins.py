"""The lead over the best predictor that never looks at the inputs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from kappaplus.analysis.intervals import ALPHA, Estimate
from kappaplus.analysis.measures import Measures
from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.results import Interval, Verdict

ENSEMBLE = "blind_ensemble"

# A lead is worth a mention if it removes this share of the loser's shortfall from a perfect score.
NOTABLE = 0.05

# A predictor that knew the labels' pattern is taken to gain at most this many times what the
# ensemble has plainly gained from it. So labels that show no pattern cost a model nothing.
_UNLEARNED = 8.0

# The cost of learning, as multiples of what the ensemble would gain by seeing each label first. In
# theory it is a half, but the ensemble also lags behind a pattern that moves.
_USUAL, _SLOWEST = 2 / 3, 3.0


def verdict(interval: Interval) -> Verdict:
    low, high = interval
    return "better" if low > 0 else "worse" if high < 0 else "inconclusive"


@dataclass(frozen=True)
class Field:
    """The blind predictors that a result must beat, on one metric.

    Attributes:
        baselines: By key.
        guesses: What guessing would score if it knew the classes' shares.
        informed: The value of the ensemble's informed variant.
        pattern: The share of the cost of learning that is allowed for.
    """

    baselines: dict[str, Estimate]
    guesses: Sequence[Estimate]
    informed: float
    pattern: float = 1.0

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

    @property
    def evidence(self) -> float:
        """From 0 to 1: how plainly the ensemble gains from a pattern in the labels."""
        ensemble, shares = self.baselines[ENSEMBLE], [1.0]
        plain = [self.baselines[key] for key in ("no_change", "majority")]
        for gain in (ensemble - other for other in [*plain, *self.guesses]):
            noise = gain.variance**0.5
            shares.append(_UNLEARNED * (gain.value - noise) / max(self._foresight, noise))
        return max(0.0, min(shares))

    @property
    def _foresight(self) -> float:
        return max(0.0, self.informed - self.baselines[ENSEMBLE].value)

    def learning_cost(self, own: Estimate) -> float:
        """How much better the ensemble would have done, had it known the pattern from row 1.

        The truth lies between a forecast made before a label is learned and one made
        after. That misses a pattern which the ensemble was slow to notice, so the cost is raised,
        within bounds, to the part of the result's lead that does not last into the second half.
        """
        swings = (own - self.baselines[ENSEMBLE]).swings
        passing = 2 * float(swings[: len(swings) // 2].sum())
        return self.pattern * min(
            max(passing, _USUAL * self._foresight), _SLOWEST * self._foresight
        )

    def interval(
        self, own: Estimate, half_width: Callable[[Estimate, float], float] = Estimate.half_width
    ) -> Interval:
        """For the lead over the strongest blind predictor, whichever that truly is.

        The lead is the least of the leads over each. Its lower end needs no correction, as it is
        too high only if the bound against the true strongest is. The upper end could come from any
        baseline that was lucky, so they share the error rate. Identical baselines count once.
        """
        best = self.best

        def lowest(rival: Estimate) -> float:
            # Were a far weaker rival truly the strongest, its errors would be fewer and vary less.
            calmer = best.shortfall / rival.shortfall if rival.shortfall > best.shortfall else 1.0
            return own.value - rival.value - calmer * half_width(own - rival, ALPHA)

        rivals = distinct(self.baselines.values())
        allowed = lowest(self.baselines[ENSEMBLE]) - self.learning_cost(own)
        leads = [own - rival for rival in rivals]
        high = min(lead.value + half_width(lead, ALPHA / len(leads)) for lead in leads)
        return [min(allowed, *map(lowest, [*rivals, *self.guesses])), high]


def field_of(measures: Measures, metric: str) -> Field:
    """A proper loss always allows for learning, which costs a result little. By other metrics
    even a faint pattern would be worth much, so the labels must show one."""
    field = _field(measures, metric)
    if METRICS[metric].kind == "loss":
        return field
    return replace(field, pattern=max(field.evidence, evidence_of_pattern(measures)))


def evidence_of_pattern(measures: Measures) -> float:
    metrics = ["accuracy", "balanced_accuracy"] if measures.has_class_sums else ["accuracy"]
    return max(_field(measures, metric).evidence for metric in metrics)


def _field(measures: Measures, metric: str) -> Field:
    def estimate(key: str) -> Estimate:
        return measures.estimate(metric, variant(measures, metric, key))

    allowed = [key for key, p in measures.scorer.baselines.items() if measures.allows(metric, p)]
    baselines = {key: estimate(key) for key in allowed}
    return Field(baselines, _guesses(measures, metric), estimate("informed").value)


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
