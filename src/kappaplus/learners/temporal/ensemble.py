"""The project's own learner, and the parts that it is made of."""

from functools import partial
from typing import cast

from kappaplus.compiled.random import Seed
from kappaplus.learners.base import Learner
from kappaplus.learners.baselines import LabelTransition, MajorityClass, NoChange
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.ensembles.forest import AdaptiveRandomForest
from kappaplus.learners.seasonal import SeasonalModel, SeasonalNaive
from kappaplus.learners.temporal.attention import AttentionExpert
from kappaplus.learners.temporal.encoder import Encoder
from kappaplus.learners.temporal.expert import Expert
from kappaplus.learners.temporal.forest import ForestExpert
from kappaplus.learners.temporal.labels import LabelExpert
from kappaplus.learners.temporal.model import TemporalModel
from kappaplus.learners.temporal.neural import NeuralExpert
from kappaplus.learners.temporal.referee import Referee
from kappaplus.learners.temporal.rules import RuleExpert
from kappaplus.learners.trees.hoeffding import HoeffdingTree
from kappaplus.recipes.parameters import parameter

_BASELINES = MajorityClass, NoChange, LabelTransition, SeasonalNaive

# Its trees split sooner than usual, and in two, since a column may have thousands of values.
_FOREST = AdaptiveRandomForest(
    learner=HoeffdingTree(
        grace_period=150,
        split_confidence=0.01,
        tie_threshold=0.15,
        binary_splits=True,
        max_megabytes=8,
    ),
    n_models=5,
)


class TemporalEnsemble(Learner):
    """One learner for any stream, which uses the past of the labels and of the inputs.

    Seven experts give their opinions: counts of label patterns, a search for a rule on an input's
    trailing mean, two small networks, two sets of neighbours under learned distances, and a
    forest. A stack learns how far to trust each. Until the stack has made clearly fewer mistakes
    than every blind baseline, the best of those may overrule it. Only the forest and the
    baselines heed the weights of rows.
    """

    seed: int | None = parameter(None, at_least=0)

    def build(self, seed: Seed) -> Classifier:
        referee = Referee([baseline().build(seed) for baseline in _BASELINES])
        return TemporalModel([*self._experts(seed).values()], referee, partial(self.build, seed))

    def _experts(self, seed: Seed) -> dict[str, Expert]:
        present, with_past = Encoder(rates=(), lags=0), Encoder(rates=(1.0, 0.2, 0.03), lags=2)
        return {
            "labels": LabelExpert(cast(SeasonalModel, SeasonalNaive().build(seed))),
            "rule": RuleExpert(),
            "network": NeuralExpert(present, (32, 32), seed.child(0)),
            "temporal_network": NeuralExpert(with_past, (48,), seed.child(1)),
            "neighbours": AttentionExpert(span=2048, k=16),
            "recent_neighbours": AttentionExpert(span=32, k=8),
            "forest": ForestExpert(forest=_FOREST.build(seed.child(2))),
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
        names = [*self._experts(Seed()), "baseline"]
        shares = zip(names, (carried / carried.sum()).tolist(), strict=True)
        return dict(sorted(shares, key=lambda part: -part[1]))
