"""Choosing the size of the short-term memory by its test-then-train error."""

from kappaplus.common.arrays import Floats, IntMatrix, Ints
from kappaplus.compiled import State, inline, scratch, sized
from kappaplus.learners.sam.memory import Memory, Neighbours

_LEVELS = 20  # halvings of the largest memory
_NO_RECORD = -1


class Candidates(State, dynamic=("choose",)):
    """Level i is the memory's newest n / 2**i points. Its *record* says, for each of them after the
    first k, whether the level's earlier points get it wrong.

    As a level slides on, its entries are not revised, until the level seems about to win.
    """

    smallest: int
    neighbours: Neighbours = scratch()
    point: Floats = scratch("features")

    slots: int
    wrong: IntMatrix = sized(_LEVELS, "slots")
    starts: Ints = sized(_LEVELS, fill=_NO_RECORD)
    errors: Ints = sized(_LEVELS)

    def forget(self) -> None:
        for level in range(_LEVELS):
            self.starts[level] = _NO_RECORD

    def choose(self, memory: Memory) -> int:
        """The level with the lowest error, now that a point was appended. Its distances to the
        others must have been measured."""
        if self.slots < memory.slots:
            self.slots = memory.slots
            self.grow()
        size, levels = memory.filled, 1
        while size >> levels >= self.smallest:
            levels += 1
        self.enter_newest(memory, levels)
        if levels == 1:
            return 0
        best, whole_error = 0, 0.0
        for level in range(levels):
            if self.starts[level] == _NO_RECORD or self.error(level, size) < whole_error:
                self.rebuild(memory, level)
            whole_error = self.error(0, size)
            best = level if self.error(level, size) < self.error(best, size) else best
        return best

    @inline
    def error(self, level: int, size: int) -> float:
        return self.errors[level] / (size - self.starts[level] - self.neighbours.k)

    def enter_newest(self, memory: Memory, levels: int) -> None:
        """Each level holds the smaller ones, so one search from new to old serves them all."""
        neighbours, newest = self.neighbours, memory.filled - 1
        neighbours.clear()
        stop = newest
        for level in range(levels - 1, -1, -1):
            start = memory.filled - (memory.filled >> level)
            neighbours.scan(memory, start, stop)
            stop = start
            if self.starts[level] != _NO_RECORD:
                for slot in range(self.starts[level], start):
                    self.errors[level] -= self.wrong[level, slot + neighbours.k]
                self.starts[level] = start
                self.enter(level, newest, memory.labels[newest])

    def rebuild(self, memory: Memory, level: int) -> None:
        start = memory.filled - (memory.filled >> level)
        self.starts[level], self.errors[level] = start, 0
        for slot in range(start + self.neighbours.k, memory.filled):
            self.neighbours.search(memory, memory.read(slot, self.point), start, slot)
            self.enter(level, slot, memory.labels[slot])

    @inline
    def enter(self, level: int, slot: int, label: int) -> None:
        self.wrong[level, slot] = not self.neighbours.gets_right(label)
        self.errors[level] += self.wrong[level, slot]

    def promote(self, winner: int, cut: int, size: int) -> None:
        """The winner is now the whole memory: ``size`` points, after the oldest ``cut`` left."""
        for level in range(_LEVELS):
            old = level + winner
            if old >= _LEVELS or self.starts[old] == _NO_RECORD:
                self.starts[level] = _NO_RECORD
                continue
            self.starts[level], self.errors[level] = self.starts[old] - cut, self.errors[old]
            for slot in range(self.starts[level], size):
                self.wrong[level, slot] = self.wrong[old, slot + cut]
