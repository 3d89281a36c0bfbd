"""What the leaves of regression trees have learned, and the search in it for their best tests."""

import math

from kappaplus.common.arrays import FloatMatrix, Floats, IntMatrix, Ints
from kappaplus.compiled import State, inline, interpreted, scratch, sized
from kappaplus.compiled.lanes import (
    LANES,
    Lanes,
    bits,
    gather,
    load,
    maximum,
    minimum,
    natural,
    repeat,
    store,
    where,
)
from kappaplus.compiled.pool import NONE, Pool
from kappaplus.learners.core.encoder import RecentVectors
from kappaplus.learners.trees.memory import next_capacity

BLOCK_ROWS = 16
BLOCK_BYTES = 8 * (2 * BLOCK_ROWS + 4)  # with its share of the pool
_SMALLEST_SIDE = 5
_LARGEST_SAMPLE = 1024


class Samples(State, dynamic=("new_block", "release", "search")):
    """All trees learn the same rows, so these are stored once. A leaf's *sample* lists their
    numbers and its own targets, in a chain of blocks from the newest to the oldest."""

    thresholds: int
    most_blocks: int
    recent: RecentVectors

    pool: Pool
    capacity: int = 1
    numbers: IntMatrix = sized("capacity", BLOCK_ROWS)
    targets: FloatMatrix = sized("capacity", BLOCK_ROWS)
    filled: Ints = sized("capacity")
    older: Ints = sized("capacity")

    # The best test of the last search, and the best merit of any other input.
    merit: float = scratch()
    runner_up: float = scratch()
    place: int = scratch()
    threshold: float = scratch()

    size: int = scratch()
    slots: Ints = scratch(_LARGEST_SAMPLE)
    residuals: Floats = scratch(_LARGEST_SAMPLE)  # the targets less their mean
    inputs: Floats = scratch(_LARGEST_SAMPLE * LANES)  # eight for each row
    best: FloatMatrix = scratch(2, LANES)  # their merits and thresholds

    @inline
    def add(self, block: int, target: float) -> int:
        """Add the newest row to the sample that starts at this block. Returns its new start."""
        if block == NONE or self.filled[block] == BLOCK_ROWS:
            block = self.new_block(block)
        index = natural(self.filled[natural(block)])
        self.numbers[block, index], self.targets[block, index] = self.recent.seen - 1, target
        self.filled[block] += 1
        return block

    def new_block(self, older: int) -> int:
        block = self.pool.take(1)
        if block >= self.capacity:
            self.add_blocks()
        self.filled[block], self.older[block] = 0, older
        return block

    @interpreted
    def add_blocks(self) -> None:
        self.capacity = next_capacity(self.capacity, self.most_blocks)
        self.grow()

    def release(self, block: int) -> None:
        while block != NONE:
            self.pool.release(block, 1)
            block = self.older[block]

    def search(self, block: int, places: Ints, count: int) -> None:
        """Find the test on one of ``count`` places that most reduces the targets' variance."""
        self.merit = self.runner_up = 0.0
        self.collect(block)
        if self.size < 2 * _SMALLEST_SIDE:
            return
        for start in range(0, count, LANES):
            for index in range(self.size):
                vector = self.recent.values[natural(self.slots[index])]
                store(self.inputs, index * LANES, gather(vector, places, start))
            self.try_thresholds()
            for lane in range(min(LANES, count - start)):
                merit = self.best[0, lane]
                self.runner_up = max(self.runner_up, min(merit, self.merit))
                if merit >= self.merit:
                    self.merit, self.threshold = merit, self.best[1, lane]
                    self.place = places[start + lane]

    @inline
    def collect(self, block: int) -> None:
        """The sample's latest rows, as far as they are still stored."""
        recent, size, whole = self.recent, 0, 0.0
        oldest, newest_slot = recent.seen - recent.size(), recent.slot(0)
        while block != NONE and size + BLOCK_ROWS <= _LARGEST_SAMPLE:
            for index in range(self.filled[block]):
                number = self.numbers[block, index]
                if number >= oldest:
                    slot = newest_slot - (recent.seen - 1 - number)
                    self.slots[size] = slot if slot >= 0 else slot + recent.capacity
                    self.residuals[size] = self.targets[block, index]
                    whole += self.residuals[size]
                    size += 1
            block = self.older[block]
        for index in range(size):
            self.residuals[index] -= whole / size
        self.size = size

    @inline
    def try_thresholds(self) -> None:
        """The values of rows that are spread evenly through the sample. Indicators need one."""
        lowest, highest, between = repeat(math.inf), repeat(-math.inf), 0
        for index in range(self.size):
            x = load(self.inputs, index * LANES)
            lowest, highest = minimum(x, lowest), maximum(x, highest)
        for index in range(self.size):
            x = load(self.inputs, index * LANES)
            between |= bits((x > lowest) & (x < highest))
        best, best_threshold = self.merits(lowest), lowest
        tries = min(self.thresholds, self.size) if between else 0
        for attempt in range(tries):
            threshold = load(self.inputs, attempt * self.size // tries * LANES)
            merits = self.merits(threshold)
            best_threshold = where(merits > best, threshold, best_threshold)
            best = maximum(merits, best)
        store(self.best[0], 0, best)
        store(self.best[1], 0, best_threshold)

    @inline
    def merits(self, threshold: Lanes) -> Lanes:
        """With residuals that sum to 0, the variance falls by (left sum)² / (left * right)."""
        inputs, residuals, left, left_sum = self.inputs, self.residuals, repeat(0.0), repeat(0.0)
        for index in range(self.size):
            goes_left = load(inputs, index * LANES) <= threshold
            left = left + where(goes_left, 1, 0)
            left_sum = left_sum + where(goes_left, residuals[index], 0)
        right = self.size - left
        merits = left_sum * left_sum / maximum(left * right, 1)
        return where(minimum(left, right) >= _SMALLEST_SIDE, merits, 0)
