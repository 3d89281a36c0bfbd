"""Notices when the labels start to follow a pattern that the forecasts miss."""

from kappaplus.common.arrays import Floats
from kappaplus.compiled import State, inline, sized
from kappaplus.learners.blind.contexts import INDEX

WATCHED = INDEX["order 6"]  # the context whose keys group the errors
_GROUPS, _ROWS = 64, 512
_ALARM = 1.9  # times the usual score; over five standard deviations if errors are independent


class Watch(State):
    """A chi-square test of whether errors cancel within groups of rows, as they should."""

    sums: Floats = sized(_GROUPS)
    squares: Floats = sized(_GROUPS)
    rows: int
    usual: float = _GROUPS  # higher where rows share their errors

    @inline
    def add(self, key: int, error: float) -> bool:
        """Returns whether to raise the alarm."""
        self.sums[key % _GROUPS] += error
        self.squares[key % _GROUPS] += error * error
        self.rows += 1
        if self.rows % _ROWS > 0:
            return False
        score = 0.0
        for group in range(_GROUPS):
            score += self.sums[group] ** 2 / (self.squares[group] + 0.5)
        alarm = score > _ALARM * self.usual
        self.usual = max(0.9 * self.usual + 0.1 * score, _GROUPS)
        kept = 0.0 if alarm else 0.75
        for group in range(_GROUPS):
            self.sums[group] = kept * self.sums[group] + 1e-9
            self.squares[group] = kept * kept * self.squares[group] + 1e-9
        return alarm
