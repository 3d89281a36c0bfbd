"""The one naive Bayes: statistics for any number of models, such as the leaves of a tree."""

import math

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.compiled import State, inline, sized
from kappaplus.compiled.elementary import LOG_2, exp, log
from kappaplus.compiled.lanes import (
    LANES,
    count,
    counting_from,
    exponent,
    load,
    mantissa,
    maximum,
    minimum,
    repeat,
    store,
    total,
    where,
)
from kappaplus.compiled.pool import NONE, Pool
from kappaplus.compiled.vectors import argmax, fill
from kappaplus.learners.core.attributes import UNSEEN, Attributes
from kappaplus.learners.core.layout import Layout

# Offsets within a group of eight numeric attributes.
MEAN, PRECISION, WEIGHT, SCATTER, LOWEST, HIGHEST, _GAUSSIAN = range(0, 7 * LANES, LANES)

_EXACT = 1e300  # the precision of an attribute that has not varied: any other value is impossible
_IMPOSSIBLE = -1e200
_SAFE_FACTORS = 16  # counts whose product cannot overflow
_EVERY_CLASS, _NO_CLASS = -2, -1


class Bayes(State, dynamic=("predict", "vote", "learn", "clear_model")):
    """A model has a *record* of attribute statistics for each class that it has learned.

    Scores are logarithms, so a product of densities never underflows.
    """

    max_squares: float  # a class is ruled out this far beyond the usual sum of z²

    models: int = 1
    class_weights: FloatMatrix = sized("models", "classes")
    record_of: IntMatrix = sized("models", "classes")
    learned_classes: Ints = sized("models")  # one more than the highest class with a record
    numeric_mask: FloatMatrix = sized("models", "numeric", fill=1)  # the model's own subspace
    nominal_mask: FloatMatrix = sized("models", "nominal", fill=1)

    pool: Pool
    records: int = 4
    slots: int = LANES
    gaussians: FloatCube = sized("records", "numeric_groups", _GAUSSIAN)
    firsts: FloatMatrix = sized("records", "nominal")  # the weight of an attribute's first value
    counts: FloatMatrix = sized("records", "slots")  # that of each other value
    totals: FloatMatrix = sized("records", "nominal")  # that of all its values
    spans: FloatMatrix = sized("records", "nominal")  # one more than its highest code
    peaks: Floats = sized("records")  # the `peak` of a complete row, or NaN until it is needed

    # The last scores. Learning from the same row then outdates only one class of them.
    scored_stamp: int
    scored_model: int
    outdated: int
    scores: Floats = sized("classes")
    best: int
    votes: Floats = sized("classes")

    def __init__(self, max_deviations: float | None = None, *, fallback: bool = False) -> None:
        limit = min(max_deviations or 1e150, 1e150) ** 2
        unlimited = fallback and max_deviations is None
        super().__init__(pool=Pool(), max_squares=math.inf if unlimited else limit)

    def resize(self, sizes: Layout) -> None:
        super().resize(sizes)
        self.peaks.fill(math.nan)  # a complete row may now have more attributes

    def clear_model(self, model: int) -> None:
        """Start a model afresh. Its records must have been released, or the pool cleared."""
        fill(self.class_weights[model], 0.0)
        for label in range(self.learned_classes[model]):
            self.record_of[model, label] = NONE
        self.learned_classes[model] = 0
        self.scored_stamp = 0

    def release_records(self, model: int) -> None:
        """Forget everything about the attributes, but keep the class weights."""
        for label in range(self.learned_classes[model]):
            if self.record_of[model, label] != NONE:
                self.pool.release(self.record_of[model, label], 1)
                self.record_of[model, label] = NONE
        self.learned_classes[model] = 0
        self.scored_stamp = 0

    def record_bytes(self, row: Attributes) -> int:
        groups = self.gaussians.shape[1] * _GAUSSIAN + 3 * len(row.codes)
        return 8 * (groups + row.slots_used)

    # Predicting

    @inline
    def predict(self, model: int, row: Attributes) -> int:
        if self.learned_classes[model] == 0:
            return argmax(self.class_weights[model])
        self.score(model, row)
        return argmax(self.class_weights[model]) if self.falls_back() else self.best

    @inline
    def falls_back(self) -> bool:
        """Whether the last scores rule every class out, and the class weights answer instead."""
        return self.scores[self.best] <= _IMPOSSIBLE and self.max_squares == math.inf

    def vote(self, model: int, row: Attributes) -> Floats:
        """Proportional to prior times likelihood. A class that the model has not learned gets 0."""
        classes = self.learned_classes[model]
        if classes == 0:
            return self.class_weights[model]
        self.score(model, row)
        if self.falls_back():
            return self.class_weights[model]
        top = max(self.scores[self.best], _IMPOSSIBLE)
        for start in range(0, len(self.votes), LANES):
            learned = counting_from(start) < classes
            store(self.votes, start, exp(where(learned, load(self.scores, start) - top, -math.inf)))
        return self.votes

    @inline
    def score(self, model: int, row: Attributes) -> None:
        outdated = self.outdated
        if row.stamp != self.scored_stamp or model != self.scored_model:
            self.scored_stamp, self.scored_model, outdated = row.stamp, model, _EVERY_CLASS
        elif outdated == _NO_CLASS:
            return
        self.fit_slots(row)
        best, top = 0, _IMPOSSIBLE
        for label in range(self.learned_classes[model]):
            if outdated in (_EVERY_CLASS, label):
                self.scores[label] = self.log_joint(model, label, row)
            best, top = label if self.scores[label] > top else best, max(top, self.scores[label])
        self.best, self.outdated = best, _NO_CLASS

    @inline
    def log_joint(self, model: int, label: int, row: Attributes) -> float:
        """log(prior * likelihood), as the class's peak less what this row's values cost."""
        record = self.record_of[model, label]
        if record == NONE:
            return -math.inf
        score = self.peaks[record]
        if not row.complete or math.isnan(score):
            score = self.peak(model, label, row)
            if row.complete:
                self.peaks[record] = score

        squares = repeat(0.0)
        for group in range(self.gaussians.shape[1]):
            gaussian, start = self.gaussians[record, group], group * LANES
            x, present = load(row.numbers, start), load(row.numeric_present, start)
            gap = (x - load(gaussian, MEAN)) * present
            squares = squares + gap * gap * load(gaussian, PRECISION)
        distance = total(squares)
        if distance - row.numeric_count > self.max_squares:
            return -math.inf

        # The peak assumed the first value of every nominal attribute.
        for start in range(0, row.listed, _SAFE_FACTORS):
            actual = assumed = 1.0
            for index in range(start, min(start + _SAFE_FACTORS, row.listed)):
                actual *= self.counts[record, row.listed_slots[index]] + 1
                assumed *= self.firsts[record, row.listed_attributes[index]] + 1
            score += math.log(actual / assumed)
        return score - 0.5 * distance

    @inline
    def peak(self, model: int, label: int, row: Attributes) -> float:
        """The row's score if its numbers were the means and its nominal values the first ones. The
        product runs over squares, which saves a root each, and keeps its exponents apart."""
        record = self.record_of[model, label]
        prior = min(max(self.class_weights[model, label], 1e-30), 1e30)
        fraction = where(counting_from(0) == 0, prior * prior, 1)
        exponents, unseen = repeat(0.0), 0
        for group in range(self.gaussians.shape[1]):
            gaussian, start = self.gaussians[record, group], group * LANES
            used = load(row.numeric_present, start) * load(self.numeric_mask[model], start) > 0
            precision = load(gaussian, PRECISION)
            unseen += count(used & (precision == 0))
            fraction = fraction * where(used & (precision < _EXACT), precision * (0.5 / math.pi), 1)
            fraction, exponents = mantissa(fraction), exponents + exponent(fraction)
        for start in range(0, len(row.codes), LANES):
            used = load(row.nominal_present, start) * load(self.nominal_mask[model], start) > 0
            span = load(self.spans[record], start)
            unseen += count(used & (span == 0))
            first, whole = load(self.firsts[record], start), load(self.totals[record], start)
            chance = (first + 1) / maximum(whole + span, 1)
            fraction = fraction * where(used, chance * chance, 1)
            fraction, exponents = mantissa(fraction), exponents + exponent(fraction)
        if unseen:  # the row has an attribute that the class has never had
            return -math.inf
        return 0.5 * total(log(fraction) + LOG_2 * exponents)

    # Learning

    @inline
    def learn(self, model: int, row: Attributes, label: int, weight: float) -> None:
        self.class_weights[model, label] += weight
        record = self.record_of[model, label]
        if record == NONE:
            record = self.new_record(model, label)
        self.update_gaussians(model, record, row, weight)
        self.update_counts(model, record, row, weight)
        self.peaks[record] = math.nan
        if model == self.scored_model:
            self.outdated = label if self.outdated in (_NO_CLASS, label) else _EVERY_CLASS

    def new_record(self, model: int, label: int) -> int:
        record = self.record_of[model, label] = self.pool.take(1)
        self.learned_classes[model] = max(self.learned_classes[model], label + 1)
        self.scored_stamp = 0
        if record >= self.records:
            self.records *= 4 if self.records < 64 else 2
            self.grow()
        for group in range(self.gaussians.shape[1]):
            fill(self.gaussians[record, group], 0.0)
        fill(self.firsts[record], 0.0)
        fill(self.totals[record], 0.0)
        fill(self.spans[record], 0.0)
        fill(self.counts[record], 0.0)
        return record

    @inline
    def update_gaussians(self, model: int, record: int, row: Attributes, weight: float) -> None:
        for group in range(self.gaussians.shape[1]):
            gaussian, start = self.gaussians[record, group], group * LANES
            used = load(row.numeric_present, start) * load(self.numeric_mask[model], start)
            x, before, added = load(row.numbers, start), load(gaussian, WEIGHT), weight * used
            after, is_first = before + added, before == 0
            old_mean = where(is_first, x, load(gaussian, MEAN))
            gap, share = x - old_mean, added / maximum(after, 1e-300)
            mean = old_mean + gap * share
            scatter = load(gaussian, SCATTER) + gap * gap * (before * share)
            varies = (after > 1) & (scatter > 1e-200)
            precision = where(varies, (after - 1) / maximum(scatter, 1e-200), _EXACT)
            store(gaussian, WEIGHT, after)
            store(gaussian, MEAN, mean)
            store(gaussian, SCATTER, scatter)
            store(gaussian, PRECISION, where(after > 0, precision, 0))
            seen = where(added > 0, x, mean)  # the mean never widens the range
            store(gaussian, LOWEST, where(is_first, x, minimum(load(gaussian, LOWEST), seen)))
            store(gaussian, HIGHEST, where(is_first, x, maximum(load(gaussian, HIGHEST), seen)))

    @inline
    def update_counts(self, model: int, record: int, row: Attributes, weight: float) -> None:
        mask = self.nominal_mask[model]
        firsts, totals, spans = self.firsts[record], self.totals[record], self.spans[record]
        for start in range(0, len(mask), LANES):
            used = load(row.nominal_present, start) * load(mask, start)
            codes = load(row.codes, start)
            store(firsts, start, load(firsts, start) + where(codes == 0, weight * used, 0))
            store(totals, start, load(totals, start) + weight * used)
            store(spans, start, maximum(load(spans, start), used * (codes + 1)))
        for index in range(row.listed):
            if row.listed_slots[index] == UNSEEN:
                row.assign_slot(index)
            self.fit_slots(row)
            added = weight * mask[row.listed_attributes[index]]
            self.counts[record, row.listed_slots[index]] += added

    @inline
    def fit_slots(self, row: Attributes) -> None:
        if row.slots_used > self.slots:
            self.slots = LANES * (int(1.25 * row.slots_used) // LANES + 1)
            self.grow()
