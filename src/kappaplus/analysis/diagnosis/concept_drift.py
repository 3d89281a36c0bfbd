"""Does the tie between the inputs and the label change?

Two things change without any drift of the concept. If only the class shares move, the inputs of
each class stay as they were. If only the inputs move, the label of each input stays as it was. So
an interval of the stream must differ from the rest in both ways at once. The second way is measured
by the scores of one logistic model of the whole stream (Zeileis and Hornik 2007).
"""

import math
from typing import NamedTuple

import numpy as np

from kappaplus.analysis.diagnosis import changes
from kappaplus.analysis.diagnosis.counting import around_rows
from kappaplus.analysis.diagnosis.result import Finding
from kappaplus.common.arrays import FloatMatrix, Floats, Ints

MOST_INPUTS = 40
_CURVED_INPUTS = 8  # the first so many also come squared, and multiplied in pairs
_MOST_CLASSES, _FEWEST_MEMBERS = 6, 20
_LOCATING_TERMS = 10
_CONFIRMED, _CLEAR_WAVES = 3.5, 3.2  # standard errors


class _Evidence(NamedTuple):
    """That one class's tie to the inputs changes."""

    scores: Floats  # each term's highest, in any interval
    steps: FloatMatrix  # by row and term, scaled as `changes.locate` needs


def concept_drift(
    inputs: FloatMatrix, labels: Ints, rows: Ints, unit: float, columns: int
) -> Finding | None:
    """Test with long bins and then, for changes too frequent for those, with short ones.

    Args:
        inputs: Standard scores, the most telling column first.
        labels: The label of each row.
        rows: The number of each row in the stream.
        unit: The rows of a season, of which a bin holds a whole number.
        columns: How many columns the inputs were picked from.
    """
    counts = np.bincount(labels)
    classes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= _FEWEST_MEMBERS)]
    classes = classes[1:] if np.count_nonzero(counts) == 2 else classes[:_MOST_CLASSES]
    terms = _terms(inputs)
    tests = (terms.shape[1] + columns - inputs.shape[1] + 2) * len(classes)
    ties = [_Tie(terms, inputs.shape[1], labels, label) for label in classes]
    long, short = (changes.bin_size(len(labels), unit, changes.BINS * n) or 0 for n in (1, 4))
    size = round(long)
    found = [each for tie in ties if (each := tie.test(size, changes.threshold(tests)))]
    if not found and short <= long / 2:
        size = round(short)
        found = [
            each for tie in ties if (each := tie.test(size, changes.threshold(8 * tests), True))
        ]
    if not found:
        return None
    scores = np.concatenate([each.scores for each in found])
    clearest = np.argsort(-scores, kind="stable")[:_LOCATING_TERMS]
    clearest = clearest[scores[clearest] >= 0.6 * scores.max()]
    steps = np.hstack([each.steps for each in found])[:, clearest]
    places = rows[-len(steps) :][changes.locate(steps, 2 * size)].tolist()
    message = (
        f"The tie between the inputs and the label changes {around_rows(places)}, by more than "
        "runs, moving class shares or moving inputs explain. A model has to adapt here, and a "
        "drift detector has something to find."
    )
    return Finding("concept_drift", "notable", "The concept drifts", message, {"rows": places})


class _Tie:
    """The tie between the inputs and one class."""

    def __init__(self, terms: FloatMatrix, linear: int, labels: Ints, label: int) -> None:
        self._terms, self._linear = terms, linear
        self._members = (labels == label).astype(float)
        self._chances = _fitted(terms, self._members)
        # The last column is for a boundary that shifts without turning.
        values = np.column_stack([terms, -self._chances])
        counts = np.maximum(np.bincount(labels), 1)
        means = np.array([np.bincount(labels, column) / counts for column in values.T])
        self._within_class = values - means.T[labels]

    def test(self, size: int, threshold: float, short: bool = False) -> _Evidence | None:
        """With bins of ``size`` rows; what is left over is at the start. ``short`` bins cannot
        outlast runs, so they test only the terms that behave like independent rows."""
        used = slice(len(self._members) % size, None)
        terms, members = self._terms[used], self._members[used]
        residuals = members - self._chances[used]
        given_inputs = np.column_stack([terms * _local(residuals, size)[:, None], residuals])
        given_label = self._within_class[used].copy()
        given_label[:, :-1] *= _local(members, size)[:, None]
        first, first_noise = _scan(given_inputs, size, short)
        second, second_noise = _scan(given_label, size, short)
        both = np.where(first * second > 0, np.minimum(abs(first), abs(second)), 0) * np.sign(first)

        both, waves = both[: -changes.WAVES], both[-changes.WAVES :, : self._linear]
        if changes.joint_score((waves**2).sum(), waves.size) > _CLEAR_WAVES:
            threshold = _CONFIRMED
        direction, interval = self._clearest(both, threshold)
        along = residuals * (terms @ direction[:-1] + direction[-1])
        if not direction.any() or not _holds_on_like_inputs(terms, along, size, interval):
            return None
        steps = (given_inputs / first_noise + given_label / second_noise) / 2
        return _Evidence(np.abs(both).max(axis=0), steps)

    def _clearest(self, scores: FloatMatrix, threshold: float) -> tuple[Floats, int]:
        """The interval that stands out most, in one term or in all the inputs together, and the
        weights of the terms that change there. They are all 0 if none passes ``threshold``."""
        direction = np.zeros(scores.shape[1])
        interval, term = divmod(int(np.abs(scores).argmax()), scores.shape[1])
        joint = changes.joint_score((scores[:, : self._linear] ** 2).sum(axis=1), self._linear)
        if joint.max() > max(threshold, abs(scores[interval, term])):
            interval = int(joint.argmax())
            direction[: self._linear] = scores[interval, : self._linear]
        elif abs(scores[interval, term]) > threshold:
            direction[term] = scores[interval, term]
        return direction, interval


def _holds_on_like_inputs(terms: FloatMatrix, scores: Floats, size: int, interval: int) -> bool:
    """If the inputs move along a boundary too curved for the model, its scores change too. So
    weigh each row by how far its inputs could have come from the other side of the interval (the
    generalised covariance measure of Shah and Peters 2020)."""
    bins = np.arange(len(scores)) // size
    start, end = (edges[interval] for edges in changes.intervals(len(scores) // size))
    inside = ((start <= bins) & (bins < end)).astype(float)
    products = ((inside - _fitted(terms, inside)) * scores)[:, None]
    means = _bin_means(products, size)
    # The interval's own bins carry the evidence, so the step at its ends is not noise.
    parts = [means[:start], means[start:end], means[end:]]
    levelled = np.vstack([part - part.mean() for part in parts if len(part)])
    noise = max(changes.noise_variance(levelled, products.var(axis=0))[0], products.var() / size)
    return bool(means.mean() > _CONFIRMED * math.sqrt(noise / len(means)))


def _scan(series: FloatMatrix, size: int, short: bool) -> tuple[FloatMatrix, Floats]:
    """The scores of the intervals and then the waves, and a row's long-run standard deviation."""
    means = _bin_means(series, size)
    variance = np.einsum("rc,rc->c", series, series) / len(series) + 1e-20
    noise = np.maximum(changes.noise_variance(means, variance), variance / size)
    scores = np.vstack([changes.interval_scores(means, noise), changes.wave_scores(means, noise)])
    if short:
        ratios = changes.typical_noise(means) * size / variance
        repeats = np.einsum("rc,rc->c", series[1:], series[:-1]) / len(series) / variance
        scores *= (ratios > 0.5) & (ratios < 2) & (repeats < 0.4)
    return scores, np.sqrt(noise * size)


def _bin_means(series: FloatMatrix, size: int) -> FloatMatrix:
    return series.reshape(-1, size, series.shape[1]).mean(axis=1)


def _local(values: Floats, size: int) -> Floats:
    """Less their bin's mean, which takes the moving class shares out."""
    return values - np.repeat(_bin_means(values[:, None], size), size)


def _terms(inputs: FloatMatrix) -> FloatMatrix:
    """The inputs and some products of them, made uncorrelated with as little change as can be."""
    first, second = np.triu_indices(min(_CURVED_INPUTS, inputs.shape[1]))
    terms = np.hstack([inputs, inputs[:, first] * inputs[:, second]])
    terms -= terms.mean(axis=0)
    variances, axes = np.linalg.eigh(inputs.T @ inputs / len(inputs))
    linear = terms[:, : inputs.shape[1]] @ (axes / np.sqrt(variances + 0.02) @ axes.T)
    products = terms[:, inputs.shape[1] :]
    products -= linear @ np.linalg.lstsq(linear.T @ linear, linear.T @ products)[0]
    spread = products.std(axis=0)
    return np.hstack([linear, products[:, spread > 0.1] / spread[spread > 0.1]])


def _fitted(terms: FloatMatrix, members: Floats) -> Floats:
    """The probabilities of a logistic regression, by Newton's method with a light ridge."""
    design = np.column_stack([terms, np.ones(len(terms))])
    ridge = np.append(np.full(terms.shape[1], 3.0), 1e-9)
    weights = np.zeros(design.shape[1])
    chances = np.full(len(members), 0.5)
    for _ in range(8):
        # The floor shortens the steps, which could otherwise overshoot where classes separate.
        scaled = design * np.sqrt(np.maximum(chances * (1 - chances), 0.005))[:, None]
        gradient = (members - chances) @ design - ridge * weights
        step = np.linalg.solve(scaled.T @ scaled + np.diag(ridge), gradient)
        weights += step
        chances = (1 + np.tanh(design @ weights / 2)) / 2
        if step @ gradient < 1:
            break
    return chances
