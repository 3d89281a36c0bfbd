"""The search for a leaf's best test, by information gain."""

import math

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, kernel, sized
from kappaplus.compiled.elementary import LOG_2, log, normal_cdf
from kappaplus.compiled.lanes import (
    LANES,
    Lanes,
    count,
    first,
    largest,
    load,
    maximum,
    minimum,
    repeat,
    sqrt,
    store,
    total,
    where,
)
from kappaplus.compiled.pool import NONE
from kappaplus.compiled.vectors import sum_of
from kappaplus.learners.core.attributes import UNSEEN, Attributes
from kappaplus.learners.core.bayes import (
    HIGHEST,
    LOWEST,
    MEAN,
    PRECISION,
    WEIGHT,
    Bayes,
)
from kappaplus.learners.trees.nodes import AT_MOST, EQUALS, MULTIWAY

NO_ENTRY = -1.0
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
@inline
def weight_at_most(gaussian: Floats, threshold: Lanes) -> Lanes:
    """How much of a class a Gaussian puts at or below the threshold, within the range seen."""
    weight = load(gaussian, WEIGHT)
    below, above = threshold < load(gaussian, LOWEST), threshold >= load(gaussian, HIGHEST)
    if count(below | above) < LANES:
        z = (threshold - load(gaussian, MEAN)) * sqrt(load(gaussian, PRECISION))
        weight = where(above, weight, weight * normal_cdf(z))
    return where(below, 0, weight)


class Splitter(State, dynamic=("search", "branch_weight")):
    """Weighs eight binary tests at a time: eight numeric attributes, or eight nominal values."""

    thresholds: int
    binary_only: bool

    # The best test of the last search.
    merit: float
    runner_up: float  # the merit of the best test on any other attribute
    column: int
    attribute: int  # its index among the numeric or the nominal attributes
    kind: int
    threshold: float
    branches: int

    entropy_before: float
    sums: FloatMatrix = sized(4, LANES)  # over classes: left, right, and weighted_log of each
    scratch: FloatMatrix = sized(2, LANES)
    records: Ints = sized("classes")  # those of the leaf being searched
    record_count: int

    def search(self, bayes: Bayes, leaf: int, row: Attributes) -> None:
        self.merit = self.runner_up = -math.inf
        self.entropy_before = entropy(bayes.class_weights[leaf])
        self.record_count = 0
        for label in range(bayes.learned_classes[leaf]):
            self.records[self.record_count] = bayes.record_of[leaf, label]
            self.record_count += bayes.record_of[leaf, label] != NONE
        for group in range(bayes.gaussians.shape[1]):
            self.search_numeric(bayes, row, group)
        for start in range(0, len(row.codes), LANES):
            spans = repeat(0.0)
            for index in range(self.record_count):
                spans = maximum(spans, load(bayes.spans[self.records[index]], start))
            store(self.scratch[1], 0, spans)
            for lane in range(LANES):
                if self.scratch[1, lane] > 1:
                    self.search_nominal(bayes, row, start + lane, int(self.scratch[1, lane]))

    def offer(
        self, merit: float, column: int, attribute: int, kind: int, threshold: float, branches: int
    ) -> None:
        """Enter an attribute's best test. The later column wins a tie, as in MOA."""
        self.runner_up = max(self.runner_up, min(merit, self.merit))
        if merit > self.merit or (merit == self.merit and column > self.column):
            self.merit, self.column, self.attribute = merit, column, attribute
            self.kind, self.threshold, self.branches = kind, threshold, branches

    @inline
    def begin_tests(self) -> None:
        for part in range(4):
            store(self.sums[part], 0, repeat(0.0))

    @inline
    def add_class(self, left: Lanes, right: Lanes) -> None:
        store(self.sums[0], 0, load(self.sums[0], 0) + left)
        store(self.sums[1], 0, load(self.sums[1], 0) + right)
        store(self.sums[2], 0, load(self.sums[2], 0) + weighted_log(left))
        store(self.sums[3], 0, load(self.sums[3], 0) + weighted_log(right))

    @inline
    def impurity(self, side: int) -> Lanes:
        return weighted_log(load(self.sums[side], 0)) - load(self.sums[2 + side], 0)

    @inline
    def merits(self) -> Lanes:
        left, right = load(self.sums[0], 0), load(self.sums[1], 0)
        whole = left + right
        entropy_after = (self.impurity(0) + self.impurity(1)) / maximum(whole * LOG_2, 1e-300)
        balanced = minimum(left, right) > SMALLEST_BRANCH * whole
        return where(balanced, self.entropy_before - entropy_after, -math.inf)

    @inline
    def search_numeric(self, bayes: Bayes, row: Attributes, group: int) -> None:
        """Tries thresholds evenly spaced over each attribute's range; the lowest wins a tie."""
        lowest, highest = repeat(1e300), repeat(-1e300)
        for index in range(self.record_count):
            gaussian = bayes.gaussians[self.records[index], group]
            seen = load(gaussian, WEIGHT) > 0
            lowest = where(seen, minimum(lowest, load(gaussian, LOWEST)), lowest)
            highest = where(seen, maximum(highest, load(gaussian, HIGHEST)), highest)
        if count(lowest < highest) == 0:
            return
        spacing = maximum(highest - lowest, 0) / (self.thresholds + 1)

        best, best_threshold = repeat(-math.inf), lowest
        for step in range(1, self.thresholds + 1):
            threshold = spacing * step + lowest
            self.begin_tests()
            for index in range(self.record_count):
                gaussian = bayes.gaussians[self.records[index], group]
                left = weight_at_most(gaussian, threshold)
                self.add_class(left, load(gaussian, WEIGHT) - left)
            merits = self.merits()
            better = (merits > best) & (threshold > lowest) & (threshold < highest)
            best = where(better, merits, best)
            best_threshold = where(better, threshold, best_threshold)

        store(self.scratch[0], 0, best)
        store(self.scratch[1], 0, best_threshold)
        for lane in range(LANES):
            attribute = group * LANES + lane
            merit, at = self.scratch[0, lane], self.scratch[1, lane]
            if merit > -math.inf:
                self.offer(merit, row.numeric_columns[attribute], attribute, AT_MOST, at, 2)

    @inline
    def search_nominal(self, bayes: Bayes, row: Attributes, attribute: int, span: int) -> None:
        """Tries each value against the rest. Their left sides together are the multiway test."""
        best, best_code = -math.inf, 0
        whole, impurity, large_branches = 0.0, 0.0, 0
        for start in range(0, span, LANES):
            self.begin_tests()
            for index in range(self.record_count):
                record = self.records[index]
                for lane in range(LANES):
                    self.scratch[0, lane] = self.count(bayes, row, record, attribute, start + lane)
                left = load(self.scratch[0], 0)
                self.add_class(left, bayes.totals[record, attribute] - left)
            merits = self.merits()
            if largest(merits) > best:
                best = largest(merits)
                best_code = start + first(merits == best)
            whole = self.sums[0, 0] + self.sums[1, 0]
            impurity += total(self.impurity(0))
            large_branches += count(load(self.sums[0], 0) > SMALLEST_BRANCH * whole)

        column, multiway = row.nominal_columns[attribute], -math.inf
        if large_branches > 1 and not self.binary_only:
            multiway = self.entropy_before - impurity / (whole * LOG_2)
        if best > multiway:
            self.offer(best, column, attribute, EQUALS, best_code, 2)
        elif multiway > -math.inf:
            self.offer(multiway, column, attribute, MULTIWAY, 0.0, span)

    @inline
    def count(self, bayes: Bayes, row: Attributes, record: int, attribute: int, code: int) -> float:
        if code == 0:
            return bayes.firsts[record, attribute]
        slot = row.slot(attribute, code)
        return bayes.counts[record, slot] if UNSEEN < slot < bayes.slots else 0.0

    def branch_weight(self, bayes: Bayes, row: Attributes, record: int, branch: int) -> float:
        """The weight of a record's class that the best test sends down a branch, or NO_ENTRY if
        the class cannot go there. The difference from 0 sets the range in the Hoeffding bound."""
        attribute = self.attribute
        if self.kind == AT_MOST:
            gaussian, lane = bayes.gaussians[record, attribute // LANES], attribute % LANES
            store(self.scratch[0], 0, weight_at_most(gaussian, repeat(self.threshold)))
            left, whole = self.scratch[0, lane], gaussian[WEIGHT + lane]
            goes_left = whole > 0 and self.threshold >= gaussian[LOWEST + lane]
            goes_right = whole > 0 and self.threshold < gaussian[HIGHEST + lane]
        else:
            code = branch if self.kind == MULTIWAY else int(self.threshold)
            span, whole = bayes.spans[record, attribute], bayes.totals[record, attribute]
            left = self.count(bayes, row, record, attribute, code)
            goes_left, goes_right = code < span, span > (1 if code == 0 else 0)
        if branch == 0 or self.kind == MULTIWAY:
            return left if goes_left else NO_ENTRY
        return whole - left if goes_right else NO_ENTRY
