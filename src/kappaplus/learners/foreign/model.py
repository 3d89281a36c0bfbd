"""A foreign model behind the compiled interface, for wrappers and ensembles."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from kappaplus.common.arrays import Floats
from kappaplus.compiled import interpreted
from kappaplus.learners.batch import ABSTAIN
from kappaplus.learners.core.classifier import Classifier
from kappaplus.learners.core.layout import Layout
from kappaplus.learners.core.row import Row
from kappaplus.learners.foreign.adapter import Adapter


class ForeignModel(Classifier):
    # Wrappers ask about a row again when its label comes, and a foreign answer is dear.
    predicted_stamp: int
    prediction: int

    def __init__(self, adapter: Adapter) -> None:
        super().__init__()
        self.adapter = adapter

    def resize(self, sizes: Layout) -> None:
        super().resize(sizes)
        self.adapter.follow(replace(sizes.schema, features=sizes.features))

    def vote(self, row: Row) -> Floats:
        self.ask_for_votes(row)
        return self.votes

    def predict(self, row: Row) -> int:
        if row.stamp != self.predicted_stamp:
            self.prediction, self.predicted_stamp = self.ask(row), row.stamp
        return self.prediction if self.prediction < row.classes else ABSTAIN

    def learn(self, row: Row, label: int, weight: float) -> None:
        self.predicted_stamp = 0
        self.teach(row, label, weight)

    def reset(self) -> None:
        self.predicted_stamp = 0
        self.renew()

    @interpreted
    def ask(self, row: Row) -> int:
        return self.adapter.predict(self.adapter.input(row.values))

    @interpreted
    def ask_for_votes(self, row: Row) -> None:
        x, votes, classes = self.adapter.input(row.values), self.votes, row.classes
        votes.fill(0)
        for label, share in self.adapter.scores(x) or [(self.adapter.predict(x), 1.0)]:
            if 0 <= label < classes and 0 < share < math.inf:
                votes[label] = share

    @interpreted
    def teach(self, row: Row, label: int, weight: float) -> None:
        self.adapter.learn(self.adapter.input(row.values), label, weight)

    @interpreted
    def renew(self) -> None:
        self.adapter.reset()

    def dump(self, prefix: str = "") -> dict[str, np.ndarray]:
        pickled = self.adapter.prototype.pickle(self.adapter.learned)
        return super().dump(prefix) | {f"{prefix}pickle": pickled}

    def load(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
        super().load(arrays, prefix)
        self.adapter.learned = self.adapter.prototype.unpickle(arrays[f"{prefix}pickle"])
