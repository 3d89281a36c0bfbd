"""Any metric of any of a run's predictors: its value, its noise, and its course over time."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from kappaplus.analysis.formulas import FORMULAS, GRADIENTS, LABELLED, ratio
from kappaplus.analysis.intervals import Cosines, Estimate
from kappaplus.common.arrays import FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.evaluation import forecasts
from kappaplus.evaluation.bins import BAND_BITS, BANDS
from kappaplus.evaluation.metrics import METRICS
from kappaplus.evaluation.scoring import Scorer
from kappaplus.evaluation.tally import TRUTH

_STEP = 1e-4  # of a segment's counts, for a numerical derivative


class Measures:
    """For a scorer that has counted some rows. Predictors are numbered as they are there."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer, self.tally = scorer, scorer.tally
        self.rows, self.segments = self.tally.scored, self.tally.points
        self.sizes: Ints = self._by_segment(self.tally.point_hits[:, TRUTH])
        self.class_counts: Ints = self.tally.predicted[TRUTH, 1:]
        self.two_classes = len(self.class_counts) == 2 and bool(self.class_counts.all())
        self.has_entities = scorer.schema.entities is not None
        self._without_class_counts = () if scorer.counts_by_class else scorer.results
        self._cosines = Cosines(self.sizes)
        self.estimate: Callable[[str, int], Estimate] = cache(self._estimate)
        self.value: Callable[[str, int], float] = cache(self._value)
        self.histogram: Callable[[int], tuple[Ints, FloatMatrix]] = cache(self._histogram)

    def allows(self, metric: str, predictor: int) -> bool:
        sums = self.scorer.forecasts.get(predictor)
        match METRICS[metric].kind:
            case "class":
                return predictor not in self._without_class_counts
            case "loss":
                return sums is not None
            case "ranking":
                oriented = metric == "auc" or self.scorer.event is not None
                return sums is not None and sums.ranked and self.two_classes and oriented
            case "cost":
                return self.scorer.goal.miss_cost is not None
        return True

    def _value(self, metric: str, predictor: int) -> float:
        """As users know it: a loss is positive."""
        match METRICS[metric].kind:
            case "class":
                return float(FORMULAS[metric](self.class_totals(predictor)))
            case "ranking":
                return float(FORMULAS[metric](self.histogram(predictor)[1]))
        return float(self._sums(metric, predictor).sum() / self.rows)

    def course(self, metric: str, predictor: int, recent: Callable[[Any], Any]) -> Floats:
        """The metric at each point. ``recent`` turns sums by segment into sums up to each point."""
        sums = recent(self._sums(metric, predictor))
        return FORMULAS[metric](sums) if metric in FORMULAS else sums / recent(self.sizes)

    def mean(self, sums: Any, row_grain: float = 1.0, perfect: float = 0.0) -> Estimate:
        """The mean over rows of something that is summed by segment."""
        value = sums.sum() / self.rows
        swings = (sums - value * self.sizes) / self.rows
        return self._cosines.estimate(value, swings, row_grain / self.rows, perfect)

    def constant(self, value: float) -> Estimate:
        return self.mean(value * self.sizes, perfect=1.0)

    def cost(self, errors: tuple[Any, Any], miss_cost: float) -> Estimate:
        """From the misses and the false alarms in each segment."""
        misses, false_alarms = errors
        return self.mean(-(miss_cost * misses + false_alarms), max(1.0, miss_cost))

    def _estimate(self, metric: str, predictor: int) -> Estimate:
        kind = METRICS[metric].kind
        if kind == "cost":
            return self.cost(self._errors_under_cost(predictor), self.scorer.goal.miss_cost or 1.0)
        sums = self._sums(metric, predictor)
        if kind in ("hits", "loss"):
            return self.mean(sums, perfect=1.0) if kind == "hits" else self.mean(-sums)
        value = self.value(metric, predictor)
        if kind == "ranking":
            swings = self._ranking_swings(metric, predictor)
        else:
            swings = (FORMULAS[metric](self.class_totals(predictor) + _STEP * sums) - value) / _STEP
        present = self.class_counts[self.class_counts > 0]
        grain = float(np.linalg.norm(1 / present)) / max(2, len(present))
        return self._cosines.estimate(value, swings, grain, perfect=1.0)

    def _sums(self, metric: str, predictor: int) -> Any:
        """By segment, what the metric is made from."""
        match metric, METRICS[metric].kind:
            case _, "hits":
                return self._by_segment(self.tally.point_hits[:, predictor])
            case _, "class":
                return self._class_sums(predictor)
            case _, "ranking":
                return self.scorer.forecasts[predictor].bands[: self.segments].astype(float)
            case _, "cost":
                misses, false_alarms = self._errors_under_cost(predictor)
                return (self.scorer.goal.miss_cost or 1.0) * misses + false_alarms
        losses = self.scorer.forecasts[predictor].losses[: self.segments] / forecasts.UNIT
        if metric == "log_loss":
            return losses[:, forecasts.LOG_LOSS]
        # Two classes count once, as in scikit-learn.
        return losses[:, forecasts.SQUARED_ERROR] / (2 if len(self.class_counts) <= 2 else 1)

    def _by_segment(self, at_points: Any) -> Any:
        return np.diff(at_points[: self.segments], axis=0, prepend=0)

    # Counts by class

    @property
    def has_class_sums(self) -> bool:
        return self.tally.recorded_outcomes > 0

    def class_totals(self, predictor: int) -> IntMatrix:
        return _by_kind(self.tally.outcomes, predictor)

    def _class_sums(self, predictor: int) -> Any:
        return self._by_segment(_by_kind(self.tally.point_outcomes[: self.segments], predictor))

    @property
    def class_rows(self) -> IntMatrix:
        """By segment and class."""
        rows: IntMatrix = self._class_sums(TRUTH)[:, LABELLED]
        return rows

    def labels_by_segment(self, event: int) -> tuple[Ints, Ints]:
        """The rows with the event, and those without."""
        events = self.class_rows[:, event : event + 1].sum(axis=1)
        return events, self.sizes - events

    def errors(self, predictor: int, event: int) -> tuple[Ints, Ints]:
        """The misses and false alarms of its predicted classes, by segment."""
        labelled, _, correct = np.moveaxis(self._class_sums(predictor), 1, 0)
        wrong = labelled - correct
        misses = wrong[:, event : event + 1].sum(axis=1)
        return misses, wrong.sum(axis=1) - misses

    def _errors_under_cost(self, predictor: int) -> tuple[Ints, Ints]:
        if predictor not in self.scorer.forecasts:
            return self.errors(predictor, self.scorer.counted_event)
        losses = self.scorer.forecasts[predictor].losses[: self.segments]
        return losses[:, forecasts.MISSES], losses[:, forecasts.FALSE_ALARMS]

    # Rankings

    def _histogram(self, predictor: int) -> tuple[Ints, FloatMatrix]:
        return self.scorer.forecasts[predictor].histogram.bins

    def _ranking_swings(self, metric: str, predictor: int) -> Floats:
        """Segments know their rows' bands, and their summed places in them, but not their bins.
        So within each band, a row's effect is taken as a straight line in its place."""
        keys, counts = self.histogram(predictor)
        band, place = np.divmod(keys, 1 << BAND_BITS)
        sums, swings = self.scorer.forecasts[predictor], np.zeros(self.segments)
        for label, effect in enumerate(GRADIENTS[metric](counts)):
            at_zero, slope = _lines(band, place, effect, counts[label])
            swings += np.einsum("sb,b->s", sums.bands[: self.segments, label], at_zero)
            swings += np.einsum("sb,b->s", sums.places[: self.segments, label], slope)
        return swings


def _by_kind(outcomes: Any, predictor: int) -> Any:
    """From a tally's ``outcomes[..., predictor, outcome]`` to the counts that formulas take."""
    missed, correct = outcomes[..., predictor, 2::2], outcomes[..., predictor, 3::2]
    return np.stack([outcomes[..., TRUTH, 3::2], missed + correct, correct], axis=-2)


def _lines(band: Ints, x: Ints, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The intercept and the slope of each band's least-squares line."""

    def mean(values: Any) -> Floats:
        totals = (np.bincount(band, each, BANDS) for each in (weights * values, weights))
        return np.nan_to_num(ratio(*totals))

    centred = x - mean(x)[band]
    slope = np.nan_to_num(ratio(mean(centred * y), mean(centred**2)))
    return mean(y) - slope * mean(x), slope
