"""Adaptive windowing."""

import math

from kappaplus.common.arrays import FloatCube, Floats, IntMatrix, Ints
from kappaplus.compiled import State, inline, sized
from kappaplus.compiled.lanes import LANES, count, load, maximum
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, Detector, Monitor
from kappaplus.recipes.parameters import parameter

STEADY, ROSE, FELL, LEVEL = range(4)  # how a cut, if there was one, moved the window's mean

_CLOCK = 32  # inputs between tests
_BUCKETS_OF_A_SIZE = 5
_SMALLEST_SIDE = 7
_SIZES = 48
_WIDTH, _SUM, _SQUARES = range(3)
WORDS_OF_WINDOW = 500  # about, for any window of up to a million inputs


class ADWIN(Detector):
    """Signals when the mean of an adaptive sliding window rises (Bifet and Gavaldà 2007).

    It keeps the longest window in which the mean has not changed, and tests every 32 inputs. It
    takes any finite number, and gives no warnings.

    Args:
        delta: The test's chance of error. A smaller one gives fewer and later alarms.
        two_sided: Whether a fall of the mean is a drift too. In MOA it is not.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.ADWIN()
        >>> errors = [1, 0, 0, 0, 0] * 200 + [1] * 100
        >>> next(row for row, error in enumerate(errors) if detector.update(error))
        1023
    """

    delta: float = parameter(0.002, above=0, below=1)
    two_sided: bool = parameter(False)

    takes_any_number = True

    def build(self, seed: Seed) -> Monitor:
        return ADWINMonitor(window=Windows(delta=self.delta), two_sided=self.two_sided)


class Windows(State, dynamic=("test",)):
    """Any number of adaptive windows: one for each member of an ensemble, or node of a tree.

    A bucket is stored as the running totals from the window's start to its own end, after a zero
    entry. Merging two buckets then just drops the older one, and every cut is tested at once.
    Buckets only matter to the test, so merging waits for it.
    """

    delta: float
    windows: int = 1
    room: int = 2 * _CLOCK + 2 * LANES
    totals: FloatCube = sized("windows", 3, "room")
    buckets: Ints = sized("windows")
    buckets_of_size: IntMatrix = sized("windows", _SIZES)  # by log2, as of the last test
    untested: Ints = sized("windows")
    origin: Floats = sized("windows")  # subtracted from inputs, so that squares lose no digits

    def clear(self, window: int) -> None:
        self.buckets[window] = self.untested[window] = 0
        for size in range(_SIZES):
            self.buckets_of_size[window, size] = 0

    @inline
    def width(self, window: int) -> float:
        return self.totals[window, _WIDTH, self.buckets[window]]

    def mean(self, window: int) -> float:
        """0 for an empty window."""
        return self.mean_up_to(window, self.buckets[window])

    def mean_up_to(self, window: int, bucket: int) -> float:
        width = self.totals[window, _WIDTH, bucket]
        return (self.totals[window, _SUM, bucket] + self.origin[window] * width) / max(width, 1.0)

    @inline
    def add(self, window: int, value: float) -> int:
        """Returns STEADY unless the window was cut."""
        totals, last = self.totals[window], self.buckets[window]
        if last == 0:
            self.origin[window] = value
        shifted = value - self.origin[window]
        totals[_WIDTH, last + 1] = totals[_WIDTH, last] + 1
        totals[_SUM, last + 1] = totals[_SUM, last] + shifted
        totals[_SQUARES, last + 1] = totals[_SQUARES, last] + shifted * shifted
        self.buckets[window] = last + 1
        self.untested[window] += 1
        return self.test(window) if self.untested[window] == _CLOCK else STEADY

    def test(self, window: int) -> int:
        before = self.mean_up_to(window, self.buckets[window] - 1)
        self.merge(window)
        if self.buckets[window] + _CLOCK + LANES >= self.room:
            self.room += 2 * _CLOCK
            self.grow()
        was_cut = False
        while self.has_cut(window):
            self.drop_oldest(window)
            was_cut = True
        if not was_cut:
            return STEADY
        after = self.mean(window)
        return ROSE if after > before else FELL if after < before else LEVEL

    @inline
    def merge(self, window: int) -> None:
        of_size, newer, size = self.buckets_of_size[window], 0, 0
        of_size[0] += self.untested[window]
        self.untested[window] = 0
        while of_size[size] > _BUCKETS_OF_A_SIZE:
            pairs = (of_size[size] - _BUCKETS_OF_A_SIZE + 1) // 2
            end = self.buckets[window] + 1
            start = end - newer - of_size[size]
            for kind in range(3):
                totals = self.totals[window, kind, start:end]
                for kept in range(len(totals) - pairs):
                    totals[kept] = totals[min(2 * kept + 1, kept + pairs)]
            self.buckets[window] -= pairs
            of_size[size] -= 2 * pairs
            of_size[size + 1] += pairs
            newer += of_size[size]
            size += 1

    @inline
    def has_cut(self, window: int) -> bool:
        """Whether the means before and after some bucket's end differ by more than
        sqrt(2 r v d) + 2 r d / 3."""
        totals, last = self.totals[window], self.buckets[window]
        width, whole = totals[_WIDTH, last], totals[_SUM, last]
        if width < 2 * _SMALLEST_SIDE:
            return False
        variance = max(0.0, totals[_SQUARES, last] / width - (whole / width) ** 2)
        d = math.log(2 * math.log(width) / self.delta)
        for stale in range(last + 1, last + LANES):  # no part of the window, but loaded below
            totals[_WIDTH, stale] = 0
        cuts = 0
        for start in range(0, last, LANES):
            older = load(totals[_WIDTH], start)
            newer = width - older
            gap = abs(load(totals[_SUM], start) * width - whole * older) / maximum(older * newer, 1)
            r = (width - 8) / maximum((older - 4) * (newer - 4), 1)
            excess = gap - (2 / 3 * d) * r
            wide = (older >= _SMALLEST_SIDE) & (newer >= _SMALLEST_SIDE)
            cuts += count(wide & (excess > 0) & (excess * excess > (2 * variance * d) * r))
        return cuts > 0

    def drop_oldest(self, window: int) -> None:
        size = 0
        while 1 << size < self.totals[window, _WIDTH, 1]:
            size += 1
        self.buckets_of_size[window, size] -= 1
        self.buckets[window] -= 1
        for kind in range(3):
            totals = self.totals[window, kind]
            dropped = totals[1]
            for bucket in range(1, self.buckets[window] + 1):
                totals[bucket] = totals[bucket + 1] - dropped


class ADWINMonitor(Monitor):
    window: Windows
    two_sided: bool

    def update(self, error: float) -> int:
        change = self.window.add(0, error)
        return DRIFT if change == ROSE or (self.two_sided and change != STEADY) else NORMAL

    def reset(self) -> None:
        self.window.clear(0)
