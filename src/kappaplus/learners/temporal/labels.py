"""The expert that looks at the labels alone: BlindEnsemble."""

import numpy as np

from kappaplus.common.arrays import FloatMatrix, Floats, Ints
from kappaplus.compiled import scratch
from kappaplus.compiled.vectors import add_shares
from kappaplus.learners.blind.contexts import INDEX
from kappaplus.learners.blind.model import BlindModel
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.row import Row
from kappaplus.learners.temporal.expert import Expert

# Other experts also learn how common each class is. With these the stack can count that once.
CONTEXTS = "overall", "lately", "just now", "order 1"


class LabelExpert(Expert, version=2):
    """Its opinions are the ensemble's, those of a few contexts, and the latest label."""

    blind: Classifier
    inside: BlindModel = (
        scratch()
    )  # the same; calling it as a `Classifier` saves compiling it again
    contexts: Ints = scratch()

    def __init__(self) -> None:
        contexts = [INDEX[name] for name in CONTEXTS]
        blind = BlindModel(always_awake=contexts)
        super().__init__(
            opinions=len(contexts) + 2, blind=blind, inside=blind, contexts=np.array(contexts)
        )

    def first_weights(self) -> Floats:
        return 0.3 * (np.arange(self.opinions) == 0)

    def advise(self, row: Row, advice: FloatMatrix) -> None:
        add_shares(advice[0], self.blind.vote(row), 1.0)
        labels, estimates = self.inside.labels, self.inside.counts.estimates
        for index in range(len(self.contexts)):
            for code in range(self.inside.classes_seen):
                advice[1 + index, labels[code]] = estimates[code, self.contexts[index]]
        advice[len(advice) - 1, row.past[0]] = 1.0

    def observe(self, row: Row) -> None:
        self.blind.observe(row)

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.blind.learn(row, label, weight)
