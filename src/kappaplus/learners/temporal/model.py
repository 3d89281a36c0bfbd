"""The compiled ensemble: experts advise, the stack combines, and the referee has the last word."""

from collections.abc import Callable

import numpy as np

from kappaplus.common.arrays import FloatCube, FloatMatrix, Floats, Ints
from kappaplus.compiled import inline, interpreted, sized
from kappaplus.compiled.vectors import add_shares, argmax, fill, one_hot
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.temporal.expert import TINY, Expert, copy_matrix
from kappaplus.learners.temporal.labels import LAGS
from kappaplus.learners.temporal.referee import Referee
from kappaplus.learners.temporal.stack import Stack

_NONE = -1


class TemporalModel(Classifier):
    experts: list[Expert]
    stack: Stack
    referee: Referee

    bounds: Ints  # expert i holds the opinions from bounds[i] up to bounds[i + 1]
    opinions: int
    advice: FloatMatrix = sized("opinions", "classes")
    advised_stamp: int
    advised_entity: int
    stacked_ticket: int = _NONE  # of the row that the stack still holds

    waiting_advice: FloatCube = sized("tickets", "opinions", "classes")
    waiting_classes: Ints = sized("tickets", fill=_NONE)
    waiting_guess: Ints = sized("tickets")

    carriers: int  # the experts, and then the referee
    pushes: Floats = sized("carriers")  # towards the latest prediction
    carried: Floats = sized("carriers")  # predictions so far

    def __init__(
        self, experts: list[Expert], referee: Referee, rebuild: Callable[[], Classifier]
    ) -> None:
        self._rebuild = rebuild
        bounds = np.cumsum([0, *(expert.opinions for expert in experts)])
        super().__init__(
            experts=experts,
            stack=Stack(np.concatenate([expert.first_weights() for expert in experts])),
            referee=referee,
            lags=LAGS,
            bounds=bounds,
            opinions=bounds[-1],
            carriers=len(experts) + 1,
        )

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
            self.experts[index].advise(row, advice[bounds[index] : bounds[index + 1]])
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
            self.experts[index].observe(row)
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
            self.referee.score(row, label)
        self.referee.learn(row, label, weight)
        for index in range(len(self.experts)):
            self.experts[index].learn(row, label, weight)

    def reset(self) -> None:
        self.start_afresh()

    @interpreted
    def start_afresh(self) -> None:
        fresh = self._rebuild()
        fresh.resize(self._sizes)
        self.load(fresh.dump())
