"""Blind baselines: predictors that never look at the inputs."""

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import inline, kernel, sized
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import fill, one_hot
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row

_NONE = -1


class NoChange(Learner):
    """Predicts the latest revealed label (Bifet et al. 2013).

    With entities it is the entity's own, or the majority so far for an entity that has none.
    """

    def build(self, seed: Seed) -> Classifier:
        return NoChangeModel(lags=1)


class NoChangeModel(Classifier):
    def vote(self, row: Row) -> Floats:
        return one_hot(self.votes, row.past[0])

    def predict(self, row: Row) -> int:
        return row.past[0]


class MajorityClass(Learner):
    """Predicts the most frequent of the labels revealed so far."""

    def build(self, seed: Seed) -> Classifier:
        return MajorityModel()


class MajorityModel(Classifier):
    leader: int

    def predict(self, row: Row) -> int:
        return self.leader

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.votes[label] += weight
        if _overtakes(self.votes, label, self.leader):
            self.leader = label

    def reset(self) -> None:
        fill(self.votes, 0.0)
        self.leader = 0


class LabelTransition(Learner):
    """Predicts what has most often followed the latest revealed label, or else that label.

    When labels are late, it counts what followed the label that was the latest at prediction time.
    """

    def build(self, seed: Seed) -> Classifier:
        return TransitionModel(lags=1)


class TransitionModel(Classifier):
    counts: FloatMatrix = sized("classes", "classes")
    likeliest: Ints = sized("classes", fill=_NONE)

    def vote(self, row: Row) -> Floats:
        if self.likeliest[row.past[0]] == _NONE:
            return one_hot(self.votes, row.past[0])
        return self.counts[row.past[0]]

    def predict(self, row: Row) -> int:
        likeliest = self.likeliest[row.past[0]]
        return row.past[0] if likeliest == _NONE else likeliest

    def learn(self, row: Row, label: int, weight: float) -> None:
        counts, leader = self.counts[row.past[0]], self.likeliest[row.past[0]]
        counts[label] += weight
        if leader == _NONE or _overtakes(counts, label, leader):
            self.likeliest[row.past[0]] = label

    def reset(self) -> None:
        for label in range(len(self.likeliest)):
            fill(self.counts[label], 0.0)
            self.likeliest[label] = _NONE


@kernel
@inline
def _overtakes(counts: Floats, label: int, leader: int) -> bool:
    return counts[label] > counts[leader] or (counts[label] == counts[leader] and label < leader)
