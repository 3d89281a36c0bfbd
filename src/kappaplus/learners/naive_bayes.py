"""Naive Bayes."""

from kappaplus.common.arrays import Floats
from kappaplus.compiled import inline, scratch
from kappaplus.compiled.random import Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.core.bayes import Bayes
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.recipes.parameters import parameter


class NaiveBayes(Learner):
    """Naive Bayes with Gaussian numeric attributes (John and Langley 1995).

    Nominal counts get Laplace's correction, and missing values are skipped. Unlike MOA's, the
    product of densities does not underflow.

    Args:
        fallback: A feature that has been constant within a class rules that class out at any
            other value. If every class is ruled out, predict from the class counts. With False,
            abstain and so predict the first class, as MOA does.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.NaiveBayes()
        >>> for price, label in [(1.0, "down"), (2.0, "down"), (8.0, "up"), (9.0, "up")]:
        ...     model.learn_one({"price": price}, label)
        >>> model.predict_one({"price": 7.0})
        'up'
    """

    fallback: bool = parameter(True)

    def build(self, seed: Seed) -> Classifier:
        return NaiveBayesModel(bayes=Bayes(fallback=self.fallback))


class NaiveBayesModel(Classifier):
    bayes: Bayes
    votes: Floats = scratch("classes")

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
