"""Scores over time, with pointwise bands."""

import numpy as np

from kappaplus.analysis.intervals import fieller, wilson
from kappaplus.analysis.kappas import kappas, plain
from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.evaluation.results import BASELINE_NAMES, Curve, Curves
from kappaplus.evaluation.run import Run
from kappaplus.evaluation.tally import TRUTH, Tally

_NORMAL_QUANTILE = 1.96
_LEAST_CHUNKS = 8


def curves(run: Run) -> Curves:
    tally, points = run.tally, run.tally.points
    accuracy, chance = tally.point_accuracy[:points].T, tally.point_chance[:points].T
    no_change, majority = run.baselines["no_change"], run.baselines["majority"]
    rows = _effective_rows(tally)
    inflation, correlation = _local_dependence(tally, rows[-1])
    # As in Wilson's interval, a window with no errors is not taken to have no variance.
    spread = np.sqrt(inflation[:, None] * (accuracy * (1 - accuracy) + 1 / rows) / rows)

    def curve(name: str, p: int) -> Curve:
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
        return Curve(name, **{key: plain(values) for key, values in figures.items()})

    return Curves(
        window=tally.window or None,
        fading=run.settings.fading,
        rows=tally.point_rows[:points].tolist(),
        results=[curve(name, p) for name, p in zip(run.names, run.results, strict=True)],
        baselines={key: curve(BASELINE_NAMES[key], p) for key, p in run.baselines.items()},
        class_prior=plain(tally.point_prior[:points, 1:].T),
    )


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
