"""Online bagging that resamples the classes towards balance."""

from kappaplus.common.arrays import Floats
from kappaplus.compiled import sized
from kappaplus.compiled.random import Random, Seed
from kappaplus.compiled.vectors import fill, largest_of, sum_of
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.ensembles.members import MAX_MEMBERS, EqualVote, members
from kappaplus.recipes.parameters import parameter

_LEAST_SHARE = 1e-100  # keeps the share of an absent class from the slow subnormal range


class OOB(Learner):
    """Online bagging that oversamples the rarer classes (Wang, Minku and Yao 2015).

    A member learns a row with a Poisson weight, whose mean is the recent share of the commonest
    class over that of the row's class.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of members.
        decay: What the classes' recent shares are multiplied by at each row.
        seed: Of its random draws. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.OOB()
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learner: Learner = parameter("HoeffdingTree", kw_only=False)
    n_models: int = parameter(10, at_least=1, at_most=MAX_MEMBERS)
    decay: float = parameter(0.9, above=0, at_most=0.998)
    seed: int | None = parameter(None, at_least=0)

    _oversamples = True

    def build(self, seed: Seed) -> Classifier:
        return ResamplingModel(
            members=members(self.learner, self.n_models, seed),
            oversamples=self._oversamples,
            decay=self.decay,
            random=Random(seed),
        )


class UOB(OOB):
    """Online bagging that undersamples the commoner classes (Wang, Minku and Yao 2015).

    A member learns a row with a Poisson weight, whose mean is the recent share of the rarest class
    over that of the row's class. Among more than two classes one is nearly always absent, which
    would stop all learning. So there a class counts as no rarer than it has been overall.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of members.
        decay: What the classes' recent shares are multiplied by at each row.
        seed: Of its random draws. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.UOB()
        >>> for row in range(120):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    _oversamples = False


class ResamplingModel(EqualVote):
    oversamples: bool
    decay: float
    random: Random
    shares: Floats = sized("classes")  # fading; 0 until the class has come
    counts: Floats = sized("classes")

    def learn(self, row: Row, label: int, weight: float) -> None:
        for other in range(row.classes):
            if self.counts[other] > 0:
                self.shares[other] = max(self.decay * self.shares[other], _LEAST_SHARE)
        self.shares[label] += 1 - self.decay
        self.counts[label] += 1
        if self.oversamples:
            mean = largest_of(self.shares) / self.shares[label]
        else:
            mean = self.undersampling(label, row.classes)
        for index in range(len(self.members)):
            copies = self.random.poisson_of(mean)
            if copies > 0:
                self.members[index].learn(row, label, copies * weight)

    def undersampling(self, label: int, classes: int) -> float:
        rows, seen, rarest, rarest_lasting = sum_of(self.counts), 0, 1.0, 1.0
        for other in range(classes):
            if self.counts[other] > 0:
                seen += 1
                rarest = min(rarest, self.shares[other])
                lasting = max(self.shares[other], self.counts[other] / rows)
                rarest_lasting = min(rarest_lasting, lasting)
        return min((rarest if seen <= 2 else rarest_lasting) / self.shares[label], 1.0)

    def reset(self) -> None:
        for index in range(len(self.members)):
            self.members[index].reset()
        fill(self.shares, 0.0)
        fill(self.counts, 0.0)
