"""A learner's votes, corrected by what tends to follow the latest label."""

from kappaplus.common.arrays import FloatMatrix, Floats
from kappaplus.compiled import sized
from kappaplus.compiled.random import Seed
from kappaplus.compiled.vectors import fill, sum_of
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.recipes.parameters import parameter


class TemporalCorrection(Learner):
    """Multiplies any learner's P(y | x) by P(y | latest label) / P(y) (Žliobaitė et al. 2015).

    That is Bayes' rule if, given the class, the inputs say nothing about the latest label. Both
    factors are counted from the revealed labels. The transitions start from one imagined row that
    is shared out as P(y), so a label that nothing has followed yet corrects nothing. A learner
    that is certain of one class cannot be corrected.

    Args:
        learner: The learner whose probabilities are corrected.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.TemporalCorrection()
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learner: Learner = parameter("NaiveBayes", kw_only=False, shown=True)

    def build(self, seed: Seed) -> Classifier:
        return CorrectedModel(inner=self.learner.build_member(seed), lags=1)


class CorrectedModel(Classifier):
    inner: Classifier
    counts: Floats = sized("classes")
    transitions: FloatMatrix = sized("classes", "classes")

    passes_on_arrivals = True

    def vote(self, row: Row) -> Floats:
        votes, followers = self.inner.vote(row), self.transitions[row.past[0]]
        whole, seen, followed = sum_of(votes), sum_of(self.counts), sum_of(followers)
        for label in range(row.classes):
            prior = self.counts[label] / seen if seen > 0 else 0.0
            lift = (followers[label] / prior + 1) / (followed + 1) if prior > 0 else 1.0
            self.votes[label] = lift * (votes[label] / whole if whole > 0 else prior)
        return self.votes

    def observe(self, row: Row) -> None:
        self.inner.observe(row)

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.inner.learn(row, label, weight)
        self.counts[label] += weight
        self.transitions[row.past[0], label] += weight

    def reset(self) -> None:
        self.inner.reset()
        fill(self.counts, 0.0)
        for label in range(len(self.counts)):
            fill(self.transitions[label], 0.0)
