"""The project's own learner, and the parts that it is made of."""

from functools import partial
from typing import cast

from kappaplus.compiled.random import Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.baselines import LabelTransition, MajorityClass, NoChange
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.seasonal import SeasonalNaive
from kappaplus.learners.temporal.attention import AttentionExpert
from kappaplus.learners.temporal.boosting import TreeExpert
from kappaplus.learners.temporal.expert import Expert
from kappaplus.learners.temporal.inputs import NetworkInputs
from kappaplus.learners.temporal.labels import LabelExpert
from kappaplus.learners.temporal.memory import VIEWS, Memory
from kappaplus.learners.temporal.model import TemporalModel
from kappaplus.learners.temporal.neural import NeuralExpert
from kappaplus.learners.temporal.referee import Referee
from kappaplus.learners.temporal.rules import RuleExpert
from kappaplus.recipes.parameters import parameter

_BASELINES = MajorityClass, NoChange, LabelTransition, SeasonalNaive


class TemporalEnsemble(Learner):
    """One learner for any stream, which uses the past of the labels and of the inputs.

    Seven experts give their opinions: `BlindEnsemble`, a search for a rule on an input's trailing
    mean, two small networks, two sets of neighbours under learned distances, and boosted trees. A
    stack (Wolpert 1992) learns how far to trust each, and on a long stream those that add nothing
    sleep. Until the stack has made clearly fewer mistakes than the simple blind baselines, the best
    of those may overrule it. Only the trees and those baselines heed the weights of rows.

    Args:
        seed: Fixes the networks' first weights and the trees' samples. By default it is the run's.

    Example:
        >>> import kappaplus as kp
        >>> model = kp.TemporalEnsemble(seed=1)
        >>> for hour in range(500):
        ...     load = hour * 37 % 100
        ...     model.learn_one({"load": load}, "alarm" if load > 80 else "calm")
        >>> model.predict_one({"load": 90})
        'alarm'
    """

    seed: int | None = parameter(None, at_least=0)

    def build(self, seed: Seed) -> Classifier:
        referee = Referee([baseline().build(seed) for baseline in _BASELINES])
        memory = Memory()
        experts = [*self._experts(memory, seed).values()]
        return TemporalModel(memory, experts, referee, partial(self.build, seed))

    def _experts(self, memory: Memory, seed: Seed) -> dict[str, Expert]:
        present, with_past = NetworkInputs(memory, 1, lags=0), NetworkInputs(memory, VIEWS, lags=2)
        return {
            "labels": LabelExpert(),
            "rule": RuleExpert(),
            "network": NeuralExpert(present, (32, 32), seed.child(0)),
            "temporal_network": NeuralExpert(with_past, (48,), seed.child(1)),
            "neighbours": AttentionExpert(span=2048, k=16),
            "recent_neighbours": AttentionExpert(span=32, k=8),
            "trees": TreeExpert(memory, seed.child(2)),
        }

    def contributions(self) -> dict[str, float]:
        """Which parts have carried the predictions so far, as shares that sum to 1, largest first.

        Each prediction is shared among the experts by how far each put it ahead of the runner-up.
        It goes to ``"baseline"`` if a blind baseline overruled them. Empty until there was a
        choice between classes.
        """
        if self._engine is None:
            return {}
        carried = cast(TemporalModel, self._engine.drivers[0].model).carried
        if not carried.any():
            return {}
        names = [*self._experts(Memory(), Seed()), "baseline"]
        shares = zip(names, (carried / carried.sum()).tolist(), strict=True)
        return dict(sorted(shares, key=lambda part: -part[1]))
