"""The SEED detector."""

import math

from kappaplus.common.arrays import FloatMatrix
from kappaplus.compiled import inline, sized
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, Detector, Monitor
from kappaplus.recipes.parameters import parameter

_COUNT, _SUM, _SCATTER = range(3)


class SEED(Detector):
    """Signals when the mean differs across a boundary between blocks (Huang et al. 2014).

    It tests as ADWIN does, but only between blocks, and merges blocks with like means. As in MOA,
    a fall signals too. There are no warnings.

    Args:
        delta: The test's chance of error.
        block_size: The inputs in a new block, and between tests.
        merge_tolerance: Times ``tolerance_growth``, the gap in means that blocks merge across.
        tolerance_growth: The gap grows by this many ``merge_tolerance`` with each older block.
        merge_every: The new blocks between merges.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.SEED()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        1023
    """

    delta: float = parameter(0.05, above=0, below=1)
    block_size: int = parameter(32, at_least=2)
    merge_tolerance: float = parameter(0.01, above=0)
    tolerance_growth: float = parameter(0.8, above=0)
    merge_every: int = parameter(75, at_least=1)

    def build(self, seed: Seed) -> Monitor:
        return SEEDMonitor(**self.parameters())


class SEEDMonitor(Monitor):
    delta: float
    block_size: int
    merge_tolerance: float
    tolerance_growth: float
    merge_every: int

    room: int = 256
    blocks: FloatMatrix = sized("room", 3)  # oldest first
    newest: int
    opened: int  # since the last merge
    rows: int
    sum: float
    scatter: float

    def update(self, error: float) -> int:
        if self.blocks[self.newest, _COUNT] == self.block_size:
            self.open_block()
        self.rows += 1
        self.sum += error
        # MOA's approximation: the mean that it subtracts already holds this input.
        before = self.rows - 1
        scatter = before * (error - self.sum / before) ** 2 / self.rows if before else 0.0
        self.scatter += scatter
        block = self.blocks[self.newest]
        block[_COUNT] += 1
        block[_SUM] += error
        block[_SCATTER] += scatter
        return self.test() if block[_COUNT] == self.block_size else NORMAL

    def open_block(self) -> None:
        if self.opened > self.merge_every and self.newest > 0:
            self.opened = 0
            self.merge()
        self.opened += 1
        self.newest += 1
        if self.newest == self.room:
            self.room *= 2
            self.grow()
        for kind in range(3):
            self.blocks[self.newest, kind] = 0

    def merge(self) -> None:
        """From the newest back. The blocks that remain gather at the newest end."""
        blocks, kept = self.blocks, self.newest
        for older in range(self.newest - 1, -1, -1):
            tolerance = (self.newest - older) * self.merge_tolerance * self.tolerance_growth
            alike = abs(self.mean(older) - self.mean(kept)) < tolerance
            kept -= not alike
            for kind in range(3):
                blocks[kept, kind] = blocks[older, kind] + (blocks[kept, kind] if alike else 0)
        self.start_at(kept)

    @inline
    def mean(self, block: int) -> float:
        return self.blocks[block, _SUM] / self.blocks[block, _COUNT]

    def test(self) -> int:
        d = math.log(2 * math.log(self.rows) / self.delta)
        variance, newer, newer_sum, newer_scatter = self.scatter / self.rows, 0.0, 0.0, 0.0
        for block in range(self.newest, 0, -1):
            newer += self.blocks[block, _COUNT]
            newer_sum += self.blocks[block, _SUM]
            newer_scatter += self.blocks[block, _SCATTER]
            older = self.rows - newer
            gap = abs(newer_sum / newer - (self.sum - newer_sum) / older)
            r = 1 / older + 1 / newer
            if gap > math.sqrt(2 * r * d * variance) + 2 / 3 * r * d:
                self.start_at(block)
                self.rows, self.sum, self.scatter = int(newer), newer_sum, newer_scatter
                return DRIFT
        return NORMAL

    def start_at(self, oldest: int) -> None:
        self.newest -= oldest
        for block in range(self.newest + 1):
            for kind in range(3):
                self.blocks[block, kind] = self.blocks[block + oldest, kind]

    def reset(self) -> None:
        self.newest = self.opened = self.rows = 0
        self.sum = self.scatter = 0.0
        for kind in range(3):
            self.blocks[0, kind] = 0
