"""Which contexts are at work. On a long stream, those that tell nothing sleep."""

from collections.abc import Sequence

import numpy as np

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import State, inline, interpreted, sized
from kappaplus.learners.blind.contexts import ENTITY, PARENTS, WIDTH

_USEFUL, _MOST = 4.0, 40.0  # nats that a context has gained on its parent
_UPKEEP = 2e-4  # nats a row


class Roster(State):
    """Some of the contexts, parents first."""

    count: int
    contexts: Ints = sized(WIDTH)
    parents: Ints = sized(WIDTH)  # past the end both are 0, so a ratio of the two is 1

    @inline
    def members(self) -> Ints:
        return self.contexts[: self.count]

    def take(self, contexts: list[int]) -> None:
        self.count, self.contexts[:], self.parents[:] = len(contexts), 0, 0
        self.contexts[: self.count] = contexts
        self.parents[: self.count] = np.take(PARENTS, contexts)


class Rosters(State):
    """Every context works on the rows that train the mixer, and keeps a cumulative sum (Page 1954)
    of what it gains on its parent there. Only those with a gain work on the other rows."""

    full: Roster
    awake: Roster
    gains: Floats = sized(WIDTH)
    useful: Ints = sized(WIDTH)

    def __init__(self, always_awake: Sequence[int]) -> None:
        # An entity has too few labels to miss any.
        self._always_awake = 0, ENTITY, *always_awake
        super().__init__(full=Roster(), awake=Roster())

    @inline
    def credit(self, ratios: Floats, weight: float) -> None:
        """``ratios`` has each context's estimate of a label over its parent's."""
        changed = False
        for context in range(self.full.count):
            gain = 2 * (ratios[context] - 1) / (ratios[context] + 1)  # a bounded logarithm
            self.gains[context] = min(max(self.gains[context] + weight * gain - _UPKEEP, 0), _MOST)
            if self.gains[context] == 0 if self.useful[context] else self.gains[context] > _USEFUL:
                self.useful[context], changed = 1 - self.useful[context], True
        if changed:
            self.draw_up(self.full.count)

    @interpreted
    def draw_up(self, count: int) -> None:
        """For the first ``count`` contexts."""
        needed = {*self._always_awake, *np.flatnonzero(self.useful).tolist()}
        for context in reversed(range(count)):
            if context in needed:
                needed.add(PARENTS[context])
        self.full.take(list(range(count)))
        self.awake.take([context for context in range(count) if context in needed])
