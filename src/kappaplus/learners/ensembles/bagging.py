"""Online bagging, and its adaptive forms."""

from kappaplus.common.arrays import Floats
from kappaplus.compiled import scratch
from kappaplus.compiled.random import Random, Seed, poisson_table
from kappaplus.detectors.adwin import ROSE, Windows
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.ensembles.members import MAX_MEMBERS, EqualVote, members
from kappaplus.learners.trees.hoeffding import HoeffdingTree
from kappaplus.recipes.parameters import parameter


class OzaBag(Learner):
    """Online bagging: each member learns each row with a Poisson weight (Oza and Russell 2001).

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of members.
        poisson_mean: The mean of the Poisson weight with which a member learns a row.
        seed: Of its random draws. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.OzaBag(kp.NaiveBayes(), n_models=5)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learner: Learner = parameter("HoeffdingTree", kw_only=False)
    n_models: int = parameter(10, at_least=1, at_most=MAX_MEMBERS)
    poisson_mean: float = parameter(1.0, above=0, at_most=100)
    seed: int | None = parameter(None, at_least=0)

    def build(self, seed: Seed) -> Classifier:
        return self._bag(members(self.learner, self.n_models, seed), seed)

    def _bag(self, models: list[Classifier], seed: Seed, delta: float | None = None) -> Classifier:
        return BaggingModel(
            members=models,
            random=Random(seed),
            poisson=poisson_table(self.poisson_mean),
            adaptive=delta is not None,
            errors=Windows(delta=delta, windows=len(models)) if delta else Windows(),
        )


class OzaBagADWIN(OzaBag):
    """Online bagging that resets its worst member when ADWIN finds drift (Bifet et al. 2009).

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of members.
        poisson_mean: The mean of the Poisson weight with which a member learns a row.
        delta: The confidence of ADWIN. Smaller values give fewer alarms.
        seed: Of its random draws. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.OzaBagADWIN(n_models=5)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    delta: float = parameter(0.002, above=0, below=1)

    def build(self, seed: Seed) -> Classifier:
        return self._bag(members(self.learner, self.n_models, seed), seed, self.delta)


class LeveragingBag(OzaBagADWIN):
    """Adaptive online bagging with heavier weights, for more varied members (Bifet et al. 2010).

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of members.
        poisson_mean: The mean of the Poisson weight with which a member learns a row.
        delta: The confidence of ADWIN. Smaller values give fewer alarms.
        seed: Of its random draws. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.LeveragingBag(n_models=5)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    poisson_mean: float = parameter(6.0, above=0, at_most=100)


class OzaBagASHT(OzaBag):
    """Online bagging of trees with size limits of 1, 2, 4 and so on (Bifet et al. 2009).

    A tree that outgrows its limit drops its root, so the small trees follow recent rows and the
    large ones remember more.

    Args:
        learner: The tree that each member is a copy of.
        n_models: The number of members.
        poisson_mean: The mean of the Poisson weight with which a member learns a row.
        seed: Of its random draws. By default the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.OzaBagASHT(n_models=5)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learner: HoeffdingTree = parameter("HoeffdingTree", kw_only=False)

    def build(self, seed: Seed) -> Classifier:
        limits = (2 ** min(index, 62) for index in range(self.n_models))
        return self._bag([self.learner.variant(size_limit=limit) for limit in limits], seed)


class BaggingModel(EqualVote):
    random: Random
    poisson: Floats = scratch()
    adaptive: bool
    errors: Windows

    def learn(self, row: Row, label: int, weight: float) -> None:
        drift = False
        for index in range(len(self.members)):
            member, copies = self.members[index], self.random.poisson(self.poisson)
            if copies > 0:
                member.learn(row, label, copies * weight)
            if self.adaptive:  # as in MOA, the error is taken after learning
                drift |= self.errors.add(index, member.predict(row) != label) == ROSE
        if drift:
            self.reset_member(self.worst_member())

    def worst_member(self) -> int:
        worst = 0
        for index in range(1, len(self.members)):
            if self.errors.mean(index) > self.errors.mean(worst):
                worst = index
        return worst

    def reset_member(self, index: int) -> None:
        self.members[index].reset()
        if self.adaptive:
            self.errors.clear(index)

    def reset(self) -> None:
        for index in range(len(self.members)):
            self.reset_member(index)
