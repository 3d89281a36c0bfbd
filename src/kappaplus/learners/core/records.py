"""What naive Bayes and the split search know of the attributes: Gaussians and counts by class."""

import numpy as np

from kappaplus.common.arrays import FloatCube, FloatMatrix, IntMatrix, Ints
from kappaplus.compiled import State, inline, scratch, sized
from kappaplus.compiled.lanes import (
    LANES,
    load,
    maximum,
    minimum,
    multiply_add,
    natural,
    store,
    where,
)
from kappaplus.compiled.pool import NONE, Pool
from kappaplus.compiled.vectors import fill
from kappaplus.learners.core.attributes import Attributes
from kappaplus.learners.core.rare import ENTRY_BYTES, LENGTH, RareCounts

# Offsets within a group of eight numeric attributes.
MEAN, PRECISION, WEIGHT, SCATTER, LOWEST, HIGHEST, GAUSSIAN = range(0, 7 * LANES, LANES)

EXACT = 1e300  # the precision of an attribute that has not varied: any other value is impossible
BAYES_METHODS = ("score", "row_peak", "new_record")  # that are called through pointers
_BOOKKEEPING = 10  # words for each record, at most: its peak, and its share of the pool and tables


class Records(State):
    """The base of `Bayes`. A model has a *record* for each class that it has learned."""

    word_count = State.word_count + len(BAYES_METHODS)  # their addresses come before all fields

    models: int = 1
    class_weights: FloatMatrix = sized("models", "classes")
    record_of: IntMatrix = sized("models", "classes")
    learned_classes: Ints = sized("models")  # one more than the highest class with a record
    numeric_mask: FloatMatrix = sized("models", "numeric", fill=1)  # the model's own subspace
    nominal_mask: FloatMatrix = sized("models", "nominal", fill=1)

    pool: Pool
    records: int = 4
    slots: int = LANES
    gaussians: FloatCube = sized("records", "numeric_groups", GAUSSIAN)
    firsts: FloatMatrix = sized("records", "nominal")  # the weight of an attribute's first value
    counts: FloatMatrix = sized("records", "slots")  # that of each value with a slot
    rare: RareCounts  # that of each other value
    totals: FloatMatrix = sized("records", "nominal")  # that of all its values
    spans: FloatMatrix = sized("records", "nominal")  # one more than its highest code

    peaks: FloatMatrix = scratch("records", 2)  # see `Bayes`; NaN until it is needed
    scored_stamp: int = scratch()  # of the row that `Bayes` has scores for, or 0

    def clear(self) -> None:
        """Release every record at once."""
        self.pool.clear()
        for record in range(self.rare.records):
            self.rare.release(record)

    def clear_model(self, model: int) -> None:
        """Start a model afresh. Its records must have been released."""
        fill(self.class_weights[model], 0.0)
        for label in range(self.learned_classes[model]):
            self.record_of[model, label] = NONE
        self.learned_classes[model] = self.scored_stamp = 0

    def release_records(self, model: int) -> None:
        """Forget everything about the attributes, but keep the class weights."""
        for label in range(self.learned_classes[model]):
            record, self.record_of[model, label] = self.record_of[model, label], NONE
            if record != NONE:
                self.pool.release(record, 1)
                self.rare.release(record)
        self.learned_classes[model] = self.scored_stamp = 0

    @inline
    def absorb(self, model: int, row: Attributes, label: int, weight: float) -> int:
        """Add a row to the statistics of its class. Returns their record."""
        self.class_weights[natural(model), natural(label)] += weight
        record = self.record_of[model, label]
        if record == NONE:
            record = self.new_record(model, label)
        self.update_gaussians(model, natural(record), row, weight)
        if row.nominal_count > 0:
            self.update_counts(model, record, row, weight)
        return record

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
        gaussians, mask = self.gaussians[record], self.numeric_mask[model]
        numbers, present = row.numbers, row.numeric_present
        for group in range(len(gaussians)):
            gaussian, start = gaussians[group], group * LANES
            x, added = load(numbers, start), weight * load(present, start) * load(mask, start)
            before, old_mean = load(gaussian, WEIGHT), load(gaussian, MEAN)
            after, is_first = before + added, before == 0
            gap, share = x - old_mean, added / maximum(after, 1e-300)
            mean = where(is_first, x, old_mean + gap * share)
            scatter = multiply_add(gap * gap, before * share, load(gaussian, SCATTER))
            varies = (after > 1) & (scatter > 1e-200)
            precision = (after - 1) / maximum(scatter, 1e-200)
            store(gaussian, WEIGHT, after)
            store(gaussian, MEAN, mean)
            store(gaussian, SCATTER, scatter)
            store(gaussian, PRECISION, where(varies, precision, where(after > 0, EXACT, 0)))
            seen = where(added > 0, x, old_mean)  # the mean never widens the range
            store(gaussian, LOWEST, where(is_first, x, minimum(load(gaussian, LOWEST), seen)))
            store(gaussian, HIGHEST, where(is_first, x, maximum(load(gaussian, HIGHEST), seen)))

    @inline
    def update_counts(self, model: int, record: int, row: Attributes, weight: float) -> None:
        mask, present, codes = self.nominal_mask[model], row.nominal_present, row.codes
        firsts, totals, spans = self.firsts[record], self.totals[record], self.spans[record]
        for start in range(0, len(mask), LANES):
            used, code = load(present, start) * load(mask, start), load(codes, start)
            store(firsts, start, load(firsts, start) + where(code == 0, weight * used, 0))
            store(totals, start, load(totals, start) + weight * used)
            store(spans, start, maximum(load(spans, start), used * (code + 1)))
        if row.lacks_slots:
            row.assign_slots()
        self.fit_slots(row)
        counts, slots, attributes = self.counts[record], row.listed_slots, row.listed_attributes
        for index in range(row.listed):
            counts[natural(slots[index])] += weight * mask[natural(attributes[index])]
        for index in range(row.rare):
            attribute = row.rare_attributes[index]
            if mask[attribute] > 0:
                self.rare.add(record, attribute, int(row.codes[attribute]), weight)

    @inline
    def fit_slots(self, row: Attributes) -> None:
        if row.slots_used > self.slots:
            self.slots = LANES * (int(1.25 * row.slots_used) // LANES + 1)
            self.grow()

    # Memory

    @inline
    def record_bytes(self) -> int:
        statistics = self.gaussians.shape[1] * GAUSSIAN + 3 * self.firsts.shape[1] + self.slots
        return 8 * (statistics + _BOOKKEEPING)

    @inline
    def allocated(self) -> int:
        """The bytes that are set aside for records, whether in use or not."""
        return self.records * self.record_bytes() + self.rare.capacity * ENTRY_BYTES

    def bytes_in_use(self) -> Ints:
        """By each model's records."""
        models, labels = np.nonzero(self.record_of)
        entries = self.rare.tables_of(self.record_of[models, labels])[:, LENGTH]
        sizes = self.record_bytes() + ENTRY_BYTES * entries
        return np.bincount(models, sizes, self.models).astype(np.int64)

    def compact(self, room: float) -> None:
        """Number the records in use from 1 on, and allocate ``room`` bytes, or what those need."""
        roominess = min(max(room / (self.bytes_in_use().sum() + self.record_bytes()), 1), 2)
        in_use = self.record_of != NONE
        kept = np.append(NONE, self.record_of[in_use])
        self.record_of[in_use] = np.arange(1, len(kept))
        for name in "gaussians", "firsts", "counts", "totals", "spans", "peaks":
            setattr(self, name, getattr(self, name)[kept])
        rare = self.rare
        rare.tables, rare.records = rare.tables_of(kept), len(kept)
        rare.pack(int(roominess * rare.tables[:, LENGTH].sum()))

        fitting = int(room - rare.capacity * ENTRY_BYTES) // self.record_bytes()
        self.records = self.pool.capacity = max(len(kept), fitting)
        self.pool.clear()
        self.pool.end, self.pool.used = len(kept), len(kept) - 1
        self.pool.grow()
        self.grow()
