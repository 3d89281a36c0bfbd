"""The blind baseline for labels that repeat with a period."""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kappaplus.common.arrays import Floats, Ints
from kappaplus.compiled import inline, sized
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import fill, one_hot
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.recipes.parameters import parameter

_ShortMatrix: TypeAlias = Annotated[NDArray[np.int16], np.int16, 2]

# How many labels are kept, and so the longest period that can be found. Powers of two.
_SPAN, _SPAN_FOR_EACH_ENTITY = 1024, 64

# Comparing a label with all that are kept is dear. After the first ones it is done for one label
# in 32, picked by multiples of the golden ratio, which fall evenly on the phases of any period.
_STUDY_ALL_UNTIL = 2048
_GOLDEN, _TURN = 0x9E3779B1, 1 << 32
_CHOOSE_EVERY = 32  # labels studied
_FADING = 0.985  # at each choice


class SeasonalNaive(Learner):
    """Predicts the label of the row one ``period`` back, among the entity's own rows.

    If that label is not revealed, it goes back whole periods to one that is, and failing that
    predicts as No-Change. With no period given, it keeps choosing one from the labels revealed so
    far: the lag whose agreement rises furthest above that of any shorter lag, up to 1,023 rows
    (63 with entities).
    """

    period: int | None = parameter(None, kw_only=False, at_least=1, at_most=1_000_000)

    def build(self, seed: Seed) -> Classifier:
        span = 1 << max(3, self.period.bit_length()) if self.period else 0
        return SeasonalModel(lags=1, period=self.period or 0, searching=not self.period, span=span)


class SeasonalModel(Classifier):
    period: int  # 0 while none is found
    searching: bool
    span: int
    learned: int
    studied: int
    agreement: Floats = sized("span")  # by lag

    # A row's position counts its entity's earlier rows.
    position: Ints = sized("tickets")
    arrived: Ints = sized("entities")
    known: Ints = sized("entities")  # one more than the highest position with a label
    ring: _ShortMatrix = sized("entities", "span")  # label + 1, or 0; earlier rows lie further on

    def resize(self, sizes: Layout) -> None:
        self.span = self.span or (_SPAN if sizes.schema.entities is None else _SPAN_FOR_EACH_ENTITY)
        super().resize(sizes)

    @inline
    def slot(self, position: int) -> int:
        return -position & (self.span - 1)

    def vote(self, row: Row) -> Floats:
        return one_hot(self.votes, self.predict(row))

    def predict(self, row: Row) -> int:
        if self.period > 0:
            known = self.known[row.entity]
            position = self.arrived[row.entity] - self.period
            if position >= known:
                position -= ((position - known) // self.period + 1) * self.period
            while position >= max(0, known - self.span):
                if self.ring[row.entity, self.slot(position)] > 0:
                    return self.ring[row.entity, self.slot(position)] - 1
                position -= self.period
        return row.past[0]

    def observe(self, row: Row) -> None:
        self.position[row.ticket] = self.arrived[row.entity]
        self.arrived[row.entity] += 1

    def learn(self, row: Row, label: int, weight: float) -> None:
        entity, position = row.entity, self.position[row.ticket]
        for skipped in range(max(self.known[entity], position - self.span), position):
            self.ring[entity, self.slot(skipped)] = 0
        self.known[entity] = max(self.known[entity], position + 1)
        oldest = max(0, self.known[entity] - self.span)
        if position < oldest:
            return
        self.ring[entity, self.slot(position)] = label + 1
        if self.searching and position > oldest:
            self.learned += 1
            if self.learned <= _STUDY_ALL_UNTIL or self.learned * _GOLDEN % _TURN < _TURN // 32:
                self.study(entity, self.slot(position), position - oldest + 1)

    def study(self, entity: int, slot: int, lags: int) -> None:
        """Compare the label in ``slot`` with those before it, in the ring's two stretches."""
        near, far = self.ring[entity, slot : slot + lags], self.ring[entity]
        label, agreement, beyond = near[0], self.agreement, self.agreement[len(near) :]
        for lag in range(len(near)):
            agreement[lag] += near[lag] == label
        for lag in range(lags - len(near)):
            beyond[lag] += far[lag] == label
        self.studied += 1
        if self.studied % _CHOOSE_EVERY == 0:
            self.choose_period()

    def choose_period(self) -> None:
        agreement = self.agreement
        self.period, lowest, highest_rise = 0, agreement[1], 0.0
        for lag in range(1, len(agreement)):
            if agreement[lag] - lowest > highest_rise:
                self.period, highest_rise = lag, agreement[lag] - lowest
            lowest = min(lowest, agreement[lag])
            agreement[lag] *= _FADING

    def reset(self) -> None:
        if self.searching:
            self.period = self.learned = self.studied = 0
            fill(self.agreement, 0.0)
        for entity in range(len(self.known)):
            self.known[entity] = 0  # so its slots are cleared before they are next read
