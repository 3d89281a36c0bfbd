"""An index of the latest labelled rows, for finding those nearest to a query."""

import math

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, Ints
from kappaplus.compiled import State, inline, scratch, sized
from kappaplus.compiled.lanes import (
    LANES,
    Lanes,
    bits,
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
_COLUMNS_AT_A_GO = 4


class Window(State):
    """A ring of rows, stored by column so that a query meets many rows in each instruction.

    To search: `begin`, `compare` each column that counts, and `search`.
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
    handicaps: Floats = scratch("slots")  # what each distance starts from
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

    @inline
    def search(self, reach: float) -> float:
        """Find the k nearest rows, and all that tie with the farthest. Returns its distance.

        ``reach`` is a guess at the most that this can be, which lets the search give up on far
        rows early. A wrong guess costs only time.
        """
        self.gather(reach)
        if self.found < min(self.k, self.filled):
            self.gather(math.inf)
        return self.keep_nearest()

    def measure(self, first: int, stop: int, reach: float) -> None:
        """Fill `distances` for the blocks that hold these slots. One beyond ``reach`` may be left
        unfinished."""
        distances, values, columns = self.distances, self.values, self.columns
        compared, all_terms = self.compared, self.terms
        step = _COLUMNS_AT_A_GO if reach < math.inf else compared
        for block in range(natural(first // BLOCK), -(-stop // BLOCK)):
            start, handicaps = block * BLOCK, self.handicaps
            a, b = load(handicaps, start), load(handicaps, start + LANES)
            c, d = load(handicaps, start + 2 * LANES), load(handicaps, start + 3 * LANES)
            done = 0
            while done < compared and bits(minimum(minimum(a, b), minimum(c, d)) <= reach):
                next_look = min(done + max(step, done // 2), compared)
                for index in range(natural(done), next_look):
                    stored, terms = values[block, natural(columns[index])], all_terms[index]
                    a = self.add_square(a, load(stored, 0), terms)
                    b = self.add_square(b, load(stored, LANES), terms)
                    c = self.add_square(c, load(stored, 2 * LANES), terms)
                    d = self.add_square(d, load(stored, 3 * LANES), terms)
                done = next_look
            store(distances, start, a)
            store(distances, start + LANES, b)
            store(distances, start + 2 * LANES, c)
            store(distances, start + 3 * LANES, d)

    @inline
    def add_square(self, sums: Lanes, stored: Lanes, terms: Floats) -> Lanes:
        gap = multiply_add(abs(stored - terms[_VALUE]), terms[_SCALE], terms[_OFFSET])
        gap = minimum(gap, terms[_CAP])
        return multiply_add(gap, gap, sums)

    def keep_nearest(self) -> float:
        """Of the rows that were gathered. Returns the distance of the farthest that is kept."""
        slots, distances = self.found_slots, self.found_distances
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
        return radius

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

    def gather(self, reach: float) -> None:
        """List some rows that include the k nearest, or all within ``reach`` if they are fewer."""
        distances, slots, found = self.distances, self.found_slots, 0
        self.measure(0, self.filled, reach)
        for slot in range(self.filled, -(-self.filled // LANES) * LANES):
            distances[slot] = math.inf
        radius = min(self.rough_radius(), reach)
        for start in range(0, self.filled, LANES):
            if count(load(distances, start) <= radius) > 0:
                for slot in range(start, min(start + LANES, self.filled)):
                    slots[found] = slot
                    found += distances[slot] <= radius
        for index in range(-(-found // LANES) * LANES):
            self.found_distances[index] = distances[slots[index]] if index < found else math.inf
        self.found = found
