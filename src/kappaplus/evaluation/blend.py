"""Blends a model's output with BlindEnsemble's forecast, online, as labels are revealed."""

import math

import numpy as np

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, kernel, scratch, sized
from kappaplus.learners.batch import ARRIVAL, Batch

_BLIND, _MODEL, _BIAS = range(3)  # the terms of a class's score
_TERMS = 3
_PRIOR_PRECISION = 20.0, 0.01, 0.01  # weak for the model, whose output may have any scale
_FADING = 1 - 1 / 20_000
_LEAST = 1e-7  # probability that is believed


class Blend(State):
    """Multinomial logistic regression by online Newton steps (Hazan, Agarwal and Kale 2007).

    A class's score is a weighted sum of the logarithm of the blind forecast and the model's
    *evidence*: the logarithm of its probability, or 1 for the class that it predicts. With two
    classes there is also a bias. It starts as the blind forecast.
    """

    classes: int
    tickets: int
    weights: Floats = sized(_TERMS)
    curvature: FloatMatrix = sized(_TERMS, _TERMS)  # symmetric; the upper triangle is kept
    held: FloatCube = sized("tickets", 2, "classes", fill=-np.inf)  # the terms of waiting rows
    forecast: Floats = scratch("classes")
    with_bias: bool = scratch()

    def __init__(self) -> None:
        super().__init__()
        self.grow()
        self.weights[_BLIND] = 1.0

    def run(
        self, batch: Batch, labels: Ints, blind: FloatMatrix, output: np.ndarray, likeliest: Ints
    ) -> FloatMatrix:
        """The blended forecasts of the batch's arrivals.

        Args:
            labels: Those of the batch's events, coded like the rest.
            blind: From `logarithms`.
            output: The model's predictions or probabilities.
            likeliest: Filled with the blend's predictions.
        """
        if output.ndim == 1:
            evidence = (output[:, None] == np.arange(blind.shape[1])).astype(float)
        else:
            evidence = np.log(np.maximum(output, _LEAST))
        if (needed := int(batch.tickets.max()) + 1) > self.tickets:
            self.tickets = max(needed, 2 * self.tickets)
        self.classes = blind.shape[1]
        self.grow()
        blended = np.empty_like(blind)
        _play(self, batch.rows, labels, batch.tickets, blind, evidence, blended, likeliest)
        return blended

    @inline
    def predict(self, terms: FloatMatrix) -> None:
        forecast, weights = self.forecast, self.weights
        known = 0
        for label in range(len(forecast)):
            known += terms[_BLIND, label] > -np.inf
        self.with_bias = known <= 2
        highest = -np.inf
        for label in range(len(forecast)):
            score = terms[_BLIND, label]
            if score > -np.inf:  # a class that no revealed label has had stays impossible
                score = weights[_BLIND] * score + weights[_MODEL] * terms[_MODEL, label]
                score += weights[_BIAS] * (self.with_bias and label == 0)
            forecast[label], highest = score, max(highest, score)
        total = 0.0
        for label in range(len(forecast)):
            score = forecast[label]
            forecast[label] = 1.0 if score == highest else math.exp(score - highest)
            total += forecast[label]
        for label in range(len(forecast)):
            forecast[label] /= total

    @inline
    def learn(self, terms: FloatMatrix, label: int) -> None:
        """After `predict`. The gradient is how far the label's terms exceed their expectation."""
        if terms[_BLIND, label] == -np.inf:
            return
        blind = model = 0.0
        for other in range(self.classes):
            if self.forecast[other] > 0:
                blind += self.forecast[other] * (terms[_BLIND, label] - terms[_BLIND, other])
                model += self.forecast[other] * (terms[_MODEL, label] - terms[_MODEL, other])
        bias = (label == 0) - self.forecast[0] if self.with_bias else 0.0
        gradient = blind, model, bias
        # Midway between the true curvature, which is too low after a surprise, and the squared
        # gradient, which is too low in a long run of none.
        scale = 0.5 / max(1 - self.forecast[label], 1e-12)
        for i in range(_TERMS):
            for j in range(i, _TERMS):
                added = scale * gradient[i] * gradient[j]
                self.curvature[i, j] = _FADING * self.curvature[i, j] + added
        self.step(blind, model, bias)

    @inline
    def step(self, x: float, y: float, z: float) -> None:
        """Add the gradient, divided by the curvature, to the weights: Cramer's rule."""
        m = self.curvature
        a, b, c = m[0, 0] + _PRIOR_PRECISION[0], m[0, 1], m[0, 2]
        d, e, f = m[1, 1] + _PRIOR_PRECISION[1], m[1, 2], m[2, 2] + _PRIOR_PRECISION[2]
        xx, xy, xz = d * f - e * e, c * e - b * f, b * e - c * d
        yy, yz, zz = a * f - c * c, b * c - a * e, a * d - b * b
        scale = 1 / (a * xx + b * xy + c * xz)
        self.weights[0] += scale * (xx * x + xy * y + xz * z)
        self.weights[1] += scale * (xy * x + yy * y + yz * z)
        self.weights[2] += scale * (xz * x + yz * y + zz * z)


def logarithms(probabilities: FloatMatrix) -> FloatMatrix:
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


@kernel
def _play(
    blend: Blend,
    rows: Ints,
    labels: Ints,
    tickets: Ints,
    blind: FloatMatrix,
    evidence: FloatMatrix,
    blended: FloatMatrix,
    likeliest: Ints,
) -> None:
    predicted = -1  # the row whose forecast is at hand
    for event in range(len(rows)):
        row, label = rows[event], labels[event]
        terms = blend.held[tickets[row]]
        if label == ARRIVAL:
            for other in range(blend.classes):
                terms[_BLIND, other], terms[_MODEL, other] = blind[row, other], evidence[row, other]
        if row != predicted:
            blend.predict(terms)
        if label == ARRIVAL:
            predicted, best = row, 0
            for other in range(blend.classes):
                blended[row, other] = blend.forecast[other]
                best = other if blend.forecast[other] > blend.forecast[best] else best
            likeliest[row] = best
        else:
            predicted = -1
            blend.learn(terms, label)
