"""Ordered lists of labelled points, and a point's nearest neighbours in them."""

import math

import numpy as np

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import State, inline, interpreted, scratch
from kappaplus.compiled.lanes import LANES, bits, load
from kappaplus.compiled.vectors import argmax, fill
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.window import BLOCK, Window

DELETED = -1  # in place of a label


class Memory(Window):
    """A `Window` that grows instead of wrapping round, so that its slots are in order of age."""

    deleted: int

    def __init__(self) -> None:
        super().__init__(BLOCK, 1)

    def resize(self, sizes: Layout) -> None:
        super().resize(sizes)
        np.nan_to_num(self.values, copy=False)  # a new column is 0 in the points so far

    @inline
    def count(self) -> int:
        return self.filled - self.deleted

    def append(self, point: Floats, label: int) -> None:
        if self.filled + 1 == self.size:
            self.enlarge()
        self.next_slot = self.filled
        self.add(point, label)

    @interpreted
    def enlarge(self) -> None:
        self.set_size(2 * self.size, 1)
        self.grow()

    def read(self, slot: int, point: Floats) -> Floats:
        for column in range(len(point)):
            point[column] = self.value(slot, column)
        return point

    def measure_from(self, point: Floats, first: int, stop: int) -> None:
        """Fill `distances` for these slots with the squared Euclidean ones."""
        self.begin()
        for column in range(len(point)):
            self.compare(column, point[column], 1.0, 0.0, math.inf)
        self.measure(first, stop, math.inf)

    @inline
    def delete(self, slot: int) -> None:
        self.labels[slot] = DELETED
        self.deleted += 1

    def close_gaps(self, point: Floats) -> None:
        """Drop the deleted points. ``point`` is working space."""
        stop = self.filled
        self.filled = self.deleted = 0
        for slot in range(stop):
            if self.labels[slot] != DELETED:
                self.append(self.read(slot, point), self.labels[slot])


class Neighbours(State, dynamic=("offer", "scan", "vote")):
    """The ``k`` nearest of the points offered so far, the nearest first.

    Points are offered from the newest to the oldest, and the older wins a tie.
    """

    k: int
    found: int
    radius: float  # what a point must be within to get in
    slots: Ints = scratch("k")
    labels: Ints = scratch("k")
    distances: Floats = scratch("k")  # squared
    votes: Floats = scratch("classes")

    @inline
    def clear(self) -> None:
        self.found, self.radius = 0, math.inf

    def offer(self, slot: int, label: int, distance: float) -> None:
        if distance > self.radius or label == DELETED:
            return
        slots, labels, distances = self.slots, self.labels, self.distances
        rank = min(self.found, self.k - 1)
        self.found = rank + 1
        while rank > 0 and distances[rank - 1] >= distance:
            slots[rank], labels[rank] = slots[rank - 1], labels[rank - 1]
            distances[rank] = distances[rank - 1]
            rank -= 1
        slots[rank], labels[rank], distances[rank] = slot, label, distance
        if self.found == self.k:
            self.radius = distances[self.k - 1]

    def scan(self, memory: Memory, first: int, stop: int) -> None:
        """Offer these slots, whose distances have been measured."""
        distances, start = memory.distances, (stop - 1) & -LANES
        while start + LANES > first:
            if bits(load(distances, start) <= self.radius):
                for slot in range(min(start + LANES, stop) - 1, max(start, first) - 1, -1):
                    if distances[slot] <= self.radius:
                        self.offer(slot, memory.labels[slot], distances[slot])
            start -= LANES

    def search(self, memory: Memory, point: Floats, first: int, stop: int) -> None:
        """Find the point's neighbours among these slots alone."""
        memory.measure_from(point, first, stop)
        self.clear()
        self.scan(memory, first, stop)

    def include(self, other: "Neighbours") -> None:
        """Offer another's neighbours, as if they were older than these."""
        for rank in range(other.found - 1, -1, -1):
            self.offer(other.slots[rank], other.labels[rank], other.distances[rank])

    def vote(self) -> Floats:
        fill(self.votes, 0.0)
        for rank in range(self.found):
            self.votes[self.labels[rank]] += 1 / max(math.sqrt(self.distances[rank]), 1e-9)
        return self.votes

    def gets_right(self, label: int) -> bool:
        return argmax(self.vote()) == label

    def reach_of(self, label: int) -> float:
        """The distance of the farthest neighbour with this label, or 0."""
        reach = 0.0
        for rank in range(self.found):
            reach = self.distances[rank] if self.labels[rank] == label else reach
        return reach
