"""Counts of labels in every context, and the probabilities that they give."""

from typing import Any

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, scratch, sized
from kappaplus.compiled.elementary import exp
from kappaplus.compiled.lanes import LANES, load, maximum, minimum, natural, prefetch, sqrt, store
from kappaplus.learners.blind.contexts import CONTEXTS, PARENTS, UNIFORM, WIDTH
from kappaplus.learners.core.layout import Layout

_KEY, _TOTAL, _COUNTS = range(3)  # the columns of a slot; there is a count for each class
_MOST_CELLS = 1 << 21  # for one context
_LOOSENED = 4.0  # labels that a key is still worth after the pattern has changed
_LEAST = 1e-9  # probability
_TINY = 1e-30  # keeps a fading count from the slow subnormal range

_WEAKEST, _STRONGEST = 0.01, 20_000.0
_RATE, _FADING, _DAMPING = 1.5, 0.9995, 0.02  # of RMSProp, on the logarithms of the strengths


class Counts(State):
    """A hierarchical Dirichlet model (MacKay and Peto 1995) in a hash table.

    A context's estimate is (count + strength * its parent's estimate) / (total + strength).
    Each context learns its strength, so one that tells nothing comes to repeat its parent, and
    one that is never wrong is believed at once. A new key takes over its slot.
    """

    parents: Ints = scratch()
    memories: Floats = scratch()
    kept: Floats = scratch()  # of a full memory; long ones fade in steps, which saves time
    repeats: Ints = scratch()
    strengths: Floats
    energy: Floats = sized(WIDTH)

    room: int = 2  # for classes
    table: FloatMatrix
    starts: Ints  # each context has 2 ** bits slots from here on
    bits: Ints

    # About the row that was looked up last.
    slots: Ints = scratch(WIDTH)
    scales: Floats = scratch(WIDTH)  # what one count adds to an estimate
    leanings: Floats = scratch(WIDTH)  # the share of an estimate that comes from the parent
    leverages: Floats = scratch(WIDTH + 1)  # how far one more label would move an estimate
    estimates: FloatMatrix = scratch("room", WIDTH + LANES)

    def __init__(self) -> None:
        contexts = CONTEXTS.values()
        super().__init__(
            parents=np.array(PARENTS),
            memories=np.array([context.memory for context in contexts]),
            kept=np.array([1 - max(1 / context.memory, 1 / 32) for context in contexts]),
            repeats=np.array([context.repeats for context in contexts]),
            strengths=np.array([context.strength for context in contexts]),
            table=np.zeros((0, _COUNTS + 2)),
            starts=np.zeros(WIDTH),
            bits=np.full(WIDTH, -1),
        )

    def resize(self, sizes: Layout) -> None:
        super().resize(sizes)
        self.make_room(self.room)

    def make_room(self, classes: int) -> None:
        """Lay the table out for the classes and entities so far, and move the counts over."""
        entity_bits = (self._sizes["entities"] - 1).bit_length()
        most = (_MOST_CELLS // (_COUNTS + classes)).bit_length() - 1
        bits = np.array([c.bits + c.for_each_entity * entity_bits for c in CONTEXTS.values()])
        bits = np.minimum(bits, most)
        if classes == self.room and np.array_equal(bits, self.bits):
            return
        used = np.flatnonzero(self.table[:, _TOTAL])
        old, contexts = self.table[used], np.searchsorted(self.starts, used, side="right") - 1
        self.room, self.bits, self.starts = classes, bits, np.cumsum(1 << bits) - (1 << bits)
        self.table = np.zeros((np.sum(1 << bits), _COUNTS + classes))
        self.table[self._slots(contexts, old[:, _KEY].astype(np.int64)), : old.shape[1]] = old
        self.grow()

    @inline
    def slot(self, context: int, key: int) -> int:
        """Consecutive keys never share a slot while there is room for them."""
        bits = self.bits[context]
        return self.starts[context] + (key + ((key >> bits) * 0x1B873 >> 9) & (1 << bits) - 1)

    @inline
    def fetch(self, context: int, key: int) -> None:
        prefetch(self.table[self.slot(context, key)], _KEY)

    def _slots(self, contexts: Any, keys: Any) -> Any:
        """From Python, `slot` works on whole arrays."""
        return self.slot(contexts, keys)

    @inline
    def estimate(self, contexts: Ints, keys: Ints, classes: int, latest: int) -> None:
        """Find the contexts' probabilities of each class, the latest label first."""
        table, strengths, parents, repeats = self.table, self.strengths, self.parents, self.repeats
        first, leanings, leverages = self.estimates[latest], self.leanings, self.leverages
        second = self.estimates[int(latest == 0)]  # which is final only if there are two classes
        first[UNIFORM], second[UNIFORM], leverages[UNIFORM] = 1 / classes, 0.5, 0.0
        for place in range(len(contexts)):
            context = natural(contexts[place])
            key, strength, parent = keys[context], strengths[context], natural(parents[context])
            slot = natural(self.slot(context, key))
            found = 1.0 if table[slot, _KEY] == key else 0.0
            count = found * table[slot, natural(_COUNTS + (0 if repeats[context] else latest))]
            scale = 1 / (found * table[slot, _TOTAL] + strength)
            leaning = leanings[context] = strength * scale
            share = first[context] = count * scale + leaning * first[parent]
            second[context] = max(1 - share, _LEAST)
            leverages[context] = min(scale, 0.6) + leaning * leaning * leverages[parent]
            if classes > 2:
                self.slots[context], self.scales[context] = slot, found * scale
        for label in range(classes if classes > 2 else 0):
            if label != latest:
                self.estimate_other(contexts, label, first)

    @inline
    def estimate_other(self, contexts: Ints, label: int, first: Floats) -> None:
        """A context of repeats shares what the latest label leaves as its parent does."""
        estimates = self.estimates[label]
        estimates[UNIFORM] = first[UNIFORM]
        for place in range(len(contexts)):
            context = natural(contexts[place])
            parent = self.parents[context]
            if self.repeats[context]:
                left = max(1 - first[context], _LEAST) / max(1 - first[parent], _LEAST)
                estimates[context] = estimates[parent] * left
            else:
                own = self.table[self.slots[context], _COUNTS + label] * self.scales[context]
                estimates[context] = own + self.leanings[context] * estimates[parent]

    @inline
    def add(self, contexts: Ints, keys: Ints, label: int, latest: int) -> None:
        table, memories, repeats = self.table, self.memories, self.repeats
        for place in range(len(contexts)):
            context = natural(contexts[place])
            key = keys[context]
            slot = table[natural(self.slot(context, key))]
            if slot[_KEY] != key or slot[_TOTAL] >= memories[context]:
                kept = self.kept[context] if slot[_KEY] == key else 0.0
                slot[_KEY], slot[_TOTAL], pair = key, slot[_TOTAL] * kept, _COUNTS
                while pair < len(slot):
                    slot[pair] = slot[pair] * kept + _TINY
                    slot[pair + 1] = slot[pair + 1] * kept + _TINY
                    pair += 2
            slot[_TOTAL] += 1
            slot[_COUNTS + (int(label != latest) if repeats[context] else label)] += 1

    def loosen(self, contexts: list[int]) -> None:
        """Make some contexts quick to learn again."""
        for context in contexts:
            slots = self.table[self.starts[context] :][: 1 << self.bits[context]]
            full = np.flatnonzero(slots[:, _TOTAL] > _LOOSENED)
            slots[full, _TOTAL:] *= _LOOSENED / slots[full, _TOTAL, None]
        self.strengths[contexts] = np.minimum(self.strengths[contexts], 100.0)
        self.energy[contexts] = np.minimum(self.energy[contexts], 1.0)

    def refill(self, context: int, keys: Ints, labels: Ints) -> None:
        """Count many labels at once, in place of all that a context holds."""
        start, slots = self.starts[context], self._slots(context, keys)
        self.table[start : start + (1 << self.bits[context])] = 0
        self.table[slots, _KEY] = keys
        own = self.table[slots, _KEY] == keys
        np.add.at(self.table, (slots[own], _TOTAL), 1.0)
        np.add.at(self.table, (slots[own], _COUNTS + labels[own]), 1.0)

    @inline
    def adapt(self, leanings: Floats, ratios: Floats, count: int, weight: float) -> None:
        """Move the first ``count`` strengths up the likelihood of a label. ``ratios`` has each
        context's estimate of that label over its parent's."""
        for start in range(0, count, LANES):
            gradient = weight * load(leanings, start) * (1 / load(ratios, start) - 1)
            energy = _FADING * load(self.energy, start) + gradient * gradient + _TINY
            step = exp(_RATE * gradient / sqrt(energy + _DAMPING))
            strengths = load(self.strengths, start) * step
            store(self.strengths, start, minimum(maximum(strengths, _WEAKEST), _STRONGEST))
            store(self.energy, start, energy)
