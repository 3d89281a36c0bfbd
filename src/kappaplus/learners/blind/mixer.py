"""Weighs the contexts' estimates."""

import math

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.compiled import State, inline, scratch
from kappaplus.compiled.elementary import log
from kappaplus.compiled.lanes import LANES, gather, load, natural, repeat, store, total
from kappaplus.learners.blind.contexts import CONTEXTS, WIDTH
from kappaplus.learners.blind.roster import Roster
from kappaplus.learners.core.weight_filter import WeightFilter

_WANDER = 2e-6  # the variance that a weight gains with each mistake


class Mixer(State):
    """Logistic mixing, as in the PAQ compressors (Mahoney 2005).

    A context's evidence for a class is the logarithm of its estimate over its parent's, so one
    that merely repeats its parent adds no noise.
    """

    filter: WeightFilter
    own_leverage: float  # of a row on the weights, on average

    room: int = 2  # for classes
    evidence: FloatMatrix = scratch("room", WIDTH)  # for each class against the first
    shares: Floats = scratch("room")

    def __init__(self) -> None:
        trust, doubt = np.transpose([(each.trust, each.doubt) for each in CONTEXTS.values()])
        super().__init__(filter=WeightFilter(trust, doubt**2, _WANDER))

    def loosen(self, contexts: list[int]) -> None:
        """Make the weights of some contexts quick to move again."""
        self.filter.covariance[contexts, contexts] += 0.1

    def mix(self, forecast: FloatMatrix, roster: Roster, classes: int) -> None:
        """Find the `evidence` and the `shares`."""
        shares, top = self.shares, 0.0
        for code in range(1, classes):
            score = repeat(0.0)
            for start in range(0, roster.count, LANES):
                evidence = log(load(forecast[1 + code], start) / load(forecast[1], start))
                store(self.evidence[code], start, evidence)
                score += evidence * gather(self.filter.weights, roster.contexts, start)
            shares[code] = total(score)
            top = max(top, shares[code])
        shares[0] = whole = math.exp(-min(top, 30.0)) if classes > 2 else 1.0
        for code in range(1, classes):
            shares[code] = math.exp(min(max(shares[code] - top * (classes > 2), -30.0), 30.0))
            whole += shares[code]
        for code in range(classes):
            shares[code] /= whole

    @inline
    def leverage(self, leverages: Floats, roster: Roster) -> float:
        """How far the forecast would move towards a label if it learned that label first."""
        whole = 0.0
        for place in range(roster.count):
            context = natural(roster.contexts[place])
            added = leverages[context] - leverages[natural(roster.parents[place])]
            whole += added * self.filter.weights[context]
        return min(max(whole, 0.0) + self.own_leverage, 1.0)

    @inline
    def learn(self, forecast: FloatMatrix, roster: Roster, classes: int, code: int) -> float:
        """Learn from a forecast by the full roster, and return the weight that the row got."""
        self.mix(forecast, roster, classes)
        weight = self.filter.worth((code == 0) - self.shares[0])
        miss = max(1 - self.shares[code], 1e-9)
        for start in range(0, roster.count, LANES):
            mean = repeat(0.0)
            for other in range(1, classes):
                mean += self.shares[other] * load(self.evidence[other], start)
            own = load(self.evidence[code], start) if code > 0 else repeat(0.0)
            store(self.filter.contrast, start, (own - mean) / miss)
        leverage = self.filter.update(roster.count, weight * miss)
        self.own_leverage += (leverage - self.own_leverage) * max(8 / (7 + self.filter.rows), 1e-3)
        return weight
