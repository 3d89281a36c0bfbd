"""How much noisier a series' means are than those of independent rows, estimated as it goes."""

import math

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import State, inline, kernel, sized
from kappaplus.detectors.rise import caution

LEVELS = 40  # of batch sizes, each twice the last

# These were set by simulation, on other seeds and shapes than the benchmark's.
_DOUBT = 1.75  # standard errors taken off each batch size's ratio, so that noise does not count
_UNSEEN = 2.0  # dependence that only batches show is assumed to go on beyond them
_YOUNG_STEPS = 28  # a history this short may be one phase of a season, so its ratio is doubled
_MOST_CAUTION = 3.0
_RATIO_OF_A_RUN = 60.0  # assumed for each of the first runs, when they say next to nothing
_MOST_BURSTINESS = 6.0
_MANY_RUNS = 32

_caution = kernel(inline(caution))


class Dependence(State):
    """Running totals of a series, and its *variance ratio*: the variance of a long mean over
    what independent rows would give. It is 1 for those, and about twice the run length in runs.
    """

    step: int  # rows between tests; the smallest batch has two steps

    rows: int
    origin: float  # subtracted from inputs, so that squares lose no digits
    last: float
    sum: float
    squares: float
    moves: float  # from each row to the next
    squared_moves: float
    burst: float  # the excess over the mean, summed since the series was last at or below it
    squared_bursts: float
    contrasts: Floats = sized(LEVELS)  # squared differences between neighbouring batches' sums
    contrast_counts: Ints = sized(LEVELS)

    # What `estimate` found.
    mean: float
    ratio: float
    wary_ratio: float  # higher while few runs have been seen
    most_wary: float  # what these rows allow for the `wary_ratio` of an earlier moment
    bursty_ratio: float  # the most that later, longer bursts can raise the ratio to
    next_estimate: int

    @inline
    def add(self, loss: float) -> None:
        loss = min(max(loss, -1e100), 1e100)  # so that squares stay finite
        if self.rows == 0:
            self.origin = loss
        value = loss - self.origin
        move, excess = value - self.last, max(0.0, value - self.mean)
        self.rows += 1
        self.last = value
        self.sum += value
        self.squares += value * value
        self.moves += abs(move)
        self.squared_moves += move * move
        self.squared_bursts += excess * (2 * self.burst + excess)
        self.burst = (self.burst + excess) * (excess > 0)

    @inline
    def variance(self) -> float:
        return self.squares / self.rows - (self.sum / self.rows) ** 2

    @inline
    def add_batches(self, level: int, older_sum: float, newer_sum: float) -> None:
        """Two batches in a row. Their difference is all but blind to a slow trend."""
        self.contrasts[level] += (newer_sum - older_sum) ** 2
        self.contrast_counts[level] += 1

    def estimate(self) -> None:
        self.mean, variance = self.sum / self.rows, self.variance()
        young = 1 + (_YOUNG_STEPS * self.step / self.rows) ** 3
        if variance <= 0:
            self.ratio = self.bursty_ratio = young
            self.wary_ratio, self.most_wary = math.inf, _RATIO_OF_A_RUN
            return
        # (1 + ρ) / (1 - ρ) is exact for a Markov chain. Batches show what it misses.
        correlation = 1 - self.squared_moves / (2 * variance * self.rows)
        by_neighbours = max(1.0, 4 * variance * self.rows / self.squared_moves - 1)
        by_batches = max(by_neighbours, self.batch_ratio(variance))
        excess = by_neighbours - 1 + _UNSEEN * (by_batches - by_neighbours)

        # For errors of 0 and 1, the first term counts the switches.
        runs = min(self.moves**2 / self.squared_moves, self.rows / by_batches) / 2
        wariness = _caution(runs)
        self.ratio = young * (1 + excess * min(wariness, _MOST_CAUTION))
        self.wary_ratio = young * (1 + (excess + 1 / runs) * wariness)
        self.most_wary = min(
            _RATIO_OF_A_RUN * (1 + runs), 1 + (by_neighbours - 1 + 1 / runs) * wariness
        )
        # Only independent rows vouch for short bursts. Rows that tend to alternate do not.
        alternation = max(0.0, -correlation - 3 / math.sqrt(self.rows))
        self.bursty_ratio = self.ratio * min(
            2 * by_batches - 1 + 10 * alternation, _MOST_BURSTINESS
        )
        self.next_estimate = self.rows + (self.rows // 16 if runs > _MANY_RUNS else 0)

    @inline
    def batch_ratio(self, variance: float) -> float:
        """The highest over the batch sizes, since a season shows at one size and not beyond."""
        highest = 0.0
        for level in range(LEVELS):
            count = self.contrast_counts[level]
            if count == 0:
                break
            ratio = self.contrasts[level] / (count * variance * (4 * self.step << level))
            highest = max(highest, ratio / (1 + _DOUBT * math.sqrt(3.5 / count)))
        return highest

    def clear(self) -> None:
        self.rows = self.next_estimate = 0
        self.last = self.sum = self.squares = self.moves = self.squared_moves = 0.0
        self.mean = self.burst = self.squared_bursts = 0.0
        for level in range(LEVELS):
            self.contrasts[level], self.contrast_counts[level] = 0.0, 0
