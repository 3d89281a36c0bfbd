"""Notices when a predictor starts to do clearly worse than it did."""

from kappaplus.compiled import State, inline

_SLOWEST = 0.001  # the rate at which the usual miss fades
_SLACK = 0.1


class Setback(State):
    """A cumulative sum (Page 1954) of the probability that labels lacked, beyond the usual."""

    factor: float  # how many times the usual miss still counts as no worse
    threshold: float
    settled: int  # labels since the latest setback began
    usual: float
    excess: float
    rising: int  # labels since the excess was 0

    @inline
    def add(self, miss: float) -> bool:
        self.settled += 1
        self.usual += max(4 / (3 + self.settled), _SLOWEST) * (miss + 1e-12 - self.usual)
        self.excess = max(self.excess + miss - self.factor * self.usual - _SLACK, 0.0)
        self.rising = self.rising + 1 if self.excess > 0 else 0
        if self.excess <= self.threshold:
            return False
        self.settled, self.excess = self.rising, 0.0
        return True
