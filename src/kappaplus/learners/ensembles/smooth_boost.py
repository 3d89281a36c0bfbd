"""Online boosting."""

import math

from kappaplus.compiled.random import Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.ensembles.members import MAX_MEMBERS, EqualVote, members
from kappaplus.recipes.parameters import parameter


class OnlineSmoothBoost(Learner):
    """Online boosting whose weights stay moderate, even on noisy rows (Chen, Lin and Lu 2012).

    Each member learns a row the more lightly, the more of the members before it got that row
    right. Unlike in MOA, this weight multiplies the row's own instead of replacing it.

    Args:
        learner: The learner that each member is a copy of.
        n_models: The number of members.
        edge: How far above chance each member is assumed to be. Larger values lighten the easy rows
            faster.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.OnlineSmoothBoost(n_models=5)
        >>> for row in range(60):
        ...     model.learn_one({"hour": row % 24}, "night" if row % 24 < 8 else "day")
        >>> model.predict_one({"hour": 3}), model.predict_one({"hour": 15})
        ('night', 'day')
    """

    learner: Learner = parameter("HoeffdingTree", kw_only=False)
    n_models: int = parameter(10, at_least=1, at_most=MAX_MEMBERS)
    edge: float = parameter(0.1, above=0, at_most=0.5)

    def build(self, seed: Seed) -> Classifier:
        return SmoothBoostModel(members=members(self.learner, self.n_models, seed), edge=self.edge)


class SmoothBoostModel(EqualVote):
    edge: float

    def learn(self, row: Row, label: int, weight: float) -> None:
        wanted_margin, decay = self.edge / (2 + self.edge), math.log(1 - self.edge) / 2
        lead = 0.0  # of the members so far, over the margin that is wanted of them
        for index in range(len(self.members)):
            member = self.members[index]
            right = member.predict(row) == label
            share = math.exp(decay * lead) if lead > 0 else 1.0
            if share * weight > 0:
                member.learn(row, label, share * weight)
            lead += (1 if right else -1) - wanted_margin
