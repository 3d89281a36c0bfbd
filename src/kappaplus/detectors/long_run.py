"""Our own drift detector, whose false-alarm rate holds when errors come in runs."""

from typing import NamedTuple, cast

import numpy as np

from kappaplus.common.arrays import FloatCube, Floats
from kappaplus.compiled import inline, kernel, lean_kernel, sized
from kappaplus.compiled.lanes import (
    LANES,
    Lanes,
    first,
    largest,
    load,
    maximum,
    minimum,
    repeat,
    store,
)
from kappaplus.compiled.random import Seed
from kappaplus.detectors.base import DRIFT, NORMAL, WARNING, Detector, Monitor
from kappaplus.detectors.dependence import LEVELS, Dependence
from kappaplus.detectors.rise import rise
from kappaplus.recipes.parameters import parameter

_STEP = 16  # rows between tests
_WARNING_SHARE = 0.4  # of the threshold

# What a split keeps of the `Dependence` at its row.
_KEPT = 9
_ROWS, _SUM, _SQUARES, _BURSTS, _MEAN, _VARIANCE, _RATIO, _WARY, _BURSTY = range(_KEPT)

_rise = kernel(inline(rise))


class LongRunDetector(Detector):
    """Signals when the mean loss rises, and keeps its false-alarm rate when losses come in runs.

    It compares the latest rows with all earlier ones at many window lengths, and measures the
    noise by the long-run variance of the earlier ones. The method is ours; it is related to
    self-normalised change tests (Shao and Zhang 2010). It takes any bounded loss, and warns before
    each drift. After a drift, `change_row` says where the change began.

    Args:
        false_alarm_rate: At most this share of steady streams get an alarm in ``horizon`` rows.
        horizon: The rows that the false-alarm rate is for.
        two_sided: Whether a fall is a drift too. Otherwise it restarts the detector silently.

    Example:
        >>> import kappaplus as kp
        >>> detector = kp.LongRunDetector()
        >>> errors = [1, 0, 0, 0, 0] * 400 + [1, 1, 1, 1, 0] * 20
        >>> [row for row, error in enumerate(errors) if detector.update(error)]
        [2063]
        >>> detector.change_row
        2000
    """

    false_alarm_rate: float = parameter(0.05, kw_only=False, above=0, at_most=0.5)
    horizon: int = parameter(20_000, at_least=100)
    two_sided: bool = parameter(False)

    takes_any_number = True

    def build(self, seed: Seed) -> Monitor:
        return _monitor(self.false_alarm_rate, self.horizon, self.two_sided, _STEP)

    @property
    def change_row(self) -> int | None:
        """The input, from 0, at which the change of the latest drift began. None before any."""
        return cast(LongRunMonitor, self.state).change_row or None


class Change(NamedTuple):
    began: int
    found: int
    rose: bool


def find_changes(values: Floats, false_alarm_rate: float = 0.02) -> list[Change]:
    """The rises and falls that the detector finds in a series of losses, or of blocks' means.

    ``false_alarm_rate`` is the chance of any false change in the whole series.
    """
    values = np.array(values, float)
    step = min(max(1, len(values) // 500), _STEP)  # a short series is tested more often
    monitor = _monitor(false_alarm_rate, len(values), two_sided=True, step=step)
    monitor.resize({})
    changes, row = [], -1
    while (row := _next_drift(monitor, values, row + 1)) < len(values):
        changes.append(Change(monitor.change_row, row, monitor.rose))
    return changes


def _monitor(rate: float, horizon: int, two_sided: bool, step: int) -> "LongRunMonitor":
    # Short windows have more chances to be wrong within the horizon, so they need more evidence.
    chances = 1 + horizon / (6 * step * 2.0 ** np.arange(LEVELS))
    surprise = 2 * np.log(chances / rate)
    thresholds = surprise + np.log(surprise) + 3.5  # the constant was set by simulation
    return LongRunMonitor(thresholds=thresholds, two_sided=two_sided, past=Dependence(step=step))


class LongRunMonitor(Monitor):
    """A *split* is a row at which a change may have begun. Level j keeps the last eight splits
    that are 2^j steps apart and tests them twice as often, so a step tests three levels on average.
    """

    thresholds: Floats  # by level
    two_sided: bool
    past: Dependence  # since the last restart

    splits: FloatCube = sized(LEVELS, _KEPT, LANES)
    steps: int
    restart_row: int
    warning_levels: int  # a bit for each
    drift_due: bool
    change_row: int
    rose: bool

    def update(self, error: float) -> int:
        self.past.add(error)
        if self.past.rows == (self.steps + 1) * self.past.step:
            return self.finish_step()
        if self.drift_due:
            self.drift_due = False
            return DRIFT
        return WARNING if self.warning_levels else NORMAL

    def finish_step(self) -> int:
        self.steps += 1
        if self.past.rows >= self.past.next_estimate:
            self.past.estimate()
        warned = self.warning_levels != 0
        for level in range(LEVELS - 1):
            scores = self.scores(level)
            if largest(abs(scores)) > self.thresholds[level]:
                return self.changed(level, scores, warned)
            self.warning_levels &= ~(1 << level)
            if largest(scores) > _WARNING_SHARE * self.thresholds[level]:
                self.warning_levels |= 1 << level
            if self.steps & ((1 << level) - 1):
                break
            self.add_split(level)
        return WARNING if self.warning_levels else NORMAL

    @inline
    def scores(self, level: int) -> Lanes:
        """For each split of the level, the rows since against those before. Unused ones score 0."""
        past, splits = self.past, self.splits[level]
        earlier_rows, earlier_mean = load(splits[_ROWS], 0), load(splits[_MEAN], 0)
        rows = past.rows - earlier_rows
        each = 1 / rows
        mean = (past.sum - load(splits[_SUM], 0)) * each
        variance = (past.squares - load(splits[_SQUARES], 0)) * each - mean * mean

        # Few earlier runs call for wariness, unless the rows since show that runs are short.
        ratio = maximum(load(splits[_RATIO], 0), minimum(load(splits[_WARY], 0), past.most_wary))
        # Where there are runs, one far longer than any before is no drift by itself.
        bursts = (past.squared_bursts - load(splits[_BURSTS], 0)) * each
        spread = variance + (mean - earlier_mean) * (mean - earlier_mean)
        ratio = maximum(ratio, minimum(bursts / (spread + 1e-300), load(splits[_BURSTY], 0)))

        earlier_variance = load(splits[_VARIANCE], 0)
        ratio = maximum(ratio, 1)
        return _rise(earlier_mean, earlier_variance, earlier_rows, mean, variance, rows, ratio)

    @inline
    def add_split(self, level: int) -> None:
        past, splits, index = self.past, self.splits[level], self.steps >> level
        if index >= 4:
            start, middle = splits[_SUM, (index - 4) % LANES], splits[_SUM, (index - 2) % LANES]
            past.add_batches(level, middle - start, past.sum - middle)
        lane = index % LANES
        splits[_ROWS, lane], splits[_SUM, lane] = past.rows, past.sum
        splits[_SQUARES, lane], splits[_BURSTS, lane] = past.squares, past.squared_bursts
        splits[_MEAN, lane], splits[_VARIANCE, lane] = past.sum / past.rows, past.variance()
        splits[_RATIO, lane], splits[_WARY, lane] = past.ratio, past.wary_ratio
        splits[_BURSTY, lane] = past.bursty_ratio

    @inline
    def changed(self, level: int, scores: Lanes, warned: bool) -> int:
        strongest = largest(abs(scores))
        rose = largest(scores) == strongest
        began = self.restart_row + int(self.splits[level, _ROWS, first(abs(scores) == strongest)])
        self.restart()
        if not (rose or self.two_sided):
            return NORMAL
        self.change_row, self.rose = began, rose
        # A warning always comes first, or the learner's stand-in could date from an old one.
        self.drift_due = not warned and self.past.step > 1
        return WARNING if self.drift_due else DRIFT

    def restart(self) -> None:
        for level in range(LEVELS):
            if self.steps >> level:
                for kept in range(_KEPT):
                    store(self.splits[level, kept], 0, repeat(0.0))
        self.restart_row += self.past.rows
        self.steps = self.warning_levels = 0
        self.past.clear()

    def reset(self) -> None:
        self.restart()
        self.restart_row = self.change_row = 0
        self.drift_due = False


@lean_kernel
def _next_drift(monitor: LongRunMonitor, values: Floats, start: int) -> int:
    for row in range(start, len(values)):
        if monitor.update(values[row]) == DRIFT:
            return row
    return len(values)
