"""The compiled ensemble: experts advise, the stack combines, and the referee has the last word."""

from collections.abc import Callable, Mapping
from typing import cast

import numpy as np

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, Ints
from kappaplus.compiled import inline, interpreted, scratch, sized
from kappaplus.compiled.vectors import add_shares, argmax, fill, one_hot
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.learners.temporal.boosting import TreeExpert
from kappaplus.learners.temporal.expert import TINY, WIDE, Expert, copy_matrix
from kappaplus.learners.temporal.memory import LAGS, Memory
from kappaplus.learners.temporal.migration import upgrade_first_version
from kappaplus.learners.temporal.referee import Referee
from kappaplus.learners.temporal.rules import RuleExpert
from kappaplus.learners.temporal.sleep import Sleep
from kappaplus.learners.temporal.stack import Stack
from kappaplus.storage.migration import Saved

_NONE = -1


class TemporalModel(Classifier, version=2):
    memory: Memory
    experts: list[Expert]
    stack: Stack
    sleep: Sleep
    referee: Referee

    room: int  # for columns
    planned: int  # the room for which the stores of rows were sized

    bounds: Ints  # expert i holds the opinions from bounds[i] up to bounds[i + 1]
    opinions: int
    advice: FloatMatrix = scratch("opinions", "classes")
    advised_stamp: int = scratch()
    advised_entity: int = scratch()
    stacked_ticket: int = scratch(fill=_NONE)  # of the row that the stack still holds

    waiting_advice: FloatCube = sized("tickets", "opinions", "classes")
    waiting_classes: Ints = sized("tickets", fill=_NONE)
    waiting_guess: Ints = sized("tickets")
    waiting_awake: Ints = sized("tickets", fill=_NONE)

    carriers: int  # the experts, and then the referee
    pushes: Floats = scratch("carriers")  # towards the latest prediction
    carried: Floats = sized("carriers")  # predictions so far

    def __init__(
        self,
        memory: Memory,
        experts: list[Expert],
        referee: Referee,
        rebuild: Callable[[], Classifier],
    ) -> None:
        self._rebuild = rebuild
        bounds = np.cumsum([0, *(expert.opinions for expert in experts)])
        stack = Stack(np.concatenate([expert.first_weights() for expert in experts]))
        super().__init__(
            memory=memory,
            experts=experts,
            stack=stack,
            sleep=Sleep(stack, bounds, np.array([expert.price for expert in experts])),
            referee=referee,
            lags=LAGS,
            bounds=bounds,
            opinions=bounds[-1],
            carriers=len(experts) + 1,
        )

    def resize(self, sizes: Layout) -> None:
        """Rows may keep bringing new columns, so the room for many grows in large steps."""
        columns = sizes["features"]
        if columns > self.room:
            self.room = max(columns, 3 * self.room // 2 if columns > WIDE else 0)
        if self.memory.arrived == 0:
            self.planned = self.room
        elif self.room > 2 * max(self.planned, WIDE):
            self.planned, self.stacked_ticket = self.room, _NONE
            self.experts = [
                RuleExpert() if isinstance(expert, RuleExpert) else expert.emptied()
                for expert in self.experts
            ]
        roomy = sizes.with_features(sizes.features)
        roomy["features"] = self.room
        super().resize(roomy)

    def upgrade(self, saved: Saved, version: int) -> None:
        upgrade_first_version(saved, cast(Layout, self._sizes))

    def load(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
        super().load(arrays, prefix)
        if f"{prefix}@TemporalModel" not in arrays:  # the first version had no trees
            self.resize(cast(Layout, self._sizes))
            cast(TreeExpert, self.experts[-1]).catch_up()

    def vote(self, row: Row) -> Floats:
        if row.labelled:  # a wrapper wants to know whether the row was predicted right
            self.advised_stamp = 0
            return one_hot(self.votes, self.waiting_guess[row.ticket])
        if row.stamp != self.advised_stamp or row.entity != self.advised_entity:
            self.advised_stamp, self.advised_entity = row.stamp, row.entity
            self.stacked_ticket = _NONE
            self.consult(row)
        return self.votes

    @inline
    def consult(self, row: Row) -> None:
        advice, bounds, votes = self.advice, self.bounds, self.votes
        for opinion in range(len(advice)):
            fill(advice[opinion], 0.0)
        for index in range(len(self.experts)):
            if self.sleep.awake >> index & 1:
                self.experts[index].advise(row, advice[bounds[index] : bounds[index + 1]])
            if index == 0:
                self.memory.describe(row, advice[0])
        fill(votes, 0.0)
        add_shares(votes, self.stack.combine(advice, row.classes), 1.0)
        favourite = argmax(votes)
        decision = self.referee.decide(row, votes)
        self.apportion(favourite, decision != favourite, row.classes)
        if decision != favourite:
            votes[decision] = votes[favourite] * 1.001  # just enough to win

    @inline
    def apportion(self, favourite: int, overruled: bool, classes: int) -> None:
        """How far each expert put the favourite ahead of the runner-up."""
        rival = favourite
        for label in range(classes):
            if label != favourite and (rival == favourite or self.votes[label] > self.votes[rival]):
                rival = label
        for index in range(len(self.experts)):
            push = 0.0
            for opinion in range(self.bounds[index], self.bounds[index + 1]):
                push += self.stack.support(opinion, favourite) - self.stack.support(opinion, rival)
            self.pushes[index] = 0.0 if overruled else max(push, 0.0)
        self.pushes[len(self.experts)] = overruled

    def observe(self, row: Row) -> None:
        self.waiting_guess[row.ticket] = argmax(self.vote(row))
        self.waiting_classes[row.ticket], self.advised_stamp = row.classes, 0
        self.stacked_ticket = row.ticket
        copy_matrix(self.advice, self.waiting_advice[row.ticket])
        for index in range(len(self.experts)):
            if self.sleep.awake >> index & 1:
                self.experts[index].observe(row)
        self.waiting_awake[row.ticket] = self.sleep.awake
        self.memory.observe(row)
        self.referee.observe(row)
        whole = TINY
        for push in self.pushes:
            whole += push
        for carrier in range(self.carriers):
            self.carried[carrier] += self.pushes[carrier] / whole

    def learn(self, row: Row, label: int, weight: float) -> None:
        classes, self.advised_stamp = self.waiting_classes[row.ticket], 0
        if classes == _NONE:  # the row arrived before a reset
            return
        if label < classes:  # or no expert could have known of it
            if row.ticket != self.stacked_ticket:
                self.stack.combine(self.waiting_advice[row.ticket], classes)
            self.stacked_ticket = _NONE
            self.stack.update(label)
            self.sleep.count(1 - self.stack.shares[label])
            self.referee.score(row, label)
        self.referee.learn(row, label, weight)
        self.memory.learn(row, label, weight)
        for index in range(len(self.experts)):
            if (self.sleep.awake & self.waiting_awake[row.ticket]) >> index & 1:
                self.experts[index].learn(row, label, weight)

    def reset(self) -> None:
        self.start_afresh()

    @interpreted
    def start_afresh(self) -> None:
        fresh = self._rebuild()
        fresh.resize(self._sizes)
        self.load(fresh.dump())
