"""Two classes when a missed event and a false alarm cost differently."""

from bisect import bisect_left
from functools import cache
from typing import Any

import numpy as np

from kappaplus.analysis.formulas import at_or_above, ratio
from kappaplus.analysis.intervals import ALPHA, Estimate
from kappaplus.analysis.margins import ENSEMBLE, Field, evidence_of_pattern, fixed_answers
from kappaplus.analysis.measures import Measures
from kappaplus.common.arrays import Floats, IntMatrix
from kappaplus.evaluation.bins import BAND_BITS, BANDS, probabilities_at
from kappaplus.evaluation.results import EventCurves, Events, Interval

# Two digits, and about 24 steps to each power of ten.
MISS_COSTS = np.array([float(f"{10 ** (step / 24):.2g}") for step in range(-96, 97)])

_EQUAL_COSTS = len(MISS_COSTS) // 2
_EDGES = probabilities_at(np.arange(BANDS + 1) << BAND_BITS)
_GROUPS, _CURVE_POINTS = 10, 100


class Costs:
    """What gives probabilities raises an alarm above the band's edge nearest to 1 / (1 + cost).

    If no class is named as the event, it is the rarer one.
    """

    def __init__(self, measures: Measures) -> None:
        self.measures, self.scorer = measures, measures.scorer
        named = self.scorer.event
        self.event = int(measures.class_counts.argmin()) if named is None else named
        self._flipped = self.event != self.scorer.counted_event
        self._cuts = np.abs(_EDGES[:, None] - 1 / (1 + MISS_COSTS)).argmin(axis=0)
        self._pattern = evidence_of_pattern(measures)
        self._errors, self._field = cache(self._errors_at_each), cache(self._field_at)

    def winning_range(self, predictor: int) -> Interval | None:
        """The miss costs at which it clearly beats every blind baseline, around its best one."""
        blind = np.min([self._totals(p) for p in self.scorer.baselines.values()], axis=0)
        saved = self.value(predictor) - np.maximum(1 - blind / self._fixed_totals(), 0)
        best = int(saved.argmax())

        def wins(step: int, alpha: float = ALPHA) -> bool:
            if saved[step] <= 0:
                return False
            own, field = self._estimate(predictor, step), self._field(step)
            return field.interval(own, lambda lead, _: lead.half_width(alpha))[0] > 0

        # The best cost is picked from many, so it takes a stricter test than accuracy's own cost.
        if not wins(best, ALPHA / 25):
            best = _EQUAL_COSTS
            if not wins(best):
                return None
        low = bisect_left(range(best), True, key=wins)
        beyond = bisect_left(range(len(MISS_COSTS)), True, best, key=lambda step: not wins(step))
        return [float(MISS_COSTS[low]), float(MISS_COSTS[beyond - 1])]

    def value(self, predictor: int) -> Floats:
        """At each miss cost, the share saved of the cost of always or never raising an alarm."""
        return 1 - self._totals(predictor) / self._fixed_totals()

    def curves(self, names: list[str]) -> Events:
        """For the costs within a factor of 100 of the one at which the two fixed answers tie."""
        counts = self.measures.class_counts
        tie = counts[1 - self.event] / counts[self.event]
        shown = np.abs(np.log(MISS_COSTS / tie)) <= np.log(100)

        def of(name: str, predictor: int) -> EventCurves:
            series = *self._precision_and_recall(predictor), *self._reliability(predictor)
            return EventCurves(name, *(s.tolist() for s in (*series, self.value(predictor)[shown])))

        results = [*map(of, names, self.scorer.results)]
        blind = of("Blind ensemble", self.scorer.blind[ENSEMBLE])
        return Events(MISS_COSTS[shown].tolist(), results, blind)

    def _errors_at_each(self, predictor: int) -> tuple[IntMatrix, IntMatrix]:
        """Misses and false alarms, by segment and miss cost."""
        if predictor not in self.scorer.forecasts:
            errors = np.array(self.measures.errors(predictor, self.event))[..., None]
            misses, false_alarms = np.broadcast_to(errors, (*errors.shape[:2], len(MISS_COSTS)))
            return misses, false_alarms
        bands = self._oriented(self.scorer.forecasts[predictor].bands[: self.measures.segments])
        alarms = at_or_above(bands.astype(np.int64))
        return alarms[:, 1, :1] - alarms[:, 1, self._cuts], alarms[:, 0, self._cuts]

    def _oriented(self, histogram: Any) -> Any:
        return histogram[..., ::-1, ::-1] if self._flipped else histogram

    def _totals(self, predictor: int) -> Floats:
        misses, false_alarms = self._errors(predictor)
        return MISS_COSTS * misses.sum(axis=0) + false_alarms.sum(axis=0)

    def _fixed_totals(self) -> Floats:
        counts = self.measures.class_counts
        return np.minimum(MISS_COSTS * counts[self.event], counts[1 - self.event])

    def _estimate(self, predictor: int, step: int) -> Estimate:
        misses, false_alarms = self._errors(predictor)
        return self.measures.cost((misses[:, step], false_alarms[:, step]), MISS_COSTS[step])

    def _field_at(self, step: int) -> Field:
        return Field(
            {key: self._estimate(p, step) for key, p in self.scorer.baselines.items()},
            fixed_answers(self.measures, self.event, MISS_COSTS[step]),
            self._estimate(self.scorer.blind["informed"], step),
            self._estimate(self.scorer.blind["knowing"], step),
            self._pattern,
        )

    def _histogram(self, predictor: int) -> tuple[Floats, Any]:
        """Rising probabilities of the event, and the rows of each label that were given them."""
        sums = self.scorer.forecasts[predictor]
        if sums.ranked:
            keys, counts = self.measures.histogram(predictor)
            middles = probabilities_at(keys)
        else:
            counts = sums.bands.sum(axis=0, dtype=float)
            used = counts.any(axis=0)
            middles, counts = ((_EDGES[:-1] + _EDGES[1:]) / 2)[used], counts[:, used]
        return 1 - middles[::-1] if self._flipped else middles, self._oriented(counts)

    def _precision_and_recall(self, predictor: int) -> tuple[Floats, Floats]:
        if predictor in self.scorer.forecasts:
            false_alarms, caught = at_or_above(self._histogram(predictor)[1])[:, ::-1]
            levels = np.linspace(0, caught[-1], _CURVE_POINTS + 1)[1:]
            kept = np.unique(np.searchsorted(caught, levels))
            caught, alarms = caught[kept], (caught + false_alarms)[kept]
        else:
            _, alarms, caught = self.measures.class_totals(predictor)[:, self.event, None]
        return ratio(caught, alarms), caught / self.measures.class_counts[self.event]

    def _reliability(self, predictor: int) -> tuple[Floats, Floats]:
        """In groups with equal shares of the spread p(1 - p), whose rates are equally certain."""
        if predictor not in self.scorer.forecasts:
            return np.zeros(0), np.zeros(0)
        chances, counts = self._histogram(predictor)
        rows = counts.sum(axis=0)
        spread = rows * np.maximum(chances * (1 - chances), 1e-3)
        group = (_GROUPS * (np.cumsum(spread) - spread / 2) / spread.sum()).astype(int)
        size, expected, events = (np.bincount(group, w) for w in (rows, rows * chances, counts[1]))
        return expected[size > 0] / size[size > 0], events[size > 0] / size[size > 0]
