"""Keeps to the best blind baseline until the stack has earned the right to differ from it."""

from kappaplus.common.arrays import Floats, IntMatrix, Ints
from kappaplus.compiled import State, scratch, sized
from kappaplus.compiled.vectors import argmax
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row

_LONGEST_LAG = 1000  # mistakes behind the leader, so that a contender can always come back
_CAUTION = 0.5  # the margin of probability that the stack needs while it has no lead
_CLEAR_LEAD = 20  # mistakes, at which it needs none


class Referee(State):
    """The contenders are the baselines, the first of which wins ties, and then the stack.

    The last baseline is the seasonal one. It needs a clear lead, as its period may be a fluke.
    """

    baselines: list[Classifier]
    contenders: int
    best_baseline: int
    behind: Ints = sized("contenders")
    guesses: Ints = scratch("contenders")
    waiting: IntMatrix = sized("tickets", "contenders")

    def __init__(self, baselines: list[Classifier]) -> None:
        super().__init__(baselines=baselines, contenders=len(baselines) + 1)

    def decide(self, row: Row, shares: Floats) -> int:
        """Given the stack's probabilities. A departure on a close call gains next to nothing on
        average but may well lose, so a small lead buys only the confident ones."""
        stack = len(self.baselines)
        for index in range(stack):
            self.guesses[index] = self.baselines[index].predict(row)
        favourite = self.guesses[stack] = argmax(shares)
        blind = self.guesses[self.best_baseline]
        lead = self.behind[self.best_baseline] - self.behind[stack]
        needed = _CAUTION * (1 - lead / _CLEAR_LEAD)
        return favourite if lead >= 0 and shares[favourite] - shares[blind] >= needed else blind

    def observe(self, row: Row) -> None:
        for index in range(len(self.baselines)):
            self.baselines[index].observe(row)
        for contender in range(self.contenders):
            self.waiting[row.ticket, contender] = self.guesses[contender]

    def learn(self, row: Row, label: int, weight: float) -> None:
        for index in range(len(self.baselines)):
            self.baselines[index].learn(row, label, weight)

    def score(self, row: Row, label: int) -> None:
        behind, stack, best = self.behind, len(self.baselines), 0
        for contender in range(self.contenders):
            behind[contender] += int(self.waiting[row.ticket, contender] != label)
        for index in range(stack):
            handicap = _CLEAR_LEAD if index == stack - 1 else 0
            best = index if behind[index] + handicap < behind[best] else best
        fewest, self.best_baseline = min(behind[best], behind[stack - 1], behind[stack]), best
        for contender in range(self.contenders):
            behind[contender] = min(behind[contender] - fewest, _LONGEST_LAG)
