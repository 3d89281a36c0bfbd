"""Combines the experts' opinions, with weights that a Kalman filter learns."""

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.compiled import State, inline, scratch
from kappaplus.compiled.elementary import log
from kappaplus.compiled.lanes import LANES, load, padded, store
from kappaplus.compiled.vectors import fill, largest_of, sum_of
from kappaplus.learners.core.weight_filter import WeightFilter, dot
from kappaplus.learners.temporal.expert import TINY, softmax

_FLOOR = 0.01  # added to a probability before its logarithm, so that no opinion has a veto
_LINEAR = 3.0  # brings probabilities to the scale of their logarithms
_FIRST_VARIANCE = 0.02  # of each weight
_WANDER = 3e-6  # the variance that each weight gains with a mistake


def _terms_of(opinions: range) -> slice:
    return slice(2 * opinions.start, 2 * opinions.stop)


def dismiss(opinions: range, weights: Floats, covariance: FloatMatrix) -> None:
    """Give some opinions no weight, and have the others stand in for them."""
    own = _terms_of(opinions)
    shifts = np.linalg.solve(covariance[own, own], covariance[own]).T
    weights -= shifts @ weights[own]
    covariance -= shifts @ covariance[own]
    covariance[...] = (covariance + covariance.T) / 2
    weights[own] = covariance[own] = covariance[:, own] = 0.0


class Stack(State, version=2):
    """A softmax over weighted evidence, with the same weights for every class.

    Each opinion gives two pieces of evidence: its probabilities, and their logarithms.
    """

    terms: int  # a multiple of `LANES`
    filter: WeightFilter
    evidence: FloatMatrix = scratch("terms", "classes")
    shares: Floats = scratch("classes")

    def __init__(self, first_weights: Floats) -> None:
        terms = padded(2 * len(first_weights))
        weights = np.zeros(terms)
        weights[: 2 * len(first_weights) : 2] = first_weights
        variances = _FIRST_VARIANCE + np.repeat(weights[::2], 2) ** 2 / 4
        super().__init__(terms=terms, filter=WeightFilter(weights, variances, _WANDER))

    def gain(self, opinions: range) -> float:
        """The nats that would be lost, over the filter's memory, if the others had to stand in
        for these opinions (Hassibi and Stork 1993)."""
        own = _terms_of(opinions)
        weights, covariance = self.filter.weights[own], self.filter.covariance[own, own]
        return float(weights @ np.linalg.solve(covariance, weights) / 2)

    def dismiss(self, opinions: range) -> None:
        dismiss(opinions, self.filter.weights, self.filter.covariance)

    def admit(self, opinions: range) -> None:
        own = _terms_of(opinions)
        self.filter.covariance[own, own] += _FIRST_VARIANCE * np.eye(2 * len(opinions))

    def combine(self, advice: FloatMatrix, classes: int) -> Floats:
        evidence, weights, shares = self.evidence, self.filter.weights, self.shares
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
        weights, evidence, term = self.filter.weights, self.evidence, 2 * opinion
        return weights[term] * evidence[term, label] + weights[term + 1] * evidence[term + 1, label]

    def update(self, label: int) -> None:
        """After `combine`. The row counts as a contest of its label with all other classes."""
        miss = 1 - self.shares[label]
        top = largest_of(self.shares)
        weight = self.filter.worth((self.shares[label] == top) - top)
        if miss < 1e-3:
            return
        for term in range(self.terms):
            mean = dot(self.evidence[term], self.shares, len(self.shares))
            self.filter.contrast[term] = (self.evidence[term, label] - mean) / miss
        self.filter.update(self.terms, weight * miss)
