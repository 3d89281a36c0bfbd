"""Scores over time, with pointwise bands."""

from functools import partial
from typing import Any

import numpy as np

from kappaplus.analysis.intervals import fieller, wilson
from kappaplus.analysis.kappas import kappas, plain
from kappaplus.analysis.margins import variant
from kappaplus.analysis.measures import Measures
from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.evaluation.results import BASELINE_NAMES, Curve, Curves
from kappaplus.evaluation.run import Run
from kappaplus.evaluation.tally import TRUTH, Tally

_NORMAL_QUANTILE = 1.96
_LEAST_CHUNKS = 8


def curves(run: Run, measures: Measures, metric: str) -> Curves:
    scorer, tally, points = run.scorer, measures.tally, measures.segments
    accuracy, chance = tally.point_accuracy[:points].T, tally.point_chance[:points].T
    no_change, majority = scorer.baselines["no_change"], scorer.baselines["majority"]
    rows = _effective_rows(tally)
    inflation, correlation = _local_dependence(tally, rows[-1])
    # As in Wilson's interval, a window with no errors is not taken to have no variance.
    spread = np.sqrt(inflation[:, None] * (accuracy * (1 - accuracy) + 1 / rows) / rows)

    # Metrics other than accuracy are summed by segment, so their window is whole segments.
    span = -(-tally.window // tally.stride)
    recent = partial(_windowed, span) if span else partial(_faded, tally.fading**measures.sizes)

    def curve(name: str, p: int, standing_in: int) -> Curve:
        figures = kappas(accuracy[p], chance[p], accuracy[no_change], accuracy[majority])
        low, high = wilson(accuracy[p], rows / inflation[p])
        least, most = fieller(
            1 - accuracy[p],
            1 - accuracy[no_change],
            spread[p] ** 2,
            spread[no_change] ** 2,
            correlation[p, no_change] * spread[p] * spread[no_change],
            _NORMAL_QUANTILE,
        )
        figures |= {"accuracy": accuracy[p], "accuracy_low": low, "accuracy_high": high}
        figures |= {"kappa_plus_low": 1 - most, "kappa_plus_high": 1 - least}
        if metric != "accuracy":
            figures["metric"] = measures.course(metric, standing_in, recent)
        return Curve(name, **{key: plain(values) for key, values in figures.items()})

    dates = [*map(run.stream.schema.clock.date, tally.point_times[:points])]
    return Curves(
        window=tally.window or None,
        fading=run.settings.fading,
        rows=tally.point_rows[:points].tolist(),
        results=[*map(curve, run.names, scorer.results, scorer.results)],
        baselines={
            key: curve(BASELINE_NAMES[key], p, variant(measures, metric, key))
            for key, p in scorer.baselines.items()
        },
        class_prior=plain(tally.point_prior[:points, 1:].T),
        dates=[*filter(None, dates)] if all(dates) else None,
        metric_window=span * tally.stride or None,
    )


def _windowed(span: int, sums: Any) -> Any:
    totals = np.cumsum(sums, axis=0)
    totals[span:] = totals[span:] - totals[:-span]
    return totals


def _faded(factors: Any, sums: Any) -> Any:
    totals = sums.astype(float)
    for segment in range(1, len(totals)):
        totals[segment] += factors[segment] * totals[segment - 1]
    return totals


def _effective_rows(tally: Tally) -> Floats:
    """At each point, how many equally weighted rows would give the same variance."""
    seen = tally.point_hits[: tally.points, TRUTH].astype(float)
    if tally.window:
        return np.minimum(seen, tally.window)
    faded = tally.fading**seen
    return (1 + tally.fading) / (1 - tally.fading) * (1 - faded) / (1 + faded)


def _local_dependence(tally: Tally, window: float) -> tuple[Floats, FloatMatrix]:
    """How far each predictor's hits vary more than independent ones, and their correlations.

    Both come from the steps between neighbouring chunks of a third of a window, which see runs
    of errors but not the slow drift that a curve is there to show.
    """
    complete = tally.scored // tally.stride
    step = max(1, min(round(window / 3 / tally.stride), complete // _LEAST_CHUNKS))
    hits = np.diff(tally.point_hits[step - 1 : complete : step], axis=0, prepend=0)
    shares = hits / (step * tally.stride)
    steps = np.diff(hits, axis=0).astype(float)
    covariance = np.einsum("kp,kq->pq", steps, steps) / max(1, 2 * len(steps))
    independent = step * tally.stride * (shares * (1 - shares)).mean(axis=0)
    variance = np.maximum(covariance.diagonal(), 1e-12)
    inflation = np.maximum(1, variance / np.maximum(independent, 0.25))
    return inflation, covariance / np.sqrt(np.outer(variance, variance))
