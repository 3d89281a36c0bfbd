"""Halving a memory by k-means."""

import math

from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.compiled import State, scratch
from kappaplus.compiled.lanes import LANES, load, minimum, repeat, store, where
from kappaplus.compiled.random import Random
from kappaplus.learners.sam.memory import Memory

_MOST_ROUNDS = 100  # rounding could keep two centroids swapping a point for ever


class Clusters(State, dynamic=("halve",)):
    random: Random
    points: Memory = scratch()  # those of one class

    capacity: int = scratch()
    centroids: FloatMatrix = scratch("capacity", "features")
    sums: FloatMatrix = scratch("capacity", "features")
    sizes: Floats = scratch("capacity")
    nearest: Floats = scratch("capacity")  # each point's centroid
    gaps: Floats = scratch("capacity")  # and its squared distance from that
    point: Floats = scratch("features")

    def __init__(self, random: Random) -> None:
        super().__init__(random=random, points=Memory())

    def halve(self, memory: Memory, classes: int) -> None:
        """Replace the points of each class by half as many centroids."""
        points, stop = self.points, memory.filled
        for label in range(classes):
            points.filled = 0
            for slot in range(stop):
                if memory.labels[slot] == label:
                    points.append(memory.read(slot, self.point), label)
                    memory.delete(slot)
            if points.filled > 0:
                wanted = max(1, points.filled // 2)
                self.cluster(wanted)
                for centroid in range(wanted):
                    memory.append(self.centroids[centroid], label)
        memory.close_gaps(self.point)

    def cluster(self, wanted: int) -> None:
        """Seeded by k-means++, and refined by Lloyd's iteration."""
        if self.capacity < self.points.slots:
            self.capacity = self.points.slots
            self.grow()
        for centroid in range(wanted):
            slot = self.draw() if centroid > 0 else self.random.below(self.points.filled)
            self.points.read(slot, self.centroids[centroid])
            self.claim(centroid)
        for _ in range(_MOST_ROUNDS):
            if not self.move(wanted):
                return
            for centroid in range(wanted):
                self.claim(centroid)

    def draw(self) -> int:
        """A point, with a chance that grows as its squared distance from the centroids so far."""
        whole, last = 0.0, self.points.filled - 1
        for slot in range(last + 1):
            whole += self.gaps[slot]
        remaining = self.random.uniform() * whole
        for slot in range(last):
            remaining -= self.gaps[slot]
            if remaining < 0:
                return slot
        return last

    def claim(self, centroid: int) -> None:
        """Give a centroid the points that are nearer to it than to those before it."""
        points, gaps, nearest = self.points, self.gaps, self.nearest
        points.measure_from(self.centroids[centroid], 0, points.filled)
        for start in range(0, points.filled, LANES):
            gap = load(points.distances, start)
            old = load(gaps, start) if centroid > 0 else repeat(math.inf)
            store(nearest, start, where(gap < old, centroid, load(nearest, start)))
            store(gaps, start, minimum(gap, old))

    def move(self, wanted: int) -> bool:
        """Move each centroid to the mean of its points. Returns whether any has moved."""
        columns, moved = len(self.point), False
        for centroid in range(wanted):
            self.sizes[centroid] = 0.0
            for column in range(columns):
                self.sums[centroid, column] = 0.0
        for slot in range(self.points.filled):
            centroid = int(self.nearest[slot])
            self.sizes[centroid] += 1
            for column in range(columns):
                self.sums[centroid, column] += self.points.value(slot, column)
        for centroid in range(wanted):
            for column in range(columns if self.sizes[centroid] > 0 else 0):
                mean = self.sums[centroid, column] / self.sizes[centroid]
                moved |= mean != self.centroids[centroid, column]
                self.centroids[centroid, column] = mean
        return moved
