"""The information gain of eight binary tests at a time."""

import math

from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.compiled import State, inline, kernel, scratch
from kappaplus.compiled.elementary import LOG_2, log
from kappaplus.compiled.lanes import (
    LANES,
    Lanes,
    largest,
    load,
    maximum,
    minimum,
    repeat,
    store,
    total,
    where,
)
from kappaplus.compiled.vectors import sum_of

SMALLEST_BRANCH = 0.01  # a test needs two branches with more than this share of the weight


@kernel
@inline
def weighted_log(weights: Lanes) -> Lanes:
    """n log n. A node's weight times its entropy is that of its total, less that of each class."""
    return weights * log(weights)


@kernel
def entropy(weights: Floats) -> float:
    """In bits."""
    terms, whole = repeat(0.0), sum_of(weights)
    for start in range(0, len(weights), LANES):
        terms = terms + weighted_log(load(weights, start))
    return (largest(weighted_log(repeat(whole))) - total(terms)) / (whole * LOG_2)


@kernel
def gain_range(classes: int) -> float:
    """The most that information gain can be."""
    return math.log(max(2, classes)) / LOG_2


@kernel
def hoeffding_bound(merit_range: float, confidence: float, weight: float) -> float:
    """How far a mean over rows of this weight may be from the truth, but for that chance."""
    return math.sqrt(merit_range**2 * math.log(1 / confidence) / (2 * weight))


class Gains(State, dynamic=("weigh",)):
    """Fill in how each test divides each class, call `weigh`, and read `merits`."""

    entropy_before: float = scratch()
    in_use: int = scratch()  # the rows of the next two that are in use
    left: FloatMatrix = scratch("classes", LANES)
    whole: FloatMatrix = scratch("classes", LANES)

    merits: Floats = scratch(LANES)  # -inf if a branch is too small
    left_weights: Floats = scratch(LANES)
    left_impurities: Floats = scratch(LANES)  # the weight times the entropy, in nats

    def weigh(self) -> None:
        lefts, wholes = self.left, self.whole
        left, right, left_logs, right_logs = repeat(0.0), repeat(0.0), repeat(0.0), repeat(0.0)
        for index in range(self.in_use):
            goes_left = load(lefts[index], 0)
            goes_right = load(wholes[index], 0) - goes_left
            left, left_logs = left + goes_left, left_logs + weighted_log(goes_left)
            right, right_logs = right + goes_right, right_logs + weighted_log(goes_right)
        left_impurity, whole = weighted_log(left) - left_logs, left + right
        impurity = left_impurity + (weighted_log(right) - right_logs)
        merits = self.entropy_before - impurity / maximum(whole * LOG_2, 1e-300)
        balanced = minimum(left, right) > SMALLEST_BRANCH * whole
        store(self.merits, 0, where(balanced, merits, -math.inf))
        store(self.left_weights, 0, left)
        store(self.left_impurities, 0, left_impurity)
