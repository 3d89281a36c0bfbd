"""Naive Bayes."""

from kappaplus.common.arrays import Floats
from kappaplus.compiled import inline
from kappaplus.compiled.random import Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.core.bayes import Bayes
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row


class NaiveBayes(Learner):
    """Naive Bayes with Gaussian numeric attributes (John and Langley 1995).

    Nominal counts get Laplace's correction, and missing values are skipped. Unlike MOA's, the
    product of densities does not underflow.
    """

    def build(self, seed: Seed) -> Classifier:
        return NaiveBayesModel(bayes=DirectBayes())


class DirectBayes(Bayes):
    """A subclass is not called through pointers, so its methods can be inlined."""


class NaiveBayesModel(Classifier):
    bayes: DirectBayes

    own_loop = True

    def vote(self, row: Row) -> Floats:
        return self.bayes.vote(0, row.attributes())

    @inline
    def predict(self, row: Row) -> int:
        return self.bayes.predict(0, row.attributes())

    @inline
    def learn(self, row: Row, label: int, weight: float) -> None:
        self.bayes.learn(0, row.attributes(), label, weight)

    def reset(self) -> None:
        self.bayes.release_records(0)
        self.bayes.clear_model(0)
