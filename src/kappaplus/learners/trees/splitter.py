"""The search for a leaf's best test."""

import math

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, kernel, scratch
from kappaplus.compiled.elementary import LOG_2, normal_cdf
from kappaplus.compiled.lanes import (
    LANES,
    Lanes,
    bits,
    count,
    counting_from,
    floor,
    largest,
    load,
    lowest_bit,
    maximum,
    minimum,
    repeat,
    sqrt,
    store,
    where,
)
from kappaplus.compiled.pool import NONE
from kappaplus.learners.core.attributes import Attributes
from kappaplus.learners.core.bayes import Bayes
from kappaplus.learners.core.rare import CODE_BITS, LENGTH, START
from kappaplus.learners.core.records import GAUSSIAN, HIGHEST, LOWEST, MEAN, PRECISION, WEIGHT
from kappaplus.learners.trees.gain import SMALLEST_BRANCH, Gains, entropy
from kappaplus.learners.trees.nodes import AT_MOST, EQUALS, MULTIWAY

NO_ENTRY = -1.0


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


class Splitter(State, dynamic=("search", "try_thresholds", "try_values", "branch_weight")):
    """Lets each attribute offer its best test, and keeps the best offer. All of it is scratch."""

    thresholds: int
    binary_only: bool
    gains: Gains

    # The best test of the last search.
    merit: float
    runner_up: float  # the merit of the best test on any other attribute
    column: int
    attribute: int  # its index among the numeric or the nominal attributes
    kind: int
    threshold: float
    branches: int
    merits: Floats = scratch("features")  # of each column's offer, for an owner that clears them

    records: Ints = scratch("classes")  # those of the leaf being searched

    # Numeric attributes or nominal values wait here until they fill the lanes.
    waiting: int
    queue: Ints = scratch(LANES)
    lowest: Floats = scratch("numeric")
    highest: Floats = scratch("numeric")
    packed: FloatMatrix = scratch("classes", GAUSSIAN)
    spare: FloatMatrix = scratch(2, LANES)

    # Of the nominal attribute being searched.
    value_merit: float
    best_value: int
    impurity: float
    large_branches: int

    def search(self, bayes: Bayes, leaf: int, row: Attributes) -> None:
        self.merit = self.runner_up = -math.inf
        gains = self.gains
        gains.entropy_before, gains.in_use = entropy(bayes.class_weights[leaf]), 0
        for label in range(bayes.learned_classes[leaf]):
            self.records[gains.in_use] = bayes.record_of[leaf, label]
            gains.in_use += bayes.record_of[leaf, label] != NONE
        self.search_numeric(bayes, row)
        for start in range(0, len(row.codes), LANES):
            self.search_nominal(bayes, row, start)

    def offer(
        self, merit: float, column: int, attribute: int, kind: int, threshold: float, branches: int
    ) -> None:
        """Enter an attribute's best test. The later column wins a tie, as in MOA."""
        self.merits[column] = merit
        self.runner_up = max(self.runner_up, min(merit, self.merit))
        if merit > self.merit or (merit == self.merit and column > self.column):
            self.merit, self.column, self.attribute = merit, column, attribute
            self.kind, self.threshold, self.branches = kind, threshold, branches

    @inline
    def search_numeric(self, bayes: Bayes, row: Attributes) -> None:
        """Queue the attributes that have varied at the leaf."""
        self.waiting = 0
        for start in range(0, len(row.numbers), LANES):
            lowest, highest = repeat(1e300), repeat(-1e300)
            for index in range(self.gains.in_use):
                gaussian = bayes.gaussians[self.records[index], start // LANES]
                seen = load(gaussian, WEIGHT) > 0
                lowest = where(seen, minimum(lowest, load(gaussian, LOWEST)), lowest)
                highest = where(seen, maximum(highest, load(gaussian, HIGHEST)), highest)
            store(self.lowest, start, lowest)
            store(self.highest, start, highest)
            varied = bits(lowest < highest)
            while varied:
                self.queue[self.waiting] = start + lowest_bit(varied)
                self.waiting += 1
                varied &= varied - 1
                if self.waiting == LANES:
                    self.try_thresholds(bayes, row)
        if self.waiting > 0:
            self.try_thresholds(bayes, row)

    def try_thresholds(self, bayes: Bayes, row: Attributes) -> None:
        """Evenly spaced over the range of each waiting attribute; the lowest wins a tie. If few
        are waiting, each gets several lanes, and tries that many thresholds at once."""
        gains, packed, spare = self.gains, self.packed, self.spare
        width = LANES // self.waiting
        for lane in range(LANES):
            attribute = self.queue[min(lane // width, self.waiting - 1)]
            spare[0, lane], spare[1, lane] = self.lowest[attribute], self.highest[attribute]
            for index in range(gains.in_use):
                gaussian = bayes.gaussians[self.records[index], attribute // LANES]
                for part in range(0, GAUSSIAN, LANES):
                    packed[index, part + lane] = gaussian[part + attribute % LANES]
        lowest, highest = load(spare[0], 0), load(spare[1], 0)
        spacing = (highest - lowest) / (self.thresholds + 1)
        offsets = counting_from(0) - width * floor(counting_from(0) / width)

        best, best_threshold = repeat(-math.inf), lowest
        for step in range(1, self.thresholds + 1, width):
            threshold = spacing * minimum(offsets + step, self.thresholds) + lowest
            for index in range(gains.in_use):
                store(gains.left[index], 0, weight_at_most(packed[index], threshold))
                store(gains.whole[index], 0, load(packed[index], WEIGHT))
            gains.weigh()
            merits = load(gains.merits, 0)
            better = (merits > best) & (threshold > lowest) & (threshold < highest)
            best = where(better, merits, best)
            best_threshold = where(better, threshold, best_threshold)

        for place in range(self.waiting):
            own = (counting_from(0) >= place * width) & (counting_from(0) < (place + 1) * width)
            merit, attribute = largest(where(own, best, -math.inf)), self.queue[place]
            at = -largest(where(own & (best == merit), -best_threshold, -math.inf))
            self.offer(merit, row.numeric_columns[attribute], attribute, AT_MOST, at, 2)
        self.waiting = 0

    @inline
    def search_nominal(self, bayes: Bayes, row: Attributes, start: int) -> None:
        """Of eight attributes. Those with two values have one test, so are weighed side by side."""
        gains, spans = self.gains, repeat(0.0)
        for index in range(gains.in_use):
            record = self.records[index]
            spans = maximum(spans, load(bayes.spans[record], start))
            store(gains.left[index], 0, load(bayes.firsts[record], start))
            store(gains.whole[index], 0, load(bayes.totals[record], start))
        store(self.spare[0], 0, spans)
        two_valued, kind = bits(spans == 2), EQUALS if self.binary_only else MULTIWAY
        if two_valued:
            gains.weigh()
        while two_valued:
            lane = lowest_bit(two_valued)
            two_valued &= two_valued - 1
            self.offer(
                gains.merits[lane], row.nominal_columns[start + lane], start + lane, kind, 0, 2
            )
        for lane in range(LANES):
            if self.spare[0, lane] > 2:
                self.search_values(bayes, row, start + lane, int(self.spare[0, lane]))

    @inline
    def search_values(self, bayes: Bayes, row: Attributes, attribute: int, span: int) -> None:
        """Tries each value against the rest. Their left sides together are the multiway test."""
        self.value_merit, self.impurity, self.large_branches = -math.inf, 0.0, 0
        for code in range(min(span, row.widest)):
            self.queue_value(bayes, row, attribute, code)
        if span > row.widest:
            self.queue_rare_values(bayes, row, attribute)
        if self.waiting > 0:
            self.try_values(bayes, row, attribute)

        column, multiway = row.nominal_columns[attribute], -math.inf
        if self.large_branches > 1 and not self.binary_only:
            whole = self.weight_of(bayes, attribute)
            multiway = self.gains.entropy_before - self.impurity / (whole * LOG_2)
        if self.value_merit > multiway:
            self.offer(self.value_merit, column, attribute, EQUALS, self.best_value, 2)
        else:
            self.offer(multiway, column, attribute, MULTIWAY, 0.0, span)

    @inline
    def queue_value(self, bayes: Bayes, row: Attributes, attribute: int, code: int) -> None:
        self.queue[self.waiting] = code
        self.waiting += 1
        if self.waiting == LANES:
            self.try_values(bayes, row, attribute)

    @inline
    def queue_rare_values(self, bayes: Bayes, row: Attributes, attribute: int) -> None:
        """Only those that the leaf has met, each from the first record that has it."""
        rare, records = bayes.rare, self.records
        for index in range(self.gains.in_use):
            if records[index] >= rare.records:
                continue
            start, length = rare.tables[records[index], START], rare.tables[records[index], LENGTH]
            for entry in range(start, start + length):
                code, first = rare.keys[entry] - (attribute << CODE_BITS), 0
                if 0 < code < 1 << CODE_BITS:
                    while first < index and rare.count(records[first], attribute, code) == 0:
                        first += 1
                    if first == index:
                        self.queue_value(bayes, row, attribute, code)

    def try_values(self, bayes: Bayes, row: Attributes, attribute: int) -> None:
        gains = self.gains
        for index in range(gains.in_use):
            record = self.records[index]
            store(gains.whole[index], 0, repeat(bayes.totals[record, attribute]))
            store(gains.left[index], 0, repeat(0.0))
            for lane in range(self.waiting):
                gains.left[index, lane] = self.count(
                    bayes, row, record, attribute, self.queue[lane]
                )
        gains.weigh()
        smallest = SMALLEST_BRANCH * self.weight_of(bayes, attribute)
        for lane in range(self.waiting):
            if gains.merits[lane] > self.value_merit:
                self.value_merit, self.best_value = gains.merits[lane], self.queue[lane]
            self.impurity += gains.left_impurities[lane]
            self.large_branches += gains.left_weights[lane] > smallest
        self.waiting = 0

    @inline
    def weight_of(self, bayes: Bayes, attribute: int) -> float:
        """Of the leaf's rows that had a nominal attribute."""
        weight = 0.0
        for index in range(self.gains.in_use):
            weight += bayes.totals[self.records[index], attribute]
        return weight

    @inline
    def count(self, bayes: Bayes, row: Attributes, record: int, attribute: int, code: int) -> float:
        if code == 0:
            return bayes.firsts[record, attribute]
        if code >= row.widest:
            return bayes.rare.count(record, attribute, code)
        slot = row.slots[attribute, code]
        return bayes.counts[record, slot] if slot < bayes.slots else 0.0

    def branch_weight(self, bayes: Bayes, row: Attributes, record: int, branch: int) -> float:
        """The weight of a record's class that the best test sends down a branch, or NO_ENTRY if
        the class cannot go there. The difference from 0 sets the range in the Hoeffding bound."""
        attribute = self.attribute
        if self.kind == AT_MOST:
            gaussian, lane = bayes.gaussians[record, attribute // LANES], attribute % LANES
            store(self.spare[0], 0, weight_at_most(gaussian, repeat(self.threshold)))
            left, whole = self.spare[0, lane], gaussian[WEIGHT + lane]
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
