"""An index of the latest labelled rows, for finding those nearest to a query."""

import math

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, scratch, sized
from kappaplus.compiled.lanes import (
    LANES,
    Lanes,
    count,
    load,
    minimum,
    multiply_add,
    natural,
    padded,
    repeat,
    store,
)
from kappaplus.compiled.vectors import largest_of

BLOCK = 4 * LANES  # rows that are measured side by side
_VALUE, _SCALE, _OFFSET, _CAP = range(4)


class Window(State):
    """A ring of rows, stored by column so that a query meets many rows in each instruction.

    To search: `begin`, `compare` each column that counts, `measure`, and `select`.
    """

    size: int
    k: int
    blocks: int
    slots: int
    stripes: int
    filled: int
    next_slot: int
    values: FloatCube = sized("blocks", "features", BLOCK, fill=math.nan)
    labels: Ints = sized("slots")

    compared: int = scratch()
    columns: Ints = scratch("features")
    terms: FloatMatrix = scratch("features", 4)
    distances: Floats = scratch("slots")  # squared
    stripe_minima: Floats = scratch("stripes")

    found: int = scratch()
    found_slots: Ints = scratch("slots")
    found_distances: Floats = scratch("slots")

    def __init__(self, size: int, k: int) -> None:
        super().__init__()
        self.set_size(size, k)

    def set_size(self, size: int, k: int) -> None:
        """Only before the ring has wrapped round, and to no less than before."""
        self.size, self.k, self.blocks = size, min(k, size), -(-size // BLOCK)
        self.slots, self.stripes = self.blocks * BLOCK, padded(self.k)

    def clear(self) -> None:
        self.filled = self.next_slot = 0

    @inline
    def value(self, slot: int, column: int) -> float:
        return self.values[slot // BLOCK, column, slot % BLOCK]

    @inline
    def add(self, values: Floats, label: int) -> None:
        """Store a row in ``next_slot``, where the oldest is once the window is full."""
        slot = self.next_slot
        block = self.values[slot // BLOCK]
        for column in range(len(block)):
            block[column, slot % BLOCK] = values[column]
        self.labels[slot] = label
        self.filled = max(self.filled, slot + 1)
        self.next_slot = slot + 1 if slot + 1 < self.size else 0

    @inline
    def begin(self) -> None:
        self.compared = 0

    @inline
    def compare(self, column: int, value: float, scale: float, offset: float, cap: float) -> None:
        """Have the square of min(|stored - value| * scale + offset, cap) added to each distance.

        A stored value that is missing is as far as ``cap``.
        """
        terms = self.terms[self.compared]
        terms[_VALUE], terms[_SCALE], terms[_OFFSET], terms[_CAP] = value, scale, offset, cap
        self.columns[self.compared] = column
        self.compared += 1

    def measure(self) -> None:
        self.measure_between(0, self.filled)
        for slot in range(self.filled, -(-self.filled // LANES) * LANES):
            self.distances[slot] = math.inf

    def measure_between(self, first: int, stop: int) -> None:
        """Fill `distances` for the blocks that hold these slots."""
        distances, values, columns = self.distances, self.values, self.columns
        for block in range(natural(first // BLOCK), -(-stop // BLOCK)):
            a, b, c, d = repeat(0.0), repeat(0.0), repeat(0.0), repeat(0.0)
            for index in range(self.compared):
                stored, terms = values[block, natural(columns[index])], self.terms[index]
                a = self.add_square(a, load(stored, 0), terms)
                b = self.add_square(b, load(stored, LANES), terms)
                c = self.add_square(c, load(stored, 2 * LANES), terms)
                d = self.add_square(d, load(stored, 3 * LANES), terms)
            store(distances, block * BLOCK, a)
            store(distances, block * BLOCK + LANES, b)
            store(distances, block * BLOCK + 2 * LANES, c)
            store(distances, block * BLOCK + 3 * LANES, d)

    @inline
    def add_square(self, sums: Lanes, stored: Lanes, terms: Floats) -> Lanes:
        gap = multiply_add(abs(stored - terms[_VALUE]), terms[_SCALE], terms[_OFFSET])
        gap = minimum(gap, terms[_CAP])
        return multiply_add(gap, gap, sums)

    def select(self) -> None:
        """Find the k nearest rows, and all that tie with the farthest of them."""
        slots, distances = self.found_slots, self.found_distances
        self.gather(self.rough_radius())
        radius = math.inf
        for candidate in range(self.found):
            if distances[candidate] < radius:
                within = 0
                for start in range(0, self.found, LANES):
                    within += count(load(distances, start) <= distances[candidate])
                radius = distances[candidate] if within >= self.k else radius
        kept = 0
        for candidate in range(self.found):
            slots[kept], distances[kept] = slots[candidate], distances[candidate]
            kept += distances[kept] <= radius
        self.found = kept

    @inline
    def rough_radius(self) -> float:
        """One that holds k rows or more: it reaches the nearest row of each of k stripes."""
        minima = self.stripe_minima
        for stripe in range(0, len(minima), LANES):
            nearest = repeat(math.inf)
            for start in range(stripe, self.filled, len(minima)):
                nearest = minimum(load(self.distances, start), nearest)
            store(minima, stripe, nearest)
        return largest_of(minima)

    @inline
    def gather(self, radius: float) -> None:
        distances, slots, found = self.distances, self.found_slots, 0
        for start in range(0, self.filled, LANES):
            if count(load(distances, start) <= radius) > 0:
                for slot in range(start, min(start + LANES, self.filled)):
                    slots[found] = slot
                    found += distances[slot] <= radius
        for index in range(-(-found // LANES) * LANES):
            self.found_distances[index] = distances[slots[index]] if index < found else math.inf
        self.found = found
