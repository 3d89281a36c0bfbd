"""Counts of labels in every context, and the probabilities that they give."""

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, interpreted, scratch, sized
from kappaplus.compiled.elementary import exp
from kappaplus.compiled.lanes import LANES, load, maximum, minimum, sqrt, store
from kappaplus.learners.blind.contexts import CONTEXTS, INDEX
from kappaplus.learners.core.layout import Layout

WIDTH = len(CONTEXTS)  # a multiple of `LANES`

_KEY, _TOTAL, _COUNTS = range(3)  # the columns of a slot; there is a count for each class
_MOST_CELLS = 1 << 21  # for one context
_LEAST = 1e-9  # probability
_TINY = 1e-30  # keeps a fading count from the slow subnormal range

_FIRST_STRENGTH, _WEAKEST, _STRONGEST = 4.0, 0.01, 20_000.0
_RATE, _FADING, _DAMPING = 0.7, 0.9995, 0.02  # of RMSProp, on the logarithms of the strengths


class Counts(State):
    """A hierarchical Dirichlet model (MacKay and Peto 1995) in a hash table.

    A context's estimate is (count + strength * its parent's estimate) / (total + strength).
    Each context learns its strength, so one that tells nothing comes to repeat its parent, and
    one that is never wrong is believed at once. A new key takes over its slot.
    """

    parents: Ints = scratch()
    memories: Floats = scratch()
    repeats: Ints = scratch()
    strengths: Floats = sized(WIDTH, fill=_FIRST_STRENGTH)
    energy: Floats = sized(WIDTH)

    room: int = 2  # for classes
    table: FloatMatrix
    starts: Ints  # each context has 2 ** bits slots from here on
    bits: Ints

    # About the row that was looked up last.
    slots: Ints = scratch(WIDTH)
    scales: Floats = scratch(WIDTH)  # what one count adds to an estimate
    leanings: Floats = scratch(WIDTH)  # the share of an estimate that comes from the parent
    leverages: Floats = scratch(WIDTH)  # how far one more label would move an estimate
    estimates: FloatMatrix = scratch("room", WIDTH)

    def __init__(self) -> None:
        contexts = CONTEXTS.values()
        super().__init__(
            parents=np.array([INDEX[context.parent] for context in contexts]),
            memories=np.array([context.memory for context in contexts]),
            repeats=np.array([context.repeats for context in contexts]),
            table=np.zeros((0, _COUNTS + 2)),
            starts=np.zeros(WIDTH),
            bits=np.full(WIDTH, -1),
        )

    def resize(self, sizes: Layout) -> None:
        super().resize(sizes)
        self.make_room(self.room)

    @interpreted
    def make_room(self, classes: int) -> None:
        """Lay the table out for the classes and entities so far, and move the counts over."""
        entity_bits = (self._sizes["entities"] - 1).bit_length()
        most = (_MOST_CELLS // (_COUNTS + classes)).bit_length() - 1
        bits = np.array([c.bits + c.for_each_entity * entity_bits for c in CONTEXTS.values()])
        bits = np.minimum(bits, most)
        if classes == self.room and np.array_equal(bits, self.bits):
            return
        old, used = self.table, np.flatnonzero(self.table[:, _TOTAL])
        contexts = np.searchsorted(self.starts, used, side="right") - 1
        self.room, self.bits, self.starts = classes, bits, np.cumsum(1 << bits) - (1 << bits)
        self.fields["table"].allocate(self, (int(np.sum(1 << bits)), _COUNTS + classes))
        self.table[self.slot(contexts, old[used, _KEY].astype(np.int64)), : old.shape[1]] = old[
            used
        ]
        self.grow()

    @inline
    def slot(self, context: int, key: int) -> int:
        """Consecutive keys never share a slot while there is room for them."""
        bits = self.bits[context]
        return self.starts[context] + (key + ((key >> bits) * 0x1B873 >> 9) & (1 << bits) - 1)

    def estimate(self, keys: Ints, awake: int, classes: int, latest: int) -> None:
        """Find each context's probability of each class, the latest label first."""
        table, parents, leverages = self.table, self.parents, self.leverages
        first = self.estimates[latest]
        first[0], leverages[0] = 1 / classes, 0.0  # the root leans on equal shares
        for context in range(awake):
            slot = self.slots[context] = self.slot(context, keys[context])
            found = 1.0 if table[slot, _KEY] == keys[context] else 0.0
            scale = 1 / (found * table[slot, _TOTAL] + self.strengths[context])
            leaning = self.leanings[context] = self.strengths[context] * scale
            self.scales[context] = found * scale
            count = table[slot, _COUNTS + (0 if self.repeats[context] else latest)]
            first[context] = count * found * scale + leaning * first[parents[context]]
            leverages[context] = (
                scale / (1 + scale) + leaning * leaning * leverages[parents[context]]
            )
        if classes == 2:
            for start in range(0, awake, LANES):
                store(self.estimates[1 - latest], start, maximum(1 - load(first, start), _LEAST))
            return
        for label in range(classes):
            if label != latest:
                self.estimate_other(label, awake, classes, first)

    @inline
    def estimate_other(self, label: int, awake: int, classes: int, first: Floats) -> None:
        """A context of repeats shares what the latest label leaves as its parent does."""
        estimates = self.estimates[label]
        estimates[0] = 1 / classes
        for context in range(awake):
            parent = self.parents[context]
            if self.repeats[context]:
                left = max(1 - first[context], _LEAST) / max(1 - first[parent], _LEAST)
                estimates[context] = estimates[parent] * left
            else:
                own = self.table[self.slots[context], _COUNTS + label] * self.scales[context]
                estimates[context] = own + self.leanings[context] * estimates[parent]

    def add(self, keys: Ints, first: int, awake: int, label: int, latest: int) -> None:
        """Count a label in the contexts from ``first`` up to ``awake``."""
        table = self.table
        for context in range(first, awake):
            slot, memory = self.slot(context, keys[context]), self.memories[context]
            if table[slot, _KEY] != keys[context]:
                table[slot, _KEY] = keys[context]
                self.fade(slot, 0.0)
            elif table[slot, _TOTAL] >= memory:
                self.fade(slot, 1 - max(1 / memory, 1 / 32))
            table[slot, _TOTAL] += 1
            table[slot, _COUNTS + (int(label != latest) if self.repeats[context] else label)] += 1

    @inline
    def fade(self, slot: int, kept: float) -> None:
        table, column = self.table, _TOTAL
        table[slot, _TOTAL] *= kept
        for column in range(_COUNTS, table.shape[1], 2):
            table[slot, column] = table[slot, column] * kept + _TINY
            table[slot, column + 1] = table[slot, column + 1] * kept + _TINY

    def adapt(self, leanings: Floats, ratios: Floats, awake: int, weight: float) -> None:
        """Move each strength up the likelihood of a label. ``ratios`` has each context's estimate
        of that label over its parent's."""
        for start in range(0, awake, LANES):
            gradient = weight * load(leanings, start) * (1 / load(ratios, start) - 1)
            energy = _FADING * load(self.energy, start) + gradient * gradient + _TINY
            step = exp(_RATE * gradient / sqrt(energy + _DAMPING))
            strengths = load(self.strengths, start) * step
            store(self.strengths, start, minimum(maximum(strengths, _WEAKEST), _STRONGEST))
            store(self.energy, start, energy)
