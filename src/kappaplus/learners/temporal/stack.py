"""Combines the experts' opinions, with weights that a Kalman filter learns."""

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.compiled import State, inline, sized
from kappaplus.compiled.elementary import log
from kappaplus.compiled.lanes import LANES, load, padded, store
from kappaplus.compiled.vectors import fill, sum_of
from kappaplus.learners.temporal.expert import TINY, dot, softmax

_FLOOR = 0.01  # added to a probability before its logarithm, so that no opinion has a veto
_LINEAR = 3.0  # brings probabilities to the scale of their logarithms
_FIRST_VARIANCE = 0.02  # of each weight
_WANDER = 3e-6  # the variance that each weight gains with a mistake


class Stack(State):
    """A softmax over weighted evidence, with the same weights for every class.

    Each opinion gives two pieces of evidence: its probabilities, and their logarithms. Opinions
    are much alike, so gradient descent would be slow to tell them apart. The filter keeps the
    covariance of the weights, and lets them wander so as to follow drift.
    """

    terms: int  # a multiple of `LANES`
    weights: Floats
    covariance: FloatMatrix
    evidence: FloatMatrix = sized("terms", "classes")
    shares: Floats = sized("classes")
    contrast: Floats = sized("terms")
    direction: Floats = sized("terms")

    def __init__(self, first_weights: Floats) -> None:
        terms = padded(2 * len(first_weights))
        weights = np.zeros(terms)
        weights[: 2 * len(first_weights) : 2] = first_weights
        super().__init__(terms=terms, weights=weights, covariance=_FIRST_VARIANCE * np.eye(terms))

    def combine(self, advice: FloatMatrix, classes: int) -> Floats:
        evidence, weights, shares = self.evidence, self.weights, self.shares
        fill(shares, 0.0)
        for opinion in range(len(advice)):
            scale = 1 / (sum_of(advice[opinion]) + TINY)
            for start in range(0, classes, LANES):
                probability = load(advice[opinion], start) * scale
                linear, logarithm = _LINEAR * probability, log(probability + _FLOOR)
                store(evidence[2 * opinion], start, logarithm)
                store(evidence[2 * opinion + 1], start, linear)
                score = weights[2 * opinion] * logarithm + weights[2 * opinion + 1] * linear
                store(shares, start, load(shares, start) + score)
        softmax(shares, classes, shares)
        return shares

    @inline
    def support(self, opinion: int, label: int) -> float:
        """What an opinion added to a class's score, in the latest `combine`."""
        weights, evidence, term = self.weights, self.evidence, 2 * opinion
        return weights[term] * evidence[term, label] + weights[term + 1] * evidence[term + 1, label]

    def update(self, label: int) -> None:
        """After `combine`. The row counts as a contest of its label with all other classes."""
        miss = 1 - self.shares[label]
        if miss < 1e-3:
            return
        self.find_contrast(label, miss)
        contrast, direction = self.contrast, self.direction
        variance = 0.0
        for term in range(self.terms):
            direction[term] = dot(self.covariance[term], contrast)
            variance += direction[term] * contrast[term]
        # Between the true curvature, miss * (1 - miss), and the squared gradient.
        curvature = miss / 2
        damping = 1 / (1 + curvature * variance)
        for term in range(self.terms):
            self.weights[term] += miss * damping * direction[term]
            line = self.covariance[term]
            for start in range(0, self.terms, LANES):
                learned = curvature * damping * (direction[term] * load(direction, start))
                store(line, start, load(line, start) - learned)
            line[term] += _WANDER * miss

    @inline
    def find_contrast(self, label: int, miss: float) -> None:
        """The evidence for the label, less its mean for the other classes."""
        for term in range(self.terms):
            mean = dot(self.evidence[term], self.shares)
            self.contrast[term] = (self.evidence[term, label] - mean) / miss
