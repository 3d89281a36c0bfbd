"""The expert that is a forest."""

from kappaplus.common.arrays import FloatMatrix
from kappaplus.compiled.vectors import add_shares
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.temporal.expert import Expert


class ForestExpert(Expert):
    forest: Classifier

    def advise(self, row: Row, advice: FloatMatrix) -> None:
        add_shares(advice[0], self.forest.vote(row), 1.0)

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.forest.learn(row, label, weight)
