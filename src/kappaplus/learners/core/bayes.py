"""The one naive Bayes: statistics for any number of models, such as the leaves of a tree."""

import math

import numpy as np

from kappaplus.common.arrays import Floats
from kappaplus.compiled import inline, scratch
from kappaplus.compiled.elementary import LOG_2, ROUGH_LOG_ERROR, exp, rough_log, split_float
from kappaplus.compiled.lanes import (
    LANES,
    bits,
    counting_from,
    exponent,
    load,
    mantissa,
    maximum,
    multiply_add,
    natural,
    product,
    repeat,
    sqrt,
    store,
    total,
    where,
)
from kappaplus.compiled.pool import NONE, Pool
from kappaplus.compiled.vectors import argmax
from kappaplus.learners.core.attributes import Attributes
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.rare import RareCounts
from kappaplus.learners.core.records import BAYES_METHODS, EXACT, MEAN, PRECISION, Records
from kappaplus.storage.migration import Saved

_IMPOSSIBLE = -1e200
_SAFE_FACTORS = 16  # counts whose product cannot overflow
_EVERY_CLASS, _NO_CLASS = -2, -1


class Bayes(Records, dynamic=BAYES_METHODS, version=2):
    """Predicts from `Records`.

    A class's *score*, its prior times its likelihood, is kept as a pair (a, b) that stands for
    exp(a) * sqrt(b), with b of a moderate size. So it never underflows, and takes no logarithm.

    A class's *peak* is the score of a row whose numbers are the class's means and whose nominal
    values are the first ones. Any other row's score is the peak, lowered by its own values.
    """

    max_squares: float  # a class is ruled out this far beyond the usual sum of z²
    fallback: bool  # whether the class weights answer when every class is ruled out

    # The last scores. Learning from the same row then outdates only one class of them.
    scored_model: int = scratch()
    outdated: int = scratch()
    logs: Floats = scratch("classes")
    squares: Floats = scratch("classes")
    best: int = scratch()
    fell_back: bool = scratch()
    voted: bool = scratch()
    votes: Floats = scratch("classes")

    def __init__(self, max_deviations: float | None = None, *, fallback: bool = False) -> None:
        super().__init__(
            pool=Pool(),
            rare=RareCounts(),
            max_squares=min(max_deviations or 1e150, 1e150) ** 2,
            fallback=fallback and max_deviations is None,
        )

    def upgrade(self, saved: Saved, version: int) -> None:
        saved.start_new("rare")
        saved["fallback"] = np.asarray(False)

    def resize(self, sizes: Layout) -> None:
        super().resize(sizes)
        self.peaks.fill(math.nan)  # a complete row may now have more attributes
        self.scored_stamp = 0

    @inline
    def is_scored(self, model: int, row: Attributes) -> bool:
        return (row.stamp == self.scored_stamp) & (model == self.scored_model)

    @inline
    def predict(self, model: int, row: Attributes) -> int:
        if self.learned_classes[model] == 0:
            return argmax(self.class_weights[model])
        if not self.is_scored(model, row) or self.outdated != _NO_CLASS:
            self.score(model, row, False)
        return self.best

    @inline
    def vote(self, model: int, row: Attributes) -> Floats:
        """Proportional to prior times likelihood. A class that the model has not learned gets 0."""
        if self.learned_classes[model] == 0:
            return self.class_weights[model]
        if not self.is_scored(model, row) or self.outdated != _NO_CLASS or not self.voted:
            self.score(model, row, True)
        return self.votes

    @inline
    def learn(self, model: int, row: Attributes, label: int, weight: float) -> None:
        record = self.absorb(model, row, label, weight)
        if self.is_scored(model, row):
            self.outdated = label if self.outdated in (_NO_CLASS, label) else _EVERY_CLASS
            # A model that predicts between its labels will soon need the peak.
            peak = self.peak(model, label, row.numeric_real, row.nominal_real)
            self.peaks[record, 0], self.peaks[record, 1] = peak
        else:
            self.peaks[record, 0] = math.nan
            if model == self.scored_model:
                self.scored_stamp = 0

    def log_score(self, model: int, row: Attributes, label: int) -> float:
        self.score(model, row, False)
        return self.logs[label] + 0.5 * math.log(self.squares[label])

    def score(self, model: int, row: Attributes, with_votes: bool) -> None:
        """Bring the scores and `best` up to date, and `votes` if they are wanted."""
        classes = self.learned_classes[natural(model)]
        first, stop = 0, classes
        if self.is_scored(model, row) and self.outdated != _EVERY_CLASS:
            first, stop = max(self.outdated, 0), self.outdated + 1
        self.scored_stamp, self.scored_model, self.outdated = row.stamp, model, _NO_CLASS
        self.score_numbers(model, row, first, stop)
        if row.listed + row.rare > 0:
            self.score_values(model, row, first, stop)

        logs, squares, votes = self.logs, self.squares, self.votes
        best, top, second = 0, _IMPOSSIBLE, -math.inf
        for label in range(classes):
            rough = logs[label] + 0.5 * rough_log(squares[label])
            best, second = label if rough > top else best, max(second, min(top, rough))
            top = max(top, rough)
        too_close = top - second <= 0.5 * ROUGH_LOG_ERROR
        self.best, self.voted = best, with_votes
        self.fell_back = (top == _IMPOSSIBLE) & self.fallback
        if self.fell_back:
            for start in range(0, len(votes), LANES):
                store(votes, start, load(self.class_weights[model], start))
        elif with_votes or too_close:
            for start in range(0, classes, LANES):
                vote = exp(load(logs, start) - top) * sqrt(load(squares, start))
                store(votes, start, where(counting_from(start) < classes, vote, 0))
            for start in range((classes + LANES - 1) & -LANES, len(votes), LANES):
                store(votes, start, repeat(0.0))
        if too_close or self.fell_back:
            self.best = argmax(votes)

    @inline
    def score_numbers(self, model: int, row: Attributes, first: int, stop: int) -> None:
        """Each class's peak, lowered by the row's squared distance from its means."""
        gaussians, numbers, present = self.gaussians, row.numbers, row.numeric_present
        records, peaks, logs, squares = self.record_of[model], self.peaks, self.logs, self.squares
        complete, farthest = row.complete, self.max_squares + row.numeric_count
        for label in range(first, stop):
            record = natural(records[natural(label)])
            if record == NONE:
                logs[label], squares[label] = -math.inf, 1.0
                continue
            peak, squares[label] = peaks[record, 0], peaks[record, 1]
            if math.isnan(peak) or not complete:
                peak, squares[label] = self.row_peak(model, label, row)
            terms = repeat(0.0)
            for group in range(gaussians.shape[1]):
                gaussian, start = gaussians[record, group], group * LANES
                gap = (load(numbers, start) - load(gaussian, MEAN)) * load(present, start)
                terms = multiply_add(gap * gap, load(gaussian, PRECISION), terms)
            distance = total(terms)
            logs[label] = peak - 0.5 * distance if distance <= farthest else -math.inf

    @inline
    def score_values(self, model: int, row: Attributes, first: int, stop: int) -> None:
        """Correct the scores for each nominal value that is not the first, as peaks assume."""
        self.fit_slots(row)
        records, counts, firsts = self.record_of[model], self.counts, self.firsts
        slots, attributes, start = row.listed_slots, row.listed_attributes, 0
        while start < row.listed:
            end = min(start + _SAFE_FACTORS, row.listed)
            for label in range(first, stop):
                record, actual, assumed = natural(records[natural(label)]), 1.0, 1.0
                if record != NONE:
                    for index in range(start, end):
                        actual *= counts[record, natural(slots[natural(index)])] + 1
                        assumed *= firsts[record, natural(attributes[index])] + 1
                    self.multiply(label, actual / assumed)
            start = end
        for index in range(row.rare):
            attribute = row.rare_attributes[index]
            for label in range(first, stop):
                actual = self.rare.count(records[label], attribute, int(row.codes[attribute])) + 1
                self.multiply(label, actual / (firsts[records[label], attribute] + 1))

    @inline
    def multiply(self, label: int, factor: float) -> None:
        """Multiply a class's score."""
        square, square_power = split_float(self.squares[label])
        fraction, power = split_float(factor)
        self.squares[label] = square * fraction * fraction
        self.logs[label] += (square_power + 2 * power) * (LOG_2 / 2)

    def row_peak(self, model: int, label: int, row: Attributes) -> tuple[float, float]:
        """The peak over the attributes that this row has. That of a complete row is kept."""
        record = self.record_of[model, label]
        peak = self.peak(model, label, row.numeric_present, row.nominal_present)
        if row.complete:
            self.peaks[record, 0], self.peaks[record, 1] = peak
        return peak

    @inline
    def peak(self, model: int, label: int, numeric: Floats, nominal: Floats) -> tuple[float, float]:
        """Over the attributes in these masks. Squared densities are multiplied, which saves a
        root each, and their exponents are summed apart, so that the product cannot overflow."""
        record, gaussians = natural(self.record_of[model, label]), self.gaussians
        fraction, exponents, unseen = repeat(1.0), repeat(0.0), 0
        for group in range(gaussians.shape[1]):
            start, precision = group * LANES, load(gaussians[record, group], PRECISION)
            used = load(numeric, start) * load(self.numeric_mask[model], start) > 0
            unseen |= bits(used & (precision == 0))
            fraction = fraction * where(used & (precision < EXACT), precision * (0.5 / math.pi), 1)
            fraction, exponents = mantissa(fraction), exponents + exponent(fraction)
        for start in range(0, len(nominal), LANES):
            used = load(nominal, start) * load(self.nominal_mask[model], start) > 0
            span = load(self.spans[record], start)
            unseen |= bits(used & (span == 0))
            first, whole = load(self.firsts[record], start), load(self.totals[record], start)
            chance = (first + 1) / maximum(whole + span, 1)
            fraction = fraction * where(used, chance * chance, 1)
            fraction, exponents = mantissa(fraction), exponents + exponent(fraction)
        if unseen:  # the row has an attribute that the class has never had
            return -math.inf, 1.0
        prior = min(max(self.class_weights[model, label], 1e-30), 1e30)
        return total(exponents) * (LOG_2 / 2), product(fraction) * (prior * prior)
