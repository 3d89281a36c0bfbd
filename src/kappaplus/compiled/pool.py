"""Hands out indices into arrays that grow, and takes them back."""

from kappaplus.common.arrays import Ints
from kappaplus.compiled import State, sized

NONE = 0


class Pool(State):
    """Runs of consecutive indices, whose lengths are powers of two. Index 0 stands for none.

    The owner keeps its arrays at least ``capacity`` long.
    """

    capacity: int = 256
    end: int = 1
    used: int
    first_free: Ints = sized(32)  # by log2 of the length
    next_free: Ints = sized("capacity")

    def clear(self) -> None:
        self.end, self.used = 1, 0
        for order in range(len(self.first_free)):
            self.first_free[order] = NONE

    def order(self, length: int) -> int:
        order = 0
        while 1 << order < length:
            order += 1
        return order

    def take(self, length: int) -> int:
        order = self.order(length)
        self.used += 1 << order
        start = self.first_free[order]
        if start != NONE:
            self.first_free[order] = self.next_free[start]
            return start
        start = self.end
        self.end += 1 << order
        if self.end > self.capacity:
            self.capacity = 2 * self.end
            self.grow()
        return start

    def release(self, start: int, length: int) -> None:
        order = self.order(length)
        self.used -= 1 << order
        self.next_free[start] = self.first_free[order]
        self.first_free[order] = start
