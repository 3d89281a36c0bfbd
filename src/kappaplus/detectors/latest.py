"""A sliding window of inputs."""

from kappaplus.common.arrays import Floats
from kappaplus.compiled import State, inline, sized


class LatestInputs(State):
    """The last ``size`` inputs and their sum."""

    size: int
    values: Floats = sized("size")
    count: int
    next: int  # where the next input goes, which is the oldest once the window is full
    sum: float

    @inline
    def add(self, value: float) -> None:
        if self.count == self.size:
            self.sum -= self.values[self.next]
        else:
            self.count += 1
        self.sum += value
        self.values[self.next] = value
        self.next = self.next + 1 if self.next + 1 < self.size else 0

    @inline
    def back(self, age: int) -> float:
        """The input with ``age`` newer ones."""
        place = self.next - 1 - age
        return self.values[place if place >= 0 else place + self.size]

    def keep(self, count: int) -> None:
        """Drop all but the newest ``count``."""
        self.count, self.sum = min(count, self.count), 0.0
        for age in range(self.count):
            self.sum += self.back(age)
